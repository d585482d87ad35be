"""`mark`: marks by the name of a session, and the sessions that have any."""

from __future__ import annotations

from collections.abc import Sequence

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._index.query import query_index
from dejavu._index.remembered import excluded_sessions
from dejavu._index.view import IndexView
from dejavu._sessions.cards import card
from dejavu._sessions.locate import locate, with_details
from dejavu._sessions.marks import NO_MARKS, Marks, change_marks, checked_tag, key_of, read_marks
from dejavu._sessions.results import MarkedCard, MarkedSessions, MissingMark
from dejavu._sources import SOURCES


def mark(
    env: Environment,
    session_name: str,
    *,
    pinned: bool | None = None,
    add_tags: Sequence[str] = (),
    remove_tags: Sequence[str] = (),
    name: str | None = None,
    clear: bool = False,
) -> MarkedCard | MissingMark:
    try:
        session = with_details(locate(env, session_name).session)
    except DejavuError:
        if not clear or session_name not in read_marks(env):
            raise
        change_marks(env, session_name, clear=True)
        return {"missing": True, "address": session_name, "pinned": False, "tags": []}
    key = key_of(session)
    if clear or add_tags or remove_tags or pinned is not None or name is not None:
        change_marks(env, key, pinned=pinned, add_tags=add_tags, remove_tags=remove_tags, name=name, clear=clear)
    return _marked_card(env, session, read_marks(env).get(key, NO_MARKS))


def marked_sessions(env: Environment, pinned: bool = False, tags: Sequence[str] = ()) -> MarkedSessions:
    """Pinned ones first, then the newest. `missing` names those that no store holds any more."""
    needed = set(map(checked_tag, tags))
    marks = {key: it for key, it in read_marks(env).items() if needed <= set(it.tags) and (it.pinned or not pinned)}

    def question(view: IndexView) -> dict[str, Session]:
        marked = (session for session in view.all() if key_of(session) in marks)
        return {key_of(session): session for session in sorted(marked, key=lambda session: session.updated)}

    found = query_index(env, list(SOURCES), question, needs_store=False)[0] if marks else {}
    order = sorted(found, key=lambda key: (marks[key].pinned, found[key].last_active), reverse=True)
    cards = [_marked_card(env, found[key], marks[key]) for key in order]
    missing = marks.keys() - found.keys()
    if missing:
        missing -= set(map(key_of, excluded_sessions(env.index_path)))
    return {"sessions": cards, "missing": sorted(missing)}


def _marked_card(env: Environment, session: Session, marks: Marks) -> MarkedCard:
    marked: MarkedCard = {**card(env, session), "pinned": marks.pinned, "tags": list(marks.tags)}  # type: ignore[typeddict-item]
    if marks.name:
        marked["name"] = marks.name
    return marked
