"""The moment that `--at` names."""

from __future__ import annotations

from datetime import datetime

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.periods import FORMS, period_of

_MILLISECOND = 0.001


def time_named(env: Environment, typed: str) -> float:
    """The end of the period, minute or second, in epoch seconds. Without an offset it is local time."""
    text = typed.strip()
    if period := period_of(text, env.clock()):
        return max(period[0], period[1] - _MILLISECOND)
    try:
        if len(text) <= len("HH:MM:SS") and ":" in text:
            text = f"{datetime.fromtimestamp(env.clock()):%Y-%m-%d}T{text.zfill(5)}"
        moment = datetime.fromisoformat(text.upper()).timestamp()
    except (ValueError, OverflowError, OSError):
        raise DejavuError(
            f"cannot read the moment {typed!r}: use an address that ends in #event-N, a time such as 14:30 or "
            f"2026-03-04T14:30:00+01:00, or {FORMS}"
        ) from None
    clock = text[len("YYYY-MM-DDT") :].replace("-", "+").partition("+")[0]
    span = _MILLISECOND if "." in clock else 60 if clock.count(":") == 1 else 1
    return moment + span - _MILLISECOND / 2
