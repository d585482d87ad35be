"""What stands between a reader and its sink when projects are excluded. Events are replaced, so numbers stay."""

from __future__ import annotations

import re
from typing import Any

from dejavu._base.errors import UnreadableError
from dejavu._base.model import Json, Session
from dejavu._sources import SOURCES
from dejavu._sources.base import MALFORMED, MustRereadError
from dejavu._sources.content import fields_of, text_of
from dejavu._sources.discovery import reader_of
from dejavu._sources.excluded import Exclusions
from dejavu._sources.excluded_calls import Reach
from dejavu._sources.sink import Sink

STAND_IN = "[excluded]"
#: With these, a call asks for more output of a command that an earlier call left running.
_JOB_KEYS = ("session_id", "sessionId", "bash_id", "shell_id", "shellId", "task_id", "CommandId", "id")
_JOB = re.compile(r"(?i)(?:\b|_|shell)id\W{1,4}([\w-]+)")
_JOB_NOTICE_CHARS = 500


class Screen:
    """Takes the place of some of the sink's methods, since readers also set the sink's attributes."""

    def __init__(self, sink: Sink, exclusions: Exclusions) -> None:
        session = sink.session
        self._sink = sink
        self._exclusions = exclusions
        #: An archive's reader changes both while it reads.
        self._store, self._locator = session.store, session.locator
        home = session.store.home_folder or exclusions.home
        self._reach = Reach(exclusions, home, SOURCES[session.source].keeps_shell)
        self._late_folder: str | None = None
        self._hidden_calls: set[str] = set()
        self._hidden_jobs: set[str] = set()
        self._is_awaiting_results = False
        self._record, self._call, self._result, self._exited = sink.record, sink.call, sink.result, sink.exited

    def read(self, cursor: Any = None) -> Any:
        own = vars(self._sink)
        own.update(record=self.record, call=self.call, result=self.result, exited=self.exited)
        try:
            return reader_of(self._store).read(self._sink, cursor)
        finally:
            del own["record"], own["call"], own["result"], own["exited"]

    def record(self, position: int, timestamp: str, ref: Json | None = None, hidden: bool = False) -> None:
        session = self._sink.session
        if session.cwd not in session.roots:  # A session that moves is known by its last folder only.
            session.roots += (session.cwd,)
        self._record(position, timestamp, ref, hidden)

    def call(self, call_id: str, name: str, arguments: object, block: int | None = None) -> None:
        fields = fields_of(arguments)
        jobs = {str(fields[key]) for key in _JOB_KEYS if key in fields}
        if self._reach.is_excluded(arguments, self._folder()) or jobs & self._hidden_jobs:
            if not self._sink.detailed:  # It is not told which result is this call's.
                raise MustRereadError
            self._sink.session.is_screened = True
            self._hidden_calls.add(call_id)
            arguments = {"description": STAND_IN}
            name = "excluded"
        elif call_id or not self._is_awaiting_results:  # Without ids, one excluded call hides its batch's results.
            self._hidden_calls.discard(call_id)
        self._is_awaiting_results = True
        self._call(call_id, name, arguments, block)

    def result(
        self, call_id: str, output: str, is_error: bool = False, name: str = "", block: int | None = None
    ) -> None:
        self._is_awaiting_results = False
        if call_id in self._hidden_calls:
            self._hidden_jobs.update(_JOB.findall(output[:_JOB_NOTICE_CHARS]))
            self._result(call_id, STAND_IN, False, "", block)
            return
        shown = self._reach.without_listed_files(output, self._folder(), STAND_IN)
        self._sink.session.is_screened |= shown != output
        self._result(call_id, shown, is_error, name, block)

    def exited(self, call_id: str, code: int | None) -> None:
        if call_id not in self._hidden_calls:
            self._exited(call_id, code)

    def _folder(self) -> str:
        if folder := text_of(self._sink.folder) or self._sink.session.cwd:
            return folder
        if self._late_folder is None:  # Some stores name it only after the calls, or in a label.
            ahead = Sink(Session(self._store, self._locator))
            ahead.detailed = False
            reader_of(self._store).read(ahead)
            self._late_folder = ahead.session.cwd or self._exclusions.labels_of(ahead.session).get("cwd", "")
        return self._late_folder


def is_affected(known: Session) -> bool | None:
    """Read a session to learn whether it, or any call of it, is excluded. None if it cannot be read."""
    sink = Sink(Session(known.store, known.locator))
    sink.detailed = False
    try:
        Screen(sink, known.store.exclusions).read()
    except MustRereadError:
        return True
    except (OSError, UnreadableError, *MALFORMED):
        return None
    return sink.session.is_screened or known.store.exclusions.cover(sink.session)
