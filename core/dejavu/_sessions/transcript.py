"""A session loaded whole: its events, numbered along the active branch."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from dejavu._base.credentials.masker import Masker
from dejavu._base.credentials.redactor import Redactor
from dejavu._base.credentials.scan import CredentialScan
from dejavu._base.errors import UnreadableError, reason
from dejavu._base.model import ASSISTANT, ATTACHMENT, THINKING, TOOL_CALL, TOOL_RESULT, USER, Event, Session
from dejavu._sources.content import argument_text, text_of
from dejavu._sources.discovery import reader_of
from dejavu._sources.reading import read_screened
from dejavu._sources.sink import Sink

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.readonly import OpenDatabases
    from dejavu._sessions.spill import Spill
    from dejavu._sources.diffs import FileEdit
    from dejavu._sources.file_records import Backup, FileRecord

EXCLUDED = 'that session is in a project that "excludedProjects" lists'
#: Tool input nested deeper is cut, so that whatever walks it can recurse.
MAX_INPUT_DEPTH = 64
_NESTING = frozenset((dict, list))
HELD_OUTPUT_CHARS = 64 << 20
_COUNTED = {
    USER: "user",
    ASSISTANT: "assistant",
    THINKING: "thinking",
    TOOL_CALL: "toolCalls",
    TOOL_RESULT: "toolResults",
}
_RECORDED_EDGE_CHARS = 32_000
_SMALL_FILE_CHARS = 2000
#: Its record's position and time, and the rest of what `Sink.usage` is told, with the counts together.
Request = tuple[int, str, str, str, bool, tuple[int, int, int, int, int]]
#: Its record's position and time, and what `Sink.limit` is told.
Limit = tuple[int, str, str, int, float, str]


class Transcript:
    __slots__ = (
        "session", "events", "all_events", "requests", "branches", "relayed", "starters", "backups", "is_masked",
        "links", "limits", "stopped_at",
    )  # fmt: skip

    def __init__(self, session: Session, all_events: list[Event]) -> None:
        self.session = session
        #: Every event in stored order, abandoned ones included.
        self.all_events = all_events
        #: The active branch. `events[n]` is `#n`.
        self.events = [event for event in all_events if not event.abandoned]
        for index, event in enumerate(self.events):
            event.index = index
        #: By the reply's id.
        self.requests: dict[str, Request] = {}
        #: The git branch that the agent recorded, with the time: for each turn, and at each change within one.
        self.branches: list[tuple[str, str]] = []
        #: The addresses of the pull requests that the agent linked it to, each with when it first did.
        self.links: dict[str, str] = {}
        #: Each hour's last word on each limit.
        self.limits: list[Limit] = []
        #: The record that last told `Sink.stopped`.
        self.stopped_at: int | None = None
        #: What subagents' records in it hold. These are not among its events.
        self.relayed: list[Event] = []
        #: By the position of each such record, the call that started its subagent, if that is known.
        self.starters: dict[int, Event | None] = {}
        #: The agent's own copies of files, if the text of files was asked for.
        self.backups: list[Backup] = []
        self.is_masked = False

    def mask(self, redactor: Redactor) -> None:
        self.is_masked = redactor.is_on
        mask_events(self.all_events, redactor.of(self.session))

    def counts(self) -> dict[str, int]:
        counts = dict.fromkeys(_COUNTED.values(), 0)
        for event in self.events:
            counts[_COUNTED[event.kind]] += 1
        return counts

    def branch_at(self, position: int) -> list[Event]:
        """The events as they stood when a record was written: for an abandoned one, up to the end of its branch."""
        events = self.all_events
        start = end = next((at for at, event in enumerate(events) if event.position == position), None)
        if start is None or end is None or not events[start].abandoned:
            return self.events
        while start and events[start - 1].abandoned:
            start -= 1
        while end < len(events) and events[end].abandoned:
            end += 1
        return [event for event in events[:start] if not event.abandoned] + events[start:end]


def read_into(sink: Sink, screened: bool = True) -> None:
    """Run a session's reader from the start. Only a scrub may ask for what is excluded."""
    session = sink.session
    try:
        if screened:
            read_screened(sink)
        else:
            reader_of(session.store).read(sink)
    except (OSError, UnreadableError) as error:
        raise UnreadableError(f"cannot read {session.locator}: {reason(error)}") from error


