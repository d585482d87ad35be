"""Counts and sizes, worded for a person."""

from __future__ import annotations


def short_count(count: int) -> str:
    return f"{count:,}" if count < 100_000 else _scaled(count, ("k", "M", "B", "T"))


def short_size(size: int) -> str:
    return f"{size} B" if size < 1000 else _scaled(size, (" kB", " MB", " GB", " TB"))


def _scaled(value: float, units: tuple[str, ...]) -> str:
    value /= 1000
    if value >= 999.5 and units[1:]:
        return _scaled(value, units[1:])
    return f"{value:.{int(value < 99.95)}f}{units[0]}"


def share_of(shown: int, total: int, noun: str) -> str:
    """As in "10 of 85 sessions", or "3 sessions" when all are shown."""
    return plural(total, noun) if shown == total else f"{shown:,} of {plural(total, noun)}"


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def dollars(amount: float) -> str:
    if amount < 0.005:
        return "<$0.01"
    return f"${amount:,.2f}" if amount < 100 else f"${amount:,.0f}"
