"""The Sessions tab: it wires the search box, the facets, the list and the reader to the history."""

from collections.abc import Callable
from typing import NamedTuple

from textual.app import ComposeResult
from textual.css.scalar import Scalar
from textual.widget import Widget

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.bars import KeyBar, TabBar
from _dejavu_ui.browser import Browser, browser_of
from _dejavu_ui.dialogs import Notice
from _dejavu_ui.literal import literal
from _dejavu_ui.reader.pane import ReaderPane
from _dejavu_ui.reader.wanted import Wanted
from _dejavu_ui.selection import Selection
from _dejavu_ui.sessions.arrangement import FACET_CELLS, arrange
from _dejavu_ui.sessions.divider import Divider
from _dejavu_ui.sessions.facets import FacetLine, FacetList
from _dejavu_ui.sessions.feed import Feed
from _dejavu_ui.sessions.hints import HintLine
from _dejavu_ui.sessions.query_box import PromptSign, QueryBox
from _dejavu_ui.sessions.results import ResultList
from _dejavu_ui.sessions.status import order_note, search_status
from _dejavu_ui.sessions.welcome import Welcome
from dejavu._base.environment import Environment
from dejavu._base.text.inert import one_line
from dejavu._features.browser.facets import FacetValue
from dejavu._features.browser.live import SearchRequest, SearchResponse
from dejavu._features.browser.orders import Order
from dejavu._features.browser.query import toggled

#: While the user types, a session that is selected only in passing is not read. Otherwise the list is painted first.
_TYPING_SECONDS = 0.1
_PAINT_SECONDS = 0.02


class _Visit(NamedTuple):
    """A session that a tab or an action opened, and how things stood before."""

    #: The reader's, once it was open.
    depth: int
    came_from: str
    back: Callable[[], object] | None


