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


def age_label(seconds: float, now: float) -> str:
    """Like `5m`, `2h`, `3d`, `Feb 4` or `Nov 2024`."""
    age = now - seconds
    if not seconds:
        return ""
    if -60 < age < 14 * 86_400:
        units = ((86_400, "d"), (3600, "h"), (60, "m"))
        return next((f"{age // size:.0f}{unit}" for size, unit in units if age >= size), "now")
    day = date.fromtimestamp(seconds)
    return f"{day:%b} {day.day}" if 0 < age < 330 * 86_400 else f"{day:%b %Y}"
