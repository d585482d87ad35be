"""The selected note, rendered."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.strip import Strip

from _dejavu_ui.features.memory import labels
from _dejavu_ui.lines import (
    LineView,
    Piece,
    clipped,
    highlighted,
    joined,
    plain,
    restyled,
    scroll_thumb,
    strip,
    wrapped,
)
from _dejavu_ui.literal import clean_line
from _dejavu_ui.reader.prose import prose_lines
from dejavu._base.text.inert import inert
from dejavu._base.text.matching import all_spans
from dejavu._features.memory.note_browser import NoteRow

#: Rendering more would hold up the screen.
_MOST_CHARS = 30_000
_WIDEST_CELLS = 110


def _place(entry: NoteRow) -> tuple[str, list[str]]:
    """While this stays the same, so does the scroll position."""
    return entry.note.path, entry.snippets


class NotePane(LineView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "lines(1)", "scroll", key_display="↑↓"),
        Binding("up,k", "lines(-1)", show=False),
        Binding("pagedown,space", "pages(1)", show=False),
        Binding("pageup,b", "pages(-1)", show=False),
        Binding("g,home", f"lines(-{_MOST_CHARS})", show=False),
        Binding("G,end", f"lines({_MOST_CHARS})", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._entry: NoteRow | None = None
        #: The first line in view; None until the first match is known.
        self._top: int | None = None
        self._body: list[list[Piece]] = []
        self._body_for: object = None
        self._first_match = 0

    def show(self, entry: NoteRow | None) -> None:
        if not (entry and self._entry and _place(entry) == _place(self._entry)):
            self._top = None
        self._entry = entry
        self.redraw()

    def action_lines(self, count: int) -> None:
        self._top = max(0, (self._top or 0) + count)
        self.redraw()

    def action_pages(self, count: int) -> None:
        self.action_lines(count * max(1, self.size.height - 6))

    def on_mouse_scroll_down(self) -> None:
        self.action_lines(3)

    def on_mouse_scroll_up(self) -> None:
        self.action_lines(-3)

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        entry = self._entry
        inner = max(10, min(width - 4, _WIDEST_CELLS))
        if entry is None:
            return []
        facts = [*labels.place(entry, palette), (clean_line(entry.note.name), palette.faint)]
        matched = labels.how_it_matched(entry, palette)
        heading = [
            labels.title(entry, palette),
            joined(facts, palette.faint) + ([(" · ", palette.faint)] if matched else []) + matched,
        ]
        heading = [
            *(clipped(line, inner) for line in heading),
            [("─" * inner, palette.primary if self.has_focus else palette.rule)],
        ]
        if self._body_for != (state := (entry.note.content, entry.terms, entry.snippets, inner, palette)):
            self._body_for = state
            self._render_body(entry, inner)
        room = max(1, height - len(heading))
        if self._top is None:
            self._top = self._first_match - room // 3 if self._first_match >= room else 0
        self._top = max(0, min(self._top, len(self._body) - room))
        thumb = scroll_thumb(self._top, room, len(self._body), room)
        lines = (heading + self._body[self._top : self._top + room] + [[]] * height)[:height]
        return [
            strip([("  ", None), *line], width - 1, palette.page)
            + strip([(("┃" if y - len(heading) in thumb else ""), palette.faint)], 1, palette.page)
            for y, line in enumerate(lines)
        ]

    def _render_body(self, entry: NoteRow, width: int) -> None:
        palette = self.palette
        text = entry.note.head.body
        description = clean_line(entry.note.description or "")
        self._body = (
            [*wrapped(highlighted(description, entry.terms, palette.muted, palette.match), width), []]
            if description
            else []
        )
        # A match by meaning shares no word with the query, so the pane opens where its passage starts.
        sought = (
            entry.terms
            if entry.result and entry.result["count"]
            else [snippet.lstrip("#-*> ")[:20] for snippet in entry.snippets[:1]]
        )
        firsts = []
        for line in prose_lines(inert(text[:_MOST_CHARS]).expandtabs(4), width, palette):
            firsts += [len(self._body)] if all_spans(plain(line), sought) else []
            self._body.append(restyled(line, all_spans(plain(line), entry.terms), palette.match))
        self._first_match = min(firsts, default=0)
        if len(text) > _MOST_CHARS:
            self._body += [
                [],
                *wrapped([("The note goes on: `dejavu memory show` prints all of it.", palette.warning)], width),
            ]
