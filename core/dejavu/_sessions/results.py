"""Cards and events, as results hold them."""

from typing import Any, Literal, NotRequired, TypedDict, final


class Provenance(TypedDict, total=False):
    """Marks a session from an extra home, and one that its agent no longer has."""

    home: str
    archived: bool
    promptsOnly: bool
    absent: bool


class SessionPlace(TypedDict):
    #: The folder in which it ran.
    project: str
    #: What it is counted under, if that folder is a worktree or a subfolder.
    repository: NotRequired[str]


class Reference(Provenance, SessionPlace):
    source: str
    path: str
    address: NotRequired[str]


class CardDetails(TypedDict, total=False):
    title: str
    pinned: bool
    tags: list[str]
    resume: str
    resumeCommand: str
    openCommand: str
    forkOf: str
    plannedIn: str
    subagent: bool
    branch: str
    automated: bool


class Card(Reference, CardDetails):
    id: str
    date: str
    openingPrompt: str


class Tokens(TypedDict):
    #: Input that was not cached.
    input: int
    output: int
    cacheRead: int
    cacheWrite: int
    total: int


class Spending(TypedDict):
    tokens: Tokens
    #: An estimate at list prices. Absent if no model has one; `unpricedTokens` is what it leaves out.
    costUsd: NotRequired[float]
    unpricedTokens: NotRequired[int]


class CostByKind(TypedDict):
    """US dollars."""

    input: float
    output: float
    cacheRead: float
    cacheWrite: float


class CacheReloads(TypedDict):
    """How often a conversation was sent anew after a pause, and how much of it."""

    count: int
    tokens: int
    #: Beyond what reading those tokens from the cache would have cost.
    costUsd: NotRequired[float]


class ModelUsage(Spending):
    model: str


class ShownMessage(TypedDict):
    role: str
    text: str
    #: The `#N` of its first event. The mark of a gap has none.
    event: NotRequired[int]


class Shown(Provenance):
    path: str
    source: str
    messageCount: int
    messages: list[ShownMessage]


class EventEntry(TypedDict):
    index: int
    kind: str
    timestamp: NotRequired[str]
    #: Where its record lies in the agent's store.
    ref: NotRequired[dict[str, Any]]
    #: Of what was said or thought.
    text: NotRequired[str]
    injected: NotRequired[bool]
    #: Of a call and its result.
    name: NotRequired[str]
    callId: NotRequired[str]
    input: NotRequired[Any]
    output: NotRequired[str]
    isError: NotRequired[bool]
    exitCode: NotRequired[int]


class Clip(TypedDict):
    index: int
    field: str
    originalChars: int
    returnedChars: int
    startChar: int


class Window(TypedDict):
    availableEvents: int
    returnedEvents: int
    usedChars: int
    nextEvent: int | None
    clipped: list[Clip]


class View(Provenance, SessionPlace):
    """Some or all of a session's events."""

    path: str
    source: str
    #: Of all its events, by kind.
    counts: dict[str, int]
    events: list[EventEntry]
    #: Only if something limited them.
    window: NotRequired[Window]


@final
class MarkedCard(Card):
    name: NotRequired[str]


@final
class MissingMark(TypedDict):
    """The marks of a session that no store holds any more were removed."""

    missing: Literal[True]
    address: str
    pinned: bool
    tags: list[str]


class MarkedSessions(TypedDict):
    sessions: list[MarkedCard]
    missing: list[str]
