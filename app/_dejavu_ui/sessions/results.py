"""The list of sessions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from _dejavu_ui.features import browser_of
from _dejavu_ui.lines import LineView, Piece, scroll_thumb, strip, wrapped
from _dejavu_ui.sessions.row import RowPainter
from dejavu._features.browser.periods import age_label

if TYPE_CHECKING:
    from textual.events import Click, MouseScrollDown, MouseScrollUp
    from textual.strip import Strip

    from dejavu._features.browser.catalog import CatalogEntry
    from dejavu._features.browser.search import Results

#: A list that is lower than this, and wide enough, puts a row's facts beside its title.
_ROOMY_LINES, _COMPACT_CELLS = 26, 64
_NEARBY_ROWS = 4


class ResultList(LineView):
    """Never takes the focus: the search box steers it."""

    def __init__(self) -> None:
        super().__init__()
        self.results: Results | None = None
        self.rows: list[CatalogEntry] = []
        self._cursor = self._top = 0
        #: The locators of the sessions whose forks are shown, and those forks.
        self._unfolded: set[str] = set()
        self._forks: set[CatalogEntry] = set()
        self._has_moved = self._is_compact = self._lacks_excerpts = False
        #: Whether a rule parts it from a pane on its right.
        self.has_divider = False

    @property
    def selected(self) -> CatalogEntry | None:
        return self.rows[self._cursor] if self.rows else None

    @property
    def _row_lines(self) -> int:
        return bool(self.results and self.results.sought.terms) + (1 if self._is_compact else 3)

    @property
    def page(self) -> int:
        """How many rows are in view whole. The blank line after the last may be cut."""
        return max(1, (self.size.height + (not self._is_compact)) // self._row_lines)

    @property
    def rows_with_excerpts(self) -> int:
        """How many rows are in view, even in part, when each has an excerpt."""
        return (self.size.height or self.app.size.height) // (2 if self._is_compact else 4) + 1

    def nearby(self) -> list[CatalogEntry]:
        """The rows in view, and once the user moves among them, the next few on both sides."""
        margin = _NEARBY_ROWS * self._has_moved
        return self.rows[max(0, self._top - margin) : self._top + self.page + 1 + margin]

    def take_excerpts(self) -> None:
        if self._lacks_excerpts:
            self.redraw()

    def show(self, results: Results, keeps_selection: bool) -> None:
        """While hits stream in, a selection that the user has not moved stays on the best."""
        was, offset, old = self.selected, self._cursor - self._top, self.results
        is_same_query = old is not None and old.asked.text == results.asked.text
        if not (keeps_selection and is_same_query):
            self._unfolded, self._has_moved = set(), False
        keeps_selection &= is_same_query and (self._has_moved or bool(old and old.is_complete))
        self.results = results
        self._arrange()
        at = self._find(was) if was and keeps_selection else 0
        self._cursor = min(self._cursor, max(0, len(self.rows) - 1)) if at is None else at
        self._top = max(0, self._cursor - offset) if self._top else 0
        self._scroll_to_cursor()

    def _find(self, entry: CatalogEntry) -> int | None:
        """Its row, or the one that it is folded under."""
        locator = entry.session.locator
        for _ in range(2):
            if (at := next((at for at, it in enumerate(self.rows) if it.session.locator == locator), None)) is not None:
                return at
            for head, forks in self.results.forks.items() if self.results else ():
                if any(fork.session.locator == locator for fork in forks):
                    self._unfolded.add(head.session.locator)
            self._arrange()
        return None

    def _arrange(self) -> None:
        assert self.results
        shown = {head: forks for head, forks in self.results.forks.items() if head.session.locator in self._unfolded}
        rows = self.results.rows
        self.rows = [it for entry in rows for it in (entry, *shown.get(entry, ()))] if shown else rows
        self._forks = {fork for forks in shown.values() for fork in forks}

    def toggle_forks(self) -> bool:
        """False if the selected session has none."""
        at = self._cursor
        while self.rows and self.rows[at] in self._forks:
            at -= 1
        if not (self.results and self.rows and self.rows[at] in self.results.forks):
            return False
        self._unfolded ^= {self.rows[at].session.locator}
        self._arrange()
        self.move(at - self._cursor)
        return True

    def hold(self) -> None:
        """The user has chosen this row, so it stays selected."""
        self._has_moved = True

    def move(self, rows: int) -> None:
        self._cursor = max(0, min(len(self.rows) - 1, self._cursor + rows))
        self.hold()
        self._scroll_to_cursor()
        browser_of(self).sessions.follow_selection()

    def _scroll_to_cursor(self) -> None:
        if self.size.height:
            self._top = max(0, self._cursor - self.page + 1, min(self._top, self._cursor, len(self.rows) - self.page))
        self.redraw()

    def _measure(self) -> None:
        self._is_compact = self.size.height < _ROOMY_LINES and self.size.width >= _COMPACT_CELLS

    def on_resize(self) -> None:
        self._measure()
        self._scroll_to_cursor()
        browser_of(self).sessions.follow_selection()

    def on_click(self, event: Click) -> None:
        tab, at = browser_of(self).sessions, self._top + event.y // self._row_lines
        if at < len(self.rows):
            self.move(at - self._cursor)
            (tab.read if event.chain > 1 else tab.back_to_search)()

    def on_mouse_scroll_down(self, _: MouseScrollDown) -> None:
        self.move(1)

    def on_mouse_scroll_up(self, _: MouseScrollUp) -> None:
        self.move(-1)

    def draw(self, width: int, height: int) -> list[Strip]:
        palette, inner = self.palette, width - 3
        self._measure()
        self._lacks_excerpts = False
        is_active = browser_of(self).sessions.box.has_focus
        lines = [] if self.rows else [strip(line, width - 1, palette.page) for line in self._nothing(inner)]
        for at in range(self._top, min(len(self.rows), self._top + self.page + 1)):
            is_selected = at == self._cursor
            base = (
                palette.page + (palette.selected if is_active else palette.selected_idle)
                if is_selected
                else palette.page
            )
            bar: Piece = ("▌", palette.primary if is_active else palette.faint) if is_selected else (" ", None)
            lines += [strip([bar, *line], width - 1, base) for line in self._row(self.rows[at], inner)]
            lines += [strip([], width - 1, palette.page)] * (not self._is_compact)
        lines += [strip([], width - 1, palette.page)] * (height - len(lines))
        thumb = scroll_thumb(self._top, self.page, len(self.rows), height)
        edges = [strip([it], 1, palette.page) for it in (("│" * self.has_divider, palette.rule), ("┃", palette.faint))]
        return [line + edges[y in thumb] for y, line in enumerate(lines[:height])]

    def _row(self, entry: CatalogEntry, width: int) -> list[list[Piece]]:
        assert self.results
        self._lacks_excerpts |= bool(self.results.sought.terms) and entry not in self.results.excerpts
        row = RowPainter(self.palette, self.results, entry, entry in self._forks, width)
        age = age_label(entry.updated, browser_of(self).env.clock())
        return row.compact(age, entry is self.selected) if self._is_compact else row.roomy(age)

    def _nothing(self, width: int) -> list[list[Piece]]:
        palette, results = self.palette, self.results
        if not results or not results.is_complete:
            return [
                [],
                [("  Searching…" if results and results.asked.text else "  Reading your history…", palette.faint)],
            ]
        tips = ["Words must all occur in one session: try fewer."] * (len(results.query.terms) > 1)
        if len(results.query.terms) > 1 and (keys := browser_of(self).actions.keys_of("sessions.recall")):
            tips.append(f"{keys} takes them as a question, of which not every word has to match.")
        tips += ["Remove a filter to look further."] * bool(results.query.filters)
        is_dialogue = bool(results.query.terms) and not results.query.values("in")
        tips += ["Add in:commands or in:output to look at what tools ran and printed."] * is_dialogue
        verdict = "No prompt or reply matches" if is_dialogue else "No session matches"
        lines: list[list[Piece]] = [[], [(verdict, palette.strong)]]
        for tip in tips:
            lines += [[], *wrapped([(tip, palette.muted)], width - 2)]
        return [[("  ", None), *line] for line in lines]
