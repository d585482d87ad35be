"""What `search` and `find` return."""

from typing import NotRequired, TypedDict

from dejavu._base.results import SkippedStore
from dejavu._sessions.results import Card, Reference


class Quote(TypedDict):
    """Part of one message."""

    role: str
    date: NotRequired[str]
    #: Its `#N` in `transcript`. Text on an abandoned branch has none, nor has text that is no event.
    event: NotRequired[int]
    abandoned: NotRequired[bool]
    #: In `recall`, if it was a subagent of the session that said it.
    subagentId: NotRequired[str]
    text: str


class PhraseMatch(Reference):
    count: int
    date: str
    abandoned: NotRequired[bool]
    #: The phrase is a pull request's address, and this is a session of it. Its count may then be 0.
    ofPullRequest: NotRequired[bool]
    snippets: list[Quote]


class SearchResult(TypedDict):
    query: str
    sources: list[str]
    matches: list[PhraseMatch]
    #: The sessions that match, whatever the limit.
    total: int
    skippedStores: list[SkippedStore]
    elapsedMs: int


class FindHit(Card):
    score: int
    #: By term and role, the messages that hold the term.
    termCounts: dict[str, dict[str, int]]
    fileCalls: NotRequired[int]
    matches: list[Quote]


class FindResult(TypedDict):
    terms: list[str]
    requiredTerms: list[str]
    sources: list[str]
    hits: list[FindHit]
    total: int
    truncated: bool
    skippedStores: list[SkippedStore]
    elapsedMs: int
    storeTimings: dict[str, int]


class RelatedCard(Card):
    reasons: list[str]
    sharedFiles: NotRequired[list[str]]


class RelatedResult(TypedDict):
    sessions: list[RelatedCard]
    total: int
    skippedStores: list[SkippedStore]