def load_transcript(
    known: Session,
    check: Callable[[], None] | None = None,
    databases: OpenDatabases | None = None,
    with_files: bool = False,
) -> Transcript:
    """Read a session afresh from its store. `check` is called for each event, and may raise to give up.

    `with_files` keeps what the agent recorded of the text of files. That is never masked.
    """
    session = Session(known.store, known.locator)
    session.row = known.row
    session.stamp = known.stamp
    collector = EventCollector(session, check)
    collector.databases = databases
    collector.wants_files = with_files
    read_into(collector)
    session.repository = session.repository or known.repository
    source = reader_of(session.store)
    if source.label_files(session.store):
        # The index has applied the labels already, and reading them can be slow.
        indexed = {name: getattr(known, name) for name in ("title", "cwd", "parent", "subagent")}
        for name, value in (indexed if known.row else source.labels(session.store).get(session.id, {})).items():
            setattr(session, name, value or getattr(session, name))
    if session.store.exclusions and session.store.exclusions.cover(session):
        raise UnreadableError(EXCLUDED)
    loaded = Transcript(session, collector.finish())
    loaded.requests = collector.requests
    loaded.branches = collector.branches
    loaded.links = collector.links
    loaded.limits = list(collector.limits.values())
    loaded.stopped_at = collector.stopped_at
    loaded.relayed = collector.relayed_events()
    loaded.starters = collector.starters
    loaded.backups = list(collector.backups.values())
    events = loaded.all_events + collector.unlisted
    is_as_indexed = known.row and known.size == session.size
    # The index reads neither relayed records nor what an agent recorded as done.
    scan = CredentialScan(known.credentials if is_as_indexed else None)
    for event in loaded.relayed if is_as_indexed else events:
        scan.add_value(event.text if event.input is None else event.input)
    for event in events:
        for run in event.runs or ():
            scan.add_value(run.input)
            scan.add(run.text)
        for edit in event.edits or ():
            scan.add("\n".join(line[1:] for line in edit.diff))
    session.credentials = scan.found()
    return loaded


def mask_events(events: Iterable[Event], masker: Masker) -> None:
    """In place."""
    for event in events if masker else ():
        if (text := masker.text(event.text)) != event.text:
            event.text = text
        event.input = masker.value(event.input)
        mask_events(event.runs or (), masker)
        event.edits = event.edits and [edit._replace(diff=tuple(map(masker.text, edit.diff))) for edit in event.edits]


