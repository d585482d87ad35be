"""From a stored reference to today's address. A rewind renumbers events, so `#N` is checked whenever it is shown."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import NamedTuple

from dejavu._base.disk import stamp_files
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import ARCHIVED, TOOL_RESULT, USER, Session, Store
from dejavu._features.mentor.store import RULES, storable
from dejavu._index.query import query_index
from dejavu._sessions.transcript import load_transcript
from dejavu._sources import SOURCES


class EventReference(NamedTuple):
    """A tool's result, or with no `call_id` a prompt, and the reading in which it was found."""

    session: str
    position: int
    call_id: str
    event: int
    source: str
    store: str
    locator: str
    stamp: int
    rules: int


#: Turns a stored reference into an address.
Locate = Callable[[EventReference], str]


class TranscriptPlace(NamedTuple):
    """A place in a transcript: an event's number, or on an abandoned branch its record's position."""

    session: Session
    event: int | None
    position: int | None


def key_of(session: Session) -> str:
    return storable(session.address or session.locator)


def has_transcript(session: Session) -> bool:
    """An agent's log of prompts outlives the transcript under the same address, but shows no command."""
    return session.store.status in ("", ARCHIVED)


def _address(where: EventReference, event: int) -> str:
    """An abandoned branch has no numbers."""
    return f"{where.session}#event-{event}" if event >= 0 and where.session.startswith("dejavu://") else where.session


class References:
    """Remembers what it has looked up, so make one for each answer."""

    def __init__(self, env: Environment) -> None:
        self._env = env
        self._indexed: dict[str, Session] | None = None
        self._sessions: dict[str, Session | None] = {}
        self._numbers: dict[str, dict[tuple[int, str], int]] = {}

    def address(self, where: EventReference) -> str:
        return _address(where, self._event(where))

    def is_available(self, where: EventReference) -> bool:
        return self._session(where) is not None

    def moment(self, where: EventReference) -> TranscriptPlace:
        session = self._session(where)
        if session is None:
            raise DejavuError(f"the transcript of {where.session} is gone; `dejavu archive save` keeps copies")
        event = self._event(where)
        return TranscriptPlace(session, event, None) if event >= 0 else TranscriptPlace(session, None, where.position)

    def _event(self, where: EventReference) -> int:
        session = self._session(where)
        # An earlier release may have misread the same file, and so numbered it differently.
        if session is None or (session.stamp == where.stamp and where.rules == RULES):
            return where.event
        if where.session not in self._numbers:
            self._numbers[where.session] = _numbers(session)
        numbers = self._numbers[where.session]
        return numbers.get((where.position, where.call_id), numbers.get((-1, where.call_id), -1))

    def _session(self, where: EventReference) -> Session | None:
        """Where the transcript is now, with its present stamp; None if it is gone."""
        key = where.session
        if key not in self._sessions:
            is_file = where.store and where.source in SOURCES and os.path.isfile(where.locator)
            if is_file and not self._env.setting("excludedProjects", vital=True):  # Else the index must vouch for it.
                session = self._sessions[key] = Session(Store(where.source, where.store), where.locator)
                session.stamp = stamp_files(where.locator)
            else:
                self._sessions[key] = self._from_index().get(key)
        return self._sessions[key]

    def _from_index(self) -> dict[str, Session]:
        if self._indexed is None:
            sessions, _ = query_index(self._env, list(SOURCES), lambda view: view.sessions(), needs_store=False)
            readable = sorted(filter(has_transcript, sessions.values()), key=lambda session: session.last_active)
            self._indexed = {key_of(session): session for session in readable}
        return self._indexed


def _numbers(session: Session) -> dict[tuple[int, str], int]:
    try:
        events = load_transcript(session).events
    except DejavuError:
        return {}
    numbers: dict[tuple[int, str], int] = {}
    for event in events:
        if event.kind == USER and event.is_speech:
            numbers.setdefault((event.position, ""), event.index)
        elif event.kind == TOOL_RESULT:
            numbers[event.position, event.call_id] = event.index
            # A rewritten file moves its lines, but a call id that occurs once still names the record.
            if event.call_id:
                numbers[-1, event.call_id] = -1 if (-1, event.call_id) in numbers else event.index
    return numbers
