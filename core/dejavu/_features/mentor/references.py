"""From a stored reference to today's address. A rewind renumbers events, so `#N` is checked whenever it is shown."""

from __future__ import annotations

import os
import sqlite3

from dejavu._base.disk import stamp_files
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import ARCHIVED, TOOL_RESULT, Json, Session, Store
from dejavu._features.mentor.store import GRAPH, first_row, storable
from dejavu._sources import SOURCES

#: The columns that `References` needs, of `occurrences` joined with `readings`.
REFERENCE = "session, position, call_id, event, source, store, locator, stamp"


def key_of(session: Session) -> str:
    return storable(session.address or session.locator)


def has_transcript(session: Session) -> bool:
    """An agent's log of prompts outlives the transcript under the same address, but shows no command."""
    return session.store.status in ("", ARCHIVED)


class References:
    """Remembers what it has looked up, so make one for each answer."""

    def __init__(self, env: Environment) -> None:
        self._env = env
        self._indexed: dict[str, Session] | None = None
        self._sessions: dict[str, Session | None] = {}
        self._numbers: dict[str, dict[tuple[int, str], int]] = {}

    def resolve(self, row: Json) -> Json:
        """`address`, and whether the transcript is still `available`. An abandoned branch has no numbers."""
        session, event = self.session(row), self.event(row)
        has_number = event >= 0 and row["session"].startswith("dejavu://")
        return {"address": row["session"] + f"#event-{event}" * has_number, "available": session is not None}

    def event(self, row: Json) -> int:
        session = self.session(row)
        return int(row["event"]) if session is None or session.stamp == row["stamp"] else self._number(session, row)

    def session(self, row: Json) -> Session | None:
        """Where the transcript is now, with its present stamp; None if it is gone."""
        key = row["session"]
        if key not in self._sessions:
            if row["store"] and row["source"] in SOURCES and os.path.isfile(row["locator"]):
                session = self._sessions[key] = Session(Store(row["source"], row["store"]), row["locator"])
                session.stamp = stamp_files(row["locator"])
            else:
                self._sessions[key] = self._from_index().get(key)
        return self._sessions[key]

    def _from_index(self) -> dict[str, Session]:
        if self._indexed is None:
            from dejavu._index.query import query_index

            sessions, _ = query_index(self._env, list(SOURCES), lambda view: view.sessions(), needs_store=False)
            readable = sorted(filter(has_transcript, sessions.values()), key=lambda it: it.last_active)
            self._indexed = {key_of(session): session for session in readable}
        return self._indexed

    def _number(self, session: Session, row: Json) -> int:
        if row["session"] not in self._numbers:
            from dejavu._sessions.transcript import load_transcript

            try:
                results = [event for event in load_transcript(session).events if event.kind == TOOL_RESULT]
            except DejavuError:
                results = []
            numbers = self._numbers[row["session"]] = {}
            for event in results:
                numbers[event.position, event.call_id] = event.index
                # A rewritten file moves its lines, but a call id that occurs once still names the record.
                numbers[-1, event.call_id] = -1 if (-1, event.call_id) in numbers else event.index
        numbers = self._numbers[row["session"]]
        return numbers.get((row["position"], row["call_id"]), numbers.get((-1, row["call_id"]), -1))


def shown_occurrence(connection: sqlite3.Connection, mistake: str) -> Json | None:
    """The occurrence that stands for a Mistake: the latest that has a fix, else the latest. None in the demo."""
    query = f"""SELECT {REFERENCE}, steps, command FROM occurrences JOIN readings ON key = session WHERE mistake = ?
        ORDER BY coalesce(steps, '') = '', time DESC, occurrences.rowid"""
    return first_row(connection, query, mistake)


class Moment:
    """Where a Mistake shows in a transcript: an event's number, or on an abandoned branch its record's position."""

    def __init__(self, session: Session, event: int, position: int) -> None:
        self.session = session
        self.event = event if event >= 0 else None
        self.position = None if event >= 0 else position


def moment_of(env: Environment, mistake: str) -> Moment:
    with GRAPH.read(env) as connection:
        row = shown_occurrence(connection, mistake)
    if row is None:
        raise DejavuError("this mistake has no transcript: it is the demo's, or has been removed")
    references = References(env)
    if (session := references.session(row)) is None:
        raise DejavuError(f"the transcript of {row['session']} is gone; `dejavu archive save` keeps copies")
    return Moment(session, references.event(row), row["position"])
