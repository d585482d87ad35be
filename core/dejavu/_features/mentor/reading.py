"""Reading a session for its prompts, commands and edits. Other events are only counted, to keep the numbers right."""

from __future__ import annotations

from dejavu._base.model import TOOL_CALL, USER, Event, Session
from dejavu._sessions.transcript import EventCollector, read_into
from dejavu._sources.runs import may_run_or_edit

#: Errors stand near the start or the end of an output.
_EDGE_CHARS = 24_000
#: A session that holds more output than this keeps less of each further one.
_HELD_CHARS = 32_000_000
_SHORT_EDGE_CHARS = 1500


def read_work(known: Session) -> list[Event]:
    """The prompts, calls and results of every branch, numbered as in the transcript.

    A session that does not come from the index gets its facts here.
    """
    collector = _WorkCollector(Session(known.store, known.locator) if known.row else known)
    read_into(collector)
    return collector.finish()


class _WorkCollector(EventCollector):
    wants_usage = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._held = 0
        #: Of every event, as told. Until `finish`, an event's `index` is its place here.
        self._positions: list[int] = []

    def finish(self) -> list[Event]:
        positions = self._positions
        events = super().finish()
        if self._abandoned or positions != sorted(positions):
            active = (at for at, position in enumerate(positions) if position not in self._abandoned)
            numbers = {at: number for number, at in enumerate(sorted(active, key=positions.__getitem__))}
            for event in events:
                event.index = numbers.get(event.index, -1)
        return events

    def _add(self, kind: str, text: str, block: int | None) -> Event:
        event = Event(kind, text, self.position, self.timestamp)
        if not self.hidden:
            event.index = len(self._positions)
            self._positions.append(self.position)
            self._events.append(event)
        return event

    def say(
        self, role: str, text: str, block: int | None = None, injected: bool = False, note: str = "", shown: str = ""
    ) -> None:
        if not text or text.isspace():
            return
        self._note(role, text, injected or self.hidden)
        if role == USER and not injected:
            self._add(USER, _clipped(text, _EDGE_CHARS), block)
        elif not self.hidden:
            self._positions.append(self.position)

    def attachment(self, role: str, label: str, block: int | None = None) -> None:
        if not self.hidden:
            self._positions.append(self.position)

    def think(self, text: str, block: int | None = None) -> None:
        if text and not (self.hidden or text.isspace()):
            self._positions.append(self.position)

    def call(self, call_id: str, name: str, arguments: object, block: int | None = None) -> None:
        event = self._add(TOOL_CALL, "", block)
        event.call_id = call_id
        event.name = name
        event.input = arguments if may_run_or_edit(name, arguments) else None
        self._calls[call_id] = [event]

    def result(
        self, call_id: str, output: str, is_error: bool = False, name: str = "", block: int | None = None
    ) -> None:
        related = self._calls.get(call_id)
        if not related or related[0].input is None:
            output = ""
        output = _clipped(output, _EDGE_CHARS if self._held < _HELD_CHARS else _SHORT_EDGE_CHARS)
        self._held += len(output)
        super().result(call_id, output, is_error, name, block)


def _clipped(text: str, edge: int) -> str:
    """Cut between words, since half a secret is not recognised as one."""
    if len(text) <= 2 * edge:
        return text
    start = text[:edge]
    end = text[-edge:]
    return start[: max(map(start.rfind, "\n ")) + 1] + "\n" + end.partition("\n" if "\n" in end else " ")[2]
