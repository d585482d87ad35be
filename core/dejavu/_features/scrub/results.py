"""What `scrub` returns. It never quotes the text."""

from typing import TypedDict


class Remaining(TypedDict):
    path: str
    reason: str


class ScrubReport(TypedDict):
    path: str | None
    source: str | None
    dryRun: bool
    backup: str | None
    droppedEvents: list[int]
    patternLines: int
    changedRecords: int
    changedFiles: list[str]
    removedMarks: int
    remaining: list[Remaining]


class UndoReport(TypedDict):
    backup: str
    dryRun: bool
    changedFiles: list[str]
