"""The way in to the facts: read what has changed, and ask for rows."""

from __future__ import annotations

import _sqlite3 as sqlite3  # As in the index.
from functools import cached_property

from dejavu._base.errors import DamagedIndexError, IndexUnavailableError, UnreadableError
from dejavu._base.files import remove_if_present
from dejavu._facts.store import is_fresh, open_store, read_sessions
from dejavu._index.database import DERIVED_ENDING, TEMPORARY, IndexErrors
from dejavu._index.derived import session_key
from dejavu._index.query import query_index
from dejavu._sessions.masking import Masker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    from dejavu._base.environment import Environment
    from dejavu._base.model import Session
    from dejavu._base.results import SkippedStore
    from dejavu._facts import rows
    from dejavu._index.view import IndexView

    Answer = TypeVar("Answer")


def query_facts(
    env: Environment,
    sessions: Iterable[Session],
    question: Callable[[Facts], Answer],
    *,
    use_index: bool = True,
    force: bool = False,
) -> Answer:
    """The answer to a question about these sessions, of which those that changed, or with `force` all, are read first.

    The question may be asked again: if the file cannot be used, temporary tables give the same answer more slowly.
    Nothing is kept of a session that the index lacks, since its project may be excluded.
    """
    wanted = list({session.locator: session for session in sessions}.values())

    def ask(path: str) -> Answer:
        with IndexErrors(path):
            connection = open_store(path)
            try:
                stale = [session for session in wanted if force or not is_fresh(connection, session)]
                return question(Facts(connection, wanted, read_sessions(env, connection, stale)))
            finally:
                connection.close()

    if use_index and all(session.row for session in wanted):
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
    sessions.sort(key=lambda session: session.last_active, reverse=True)
    return query_facts(env, sessions, lambda facts: facts.skipped)


def fresh_masker(env: Environment, session: Session) -> Masker | None:
    """From the facts as they are, without reading anything. None if they lack this version of the session."""

    def question(facts: Facts) -> Masker | None:
        return facts.of(session).masker if is_fresh(facts.connection, session) else None

    return query_facts(env, [], question) if session.row else None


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


class SessionFacts:
    """One session's rows, in the order of its transcript. Those of abandoned branches have the event -1."""

    def __init__(self, connection: sqlite3.Connection, session: Session) -> None:
        self._connection = connection
        self.session = session
        self.key = session_key(session.locator)

    def _rows(self, table: str) -> list[Any]:
        cursor = self._connection.execute(f"SELECT * FROM {table} WHERE session = ? ORDER BY rowid", (self.key,))
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row)) for row in cursor]  # noqa: B905 - the check doubles the time

    @cached_property
    def summary(self) -> rows.SummaryRow:
        found: list[rows.SummaryRow] = self._rows("summaries")
        if not found:
            raise UnreadableError(f"{self.session.locator} was deleted while it was being read")
        return found[0]

    @cached_property
    def masker(self) -> Masker:
        return Masker({row["value"]: row["kind"] for row in self._rows("credentials")})

    @cached_property
    def prompts(self) -> list[rows.PromptRow]:
        return self._rows("prompts")

    @cached_property
    def edits(self) -> list[rows.EditRow]:
        return self._rows("edits")

    @cached_property
    def failures(self) -> list[rows.FailureRow]:
        return self._rows("failures")

    def messages(self) -> list[rows.MessageRow]:
        return self._rows("messages")

    def messages_by_hour(self, first_position: int) -> list[tuple[str, int, int]]:
        """Each hour with how many prompts and replies it had."""
        query = """SELECT substr(time, 1, 13), sum(role = 'user'), sum(role != 'user') FROM messages
            WHERE session = ? AND begins AND position >= ? GROUP BY 1"""
        return self._connection.execute(query, (self.key, first_position)).fetchall()

    def quotes(self) -> dict[str, rows.QuoteRow]:
        return {row["kind"]: row for row in self._rows("quotes")}

    def todos(self) -> list[rows.TodoRow]:
        return self._rows("todos")

    def subagents(self) -> list[rows.SubagentRow]:
        return self._rows("subagents")

    def commands(self) -> list[rows.CommandRow]:
        return self._rows("commands")

    def errors(self) -> list[rows.ErrorRow]:
        return self._rows("errors")

    def practice(self) -> list[rows.PracticeRow]:
        return self._rows("practice")

    def passes(self) -> list[rows.PassRow]:
        return self._rows("passes")

    def commits(self) -> list[rows.CommitRow]:
        return self._rows("commits")

    def pull_requests(self) -> list[rows.PullRequestRow]:
        return self._rows("pull_requests")

    def branches(self) -> list[rows.BranchRow]:
        return self._rows("branches")

    def sayings(self) -> list[rows.SayingRow]:
        return self._rows("sayings")
