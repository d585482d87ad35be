"""The prompts of one transcript, for telling which of them asked for a step."""

from __future__ import annotations

from bisect import bisect_right
from operator import attrgetter

from dejavu._base.model import USER, Event
from dejavu._facts.edits import edit_rows, edits_by_call
from dejavu._facts.requests import RequestRows, orders_commit, request_behind, rewound_request
from dejavu._facts.speech import prompt_rows
from dejavu._sessions.steps import calls_in
from dejavu._sessions.transcript import Transcript


class Prompts:
    def __init__(self, loaded: Transcript) -> None:
        """The rows are made here, since asking the facts for them would read the transcript again."""
        self._said = [event for event in loaded.all_events if event.kind == USER and event.is_speech]
        self._positions = [event.position for event in loaded.events]
        self._rows: RequestRows = {"prompts": prompt_rows(loaded.events), "edits": [], "commits": []}
        if any(map(orders_commit, self._rows["prompts"])):
            from dejavu._facts.work import CommandWork  # Slow to import.

            calls = calls_in(loaded.all_events)
            committing = [call for call in calls if "commit" in call.event.body]
            self._rows["edits"] = edit_rows(edits_by_call(calls), loaded.session.cwd)
            self._rows["commits"] = CommandWork(committing, {}, loaded.session, str).commits()

    @property
    def events(self) -> list[int]:
        return [prompt["event"] for prompt in self._rows["prompts"]]

    def behind(self, call: Event) -> str:
        """Whole and not masked; "" if none came before it."""
        if call.abandoned:
            count = bisect_right(self._said, call.position, key=attrgetter("position"))
            return rewound_request([prompt.text for prompt in self._said[:count]])
        # A subagent's call that only its parent's records tell of has no number.
        event = call.index if call.index >= 0 else bisect_right(self._positions, call.position) - 1
        request = request_behind(self._rows, event)
        return request.asked["text"] if request else ""
