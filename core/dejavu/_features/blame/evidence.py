"""Saying why an answer is believed."""

from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._features.blame.changes import FileChange
from dejavu._features.blame.matching import Claim
from dejavu._sessions.places import Place

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


def of_claim(claim: Claim, change: FileChange) -> str:
    call = claim.write.call
    deed = f"added this text ({plural(claim.lines, 'line')} alike) to" if claim.lines else "changed this line of"
    if claim.is_copy:
        deed = "added the same text at another place, from which it may have been copied, in"
    where = change.path if claim.place == Place.SAME_FILE else claim.write.path
    when = "not yet committed" if change.previous_path else ""
    if change.commit and call.timestamp:
        when = f"{_span(change.commit.committed - call.time)} before the commit"
        if change.commit.authored >= call.time:
            when = f"{_span(change.commit.authored - call.time)} before the commit"
    elif change.commit:
        when = "in a session that began before the commit"
    rewound = "on a branch of the conversation that was rewound" if call.event < 0 else ""
    return ", ".join(filter(None, (f"{call.tool} {deed} {where}", when, rewound)))


def _span(seconds: float) -> str:
    for unit, size in _UNITS:
        if seconds >= 2 * size:
            return plural(int(seconds // size), unit)
    return "moments"
