"""What `doctor`, `daemon`, `skill` and `self-update` return."""

from typing import NotRequired, Required, TypedDict

from dejavu._features.archive.results import AutomaticStatus
from dejavu._index.results import IndexStatus


class StoreProblem(TypedDict):
    path: str
    error: str
    remedy: str
    harmless: NotRequired[bool]


class StoreHealth(TypedDict):
    source: str
    path: str
    exists: bool
    home: NotRequired[str]
    kind: NotRequired[str]
    sessions: int
    subagents: int
    problems: list[StoreProblem]


class SkillState(TypedDict):
    source: str
    path: str
    state: str


class UnreadStore(TypedDict):
    agent: str
    path: str


class DoctorReport(TypedDict):
    version: str
    python: str
    sqlite: str
    extras: list[str]
    config: str
    data: str
    index: IndexStatus
    autoArchive: AutomaticStatus
    stores: list[StoreHealth]
    unread: list[UnreadStore]
    skills: list[SkillState]
    problems: list[str]
    advice: list[str]
    ok: bool


class DaemonStatus(TypedDict, total=False):
    installed: Required[bool]
    scheduler: str
    active: bool
    intervalMinutes: int | None
    archive: bool
    log: str
    lastRun: str
    lastOutput: str


class DaemonRemoval(TypedDict):
    removed: list[str]


class SkillAction(TypedDict):
    source: str
    path: str
    action: str


class SkillReport(TypedDict):
    skills: list[SkillAction]


class UpdateReport(TypedDict):
    current: str
    latest: str
    updated: bool
    path: NotRequired[str]
