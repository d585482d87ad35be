"""Comparing release numbers."""

from __future__ import annotations


def numbers_of(version: object) -> tuple[int, ...]:
    """Three numbers, without a leading `v` or a `-` or `+` suffix; none for what is no version."""
    if not isinstance(version, str) or not (version.isascii() and version.isprintable()) or len(version) > 64:
        return ()
    parts = version.removeprefix("v").partition("-")[0].partition("+")[0].split(".")[:3]
    return (*map(int, parts), 0, 0)[:3] if all(map(str.isdecimal, parts)) else ()


def is_newer(version: str, than: str) -> bool:
    return numbers_of(version) > numbers_of(than)
