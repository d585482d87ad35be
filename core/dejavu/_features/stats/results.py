"""What `stats` and `profile` return."""

from typing import NotRequired, TypedDict

from dejavu._base.results import SkippedStore
from dejavu._sessions.results import Card, CostByKind, ModelUsage, Spending


class Totals(Spending):
    sessions: int
    subagents: int
    messages: int
    prompts: int
    bytes: int


class SourceTotals(Totals):
    source: str


class ProjectTotals(Totals):
    project: str


class DayTotals(Totals):
    date: str


class TopSession(Card, Spending):
    """With its subagents, and only what falls in the period. Its bytes are all that it takes now."""

    messages: int
    bytes: int


class Limit(TypedDict):
    """An allowance, as the agent last recorded it in the period."""

    source: str
    home: NotRequired[str]
    name: str
    windowMinutes: NotRequired[int]
    usedPercent: float
    recordedAt: str
    resetsAt: NotRequired[str]


class Stats(Totals):
    costByKind: NotRequired[CostByKind]
    #: The heaviest first.
    topSessions: list[TopSession]
    limits: list[Limit]
    sources: list[SourceTotals]
    projects: list[ProjectTotals]
    models: list[ModelUsage]
    days: list[DayTotals]
    skippedStores: list[SkippedStore]


class ProfiledCall(TypedDict):
    eventId: int
    tool: str
    timestamp: NotRequired[str]
    resultEventIds: list[int]
    outputCharacters: int
    errorFlagged: bool
    nestedCallSites: list[str]
    repeatOf: NotRequired[int]
    firstResultLatencyMs: NotRequired[int]


class ToolTotals(TypedDict):
    name: str
    calls: int
    outputCharacters: int
    errorFlaggedResults: int


class RepeatedCall(TypedDict):
    tool: str
    eventIds: list[int]


class Measurements(TypedDict):
    metrics: dict[str, int]
    tools: list[ToolTotals]
    repeats: list[RepeatedCall]
    calls: list[ProfiledCall]


class SessionProfile(Measurements):
    path: str
    source: str
    project: str
    repository: NotRequired[str]


class Diagnostic(TypedDict):
    path: str
    error: str


class Observation(TypedDict):
    summary: str
    evidence: list[str]


class Explanation(TypedDict):
    model: str
    reasoningEffort: NotRequired[str]
    #: Either an error or observations.
    error: NotRequired[str]
    observations: NotRequired[list[Observation]]
    usage: NotRequired[dict[str, int]]


class Profile(TypedDict):
    version: int
    sessions: list[SessionProfile]
    oversizedThreshold: int
    diagnostics: list[Diagnostic]
    matchedSessions: int
    omittedSessions: int
    limitations: list[str]
    explanation: NotRequired[Explanation]
