"""What `recall` returns."""

from __future__ import annotations

from typing import TypedDict

from dejavu._base.results import SkippedStore
from dejavu._search.results import Quote
from dejavu._sessions.results import Card


class RecallHit(Card):
    #: From 0 to 1.
    relevance: float
    keywords: list[str]
    matches: list[Quote]


class Rating(TypedDict):
    keywords: list[str]
    model: str
    candidates: int
    hits: list[RecallHit]
    inputTokens: int
    costUsd: float
    skippedStores: list[SkippedStore]


class RecallResult(Rating):
    query: str
    threshold: float
    elapsedMs: int
