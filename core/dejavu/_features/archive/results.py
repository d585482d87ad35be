"""What the verbs of `archive` return."""

from typing import NotRequired, TypedDict

from dejavu._base.results import SkippedStore


class KeptCopy(TypedDict):
    original: str
    path: str


class SaveReport(TypedDict):
    saved: int
    unchanged: int
    #: Earlier copies whose originals have lost text.
    kept: list[KeptCopy]
    skipped: list[SkippedStore]
    path: str
    bytes: int
    elapsedMs: int


class ArchiveTotals(TypedDict):
    path: str
    sessions: int
    archivedOnly: int
    bytes: int
    originalBytes: int


class SectionStatus(ArchiveTotals):
    source: str
    home: NotRequired[str]
    restorable: bool


class CopyReference(TypedDict):
    source: str
    path: str
    address: NotRequired[str]


class DamagedCopy(CopyReference):
    error: str


class ArchiveStatus(ArchiveTotals):
    exists: bool
    formatVersion: int
    savedAt: NotRequired[str]
    stores: list[SectionStatus]
    kept: list[CopyReference]
    damaged: list[DamagedCopy]


class RestoreReport(CopyReference):
    restored: list[str]
    #: Files that are newer than their copies.
    kept: list[str]
    skipped: list[SkippedStore]
    resumeCommand: NotRequired[str]


class ForgetReport(CopyReference):
    forgotten: list[str]
    hasOriginal: bool


class AutomaticReport(TypedDict):
    enabled: bool
    saved: int
    skipped: list[SkippedStore]


class AutomaticStatus(TypedDict):
    enabled: bool
    #: How many sessions have only an automatic copy, subagents aside.
    sessions: int
