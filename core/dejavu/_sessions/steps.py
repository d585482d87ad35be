"""Pairing each tool call with its results."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.model import TOOL_CALL, TOOL_RESULT, Event


class Step:
    """One event, and for a tool call whatever answered it."""

    __slots__ = ("event", "results")

    def __init__(self, event: Event) -> None:
        #: For a tool its call, or its result where the call is missing.
        self.event = event
        self.results: list[Event] = [event] if event.kind == TOOL_RESULT else []

    @property
    def events(self) -> list[Event]:
        return [self.event, *(result for result in self.results if result is not self.event)]


def steps_of(events: Iterable[Event]) -> list[Step]:
    """A result answers the latest call with its id, which some agents reuse; without an id, the call just before it.

    Claude Code now and then stores a quick result before its call.
    """
    steps: list[Step] = []
    calls: dict[str, Step] = {}
    early: dict[str, Step] = {}
    for event in events:
        if event.kind == TOOL_RESULT:
            call = calls.get(event.call_id) if event.call_id else _unanswered(steps)
            if call:
                call.results.append(event)
                continue
        if event.kind == TOOL_CALL and event.call_id in early and event.has_random_id:
            step = early.pop(event.call_id)
            step.event = event
        else:
            steps.append(step := Step(event))
        if event.call_id:
            (calls if event.kind == TOOL_CALL else early)[event.call_id] = step
    return steps


def calls_in(events: Iterable[Event]) -> list[Step]:
    return [step for step in steps_of(events) if step.event.kind == TOOL_CALL]


def _unanswered(steps: list[Step]) -> Step | None:
    if steps and steps[-1].event.kind == TOOL_CALL and not steps[-1].results:
        return steps[-1]
    return None
