"""Which of Claude Code's rows the user rewound.

Its parent links cannot be followed blindly: parallel results are dead ends, a resumed turn can name a stale row, and
an accepted plan starts a second root. So rows count in the order of the file, and only a rewind hides any. A rewind
shows as a typed prompt that takes the place of an earlier one. A session that is resumed while it runs has two
processes append their turns, and a rewind in one leaves the other's alone.
"""

from __future__ import annotations

from collections.abc import Hashable
from itertools import islice

from dejavu._sources.base import MustRereadError
from dejavu._sources.tree import PREVIOUS, WINDOW_NODES

#: parent, line, kind
Row = tuple[Hashable, int, int]
#: The latest rows, the places among them that a prompt has taken, and whether anything was rewound.
State = tuple[list[tuple[Hashable, Row]], list[Hashable], bool]

#: Rows come and go between the turns (context, local commands), so only the other kinds mark a place in the dialogue.
BETWEEN, TURN, RESULT = range(3)


class Branches:
    def __init__(self, state: State | None = None) -> None:
        self._is_tail = state is not None
        self._rows: dict[Hashable, Row] = dict(state[0]) if state else {}
        self.tip: Hashable = next(reversed(self._rows), None)
        #: For each place, the line at which the latest turn typed there begins.
        self._taken: dict[Hashable, int] = dict.fromkeys(state[1], 0) if state else {}
        self._had_rewind = bool(state and state[2])
        self._remembered = len(self._rows)
        self._rewound: list[set[int]] = []
        #: Prompts that got no row of their own.
        self._loose_lines: list[int] = []

    def __contains__(self, key: Hashable) -> bool:
        return key in self._rows

    def add(self, key: Hashable, parent: Hashable, line: int, kind: int) -> bool:
        """False if the row repeats an earlier one."""
        if key in self._rows:
            return False
        hash(parent)  # A link of the wrong type fails here, where it costs one record.
        self._rows[key] = (self.tip if parent == PREVIOUS else parent, line, kind)
        self.tip = key
        return True

    def add_loose(self, line: int) -> None:
        self._loose_lines.append(line)

    def mark_typed(self, redoes_first: bool) -> None:
        """The latest row is a prompt that the user typed.

        A second root is a rewind to before the first prompt only if it `redoes_first`.
        """
        parent, line, _ = self._rows[self.tip]
        self._rows[self.tip] = (parent, line, TURN)
        place, start = self._place_of_tip()
        if place is None and not redoes_first and None in self._taken:
            return
        if place in self._taken:
            if self._is_tail:
                raise MustRereadError
            self._rewound.append(self._own_lines(place, line))
        self._taken[place] = start

    def _own_lines(self, place: Hashable, end: int) -> set[int]:
        """The lines since the turn typed at that place began, without the turns that another process added."""
        first = self._taken[place]
        others = {
            start
            for other, start in self._taken.items()
            if start > first and other in self._rows and self._rows[other][1] < first
        }
        for parent, line, _ in self._rows.values() if others else ():
            if parent in self._rows and self._rows[parent][1] in others:
                others.add(line)
        return set(range(first, end)) - others

    def _place_of_tip(self) -> tuple[Hashable, int]:
        """The row of the dialogue that the tip follows, and the line of the first row after that one."""
        key, start, _ = self._rows[self.tip]
        while (row := self._rows.get(key)) and row[2] == BETWEEN and row[0] is not None and row[1] < start:
            key, start, _ = row
        if self._is_tail and key not in self._rows:
            raise MustRereadError
        return key, start

    def abandoned(self) -> list[int]:
        """The lines that were rewound, and that nothing later builds on."""
        rows = self._rows
        if self._had_rewind and any(row[0] not in rows for row in islice(rows.values(), self._remembered, None)):
            raise MustRereadError
        if not self._rewound:
            return []
        lines = set().union(*self._rewound)
        for parent, line, _ in reversed(rows.values()):
            if line not in lines and parent in rows:
                lines.discard(rows[parent][1])
        for parent, line, kind in rows.values():
            if kind == RESULT and parent in rows and rows[parent][1] not in lines:
                lines.discard(line)
        return sorted(lines.intersection([*(row[1] for row in rows.values()), *self._loose_lines]))

    def state(self, abandoned: list[int]) -> State:
        hidden = set(abandoned)
        latest = list(islice(reversed(self._rows.items()), WINDOW_NODES))
        window = [(key, row) for key, row in reversed(latest) if row[1] not in hidden]
        return window, [key for key, _ in window if key in self._taken], self._had_rewind or bool(abandoned)
