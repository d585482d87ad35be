"""Phrases that the overview, the journal and a hand-over share."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from dejavu._base.paths import name_of
from dejavu._base.text.amounts import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from dejavu._features.overview.results import ChangedFile, Commit, PullRequest

    AnyCommit = TypeVar("AnyCommit", bound=Commit)

#: A todo list that was left alone for more prompts than this says little of what is open.
STALE_AFTER_PROMPTS = 2


def line_counts(files: Sequence[ChangedFile]) -> str:
    """The lines added and removed. A zero is left out."""
    added = sum(file["added"] for file in files)
    removed = sum(file["removed"] for file in files)
    return " ".join(f"{sign}{count:,}" for sign, count in (("+", added), ("−", removed)) if count)


def size_of_change(files: Sequence[ChangedFile]) -> str:
    return f"{plural(len(files), 'file')} {line_counts(files)}".rstrip()


def in_project(files: Sequence[ChangedFile]) -> list[ChangedFile]:
    return [file for file in files if "scratch" not in file]


def request_name(request: PullRequest) -> str:
    return f"#{name_of(request['url'])} {request['title']}".rstrip()


def day_name(day: str, year: bool = True) -> str:
    """Like `Thu 12 Mar 2026`. What is no day stays as it is."""
    try:
        parsed = date.fromisoformat(day[:10])
    except ValueError:
        return day
    return f"{parsed:%a} {parsed.day} {parsed:%b}" + (f" {parsed.year}" if year else "")


def duration(seconds: int) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min".removesuffix(" 0 min") if hours else f"{max(1, minutes)} min"


def whole_clauses(title: str) -> str:
    """A title that was cut, up to the end of its last whole clause, if enough lies before that."""
    if not title.endswith("…"):
        return title
    end = max(title.rfind(mark) for mark in (". ", "? ", "; ", ", ", " — ", " and "))
    return title[:end].rstrip(",") if end > len(title) // 2 else title


def largest(commits: Sequence[AnyCommit], count: int) -> list[AnyCommit]:
    """Those with the most edits behind them, in their own order."""
    ranked = sorted(range(len(commits)), key=lambda at: -commits[at]["editedLines"])
    return [commits[at] for at in sorted(ranked[:count])]


def todo_age(prompts: int) -> str:
    return f"last updated {plural(prompts, 'prompt')} before the end" if prompts else ""
