"""What `query` returns."""

from typing import NotRequired, TypedDict


class AskedModel(TypedDict):
    provider: str
    id: str
    reasoningEffort: NotRequired[str]


class QueryResult(TypedDict):
    source: str
    sessionPath: str
    question: str
    answer: str
    model: AskedModel
    transport: str
    usage: NotRequired[dict[str, int]]
    costUsd: NotRequired[float]
    messageCount: int
    wasWindowed: bool
    elapsedMs: int
