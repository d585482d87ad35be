"""Reading a session for its commands and edits. All else keeps only its place, so that the numbers stay right."""

from __future__ import annotations

from dejavu._reading.transcript import EventCollector, Transcript, read_into
from dejavu._session import TOOL_CALL, USER, Event, Session
from dejavu._sources.runs import may_run_or_edit

#: Errors stand near the start or the end of an output.
_EDGE_CHARS = 24_000
_STAND_IN = "…"


def read_work(known: Session) -> Transcript:
    collector = _WorkCollector(Session(known.store, known.locator))
    read_into(collector)
    return Transcript(collector.session, collector.finish())


class _WorkCollector(EventCollector):
    wants_usage = False

    def _add(self, kind: str, text: str, block: int | None) -> Event:
        event = Event(kind, text, self.position, self.timestamp)
        if not self.hidden:
            self._events.append(event)
        return event

    def say(
        self, role: str, text: str, block: int | None = None, injected: bool = False, note: str = "", shown: str = ""
    ) -> None:
        if text and not text.isspace():
            event = self._add(role, _clipped(text) if role == USER and not injected else _STAND_IN, block)
            event.injected, event.note = injected, note

    def think(self, text: str, block: int | None = None) -> None:
        super().think(text.lstrip()[:1], block)

    def call(self, call_id: str, name: str, arguments: object, block: int | None = None) -> None:
        event = self._add(TOOL_CALL, "", block)
        event.call_id, event.name, event.input = call_id, name, arguments if may_run_or_edit(name, arguments) else None
        self._calls[call_id] = [event]

    def result(
        self, call_id: str, output: str, is_error: bool = False, name: str = "", block: int | None = None
    ) -> None:
        related = self._calls.get(call_id)
        output = _clipped(output) if related and related[0].input is not None else ""
        super().result(call_id, output, is_error, name, block)


def _clipped(text: str) -> str:
    """Cut between words, since half a secret is not recognised as one."""
    if len(text) <= 2 * _EDGE_CHARS:
        return text
    start, end = text[:_EDGE_CHARS], text[-_EDGE_CHARS:]
    return start[: max(map(start.rfind, "\n ")) + 1] + "\n" + end.partition("\n" if "\n" in end else " ")[2]
