"""The list of sessions."""

from collections.abc import Callable

from textual.events import Click

from _dejavu_ui.browser import browser_of
from _dejavu_ui.labels import title_of
from _dejavu_ui.lines import Piece
from _dejavu_ui.reader.wanted import PREVIEW_BYTES
from _dejavu_ui.rows import RowList
from _dejavu_ui.sessions.feed import Feed
from _dejavu_ui.sessions.row import RowLook, RowPainter, RowState
from dejavu._base.model import Session
from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.orders import Order, in_order
from dejavu._features.browser.results import Results
from dejavu._features.browser.subjects import Subject, subject_asked

_NEARBY_ROWS = 4
#: In a lower list a hit has two lines, not three.
_TALL_LINES = 24
_AGEING_SECONDS = 30


def _was_settled(old: Results, new: Results) -> bool:
    """Until then, a selection that the user has not moved stays on the first row."""
    catalog = new.states.catalog
    is_catching_up = catalog.is_first and catalog is not old.states.catalog
    is_reranked = bool(new.query.terms) and new.states is old.states  # As when meaning has been weighed.
    return old.is_complete and not (is_catching_up or is_reranked)


class ResultList(RowList[CatalogEntry]):
    def __init__(
        self,
        feed: Feed,
        moved: Callable[[], object],
        chosen: Callable[[], object],
        clicked: Callable[[], object],
    ) -> None:
        super().__init__(self._row, moved, chosen)
        self._history = feed.history
        self._outcomes = feed.outcomes
        self._clicked = clicked
        self.has_gaps = False
        self.without_rows = ["Reading your history…"]
        self.results: Results | None = None
        #: The locators of the sessions whose forks are shown, and those forks.
        self._unfolded: set[str] = set()
        self._forks: set[CatalogEntry] = set()
        #: The sessions that are chosen for an action on several, by locator.
        self.ticked: dict[str, Session] = {}
        self._painter: RowPainter | None = None
        self.order = Order.BEST
        #: Masking a title takes longer than drawing it, and from key to key most rows stay.
        self._titles: dict[CatalogEntry, str] = {}
        self._has_moved = False
        self._lacks_excerpts = False

    @property
    def rows_with_excerpts(self) -> int:
        """How many rows are in view, even in part, when each has an excerpt."""
        return self._height // self._lines_of_a_hit + 1

    @property
    def _height(self) -> int:
        return self.size.height or self.app.size.height

    @property
    def _lines_of_a_hit(self) -> int:
        return 3 if self._height >= _TALL_LINES else 2

    def nearby(self) -> list[CatalogEntry]:
        """The rows in view, and once the user moves among them, the next few on both sides."""
        margin = _NEARBY_ROWS if self._has_moved else 0
        return list(self.rows[max(0, self.top - margin) : self.top + self.page + 1 + margin])

    def subject(self) -> Subject | None:
        """The ticked sessions, or else the branch or pull request that the query names."""
        if len(self.ticked) > 1:
            return Subject(f"{len(self.ticked):,} selected sessions", tuple(self.ticked.values()))
        if self.results and self.results.query.filters and (entry := self.selected):
            return subject_asked(self._history.links, self.results.query, entry)
        return None

    def want_outcomes(self) -> None:
        """Of the rows in view, bar those too large to preview. An order by cost needs all."""
        wanted = [entry for entry in self.nearby() if entry.session.size <= PREVIEW_BYTES]
        self._outcomes.want([*wanted, *self.rows] if self.order is Order.DEAREST else wanted)

    def take_outcomes(self) -> None:
        """A selection that the user has not moved stays on the dearest."""
        if self.order is Order.DEAREST and self.results:
            self._rearrange(self.selected if self._has_moved else None)
        self.redraw()

    def forget_titles(self) -> None:
        """Call it when what is masked may have changed."""
        self._titles = {}
        self.redraw()

    def take_excerpts(self) -> None:
        if self._lacks_excerpts:
            self._lacks_excerpts = False
            self.redraw()

    def show_results(self, results: Results, keeps_selection: bool) -> None:
        was = self.selected
        old = self.results
        is_same_query = old is not None and old.asked.text == results.asked.text
        if not (keeps_selection and is_same_query):
            self._unfolded = set()
            self._has_moved = False
        keeps_selection &= is_same_query and (self._has_moved or bool(old and _was_settled(old, results)))
        self.results = results
        self._painter = None
        self._fit_rows()
        self.without_rows = () if results.rows else self._why_empty(results)
        self._rearrange(was if keeps_selection else None)

    def sort(self, order: Order) -> None:
        self.order = order
        self._has_moved = False
        if self.results:
            self._rearrange(None)

    def _fit_rows(self) -> None:
        self.lines_each = self._lines_of_a_hit if self.results and self.results.sought.terms else 2

    def _rearrange(self, kept: CatalogEntry | None) -> None:
        """The selection stays on the kept session, at its place on the screen, or else goes to the first."""
        offset = self.cursor - self.top
        self._arrange()
        at = self._find(kept) if kept else 0
        self.cursor = min(self.cursor, max(0, len(self.rows) - 1)) if at is None else at
        self.top = max(0, self.cursor - offset) if self.top else 0
        self.scroll_to_cursor()

    def _find(self, entry: CatalogEntry) -> int | None:
        """Its row, which is unfolded if need be."""
        assert self.results
        locator = entry.session.locator
        for head, forks in self.results.forks.items():
            if any(fork.session.locator == locator for fork in forks):
                self._unfolded.add(head.session.locator)
                self._arrange()
        return next((at for at, row in enumerate(self.rows) if row.session.locator == locator), None)

    def _arrange(self) -> None:
        assert self.results
        shown = {head: forks for head, forks in self.results.forks.items() if head.session.locator in self._unfolded}
        heads = in_order(self.results.rows, self.order, self._outcomes.cost_of)
        self.rows = [row for head in heads for row in (head, *shown.get(head, ()))] if shown else heads
        self._forks = {fork for forks in shown.values() for fork in forks}

    def toggle_forks(self) -> bool:
        """False if the selected session has none."""
        at = self.cursor
        while self.rows and self.rows[at] in self._forks:
            at -= 1
        if not (self.results and self.rows and self.rows[at] in self.results.forks):
            return False
        self._unfolded ^= {self.rows[at].session.locator}
        self._arrange()
        self.move(at - self.cursor)
        return True

    def toggle_tick(self) -> None:
        if entry := self.selected:
            if not self.ticked.pop(entry.session.locator, None):
                self.ticked[entry.session.locator] = entry.session
            self.move(1)

    def clear_ticks(self) -> None:
        self.ticked.clear()
        self.redraw()
        self._moved()

    def hold(self) -> None:
        """The user has chosen this row, so it stays selected."""
        self._has_moved = True

    def move(self, rows: int) -> None:
        self.hold()
        super().move(rows)

    def on_mount(self) -> None:
        self.set_interval(_AGEING_SECONDS, self._age)

    def _age(self) -> None:
        self._painter = None
        self.redraw()

    def on_resize(self) -> None:
        self._fit_rows()
        self.scroll_to_cursor()
        self._moved()

    def on_click(self, event: Click) -> None:
        if event.chain == 1:
            self._clicked()

    def _row(self, entry: CatalogEntry, width: int) -> list[list[Piece]]:
        assert self.results
        self._lacks_excerpts |= bool(self.results.sought.terms) and entry not in self.results.excerpts
        painter = self._painter
        look = RowLook(self.palette, width, self.order, bool(self.results.sought.terms) and self.lines_each == 2)
        if not painter or painter.look != look:
            painter = self._painter = RowPainter(look, self.results, browser_of(self).env, self._title)
        at = self.rows.index(entry, self.top)
        opens_day = at == self.top or self.rows[at - 1].day != entry.day
        is_ticked = entry.session.locator in self.ticked
        state = RowState(at == self.cursor, entry in self._forks, is_ticked, opens_day, self._outcomes.of(entry))
        return painter.lines(entry, state)

    def _title(self, entry: CatalogEntry) -> str:
        if entry not in self._titles:
            self._titles[entry] = title_of(browser_of(self).env, entry.session, entry.marks)
        return self._titles[entry]

    def _why_empty(self, results: Results) -> list[str]:
        query = results.query
        if not results.is_complete:
            return ["Searching…" if results.asked.text else "Reading your history…"]
        is_dialogue = bool(query.terms) and not query.values("in")
        lines = ["No prompt or reply matches" if is_dialogue else "No session matches"]
        if query.phrases:
            lines.append("What stands in quotes must occur as it is.")
        elif len(query.terms) > 1 and not is_dialogue:
            lines.append("Words must all occur in one session: try fewer.")
        if query.filters:
            lines.append("Remove a filter to look further.")
        if is_dialogue:
            lines.append("Add in:commands or in:output to look at what tools ran and printed.")
        return lines
