"""Times as the browser's user means them: local."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta

from dejavu._base.times import to_epoch

_AGE = re.compile(r"([0-9]{1,4})([hdwmy])")
_CALENDAR = re.compile(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?")
_UNIT_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
_NAMED_DAYS = {"today": 0, "yesterday": 1}
#: Some systems have no local time before 1970.
_FIRST_DAY, _LAST_DAY = date(1970, 1, 3), date(2999, 1, 1)
_LAST_SECOND = 32_000_000_000


def period_of(text: str, now: float) -> tuple[float, float] | None:
    """The start and the end, in epoch seconds, of what a value of `since:` or `until:` names."""
    text, today = text.lower(), date.fromtimestamp(now)
    try:
        if text in _NAMED_DAYS:
            first = last = today - timedelta(_NAMED_DAYS[text])
        elif age := _AGE.fullmatch(text):
            if age[2] == "h":
                return (now - int(age[1]) * 3600,) * 2
            first = last = today - timedelta(min(int(age[1]) * _UNIT_DAYS[age[2]], today.toordinal() - 1))
        elif named := _CALENDAR.fullmatch(text):
            year, month = int(named[1]), int(named[2] or 12)
            first = date(year, int(named[2] or 1), int(named[3] or 1))
            last = first if named[3] else date(year + month // 12, month % 12 + 1, 1) - timedelta(1)
        else:
            return None
        return _midnight(first), _midnight(last + timedelta(1))
    except (ValueError, OverflowError):
        return None


def _midnight(day: date) -> float:
    return datetime.combine(min(max(day, _FIRST_DAY), _LAST_DAY), time()).timestamp()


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
