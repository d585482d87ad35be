"""What Kimi Code keeps of a session outside its logs."""

from __future__ import annotations

import os

from dejavu._base.model import Session
from dejavu._sources.agents.kimi import state_file
from dejavu._sources.content import text_of
from dejavu._sources.decoding import side_document
from dejavu._sources.lines import side_records


def describe(session: Session) -> str:
    """Fills in its folder, title and origin. Returns the id that it, or a subagent's parent, was forked from."""
    state = side_document(state_file(session.locator))
    session.cwd = text_of(state.get("cwd") or state.get("workDir")) or session.cwd or _listed_folder(session)
    forked_from = text_of(state.get("forkedFrom"))
    if not session.subagent:
        session.origin = forked_from or session.origin
        # Any other title is the start of the first prompt.
        is_named = state.get("isCustomTitle") or state.get("titleKind") in ("custom", "generated")
        session.title = text_of(state.get("title") if is_named else state.get("customTitle"))
    return forked_from


def _listed_folder(session: Session) -> str:
    """Early releases name it only in their list of all sessions."""
    listed = side_records(session.store, os.path.join(os.path.dirname(session.store.path), "session_index.jsonl"))
    return next((text_of(entry.get("workDir")) for entry in listed if session.id in entry.values()), "")
