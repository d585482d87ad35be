"""`export`: a session as one self-contained document."""

from __future__ import annotations

import os
from collections.abc import Sequence

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.model import Session
from dejavu._base.paths import is_within
from dejavu._base.text import jsontext
from dejavu._base.text.matching import to_utf8
from dejavu._base.user_files import rewrite
from dejavu._features.export.document import document_of
from dejavu._features.export.results import ExportDocument
from dejavu._index.stores import existing_stores
from dejavu._sessions.transcript import load_transcript
from dejavu._sessions.window import warn_of_damage
from dejavu._sources.discovery import places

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
) -> tuple[ExportDocument, str]:
    """The document, and its text in that format without a final newline."""
    if form not in FORMATS:
        raise DejavuError(f"cannot export as {form!r}: choose from {', '.join(FORMATS)}")
    loaded = load_transcript(session)
    warn_of_damage(env, loaded)
    document = document_of(env, loaded, thinking=thinking, tools=tools, ranges=ranges)
    if form == "html":
        from dejavu._features.export.html import as_html

        return document, as_html(document)
    if form == "md":
        from dejavu._features.export.markdown import as_markdown

        return document, as_markdown(document)
    return document, jsontext.for_terminal(jsontext.indented(document))


def save(env: Environment, session: Session, text: str, path: str, overwrite: bool = False) -> str:
    """Write an export that only the user can read, and return its whole path."""
    path = env.expand(path)
    if "\0" in path or not os.path.isdir(os.path.dirname(path)):
        raise DejavuError(f"cannot write {path}: there is no such folder")
    real = os.path.realpath(path)
    histories = [session.locator, env.archive_folder, *(store.path for store in (*places(env), *existing_stores(env)))]
    if any(is_within(real, os.path.realpath(history)) for history in histories):
        raise DejavuError(f"{path} lies in an agent's history, which an export never writes to")
    if os.path.lexists(path) and not (overwrite and os.path.isfile(path)):
        remedy = "choose another name, or pass --force" if os.path.isfile(path) else "name a regular file"
        raise DejavuError(f"{path} exists: {remedy}")
    try:
        rewrite(real, to_utf8(text + "\n"), private=True)
    except OSError as error:
        raise DejavuError(f"cannot write {path}: {reason(error)}") from error
    return path
