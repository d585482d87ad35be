"""The way in to the facts: read what has changed, and ask for rows."""

from __future__ import annotations

import _sqlite3 as sqlite3  # As in the index.
from collections.abc import Callable, Iterable
from functools import cached_property

from dejavu._base.credentials.masker import Masker
from dejavu._base.environment import Environment
from dejavu._base.errors import DamagedIndexError, IndexUnavailableError, UnreadableError
from dejavu._base.files import remove_if_present
from dejavu._base.model import Session
from dejavu._facts.store import is_fresh, open_store, read_sessions
from dejavu._index.database import DERIVED_ENDING, TEMPORARY, IndexErrors
from dejavu._index.derived import session_key
from dejavu._index.query import query_index
from dejavu._index.view import IndexView

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from dejavu._base.results import SkippedStore
    from dejavu._facts.rows import Rows, SummaryRow

    Answer = TypeVar("Answer")

#: For a row with a `time`, between the prefixes ?1 and ?2. One that has no time of day is left to the caller.
IN_PERIOD = "(length(time) < 19 OR (time >= ?1 AND substr(time, 1, length(?2)) <= ?2))"


def query_facts(
    env: Environment,
    sessions: Iterable[Session],
    question: Callable[[Facts], Answer],
    *,
    use_index: bool = True,
    force: bool = False,
    redact: bool = True,
    only_read: bool = False,
) -> Answer:
    """The answer to a question about these sessions, of which those that changed, or with `force` all, are read first.

    The question may be asked again: if the file cannot be used, temporary tables give the same answer more slowly.
    Nothing is kept of a session that the index lacks, since its project may be excluded, nor without `redact`.
    With `only_read` nothing is read, and the question is about those sessions whose facts are there.
    """
    wanted = list({session.locator: session for session in sessions}.values())

    def ask(path: str) -> Answer:
        with IndexErrors(path):
            connection = open_store(path)
            try:
                stale = [session for session in wanted if force or not is_fresh(connection, session)]
                if only_read:
                    unread = set(stale)
                    return question(Facts(connection, [session for session in wanted if session not in unread], []))
                return question(Facts(connection, wanted, read_sessions(env, connection, stale, redact)))
            finally:
                connection.close()

    if use_index and redact and all(session.row for session in wanted):
        path = env.index_path + DERIVED_ENDING
        try:
            try:
                return ask(path)
            except DamagedIndexError:
                with IndexErrors(path):
                    remove_if_present(path)
                return ask(path)
        except IndexUnavailableError:
            pass
    return ask(TEMPORARY)


def read_all(env: Environment, sources: list[str]) -> list[SkippedStore]:
    """Bring the index and the facts up to date, so that no later question waits. Returns what could not be read."""

    def question(view: IndexView) -> list[Session]:
        return [session for session in view.all() if session.messages] if view.is_lasting else []

    sessions, _ = query_index(env, sources, question, needs_store=False)
    return query_facts(env, sessions, lambda facts: facts.skipped)


class Facts:
    """The facts of some sessions. It is good only within its question."""

    def __init__(self, connection: sqlite3.Connection, sessions: list[Session], skipped: list[SkippedStore]) -> None:
        self.connection = connection
        #: The sessions that could not be read, and the others.
        self.skipped = skipped
        self._errors = {problem["path"]: problem["error"] for problem in skipped}
        self.sessions = list(filter(self.has, sessions))

    def has(self, session: Session) -> bool:
        return session.locator not in self._errors

    def of(self, session: Session) -> SessionFacts:
        if not self.has(session):
            raise UnreadableError(self._errors[session.locator])
        return SessionFacts(self.connection, session)

    def messages_by_hour(
        self, session: Session, first_position: int, since: str, until: str
    ) -> list[tuple[str, int, int]]:
        """Each hour with how many prompts and replies it had."""
        query = f"""SELECT substr(time, 1, 13), sum(role = 'user'), sum(role != 'user') FROM messages
            WHERE session = ?3 AND begins AND position >= ?4 AND {IN_PERIOD} GROUP BY 1"""
        return self.connection.execute(query, (since, until, session_key(session.locator), first_position)).fetchall()


class SessionFacts:
    def __init__(self, connection: sqlite3.Connection, session: Session) -> None:
        self.session = session
        self._connection = connection
        #: By table, in the order of the transcript. Those of abandoned branches have the event -1.
        self.rows: Rows = _FetchedRows(connection, session)  # type: ignore[assignment]

    @property
    def summary(self) -> SummaryRow:
        if not self.rows["summaries"]:
            raise UnreadableError(f"{self.session.locator} was deleted while it was being read")
        return self.rows["summaries"][0]

    def rewound_at(self) -> list[str]:
        """The times of the prompts that were taken back."""
        query = "SELECT time FROM messages WHERE session = ? AND event < 0 AND begins AND role = 'user'"
        return [time for (time,) in self._connection.execute(query, (session_key(self.session.locator),))]

    @cached_property
    def masker(self) -> Masker:
        return Masker({row["value"]: row["kind"] for row in self.rows["credentials"]}, self.session.cwd)


class _FetchedRows(dict[str, object]):
    """Fetches a table's rows when they are first asked for."""

    def __init__(self, connection: sqlite3.Connection, session: Session) -> None:
        self._connection = connection
        self._key = session_key(session.locator)

    def __missing__(self, table: str) -> object:
        cursor = self._connection.execute(f"SELECT * FROM {table} WHERE session = ? ORDER BY rowid", (self._key,))
        names = [column[0] for column in cursor.description]
        self[table] = [dict(zip(names, row)) for row in cursor]  # noqa: B905 - the check doubles the time
        return self[table]