class SessionsTab(Widget):
    def __init__(self, env: Environment, query: str, newest_first: bool, tab_bar: TabBar, key_bar: KeyBar) -> None:
        super().__init__()
        self._tab_bar = tab_bar
        self._key_bar = key_bar
        #: The browser was left in order to open the demo.
        self.wants_demo = False
        self.feed = Feed(env, self, self._take_answer, self._take_changes, self._take_outcomes)
        self._request = SearchRequest(one_line(query), newest_first)
        self._answer: SearchResponse | None = None
        self._postponed: list[Action[Browser]] = []
        self._is_zoomed = self._is_typing = False
        #: While a session that another tab or action opened is being read: the tab to go back to.
        self._came_from = ""
        self._visits: list[_Visit] = []
        #: The query that Escape last cleared.
        self._cleared = ""
        self._patterns = self.feed.history.patterns
        #: The list may be from before the exclusions changed, and its sessions would be read without them.
        self._has_unscreened_rows = False
        self.box, self._prompt, self._hints = QueryBox(self._ask), PromptSign(), HintLine(self.feed, self._dividers)
        self._facet_line = FacetLine(self.toggle_filter)
        self._welcome = Welcome()
        self.facets: FacetList = FacetList(self.toggle_filter, self._type)
        self.list: ResultList = ResultList(self.feed.outcomes, self.follow_selection, self.read, self.back_to_search)
        self.list.order = Order.NEWEST if newest_first else Order.BEST
        self.facets.styles.width = FACET_CELLS
        self.divider: Divider = Divider(self.list, self._arrange)
        self.reader: ReaderPane = ReaderPane(self.feed.history, self.feed.idle, self._reader_changed)

    def compose(self) -> ComposeResult:
        self._arrange()
        yield Widget(self._prompt, self.box, classes="input-line")
        yield self._facet_line
        yield self._hints
        yield Widget(self.facets, self.list, self.divider, self.reader, self._welcome, id="panes")

    def on_mount(self) -> None:
        request = self._request
        self.box.set(request.text)
        self._ask(request.text)
        if not request.text and self.feed.history.catalog.entries:
            self._take_answer(self.feed.recent(self._request), is_first=True)
        self.screen.set_focus(self.box, scroll_visible=False)
        self.watch(self.app, "theme", lambda: self._show_status(), init=False)
        self.call_after_refresh(self.feed.start)

    def on_unmount(self) -> None:
        self.feed.stop()

    # For the frame.

    @property
    def selection(self) -> Selection | None:
        return self.reader.selection

    @property
    def is_busy(self) -> bool:
        return self.feed.is_busy

    def offers(self, scope: ActionScope, by_key: bool) -> bool:
        focused = self.screen.focused
        if scope is ActionScope.READER:
            return focused is self.reader.view if by_key else self.selection is not None
        if scope is ActionScope.SESSION:
            return self.selection is not None or (by_key and self._is_awaiting_rows)
        return scope is ActionScope.SESSIONS or focused is (self.box if scope is ActionScope.SEARCH else self.facets)

    def has_use_for(self, scope: ActionScope) -> bool:
        """Whether the key bar should name its keys."""
        return self.selection is not None or (
            scope in (ActionScope.SESSIONS, ActionScope.FACETS) and not self._is_empty
        )

    def postpones(self, action: Action[Browser]) -> bool:
        """Keys can outrun the search and the reader. Their actions wait, so as to act on what the user meant."""
        needs_rows = action.scope is ActionScope.SESSION or action.id in (
            "search.read",
            "search.next",
            "search.complete",
        )
        needs_text = (
            action.scope is ActionScope.READER and action.id != "reader.leave"
        ) or action.id == "session.overview"
        must_wait = (needs_rows and self._is_awaiting_rows) or (needs_text and self.reader.is_awaited)
        if must_wait:
            self._postponed.append(action)
        return must_wait

    def search(self, query: str) -> None:
        self.back_to_search()
        self.box.set(one_line(query) + (" " if query.endswith(" ") else ""))

    def visit(self, wanted: Wanted, came_from: str, back: Callable[[], object] | None) -> None:
        is_step = came_from == "sessions" and self.screen.focused is self.reader.view
        if not is_step:
            self._visits.clear()
        self.reader.visit(wanted, is_step)
        self._visits.append(_Visit(self.reader.depth, self._came_from, back))
        self._came_from = (is_step and self._came_from) or came_from
        self._focus(self.reader.view)

    def reload(self) -> None:
        self.feed.watcher.refresh_soon()
        self.reader.reload()

    def follow_masking(self) -> None:
        self.feed.search.repeat()
        self.list.forget_titles()
        self.reader.follow_masking()

    def take_focus(self) -> None:
        self._focus(self.reader.view if self._came_from else self.box)

    # Actions.

    def read(self) -> None:
        if self._is_empty:
            self.wants_demo = True
            self.app.exit()
        elif self.selection:
            self.list.hold()
            self.reader.insist()
            self._focus(self.reader.view)

    def leave_reader(self) -> None:
        """One step back: to the page, the dialog, the tab or the list that led here."""
        visit = self._visits.pop() if self._visits and self.reader.depth <= self._visits[-1].depth else None
        if not self.reader.step_back():
            came_from = self._came_from
            self.back_to_search()
            browser_of(self).show_tab(came_from or "sessions")
        elif visit:
            self._came_from = visit.came_from
            self._arrange()
        if visit and visit.back:
            visit.back()

    def back_to_search(self) -> None:
        self._came_from = ""
        self._visits.clear()
        self._is_zoomed = False
        self._postponed.clear()
        self._focus(self.box)
        self.follow_selection()

    def _type(self, character: str) -> None:
        self.back_to_search()
        self.box.insert_text_at_cursor(character)

    def clear(self) -> None:
        if self.list.ticked:
            self.list.clear_ticks()
        elif self.box.value:
            self._cleared = self.box.value
            self.search("")
        else:
            self.search(self._cleared)

    def toggle_overview(self) -> None:
        """From the list, the first press only goes to an overview that is in view."""
        was_reading = self.reader.view.has_focus
        self.read()
        if was_reading or not self.reader.page:
            self.reader.toggle_overview()

    def complete(self) -> None:
        if (text := self._hints.completed()) is not None:
            self.box.set(text)

    def find_inside(self) -> None:
        self.read()
        self.reader.find()

    def toggle_filter(self, value: FacetValue) -> None:
        self.box.set(toggled(self.box.value, value.key, value.value))

    def toggle_facets(self) -> None:
        was_focused = self.screen.focused is self.facets
        self.back_to_search()
        if not (was_focused or self._is_empty):
            self._focus(self.facets)

    def sort(self, order: Order) -> None:
        self.list.sort(order)
        if self._request.newest_first != (order is Order.NEWEST):
            self._request = self._request._replace(newest_first=order is Order.NEWEST)
            self._ask(self._request.text)
        self._show_status()
        self.follow_selection(_PAINT_SECONDS)

    def toggle_forks(self) -> None:
        if not self.list.toggle_forks():
            browser_of(self).say("No fork or continuation of this session is among the results")

    def toggle_zoom(self) -> None:
        self._is_zoomed = not self._is_zoomed
        self.read()

    def show_problems(self) -> None:
        skipped = [
            f"{problem['source']}  {problem['path']}\n  {problem['error']}" for problem in self.feed.history.skipped
        ]
        text = "\n\n".join(filter(None, [self.feed.watcher.error, *skipped])) or "Every store was read."
        browser_of(self).push_screen(Notice("Not read", literal(text)))

    # Searching.

    @property
    def _is_awaiting_rows(self) -> bool:
        answer = self._answer
        if self._came_from or self._is_empty:
            return False
        if not answer or answer.request != self._request:
            return True
        return bool(answer.results and not (answer.results.rows or answer.results.is_complete))

    @property
    def _is_empty(self) -> bool:
        history = self.feed.history
        return not history.stores or (history.catalog.is_whole and not history.catalog.entries)

    def _ask(self, text: str) -> None:
        if self.is_attached:
            if text != self._request.text:
                self._postponed.clear()
                self.reader.pause()
            self._is_typing = abs(len(text) - len(self._request.text)) == 1
            self._request = SearchRequest(text, self._request.newest_first, self.list.rows_with_excerpts)
            self.feed.search.ask(self._request)
            self._hints.note_query(text)

    def _take_answer(self, answer: SearchResponse, is_first: bool = False) -> None:
        if answer.request != self._request:
            return
        is_repeat = bool(self._answer and self._answer.request == answer.request)
        self._answer = answer
        self._hints.note_results(answer.results, answer.error)
        if (results := answer.results) and results is not self.list.results:
            if results.query.needs_output:
                self.feed.include_output()
            self.list.show_results(results, is_repeat)
            facets = results.facets.without_empty()
            self.facets.show(facets)
            self._facet_line.show(facets)
            self._show_status()
        self.list.take_excerpts()
        self.follow_selection(
            _TYPING_SECONDS if is_first or (self._is_typing and not self._postponed) else _PAINT_SECONDS
        )
        self._run_postponed()

    def _take_outcomes(self) -> None:
        self.list.take_outcomes()
        if self.list.order is Order.DEAREST:
            self._show_status()
            self.follow_selection(_TYPING_SECONDS)

    def _follow_exclusions(self) -> None:
        """Whatever was read under other exclusions goes."""
        before, self._patterns = self._patterns, self.feed.history.patterns
        if before is None or before == self._patterns:
            return
        self._has_unscreened_rows = True
        browser = browser_of(self)
        while len(browser.screen_stack) > 1:
            browser.pop_screen()
        self._visits.clear()
        self.reader.preview(None, None, 0)
        if self._came_from:
            self.leave_reader()
        self.list.clear_ticks()
        self.feed.outcomes.forget()
        self.feed.search.repeat()
        browser.reload()

    def _take_changes(self) -> None:
        self._follow_exclusions()
        self.list.forget_titles()
        self._hints.redraw()
        self._arrange()
        self._key_bar.redraw()
        self.reader.follow_changes()
        browser_of(self).show_warnings()

    def follow_selection(self, delay: float = 0) -> None:
        results = self.list.results
        entry = self.list.selected
        if entry and self._has_unscreened_rows:
            self._has_unscreened_rows = self.reader.catalog.by_locator.get(entry.session.locator) is not entry
            if self._has_unscreened_rows:
                return
        has_excerpts = results and results.sought.terms and self._answer and self._answer.results is results
        if (
            results
            and has_excerpts
            and (bare := [nearby for nearby in self.list.nearby() if nearby not in results.excerpts])
        ):
            self.feed.search.want_excerpts(bare)
        self.list.want_outcomes()
        if not self._came_from:
            had_selection = self.selection is not None
            self.reader.preview(entry, results, delay)
            if had_selection != (self.selection is not None):
                self._key_bar.redraw()

    def _reader_changed(self, has_failed: bool = False) -> None:
        if has_failed and self._came_from:
            self.leave_reader()
        self._run_postponed()
        if self.screen.focused is not self.box:
            self._key_bar.redraw()

    def _run_postponed(self) -> None:
        browser = browser_of(self)
        actions = self._postponed
        self._postponed = []
        for action in actions:
            if action.scope is not ActionScope.SESSION or self.offers(action.scope, by_key=True):
                browser.perform(action)

    def _show_status(self) -> None:
        if self.list.results and self._answer:
            self._tab_bar.status = search_status(self.list.results, self._answer.seconds, browser_of(self).palette)
            self._tab_bar.redraw()
        self._hints.note_order(order_note(self.list.order, self.list.rows, self.feed.outcomes))

    # The layout.

    def _focus(self, widget: Widget) -> None:
        if self.screen.focused is not widget or not widget.display:
            self._arrange(widget)
            self.screen.set_focus(widget, scroll_visible=False)
        self._arrange()

    def on_resize(self) -> None:
        self._arrange()
        self._hints.redraw()

    def on_descendant_focus(self) -> None:
        if self.box.has_focus and self._came_from:
            self.back_to_search()
        self._prompt.is_lit = self.box.has_focus
        self.list.is_idle = not self.box.has_focus
        self._arrange()
        for view in (self._prompt, self.list, self._key_bar):
            view.redraw()

    def _arrange(self, focused: Widget | None = None) -> None:
        focused = focused or self.screen.focused
        plan = arrange(
            self.app.size,
            is_reading=focused is not None and self.reader in focused.ancestors,
            is_choosing=focused is self.facets,
            is_zoomed=self._is_zoomed or bool(self._came_from),
            is_empty=self._is_empty,
        )
        shown = {
            self._welcome: plan.welcome,
            self.facets: plan.facet_list,
            self._facet_line: plan.results and not plan.facet_list,
            self.list: plan.results,
            self.divider: plan.results and plan.is_split,
            self.reader: plan.reader,
        }
        room = self.app.size.width - FACET_CELLS * plan.facet_list - 1
        width = Scalar.from_number(self.divider.place(room)) if plan.is_split else Scalar.parse("1fr")
        is_moved = width != self.list.styles.width
        if is_moved:
            self.list.styles.width = width
        if (is_moved or any(widget.display != is_shown for widget, is_shown in shown.items())) and self.is_mounted:
            self.call_after_refresh(self._hints.redraw)
        for widget, is_shown in shown.items():
            if widget.display != is_shown:
                widget.display = is_shown
        self.reader.view.has_top_rule = plan.is_stacked and plan.results
        self.set_class(plan.is_stacked, "-stacked")

    def _dividers(self) -> list[int]:
        """The columns of the rules between the panes."""
        return [pane.region.right - 1 for pane in (self.facets, self.divider) if pane.display]
