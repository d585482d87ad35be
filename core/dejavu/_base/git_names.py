"""Branches and pull requests, as people type and paste them. A search imports this, so it does without `re`."""

from __future__ import annotations

from dejavu._base.errors import DejavuError

_REQUEST_MARKS = ("/pull/", "/merge_requests/", "/pull-requests/", "/pulls/")
_MOST_DIGITS = 9


class RequestName:
    """A pull request's number, with as much of its repository as was said."""

    def __init__(self, number: int, repository: str = "", address: str = "") -> None:
        self.number = number
        #: In lower case: `host/owner/name`, or the end of that.
        self.repository = repository.lower()
        #: If it was given by one: its address up to the number.
        self.address = address

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"

    def names(self, other: RequestName) -> bool:
        is_there = not self.repository or f"/{other.repository}".endswith(f"/{self.repository}")
        return is_there and self.number == other.number


def request_at(address: str) -> RequestName | None:
    """None unless the text is a pull request's address, with or without a scheme, a tab or an anchor."""
    address = address.strip().strip("<>")
    for mark in _REQUEST_MARKS:
        before, found, after = address.rpartition(mark)
        if not found:
            continue
        rest = after.lstrip("0123456789")
        digits = after[: len(after) - len(rest)]
        repository = before.rpartition("://")[2].rpartition("@")[2].removeprefix("www.").removesuffix("/-")
        is_number = 0 < len(digits) <= _MOST_DIGITS and rest[:1] in "/#?.,)"
        if is_number and "/" in repository.strip("/") and len(address.split()) == 1:
            return RequestName(int(digits), repository, before + mark + digits)
    return None


def request_named(typed: str) -> RequestName:
    """From `12`, `#12`, `!12`, `PR 12`, `owner/name#12` or an address."""
    if request := request_at(typed):
        return request
    repository, _, number = typed.strip().lower().replace("!", "#").rpartition("#")
    repository = "" if repository.strip() in ("pr", "mr") else repository.strip()
    number = number.removeprefix("pr").removeprefix("mr").strip()
    if not number.isdecimal() or len(number) > _MOST_DIGITS or "://" in repository:
        raise DejavuError(f"cannot read the pull request {typed!r}: give its number, OWNER/NAME#NUMBER or its address")
    return RequestName(int(number), repository)


def branch_spellings(typed: str) -> list[str]:
    """What it may mean, the most literal first, since a branch of one's own may be called `origin/x`."""
    name = typed.strip()
    if not name or len(name.split()) > 1:
        raise DejavuError(f"{typed!r} is not the name of a branch")
    short = name.removeprefix("refs/")
    if "://" in name:
        short = name.partition("/tree/")[2].partition("?")[0].rstrip("/")
    elif short.startswith("remotes/"):
        short = short.split("/", 2)[-1]
    elif short.startswith(("heads/", "origin/", "upstream/")):
        short = short.partition("/")[2]
    return list(dict.fromkeys(filter(None, [name, head_branch(short)])))


def head_branch(name: str) -> str:
    """A fork's branch is written `owner:branch`."""
    return name.rpartition(":")[2]
