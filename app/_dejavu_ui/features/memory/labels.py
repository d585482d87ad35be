"""What the list and the pane say of a note."""

from __future__ import annotations

from typing import TYPE_CHECKING

from _dejavu_ui.lines import Piece, highlighted, joined, spread
from _dejavu_ui.literal import clean_line, counted
from dejavu._text.units import centred

if TYPE_CHECKING:
    from _dejavu_ui.inks import Inks
    from dejavu._memory.shelf import Entry


def title(entry: Entry, inks: Inks) -> list[Piece]:
    return highlighted(clean_line(entry.note.title or entry.note.stem), entry.terms, inks.strong, inks.match)


def place(entry: Entry, inks: Inks) -> list[Piece]:
    return [(clean_line(entry.project), inks.secondary), (clean_line(entry.note.type or ""), inks.muted)]


def how_it_matched(entry: Entry, inks: Inks) -> list[Piece]:
    count, similarity = entry.result.get("count"), entry.result.get("similarity")
    by_keyword = counted(count, "match", "matches") if count else ""
    by_meaning = f"meaning {similarity:.2f}" if similarity else ""
    return joined([(by_keyword, inks.warning), (by_meaning, inks.success)], inks.faint)


def row(entry: Entry, width: int, inks: Inks) -> list[list[Piece]]:
    facts = joined([*place(entry, inks), (clean_line(entry.note.description or ""), inks.faint)], inks.faint)
    if not entry.result:
        return [title(entry, inks), facts]
    lines = [line for line in entry.result["snippets"] if not line.startswith("#")] or entry.result["snippets"]
    snippet = centred(clean_line(" ".join(lines[:1]) or entry.note.description or ""), entry.terms, width)[0]
    return [
        spread(title(entry, inks), how_it_matched(entry, inks), width),
        facts,
        highlighted(snippet, entry.terms, inks.muted, inks.match),
    ]