class EventCollector(Sink):
    def __init__(self, session: Session, check: Callable[[], None] | None = None) -> None:
        super().__init__(session)
        self._check = check
        #: What `search` can find but is no event, such as the wrapper around a prompt.
        self.unlisted: list[Event] = []
        self.requests: dict[str, Request] = {}
        self.branches: list[tuple[str, str]] = []
        self.links: dict[str, str] = {}
        self.limits: dict[tuple[str, str, int], Limit] = {}
        self.stopped_at: int | None = None
        #: The time of a prompt whose turn has not named its branch yet.
        self._asked = ""
        self.starters: dict[int, Event | None] = {}
        self.backups: dict[str, Backup] = {}
        self._file_chars = 0
        self._events: list[Event] = []
        self._abandoned: set[int] = set()
        #: By call id, which some agents reuse: always the latest call with that id, and its results.
        self._calls: dict[str, list[Event]] = {}
        self._last_message: object = None
        self._output_chars = 0
        self._spill: Spill | None = None

    def finish(self) -> list[Event]:
        self._events.sort(key=lambda event: event.position)
        for event in self._events if self._abandoned else ():
            event.abandoned = event.position in self._abandoned
        return self._events

    def relayed_events(self) -> list[Event]:
        return [event for event in self.unlisted if event.position in self.starters]

    def _add(self, kind: str, text: str, block: int | None) -> Event:
        if self._check:
            self._check()
        ref = self.ref
        if ref is None:
            ref = {"line": self.position} if block is None else {"line": self.position, "block": block}
        elif block is not None and ref:
            ref = {**ref, "block": block}
        event = Event(kind, text, self.position, self.timestamp, ref or None)
        if kind == TOOL_RESULT:
            self._output_chars += len(text)
            if self._output_chars > HELD_OUTPUT_CHARS:
                event = self._spilled(event)
        (self.unlisted if self.hidden else self._events).append(event)
        return event

    def _spilled(self, event: Event) -> Event:
        from dejavu._sessions.spill import Spill, SpilledEvent

        self._spill = self._spill or Spill()
        return SpilledEvent(self._spill, event)

    def _note(self, role: str, text: str, injected: bool) -> None:
        message = (self.position, role, injected)
        if message != self._last_message:
            self._last_message = message
            self.note_message(role, text, injected)

    def message(self, role: str, text: str, block: int | None, injected: bool, note: str, shown: str) -> None:
        event = self._add(role, shown or text, block)
        event.injected = injected
        event.note = note
        if role == USER and not (injected or note or self.hidden):
            self._asked = self.timestamp
        self._note(role, text, injected or self.hidden)

    def aside(self, role: str, text: str) -> None:
        if text and not text.isspace():
            self._note(role, text, True)
            self.unlisted.append(Event(role, text))

    def attachment(self, role: str, label: str, block: int | None = None) -> None:
        self._add(role, label, block).note = ATTACHMENT

    def think(self, text: str, block: int | None = None) -> None:
        if text and not text.isspace():
            self._add(THINKING, text, block)

    def call(self, call_id: str, name: str, arguments: object, block: int | None = None) -> None:
        if self.session.lacks_subject:
            self.note_call(argument_text(arguments))
        event = self._add(TOOL_CALL, "", block)
        event.call_id = call_id
        event.name = name or "unknown"
        event.folder = text_of(self.folder)
        event.input = {} if arguments is None else _within_depth(arguments, MAX_INPUT_DEPTH)
        if call_id:
            self._calls[call_id] = [event]

    def result(
        self, call_id: str, output: str, is_error: bool = False, name: str = "", block: int | None = None
    ) -> None:
        event = self._add(TOOL_RESULT, output, block)
        event.call_id = call_id
        event.name = name
        event.is_error = is_error
        if call_id:
            related = self._calls.setdefault(call_id, [])
            if related and related[0].kind == TOOL_CALL:
                call = related[0]
                event.name = name or call.name
                event.exit_code = call.exit_code
                event.is_error = call.is_error = is_error or call.is_error
            related.append(event)

    def exited(self, call_id: str, code: int | None) -> None:
        for event in self._calls.get(call_id, ()):
            event.is_error = event.is_error or code != 0
            event.exit_code = event.exit_code or code

    def spawned(self, call_id: str, child: str) -> None:
        for event in self._calls.get(call_id, ()):
            event.child = child

    def relayed(self, call_id: str) -> None:
        self.starters[self.position] = next(iter(self._calls.get(call_id, ())), None)

    def edited(self, call_id: str, edits: list[FileEdit]) -> None:
        for call in self._calls.get(call_id, [])[:1]:
            call.edits = [*(call.edits or ()), *edits]

    def found(self, call_id: str, record: FileRecord) -> None:
        self._file_chars += record.chars
        if self._file_chars > HELD_OUTPUT_CHARS and record.hunks and record.chars > _SMALL_FILE_CHARS:
            record = record._replace(before=None, after=None)  # The hunks still tell the change, and check its place.
        for call in self._calls.get(call_id, [])[:1]:
            call.files += (record,)

    def backed_up(self, backup: Backup) -> None:
        self.backups.setdefault(backup.copy, backup)

    def backgrounded(self, call_id: str) -> None:
        for call in self._calls.get(call_id, [])[:1]:
            call.runs = call.runs or []

    def ran(self, call_id: str, command: str, output: str, code: int | None) -> None:
        for call in self._calls.get(call_id, [])[:1]:
            result = Event(TOOL_RESULT, _edges(output), self.position, self.timestamp)
            result.call_id = call_id
            result.input = command
            result.exit_code = code
            result.is_error = code != 0
            call.runs = call.runs or []
            call.runs.append(result)

    def usage(
        self, reply: str, model: str, fresh: int, output: int, cache_read: int, cache_write: int,
        *, hour_write: int = 0, tier: str = "", is_sum: bool = False,
    ) -> None:  # fmt: skip
        counts = (fresh, output, cache_read, cache_write, hour_write)
        self.requests[reply] = (self.position, self.timestamp, model, tier, is_sum, counts)

    def on_branch(self, name: str) -> None:
        if self._asked or not self.branches or name != self.branches[-1][1]:
            self.branches.append((self._asked or self.timestamp, name))
            self._asked = ""

    def linked(self, address: str) -> None:
        self.links.setdefault(address, self.timestamp)

    def stopped(self, position: int) -> None:
        self.stopped_at = position

    def limit(self, name: str, minutes: int, used_percent: float, resets: str) -> None:
        hour = self.timestamp[:13]
        self.limits[hour, name, minutes] = (self.position, self.timestamp, name, minutes, used_percent, resets)

    def abandon(self, positions: Iterable[int]) -> None:
        self._abandoned.update(positions)


def _edges(output: str) -> str:
    """Recorded output is held in memory, and errors stand near the start or the end. It is cut between lines."""
    if len(output) <= 2 * _RECORDED_EDGE_CHARS:
        return output
    return output[:_RECORDED_EDGE_CHARS].rpartition("\n")[0] + "\n" + output[-_RECORDED_EDGE_CHARS:].partition("\n")[2]


def _within_depth(value: object, depth: int) -> object:
    if isinstance(value, dict) and depth and _NESTING.isdisjoint(map(type, value.values())):
        return value
    if isinstance(value, dict):
        return {key: _within_depth(item, depth - 1) for key, item in value.items()} if depth else "…"
    if isinstance(value, list):
        return [_within_depth(item, depth - 1) for item in value] if depth else "…"
    return value
