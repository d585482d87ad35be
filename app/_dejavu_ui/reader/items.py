"""What overviews are made of: lines that lead somewhere, in labelled sections."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from _dejavu_ui.lines import Piece, clipped, wrapped
from _dejavu_ui.literal import clean_line
from _dejavu_ui.sessions.snippets import without_markdown

if TYPE_CHECKING:
    from _dejavu_ui.palette import Palette

LABEL_CELLS = 9
#: In a lower pane each section is cut shorter.
ROOMY_LINES = 30


class Item(NamedTuple):
    lines: list[list[Piece]]
    #: It leads to an event, to a file's diffs, or to the rest of its section.
    event: int | None = None
    file: str = ""
    section: str = ""
    #: Among several sessions, the place of its own. With no event it leads to that one's overview.
    session: int | None = None

    @property
    def leads_somewhere(self) -> bool:
        return self.event is not None or self.session is not None or bool(self.file or self.section)


def gist(text: str) -> str:
    return without_markdown(clean_line(text))


def section(label: str, items: list[Item], most: int | None, palette: Palette) -> list[Item]:
    """Beyond `most` items, the rest are one that unfolds."""
    if most is not None and len(items) > most + 1:
        items = [*items[:most], Item([[(f"▸ {len(items) - most:,} more", palette.faint)]], section=label)]
    ink = (palette.error if label == "FAILED" else palette.faint) + palette.bold
    labelled = []
    for item in items:
        lines = []
        for line in item.lines:
            lines.append([(label.ljust(LABEL_CELLS), ink), *line])
            label = ""
        labelled.append(item._replace(lines=lines))
    return labelled


def cost_items(total: list[Piece], details: list[str], palette: Palette, width: int) -> list[Item]:
    """The line with the total, and under it where that went. An amount stays on the line of its name."""
    lines = [clipped(total, width)] if total else []
    for detail in details:
        texts: list[str] = []
        for part in detail.split(" · "):
            if texts and len(longer := f"{texts[-1]} · {part}") <= width:
                texts[-1] = longer
            else:
                texts.append(part)
        lines += [line for text in texts for line in wrapped([(text, palette.faint)], width)]
    return [Item(lines)] if lines else []
