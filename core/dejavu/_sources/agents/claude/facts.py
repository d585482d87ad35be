"""What Claude Code's records say of the session as a whole: its place, its title and who started it."""

from __future__ import annotations

from dejavu._base.ids import is_uuid
from dejavu._base.model import Json, Session
from dejavu._sources.content import fields_of, text_of
from dejavu._sources.decoding import side_document
from dejavu._sources.files import stem

_HEADLESS = ("sdk-", "mcp", "claude-code-github-action")


def note_start(session: Session, record: Json) -> None:
    session.cwd = text_of(record.get("cwd"))
    session.branch = text_of(record.get("gitBranch"))
    owner = text_of(record.get("sessionId")).lower()
    if session.subagent and not session.id and is_uuid(owner):
        session.id = session.parent = owner
        session.part = stem(session.locator)


def is_headless(record: Json) -> bool:
    """Whether a program sent this prompt. Editors use the SDK too, and may say that a person typed it."""
    is_typed = fields_of(record.get("origin")).get("kind") == "human"
    return text_of(record.get("entrypoint")).startswith(_HEADLESS) and not is_typed


def describe_subagent(session: Session, has_calls: bool) -> None:
    about = side_document(session.locator.removesuffix(".jsonl") + ".meta.json")
    session.title = session.title or text_of(about.get("description"))
    # Version 2.0 greets its helpers at every launch.
    warm_up = session.opening == "Warmup" or (not session.prompts and session.messages == 1)
    session.stub = warm_up and not has_calls and "/" not in session.part and bool(session.part)
