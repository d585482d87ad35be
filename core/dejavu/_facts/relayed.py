"""The work of subagents whose records lie inside their parent's.

The parent's rows always hold it, since they are kept while a subagent's own file comes or goes. `copies` chooses.
"""

from __future__ import annotations

from bisect import bisect_right

from dejavu._facts.keys import key_from, key_of
from dejavu._facts.rows import RelayedRow
from dejavu._sessions.steps import Step, calls_in
from dejavu._sessions.transcript import Transcript


def relayed_calls(loaded: Transcript) -> list[Step]:
    """Each gets the number of the call that started its subagent, or else of the event before it."""
    calls = calls_in(loaded.relayed)
    for call in calls:
        starter = loaded.starters[call.event.position]
        if starter and (starter.index >= 0 or starter.abandoned):
            call.event.index = starter.index
        elif before := bisect_right(loaded.all_events, call.event.position, key=lambda event: event.position):
            call.event.index = loaded.all_events[before - 1].index
    return calls


def relayed_rows(loaded: Transcript, calls: list[Step]) -> list[RelayedRow]:
    replies = (reply for reply, request in loaded.requests.items() if request[0] in loaded.starters)
    keys = [*(key_from(loaded.session.source + reply) for reply in replies), *(key_of(call.event) for call in calls)]
    return [{"key": key} for key in keys]
