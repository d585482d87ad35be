"""Choosing the period that Stats counts."""

from collections.abc import Iterable
from datetime import date, timedelta

from textual.content import Content

from _dejavu_ui.browser import browser_of
from _dejavu_ui.dialogs import Choose
from _dejavu_ui.literal import literal_line
from dejavu._features.browser.periods import ALL_TIME, Period, period_typed

_RECENT = (
    Period("5 hours", "5h"),
    Period("today", "today"),
    Period("7 days", "7d"),
    Period("30 days", "30d"),
    Period("90 days", "90d"),
)


def last_months(now: float) -> set[str]:
    """Those of the past year, like `2026-03`."""
    today = date.fromtimestamp(now)
    return {f"{today - timedelta(days):%Y-%m}" for days in range(365)}


class PeriodDialog(Choose[Period]):
    placeholder = "Choose, or type 12h, 2w, 2026-03 or 2026-03-02..2026-03-08"

    def __init__(self, months: Iterable[str]) -> None:
        """`months` are like `2026-03`."""
        named = [Period(f"{date.fromisoformat(it + '-01'):%B %Y}", it, it) for it in sorted(months, reverse=True)]
        super().__init__("Period", [(literal_line(period.label), period) for period in (ALL_TIME, *_RECENT, *named)])

    def matching(self, typed: str) -> list[tuple[Content, Period]]:
        period = period_typed(typed, browser_of(self).env.clock())
        listed = super().matching(typed)
        return [(literal_line(period.label), period), *listed] if period else listed
