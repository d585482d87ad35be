"""What the list and the pane say of a note."""

from _dejavu_ui.lines import Piece, highlighted, joined, spread
from _dejavu_ui.literal import clean_line
from _dejavu_ui.palette import Palette
from dejavu._base.text.amounts import plural
from dejavu._base.text.units import centred
from dejavu._features.memory.note_browser import NoteRow


def title(entry: NoteRow, palette: Palette) -> list[Piece]:
    return highlighted(clean_line(entry.note.title or entry.note.stem), entry.terms, palette.strong, palette.match)


def place(entry: NoteRow, palette: Palette) -> list[Piece]:
    return [(clean_line(entry.project), palette.secondary), (clean_line(entry.note.type or ""), palette.muted)]


def how_it_matched(entry: NoteRow, palette: Palette) -> list[Piece]:
    if not entry.result:
        return []
    count = entry.result["count"]
    similarity = entry.result.get("similarity")
    by_keyword = plural(count, "match", "matches") if count else ""
    by_meaning = f"meaning {similarity:.2f}" if similarity else ""
    return joined([(by_keyword, palette.warning), (by_meaning, palette.success)], palette.faint)


def row(entry: NoteRow, width: int, palette: Palette) -> list[list[Piece]]:
    facts = joined([*place(entry, palette), (clean_line(entry.note.description or ""), palette.faint)], palette.faint)
    if not entry.result:
        return [title(entry, palette), facts]
    lines = [line for line in entry.snippets if not line.startswith("#")] or entry.snippets
    snippet = centred(clean_line(" ".join(lines[:1]) or entry.note.description or ""), entry.terms, width)[0]
    return [
        spread(title(entry, palette), how_it_matched(entry, palette), width),
        facts,
        highlighted(snippet, entry.terms, palette.muted, palette.match),
    ]
