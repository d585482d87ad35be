"""What a service and a local model have in common: they turn passages into vectors."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError

#: Cosines differ from model to model: the least that means a match, and how far below the best one may lie.
_THRESHOLDS = {"gemini-embedding": (0.65, 0.06), "all-minilm": (0.25, 0.1)}
_OTHER_THRESHOLDS = (0.25, 0.06)


class Embeddable(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def topic(self) -> str: ...
    @property
    def text(self) -> str: ...


class Batches(Protocol):
    service: str

    def submit(self, passages: Mapping[int, Embeddable]) -> Iterator[tuple[str, list[int]]]: ...
    def results(self, name: str) -> dict[int, bytes] | None: ...
    def cancel(self, name: str) -> None: ...


class RejectedTextError(DejavuError):
    """The request was refused because of a text in it."""


class RateLimitedError(DejavuError):
    def __init__(self, message: str, wait: float | None) -> None:
        super().__init__(message)
        self.wait = wait


class NoBatchAccessError(DejavuError):
    """The key may not make batch jobs, as on the free tier."""


class Embedder:
    is_local = False
    #: How many passages go in one call.
    group_size = 100
    #: For new jobs and for those under way; None where there are none to be made.
    batches: Batches | None = None
    open_batches: Batches | None = None

    def __init__(self, env: Environment, name: str, space: str) -> None:
        #: Vectors can be compared only within one space.
        self.name = name
        self.space = space
        known = (thresholds for family, thresholds in _THRESHOLDS.items() if family in name.lower())
        self.floor, self.margin = next(known, _OTHER_THRESHOLDS)
        if text := env.get("DEJAVU_EMBED_MIN_SIMILARITY"):
            if not (text.replace(".", "", 1).isdecimal() and float(text) <= 1):
                raise DejavuError(f"DEJAVU_EMBED_MIN_SIMILARITY must be a number from 0 to 1, not {text!r}")
            self.floor = float(text)

    def embed(self, passages: Sequence[Embeddable]) -> list[bytes]:
        raise NotImplementedError

    def embed_query(self, query: str) -> bytes:
        raise NotImplementedError

    def close(self) -> None:
        """Drop any connections."""
