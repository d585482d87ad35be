"""Times as the browser's user means them: local."""

from __future__ import annotations

from datetime import date
from typing import NamedTuple

from dejavu._base.periods import period_of
from dejavu._base.times import to_epoch

_RANGE = ".."
_LAST_SECOND = 32_000_000_000


def seconds_of(timestamp: str) -> float:
    """Epoch seconds, or 0 for what is undated or absurd."""
    seconds = to_epoch(timestamp) or 0
    return seconds if 0 < seconds < _LAST_SECOND else 0


def day_number(seconds: float) -> int:
    """The local day, counted from the year 1; 0 for what is undated."""
    return date.fromtimestamp(seconds).toordinal() if seconds else 0


class Period(NamedTuple):
    label: str
    since: str | None = None
    until: str | None = None

    @property
    def filters(self) -> str:
        """As the search box takes it."""
        return "".join(f"{key}:{value} " for key, value in (("since", self.since), ("until", self.until)) if value)


ALL_TIME = Period("all time")


def period_typed(text: str, now: float) -> Period | None:
    """An age lasts until now, a date means that day, month or year, and `A..B` means from one to the other."""
    first, is_range, last = (part.strip().lower() for part in text.partition(_RANGE))
    if not (first or last) or not all(period_of(part, now) for part in (first, last) if part):
        return None
    if is_range:
        return Period(f"{first or 'the start'} to {last or 'now'}", first or None, last or None)
    if first[0].isdecimal() and first[-1].isalpha():
        return Period(f"the last {first}", first)
    return Period(first, first, first)
