"""The errors that the core raises. Front ends show their message as it is."""

from __future__ import annotations


class DejavuError(Exception):
    """A request that cannot be met. The message names the cause and, where there is one, the remedy."""

    __module__ = "dejavu"


class UnreadableError(DejavuError):
    """A store or session cannot be read, or has a layout that we do not know."""


class IndexUnavailableError(DejavuError):
    """The index cannot be opened or written."""


class DamagedIndexError(IndexUnavailableError):
    """The index is ours, but damaged or of another format version. It is built again."""


def reason(error: BaseException) -> str:
    """An error in a few words, without Python's decoration."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) or type(error).__name__


def at_least(minimum: int, **numbers: int | None) -> None:
    """Check arguments that come from a program, as the command line checks its own."""
    for name, number in numbers.items():
        if number is not None and (not isinstance(number, int) or number < minimum):
            raise DejavuError(f"{name} must be a whole number of at least {minimum}")
