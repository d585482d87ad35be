"""`export`: a session as one self-contained document."""

from __future__ import annotations

import os
from collections.abc import Sequence

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._base.text import jsontext
from dejavu._features.export.document import chosen_events, document_of
from dejavu._features.export.results import ExportDocument
from dejavu._sessions.output import write_private
from dejavu._sessions.transcript import load_transcript
from dejavu._sessions.window import warn_of_damage

FORMATS = ("md", "html", "json")
_ENDINGS = {".md": "md", ".markdown": "md", ".html": "html", ".htm": "html", ".json": "json"}


def format_of(path: str) -> str | None:
    return _ENDINGS.get(os.path.splitext(path)[1].lower())


def export(
    env: Environment,
    session: Session,
    form: str,
    *,
    thinking: bool = False,
    tools: bool = True,
    ranges: Sequence[range] = (),
    use_index: bool = True,
) -> tuple[ExportDocument, str]:
    """The document, and its text in that format without a final newline."""
    if form not in FORMATS:
        raise DejavuError(f"cannot export as {form!r}: choose from {', '.join(FORMATS)}")
    loaded = load_transcript(session)
    warn_of_damage(env, loaded)
    document = document_of(env, loaded, thinking=thinking, tools=tools, ranges=ranges)
    if form == "html":
        from dejavu._features.export.html import as_html

        chosen = [event.index for event in chosen_events(loaded, ranges)]
        return document, as_html(env, loaded, document, chosen, tools=tools, use_index=use_index)
    if form == "md":
        from dejavu._features.export.markdown import as_markdown

        return document, as_markdown(document)
    return document, jsontext.for_terminal(jsontext.indented(document))


def save(env: Environment, session: Session, text: str, path: str, overwrite: bool = False) -> str:
    """Write an export that only the user can read, and return its whole path."""
    return write_private(env, path, text, overwrite, session.locator)
