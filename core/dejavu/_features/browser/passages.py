"""A transcript as the reader steps through it: a tool call goes with its results."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from stringzilla import find

from dejavu._base.model import COMPACTION, THINKING, TOOL_CALL, TOOL_RESULT
from dejavu._base.text.matching import fold
from dejavu._index import blocks
from dejavu._sessions.transcript import EventCollector, Transcript, load_transcript
from dejavu._sources.content import argument_text

if TYPE_CHECKING:
    from dejavu._base.model import Event, Json, Session
    from dejavu._features.browser.excerpts import Sought

SPEECH, INJECTED, TOOL = "speech", "injected", "tool"


class Passage:
    __slots__ = ("event", "results", "kind", "key")

    def __init__(self, event: Event, ordinal: int) -> None:
        #: For a tool its call, or its result where the call is missing.
        self.event = event
        self.results: list[Event] = [event] if event.kind == TOOL_RESULT else []
        if event.kind in (TOOL_CALL, TOOL_RESULT):
            self.kind = TOOL
        elif event.kind == THINKING or event.note == COMPACTION:
            self.kind = event.note or THINKING
        else:
            self.kind = INJECTED if event.injected else SPEECH
        #: Stays the same when the session grows or changes its branch, and sorts in reading order.
        self.key = (event.position, ordinal)

    @property
    def events(self) -> list[Event]:
        return [self.event, *(result for result in self.results if result is not self.event)]

    def texts_in(self, place: str) -> list[str]:
        if self.kind == TOOL and place == blocks.OUTPUT:
            return [result.text for result in self.results]
        if self.event.kind == TOOL_CALL:
            return [argument_text(self.event.input)] if place == blocks.COMMANDS else []
        return [self.event.text] if place == _PLACE_OF.get(self.kind) else []


_PLACE_OF = {SPEECH: blocks.DIALOGUE, THINKING: blocks.THINKING, INJECTED: blocks.INJECTED, COMPACTION: blocks.INJECTED}


class Reading:
    """One branch of a transcript, with the passages that hold what is sought."""

    def __init__(self, transcript: Transcript, sought: Sought, position: int | None = None) -> None:
        """`position` names a record that must be on the branch."""
        self.transcript, self.session, self.sought, self.position = transcript, transcript.session, sought, position
        events = transcript.events if position is None else transcript.branch_at(position)
        self.is_abandoned = events is not transcript.events
        self.passages = _passages(events)
        needles = [fold(term) for term in sought.terms]
        #: Indexes into `passages`.
        self.matches = [at for at, it in enumerate(self.passages) if _holds(it, needles, sought)] if needles else []

    def at_event(self, number: int) -> int:
        """The passage with `#number`, or the last."""
        holding = (at for at, it in enumerate(self.passages) if any(event.index == number for event in it.events))
        return next(holding, len(self.passages) - 1)

    def best_match(self) -> int | None:
        """The match in the record at `position`, or else the first."""
        placed = (at for at in self.matches if any(it.position == self.position for it in self.passages[at].events))
        return next(placed, self.matches[0] if self.matches else None)


def load_checking(session: Session, check: Callable[[], None]) -> Transcript:
    """`check` is called for each record, and may raise to give up."""

    class Collector(EventCollector):
        def record(self, position: int, timestamp: str, ref: Json | None = None, hidden: bool = False) -> None:
            check()
            super().record(position, timestamp, ref, hidden)

    return load_transcript(session, Collector)


def _passages(events: list[Event]) -> list[Passage]:
    passages: list[Passage] = []
    calls: dict[str, Passage] = {}
    for event in events:
        last = passages[-1] if passages else None
        if event.kind == TOOL_RESULT:
            unanswered = last if last and last.event.kind == TOOL_CALL and not last.results else None
            if call := calls.get(event.call_id) if event.call_id else unanswered:
                call.results.append(event)
                continue
        passages.append(Passage(event, last.key[1] + 1 if last and last.key[0] == event.position else 0))
        if event.kind == TOOL_CALL and event.call_id:
            calls[event.call_id] = passages[-1]
    return passages


def _holds(passage: Passage, needles: list[bytes], sought: Sought) -> bool:
    for place in sought.places:
        for text in map(fold, passage.texts_in(place)):
            for needle in needles:
                if find(text, needle) >= 0:
                    return True
    return False
