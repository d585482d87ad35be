"""Family links as arcs in a gutter, each in a lane of its own."""

from collections.abc import Iterable
from typing import NamedTuple

LANES = 5
_UP = 1
_DOWN = 2
_LEFT = 4
_RIGHT = 8
_GLYPHS = " ╵╷│╴╯╮┤╶╰╭├─┴┬┼"


class Arc(NamedTuple):
    first: int
    last: int
    #: Where arcs meet, the highest is shown.
    emphasis: int


def gutter(arcs: Iterable[Arc]) -> dict[int, list[tuple[str, int]]]:
    """For each row that an arc crosses, its cells with their emphasis. Arcs for which no lane is left are dropped."""
    lanes: list[list[Arc]] = [[] for _ in range(LANES)]
    for arc in sorted(arcs, key=lambda arc: (-arc.emphasis, arc.last - arc.first)):
        free = (lane for lane in lanes if all(arc.last < other.first or other.last < arc.first for other in lane))
        next(free, []).append(arc)
    used = [lane for lane in reversed(lanes) if lane]
    cells: dict[int, list[tuple[int, int]]] = {}

    def draw(row: int, column: int, sides: int, emphasis: int) -> None:
        line = cells.setdefault(row, [(0, 0)] * (len(used) + 1))
        line[column] = line[column][0] | sides, max(line[column][1], emphasis)

    for column, lane in enumerate(used):
        for arc in lane:
            for row in range(arc.first, arc.last + 1):
                draw(row, column, _UP * (row > arc.first) | _DOWN * (row < arc.last), arc.emphasis)
            for row in (arc.first, arc.last):
                for at in range(column, len(used) + 1):
                    draw(row, at, _RIGHT | _LEFT * (at > column), arc.emphasis)
    return {row: [(_GLYPHS[sides], emphasis) for sides, emphasis in line] for row, line in cells.items()}
