"""Timestamps. They stay ISO strings, which sort and compare by prefix without being parsed."""

from __future__ import annotations

import time

from dejavu._base.errors import DejavuError

DAY_SECONDS = 86_400
_LAST_MS = 253_402_300_799_999  # The end of the year 9999.


def from_epoch_ms(value: object) -> str:
    """`YYYY-MM-DDTHH:MM:SS.sssZ`, or "" for what is no time."""
    if not isinstance(value, (int, float)) or not 0 < value < _LAST_MS:
        return ""
    seconds, ms = divmod(round(value), 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{ms:03d}Z"


def from_stored(value: object) -> str:
    """A timestamp as an agent stored it: text, epoch milliseconds or epoch seconds."""
    if isinstance(value, str):
        return value if (len(value) > 10 and value[10] == "T") or is_day(value[:10]) else ""
    if isinstance(value, (int, float)) and value < 1e11:
        value *= 1000
    return from_epoch_ms(value)


def to_epoch(timestamp: str) -> float | None:
    from datetime import UTC, datetime

    try:
        moment = datetime.fromisoformat(timestamp)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None


def local_time(timestamp: str) -> str:
    """As `YYYY-MM-DD HH:MM` here. A bare day, or what is no time, stays as it is."""
    moment = to_epoch(timestamp) if len(timestamp) > 10 else None
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment)) if moment and moment > 0 else timestamp[:10]


def local_day(timestamp: str) -> str:
    """Its day here. A bare day, or what is no time, stays as it is."""
    return (local_time(timestamp) if len(timestamp) >= len("YYYY-MM-DDTHH:MM") else timestamp)[:10]


def day_at(seconds: float) -> str:
    """The day here at an epoch time."""
    year, month, day = time.localtime(seconds)[:3]
    return f"{year:04}-{month:02}-{day:02}"


def is_day(text: str) -> bool:
    return len(text) == 10 and text[4] == text[7] == "-" and text.replace("-", "", 2).isdecimal()


def day_in_path(path: str) -> str:
    """The day that a transcript's path names, as `YYYY-MM-DDT…` or `sessions/YYYY/MM/DD`, or ""."""
    at = path.find("T", 10)
    while at >= 0:
        if is_day(path[at - 10 : at]):
            return path[at - 10 : at]
        at = path.find("T", at + 1)
    day = path.replace("\\", "/").rpartition("sessions/")[2][:10].replace("/", "-")
    return day if is_day(day) else ""


def parse_cutoff(text: str, now: float, upper: bool = False, local_days: bool = False) -> str:
    """A `--since` value, or as the `upper` bound an `--until`, as a UTC prefix: a day, or else a second.

    `today` and `yesterday` are always the user's.
    """
    from datetime import UTC

    from dejavu._base.periods import DAYS_AGO, FORMS, period_of

    word = text.strip().lower()
    is_local = local_days or word in DAYS_AGO
    period = period_of(text, now, None if is_local else UTC)
    if period is None and is_day(text):
        raise DejavuError(f"{text} is not a day of the calendar")
    if period is None:
        raise DejavuError(f"cannot read the time {text!r}: use {FORMS}")
    start, end = period
    moment = time.gmtime(max(start, end - 1) if upper else start)
    return time.strftime("%Y-%m-%dT%H:%M:%S" if is_local or word.endswith("h") else "%Y-%m-%d", moment)
