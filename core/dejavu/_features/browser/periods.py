"""Times as the browser's user means them: local."""

from __future__ import annotations

from datetime import date

from dejavu._base.times import to_epoch

_LAST_SECOND = 32_000_000_000


def seconds_of(timestamp: str) -> float:
    """Epoch seconds, or 0 for what is undated or absurd."""
    seconds = to_epoch(timestamp) or 0
    return seconds if 0 < seconds < _LAST_SECOND else 0


def day_number(seconds: float) -> int:
    """The local day, counted from the year 1; 0 for what is undated."""
    return date.fromtimestamp(seconds).toordinal() if seconds else 0
