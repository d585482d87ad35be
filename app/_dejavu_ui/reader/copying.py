"""What copying gives: text as it was written, without the screen's margins and line breaks."""

import sys
from itertools import groupby, takewhile
from operator import attrgetter
from typing import NamedTuple

from _dejavu_ui.lines import plain
from _dejavu_ui.reader.layout import Layout, ScrollPosition
from _dejavu_ui.reader.painter import input_text
from _dejavu_ui.reader.prose import fenced_blocks
from dejavu._base.model import TOOL_CALL, TOOL_RESULT
from dejavu._base.text.inert import inert
from dejavu._features.browser.passages import Passage
from dejavu._sources.tools import describe

#: A row, and a character in it.
Point = tuple[ScrollPosition, int]


class CodeBlock(NamedTuple):
    language: str
    code: str


def event_text(passage: Passage) -> str:
    """A command comes without its output, so that it can be pasted into a shell."""
    event = passage.event
    first = event.text
    if event.kind == TOOL_CALL:
        use = describe(event.name, event.input)
        if use.commands and not use.diff:
            return "\n".join(use.commands)
        first = "\n".join(use.diff) or input_text(event)
    return "\n\n".join(filter(None, [first, *(later.text for later in passage.events[1:])]))


def output_text(passage: Passage) -> str:
    return "\n\n".join(event.text for event in passage.events if event.kind == TOOL_RESULT and event.text)


def code_blocks(passage: Passage) -> list[CodeBlock]:
    """A message's fenced blocks, a call's commands, or the new text of its edits."""
    event = passage.event
    if event.kind != TOOL_CALL:
        return [CodeBlock(*block) for block in fenced_blocks(event.text)]
    use = describe(event.name, event.input)
    if use.kind == "shell":
        return [CodeBlock("shell", command) for command in use.commands]
    written = ("\n".join(line[1:] for line in edit.diff if line[:1] in "+ ") for edit in use.edits)
    return [CodeBlock("edit", code) for code in written if code.strip()]


def dragged_text(layout: Layout, start: Point, end: Point) -> str:
    """From one character to another, both included."""
    places = takewhile(lambda place: place <= end[0], layout.walk(start[0]))
    texts = []
    for (at, number), group in groupby(places, attrgetter("passage", "part")):
        wanted = {place.row: [0, sys.maxsize] for place in group}
        if start[0][:2] == (at, number):
            wanted[start[0].row][0] = start[1]
        if end[0][:2] == (at, number):
            wanted[end[0].row][1] = end[1] + 1
        part = layout.parts(at)[number]
        rows = [" " * part.margin + plain(row.pieces)[part.margin :] for row in layout.rows(at, number)]
        texts.append(_as_written(inert(part.text), rows, wanted))
    return "\n".join(texts).strip("\n")


def _as_written(source: str, rows: list[str], wanted: dict[int, list[int]]) -> str:
    """Drawing changes only the spaces of code and literal text, so a row is found in its source by the rest.

    A row that is not found there, such as prose without its Markdown, is taken as the screen shows it.
    """
    offsets = [at for at, char in enumerate(source) if not char.isspace()]
    solid = _solid(source)
    searched = 0
    #: Spans of the source, and texts.
    found: list[range | str] = []
    for number, row in enumerate(rows):
        at = solid.find(_solid(row), searched)
        if at >= 0:
            searched = at + len(_solid(row))
        if number not in wanted:
            continue
        first, last = wanted[number]
        if at < 0 or not row[first:last].strip():
            found.append(row[first:last].rstrip())
            continue
        begin = offsets[at + len(_solid(row[:first]))]
        _add_span(found, source, range(begin, offsets[at + len(_solid(row[:last])) - 1] + 1))
    return "\n".join(text if isinstance(text, str) else source[text.start : text.stop] for text in found)


def _add_span(found: list[range | str], source: str, span: range) -> None:
    """It joins the span before if only space lies between them, and otherwise takes its line's indentation along."""
    before = next((at for at in reversed(range(len(found))) if found[at] != ""), None)
    if before is not None and isinstance(last := found[before], range) and not source[last.stop : span.start].strip():
        found[before:] = [range(last.start, span.stop)]
        return
    line_start = source.rfind("\n", 0, span.start) + 1
    found.append(span if source[line_start : span.start].strip() else range(line_start, span.stop))


def _solid(text: str) -> str:
    return "".join(text.split())
