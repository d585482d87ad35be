"""The one grammar of times that users type: `yesterday`, `12h`, `3d`, `1y`, `2026-03`, `2026-03-04`."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta, tzinfo

#: For a message about a value that cannot be read.
FORMS = "today, yesterday, an age such as 12h, 3d, 2w, 6m or 1y, or a date such as 2026, 2026-03 or 2026-03-04"

_AGE = re.compile(r"(\d{1,9})([hdwmy])")
_CALENDAR = re.compile(r"(\d{4})(?:-(\d{1,2})(?:-(\d{1,2}))?)?")
_UNIT_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
DAYS_AGO = {"today": 0, "yesterday": 1}
#: Some systems have no local time before 1970, or far in the future.
_FIRST_DAY = date(1970, 1, 3)
_LAST_DAY = date(2999, 1, 1)


def period_of(text: str, now: float, zone: tzinfo | None = None) -> tuple[float, float] | None:
    """The start and the end of what the text names, in epoch seconds. None if it names no time.

    Days are those of the zone, or local ones. An age in hours is a moment, which ends where it starts.
    """
    text = text.strip().lower()
    age = _AGE.fullmatch(text)
    if age and age[2] == "h":
        moment = max(0, now - int(age[1]) * 3600)
        return moment, moment
    today = datetime.fromtimestamp(now, zone).date()
    if age:
        first = last = _days_before(today, int(age[1]) * _UNIT_DAYS[age[2]])
    elif text in DAYS_AGO:
        first = last = _days_before(today, DAYS_AGO[text])
    elif days := _calendar_days(text):
        first, last = days
    else:
        return None
    return _midnight(_in_range(first), zone), _midnight(_in_range(last) + timedelta(days=1), zone)


def _days_before(day: date, count: int) -> date:
    return date.fromordinal(max(1, day.toordinal() - count))


def _calendar_days(text: str) -> tuple[date, date] | None:
    """The first and the last day of a year, a month or a day."""
    named = _CALENDAR.fullmatch(text)
    if not named:
        return None
    year, month, day = named.groups()
    try:
        first = date(int(year), int(month or 1), int(day or 1))
    except ValueError:
        return None
    if day:
        return first, first
    if not month or first.month == 12:
        return first, first.replace(month=12, day=31)
    return first, first.replace(month=first.month + 1) - timedelta(days=1)


def _in_range(day: date) -> date:
    return min(max(day, _FIRST_DAY), _LAST_DAY)


def _midnight(day: date, zone: tzinfo | None) -> float:
    return datetime.combine(day, time(), zone).timestamp()
