"""Event numbers from the index, so that a hit can be cited without reading its transcript.

A later record can change the active branch, and with it the numbers. So the index keeps each event's record in the
order told, a message keeps its place in that log, and the number is worked out on reading.
"""

from __future__ import annotations

#: The place of text that is searchable but is no event.
NO_EVENT = -1


class EventLog:
    def __init__(
        self, positions: list[int] | None = None, joins: dict[int, list[tuple[int, int]]] | None = None
    ) -> None:
        #: Each event's record. An event's place is its index here.
        self.positions = positions or []
        #: By the place of a message made of several events: the byte at which each later one starts, and its place.
        self.joins = joins or {}


class EventNumbers:
    def __init__(self, log: EventLog, abandoned: set[int]) -> None:
        self._log = log
        #: The positions of the records that are off the active branch.
        self.abandoned = abandoned
        self._active = sorted([at for at in log.positions if at not in abandoned] if abandoned else log.positions)

    def at(self, place: int, offset: int = 0) -> int | None:
        """The `#N` of the event that holds a byte of a message. None if that is no event on the active branch."""
        if place == NO_EVENT or (position := self._log.positions[place]) in self.abandoned:
            return None
        for start, later in self._log.joins.get(place, ()):
            if start <= offset:
                place = later
        return self._active.index(position) + self._log.positions[:place].count(position)
