"""Which calls a scrub has changed. It takes lines out and leaves no mark, so their text would pass for a whole file.

The list holds digests of the calls as they are now, so a call that was restored is no longer on it.
"""

from __future__ import annotations

import os
from contextlib import suppress

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, UnreadableError, reason
from dejavu._base.files import write_private
from dejavu._base.model import Event, Session
from dejavu._base.text.digest import digest
from dejavu._base.text.jsontext import compact
from dejavu._sessions.transcript import read_into
from dejavu._sources.file_records import FileRecord
from dejavu._sources.sink import Sink

_HEADING = "dejavu scrubbed calls, format 1"


def digests_of(call: Event, results: list[Event]) -> set[str]:
    texts = [call.body, *(result.text for result in (*results, *(call.runs or ()))), *map(repr, call.files)]
    return {digest(call.call_id, text) for text in texts}


class _Digests(Sink):
    """Holds no text, since a session may be larger than the memory."""

    wants_usage = False
    wants_files = True

    def __init__(self, session: Session, digests: set[str]) -> None:
        super().__init__(session)
        self._digests = digests

    def call(self, call_id: str, name: str, arguments: object, block: int | None = None) -> None:
        self._digests.add(digest(call_id, arguments if isinstance(arguments, str) else compact(arguments)))

    def result(
        self, call_id: str, output: str, is_error: bool = False, name: str = "", block: int | None = None
    ) -> None:
        self._digests.add(digest(call_id, output))

    def ran(self, call_id: str, command: str, output: str, code: int | None) -> None:
        self._digests.add(digest(call_id, output))

    def found(self, call_id: str, record: FileRecord) -> None:
        self._digests.add(digest(call_id, repr(record)))


def digests_in(sessions: list[Session]) -> set[str]:
    digests: set[str] = set()
    for session in sessions:
        with suppress(UnreadableError):
            read_into(_Digests(Session(session.store, session.locator), digests), screened=False)
    return digests


def note_scrub(env: Environment, sessions: list[Session], before: set[str]) -> None:
    """`before` is what `digests_in` gave before the sessions were changed."""
    if changed := digests_in(sessions) - before:
        write_private(_path(env), "\n".join([_HEADING, *sorted(changed | scrubbed_calls(env)), ""]).encode())


def scrubbed_calls(env: Environment) -> set[str]:
    try:
        with open(_path(env), encoding="ascii", errors="replace") as file:
            heading, _, digests = file.read().partition("\n")
    except (FileNotFoundError, NotADirectoryError):
        return set()
    except OSError as error:
        raise DejavuError(f"cannot read {_path(env)}: {reason(error)}") from error
    if heading != _HEADING:
        raise DejavuError(f"{_path(env)} is damaged, or was written by a newer dejavu: update to use it")
    return set(digests.split())


def _path(env: Environment) -> str:
    return os.path.join(env.data_folder, "scrubbed-calls.txt")
