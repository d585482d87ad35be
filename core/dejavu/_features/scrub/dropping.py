"""From event numbers to the events that a scrub drops. A session's text is never in memory all at once."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from dejavu._base.errors import DejavuError
from dejavu._base.model import COMPACTION, IN_TOOL, TOOL_CALL, TOOL_RESULT, Event, Json, Session
from dejavu._features.scrub.copies import DroppedTextCopies
from dejavu._sessions.transcript import EventCollector, Transcript, read_into
from dejavu._sources.sink import Sink


@dataclass
class Dropped:
    #: In order, with the results of dropped calls. They have no text.
    events: list[Event]
    copies: DroppedTextCopies
    #: See `Dropper`.
    tied: Json = field(default_factory=dict)


def find_dropped(session: Session, ranges: Iterable[range], copies: DroppedTextCopies) -> Dropped:
    made = outline(session)
    events = Transcript(session, sorted(made, key=lambda event: event.position)).events
    chosen = _chosen(events, ranges)
    outline(session, lambda at, event: copies.add(event) if _was(made, at, chosen) else None)

    def spare(at: int, event: Event) -> None:
        # A summary or an abandoned attempt that repeats a dropped event is a copy of it.
        is_abandoned = at < len(made) and made[at].abandoned
        if not (_was(made, at, chosen) or is_abandoned or event.note == COMPACTION):
            copies.spare(event)

    outline(session, spare)
    copies.settle()
    return Dropped([events[number] for number in sorted(chosen)], copies)


def _was(made: list[Event], at: int, chosen: set[int]) -> bool:
    return at < len(made) and made[at].index in chosen


def _chosen(events: list[Event], ranges: Iterable[range]) -> set[int]:
    chosen: set[int] = set()
    for numbers in ranges:
        if numbers[-1] >= len(events):
            valid = f"its events are #0 to #{len(events) - 1}" if events else "it has no events"
            raise DejavuError(f"the session has no event #{max(numbers[0], len(events))}: {valid}")
        chosen.update(numbers)
    carriers = _carriers(events)
    chosen.update([carriers[speech] for speech in chosen & carriers.keys()])
    dropping: dict[str, bool] = {}  # Some agents use a call id again, so the latest call with it counts.
    for event in events:
        if event.kind == TOOL_CALL and event.call_id:
            dropping[event.call_id] = event.index in chosen
        elif event.kind == TOOL_RESULT and dropping.get(event.call_id):
            chosen.add(event.index)
        if carriers.get(event.index) in chosen:
            chosen.add(event.index)
        if event.index in chosen and not event.ref:
            raise DejavuError(f"event #{event.index} has no record of its own to drop; --pattern reaches its text")
    return chosen


def _carriers(events: list[Event]) -> dict[int, int]:
    """The number of the call or result that holds each speech said through a tool. Neither can go without the other."""
    carriers: dict[int, int] = {}
    latest: dict[str, int] = {}
    for event in events:
        if event.kind in (TOOL_CALL, TOOL_RESULT):
            latest[str(event.ref)] = event.index
        elif event.note == IN_TOOL and str(event.ref) in latest:
            carriers[event.index] = latest[str(event.ref)]
    return carriers


def _read_unscreened(sink: Sink) -> None:
    read_into(sink, screened=False)


def outline(
    session: Session,
    visit: Callable[[int, Event], None] = lambda at, event: None,
    read: Callable[[Sink], None] = _read_unscreened,
) -> list[Event]:
    """A session's events in the order read, without their text. `visit` sees each while it still has it.

    The session gains the facts that reading it gives.
    """
    sink = _Outline(session, visit)
    read(sink)
    sink.release()
    sink.finish()
    for name in Session.FACTS:
        setattr(session, name, getattr(session, name) or getattr(sink.session, name))
    return sink.made


class _Outline(EventCollector):
    def __init__(self, session: Session, visit: Callable[[int, Event], None]) -> None:
        super().__init__(Session(session.store, session.locator))
        self.made: list[Event] = []
        self._visit = visit
        self._released = 0

    def _add(self, kind: str, text: str, block: int | None) -> Event:
        self.release()
        event = super()._add(kind, text, block)
        if not self.hidden:
            self.made.append(event)
        return event

    def release(self) -> None:
        """An event is complete only once the next begins."""
        if self._released < len(self.made):
            event = self.made[-1]
            self._visit(self._released, event)
            event.text = ""
            event.input = None
            self._released += 1
