"""Recognising the rows that a compaction inserted again. Nothing links them to their originals."""

from __future__ import annotations

from collections.abc import Hashable

_SAME_MOMENT_SECONDS = 0.005


class CompactionCopies:
    """A copy says the same as a compacted row, and carries either that row's time or the summary's."""

    def __init__(self, summary_times: list[float]) -> None:
        self._summary_times = summary_times
        self._compacted: dict[Hashable, list[tuple[float, int]]] = {}

    def original(self, said: Hashable, time: float) -> int | None:
        """The position of the row that this one repeats, if it is a copy."""
        earlier = self._compacted.get(said, [])[::-1]
        summary = self._summary_at(time) if earlier else None
        if summary is None:
            return next((at for then, at in earlier if abs(time - then) <= _SAME_MOMENT_SECONDS), None)
        # Equal rows in the run around one summary are copies of different turns, not of each other.
        return next((at for then, at in earlier if then == time or self._summary_at(then) != summary), None)

    def remember(self, said: Hashable, time: float, position: int) -> None:
        self._compacted.setdefault(said, []).append((time, position))

    def _summary_at(self, time: float) -> float | None:
        return next((moment for moment in self._summary_times if abs(time - moment) <= _SAME_MOMENT_SECONDS), None)
