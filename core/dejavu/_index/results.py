"""What the verbs of `index` return."""

from typing import TypedDict

from dejavu._base.results import SkippedStore


class IndexTotals(TypedDict):
    files: int
    messages: int


class IndexStatus(IndexTotals):
    path: str
    exists: bool
    schemaVersion: int
    bytes: int


class IndexUpdate(IndexTotals):
    path: str
    indexed: int
    removed: int
    skipped: list[SkippedStore]
    elapsedMs: int
