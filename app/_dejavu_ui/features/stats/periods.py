"""Choosing the period that Stats counts."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from textual.content import Content

from _dejavu_ui.browser import browser_of
from _dejavu_ui.dialogs import Choose
from _dejavu_ui.literal import literal_line
from dejavu._base.periods import period_of

_RANGE = ".."


class Period(NamedTuple):
    label: str
    since: str | None = None
    until: str | None = None

    @property
    def filters(self) -> str:
        """As the search box takes it."""
        return "".join(f"{key}:{value} " for key, value in (("since", self.since), ("until", self.until)) if value)


ALL_TIME = Period("all time")
_RECENT = (
    Period("5 hours", "5h"),
    Period("today", "today"),
    Period("7 days", "7d"),
    Period("30 days", "30d"),
    Period("90 days", "90d"),
)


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


class PeriodDialog(Choose[Period]):
    placeholder = "Choose, or type 12h, 2w, 2026-03 or 2026-03-02..2026-03-08"

    def __init__(self, months: Iterable[str]) -> None:
        """`months` are those with any session, like `2026-03`."""
        named = [Period(f"{date.fromisoformat(it + '-01'):%B %Y}", it, it) for it in sorted(months, reverse=True)]
        super().__init__("Period", [(literal_line(period.label), period) for period in (ALL_TIME, *_RECENT, *named)])

    def matching(self, typed: str) -> list[tuple[Content, Period]]:
        period = period_typed(typed, browser_of(self).env.clock())
        listed = super().matching(typed)
        return [(literal_line(period.label), period), *listed] if period else listed
