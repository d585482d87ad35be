"""What stands between a reader and its sink when projects are excluded. Events are replaced, so numbers stay."""

from __future__ import annotations

import re
from typing import Any

from dejavu._base.errors import UnreadableError
from dejavu._base.model import Json, Session
from dejavu._sources import SOURCES
from dejavu._sources.base import MALFORMED, MustRereadError
from dejavu._sources.content import argument_text, fields_of, text_of
from dejavu._sources.diffs import FileEdit
from dejavu._sources.discovery import reader_of
from dejavu._sources.excluded import Exclusions
from dejavu._sources.excluded_calls import Reach, is_script
from dejavu._sources.file_records import Backup, FileRecord
from dejavu._sources.sink import Sink

STAND_IN = "[excluded]"
#: With these, a call asks for more output of a command that an earlier call left running.
_JOB_KEYS = ("session_id", "sessionId", "bash_id", "shell_id", "shellId", "task_id", "CommandId", "cell_id", "id")
_JOB = re.compile(r"(?i)(?:\b|_|shell)id\W{1,4}([\w-]+)")
_JOB_FILE = re.compile(r"[/\\](\w{1,64})\.output\b")
_JOB_NOTICE_CHARS = 500
_SCREENED = ("record", "call", "result", "exited", "ran", "edited", "found", "backed_up", "on_branch", "linked")


class _Call:
    def __init__(self, folder: str, is_script: bool, follows: set[str]) -> None:
        self.folder = folder
        self.is_script = is_script
        #: The jobs whose output it asks for, and those that its results name.
        self.follows = follows
        self.jobs: set[str] = set()
        self.is_hidden = False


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
        #: A recorded command must not move the shell a second time.
        self._recorded_reach = Reach(exclusions, home, keeps_shell=False)
        self._late_folder: str | None = None
        self._calls: dict[str, _Call] = {}
        self._hidden_calls: set[str] = set()
        self._hidden_jobs: set[str] = set()
        self._is_awaiting_results = False
        self._record, self._call, self._result, self._exited = sink.record, sink.call, sink.result, sink.exited
        self._ran, self._edited = sink.ran, sink.edited
        self._found, self._backed_up = sink.found, sink.backed_up
        self._on_branch, self._linked = sink.on_branch, sink.linked
        #: By address, the position and time of each link to a pull request.
        self._links: dict[str, tuple[int, str]] = {}

    def read(self, cursor: Any = None) -> Any:
        own = vars(self._sink)
        own.update({name: getattr(self, name) for name in _SCREENED})
        try:
            cursor = reader_of(self._store).read(self._sink, cursor)
            # A link does not say which call led to it, so it may be to an excluded project's pull request.
            for address, place in () if self._sink.session.is_screened else self._links.items():
                self._record(*place)
                self._linked(address)
            return cursor
        finally:
            for name in _SCREENED:
                del own[name]

    def record(self, position: int, timestamp: str, ref: Json | None = None, hidden: bool = False) -> None:
        session = self._sink.session
        if session.cwd not in session.roots:  # A session that moves is known by its last folder only.
            session.roots += (session.cwd,)
        self._record(position, timestamp, ref, hidden)

    def call(self, call_id: str, name: str, arguments: object, block: int | None = None) -> None:
        fields = fields_of(arguments)
        jobs = {str(fields[key]) for key in _JOB_KEYS if key in fields}
        if self._hidden_jobs:
            jobs.update(_JOB_FILE.findall(argument_text(arguments)))
        call = self._calls[call_id] = _Call(self._folder(), is_script(arguments), jobs)
        if call.is_script and not self._sink.detailed:  # Only the records of what it did show where it went.
            raise MustRereadError
        if self._reach.is_excluded(arguments, call.folder) or jobs & self._hidden_jobs:
            if not self._sink.detailed:  # It is not told which result is this call's.
                raise MustRereadError
            self._sink.session.is_screened = call.is_hidden = True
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
        call = self._calls.get(call_id)
        if call_id in self._hidden_calls or (call and call.follows & self._hidden_jobs):
            self._hidden_jobs.update(_JOB.findall(output[:_JOB_NOTICE_CHARS]))
            self._result(call_id, STAND_IN, False, "", block)
            return
        if call and call.is_script:
            call.jobs.update(_JOB.findall(output[:_JOB_NOTICE_CHARS]))
        shown = self._reach.without_listed_files(output, self._folder(), STAND_IN)
        self._sink.session.is_screened |= shown != output
        self._result(call_id, shown, is_error, name, block)

    def exited(self, call_id: str, code: int | None) -> None:
        if call_id not in self._hidden_calls:
            self._exited(call_id, code)

    def ran(self, call_id: str, command: str, output: str, code: int | None) -> None:
        call = self._calls.get(call_id)
        if call is None or call.is_hidden:
            return
        if command and self._recorded_reach.is_excluded({"command": command}, call.folder):
            self._hide_work_of(call_id, call)
            self._sink.backgrounded(call_id)  # Or the call's own text and result would count in its place.
            return
        shown = self._recorded_reach.without_listed_files(output, call.folder, STAND_IN)
        self._sink.session.is_screened |= shown != output
        self._ran(call_id, command, shown, code)

    def edited(self, call_id: str, edits: list[FileEdit]) -> None:
        call = self._calls.get(call_id)
        if call is None or call.is_hidden:
            return
        reaches = self._recorded_reach.is_excluded
        shown = [edit for edit in edits if not reaches({"paths": [edit.path, edit.moved_from]}, call.folder)]
        if len(shown) < len(edits):
            self._hide_work_of(call_id, call)
        self._edited(call_id, shown)

    def found(self, call_id: str, record: FileRecord) -> None:
        call = self._calls.get(call_id)
        if call and not call.is_hidden and not self._recorded_reach.is_excluded({"paths": [record.path]}, call.folder):
            self._found(call_id, record)

    def backed_up(self, backup: Backup) -> None:
        if not self._recorded_reach.is_excluded({"paths": [backup.path]}, self._sink.session.cwd or self._folder()):
            self._backed_up(backup)

    def on_branch(self, name: str) -> None:
        if not self._recorded_reach.is_excluded({"command": "git branch"}, self._folder()):
            self._on_branch(name)

    def linked(self, address: str) -> None:
        self._links.setdefault(address, (self._sink.position, self._sink.timestamp))

    def _hide_work_of(self, call_id: str, call: _Call) -> None:
        """A script may print what its command did. A subagent's report is a reply, and stays."""
        self._sink.session.is_screened = True
        if call.is_script:
            self._hidden_calls.add(call_id)
            self._hidden_jobs |= call.jobs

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
    sink.wants_usage = False
    try:
        Screen(sink, known.store.exclusions).read()
    except (OSError, UnreadableError, *MALFORMED):
        return None
    return sink.session.is_screened or known.store.exclusions.cover(sink.session)
