"""A transcript as the reader steps through it: a tool call goes with its results."""

from __future__ import annotations

from collections.abc import Callable

from stringzilla import find

from dejavu._base.model import COMPACTION, THINKING, TOOL_CALL, TOOL_RESULT, Event, Json, Session
from dejavu._base.text.matching import fold
from dejavu._features.browser.excerpts import Sought
from dejavu._index import blocks
from dejavu._sessions.steps import Step, steps_of
from dejavu._sessions.transcript import EventCollector, Transcript, load_transcript
from dejavu._sources.content import argument_text

SPEECH, INJECTED, TOOL = "speech", "injected", "tool"


class Passage(Step):
    __slots__ = ("kind", "key")

    def __init__(self, step: Step, ordinal: int) -> None:
        self.event = event = step.event
        self.results = step.results
        if event.kind in (TOOL_CALL, TOOL_RESULT):
            self.kind = TOOL
        elif event.kind == THINKING or event.note == COMPACTION:
            self.kind = event.note or THINKING
        else:
            self.kind = INJECTED if event.injected else SPEECH
        #: Stays the same when the session grows or changes its branch, and sorts in reading order.
        self.key = (event.position, ordinal)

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
    for step in steps_of(events):
        shares_record = passages and passages[-1].event.position == step.event.position
        passages.append(Passage(step, passages[-1].key[1] + 1 if shares_record else 0))
    return passages


def _holds(passage: Passage, needles: list[bytes], sought: Sought) -> bool:
    for place in sought.places:
        for text in map(fold, passage.texts_in(place)):
            for needle in needles:
                if find(text, needle) >= 0:
                    return True
    return False
