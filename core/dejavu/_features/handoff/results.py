"""What `last`, `pack` and `resume` return."""

from __future__ import annotations

from typing import Literal, NotRequired, TypedDict

from dejavu._base.results import SkippedStore
from dejavu._features.overview.results import ChangedFile, Commit, FailedCommand, Todo
from dejavu._sessions.results import Card, EventEntry, View, Window


class Said(TypedDict):
    event: int
    text: str


class WorkState(TypedDict):
    """Where a session's work stands. Its texts have credentials masked."""

    goal: NotRequired[Said]
    #: The latest prompts that refuse something or ask for another way, in order.
    corrections: list[Said]
    branch: NotRequired[str]
    files: list[ChangedFile]
    commits: list[Commit]
    openTodos: list[Todo]
    #: Agents often stop ticking their list, so after many prompts an open item may be done.
    promptsSinceTodos: int
    openFailures: list[FailedCommand]
    #: How many more there are in each of those lists.
    leftOut: dict[str, int]


class Unfinished(TypedDict):
    """The first of these reasons that holds."""

    reason: Literal["question", "interrupted", "failure", "todos"]
    event: int
    #: The question, the command and its error, or the first open todo; masked, and "" for an interruption.
    text: str


class TextMatch(TypedDict):
    matched: int
    lines: int
    pasted: bool


class LastCard(Card):
    lastRequest: NotRequired[str]


class LastResult(TypedDict):
    sessions: list[LastCard]
    total: int
    excludedCount: int
    skippedStores: list[SkippedStore]
    textMatch: NotRequired[TextMatch]
    standing: NotRequired[WorkState]
    tail: NotRequired[View]
    tailStart: NotRequired[int]


class BriefSession(TypedDict):
    address: str
    project: str
    date: str
    title: str
    #: Only `index`, `kind` and `text`.
    events: list[EventEntry]
    #: The first event about the terms that was left out.
    nextEvent: int | None


class BriefPack(TypedDict):
    """A pack with little but its text."""

    requiredTerms: list[str]
    sessions: list[BriefSession]
    skippedStores: list[SkippedStore]
    skippedSessions: list[SkippedSession]


class PackedSession(Card):
    counts: dict[str, int]
    events: list[EventEntry]
    window: Window


class Omission(TypedDict):
    path: str
    neighborhoods: int
    events: int
    nextEvent: int


class SkippedSession(TypedDict):
    path: str
    error: str


class PackResult(TypedDict):
    terms: list[str]
    requiredTerms: list[str]
    candidateCount: int
    excludedCount: int
    budgetChars: int
    usedChars: int
    #: The best first.
    sessions: list[PackedSession]
    omitted: list[Omission]
    skippedSessions: list[SkippedSession]
    skippedStores: list[SkippedStore]


class ResumeCard(Card):
    slashCommand: NotRequired[str]
    folder: NotRequired[str]
    folderMissing: NotRequired[bool]
    #: What goes to its tmux pane, and what continues in a copy. They are offered in place of `resumeCommand`.
    attachCommand: NotRequired[str]
    forkCommand: NotRequired[str]
    brief: NotRequired[str]
    alternatives: NotRequired[list[Card]]
    skippedStores: list[SkippedStore]


class CopyCard(Card):
    """Of the new session."""

    #: The address of the session that it was made from, or its locator if it has none.
    origin: str
    folder: str
    slashCommand: NotRequired[str]
    #: Of the search for the origin, if there was one.
    skippedStores: NotRequired[list[SkippedStore]]
