"""The Sessions tab: it wires the search box, the facets, the list and the reader to the history."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.widget import Widget

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.bars import KeyBar, TabBar
from _dejavu_ui.browser import Browser, browser_of
from _dejavu_ui.reader.pane import ReaderPane
from _dejavu_ui.reader.wanted import Wanted
from _dejavu_ui.selection import Selection
from _dejavu_ui.sessions.divider import Divider
from _dejavu_ui.sessions.early_keys import EarlyKeys
from _dejavu_ui.sessions.facets import FacetLine, FacetList
from _dejavu_ui.sessions.feed import Feed
from _dejavu_ui.sessions.hints import HintLine
from _dejavu_ui.sessions.panes import Panes
from _dejavu_ui.sessions.query_box import PromptSign, QueryBox
from _dejavu_ui.sessions.results import ResultList
from _dejavu_ui.sessions.screening import Screening
from _dejavu_ui.sessions.searching import Searching
from _dejavu_ui.sessions.visits import Visits
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.text.inert import one_line
from dejavu._features.browser.facets import FacetValue
from dejavu._features.browser.live import SearchRequest, SearchResponse
from dejavu._features.browser.orders import Order
from dejavu._features.browser.query import toggled

#: While the user types, a session that is selected only in passing is not read. Otherwise the list is painted first.
_TYPING_SECONDS = 0.1
_PAINT_SECONDS = 0.02
#: From this width an overview of several sessions has room beside their list.
_STORY_BESIDE_CELLS = 170


class SessionsTab(Widget):
    def __init__(self, env: Environment, query: str, newest_first: bool, tab_bar: TabBar, key_bar: KeyBar) -> None:
        super().__init__()
        self._key_bar = key_bar
        #: The browser was left in order to open the demo.
        self.wants_demo = False
        self.feed = Feed(env, self, self._take_answer, self._take_changes, self._take_outcomes)
        self._early = EarlyKeys()
        self._is_zoomed = False
        #: The query that Escape last cleared.
        self._cleared = ""
        self._screening = Screening(self.feed.history)
        self.box, self._prompt = QueryBox(self._ask), PromptSign()
        self._facet_line = FacetLine(self.toggle_filter)
        self.facets: FacetList = FacetList(self.toggle_filter, self._type)
        self.list: ResultList = ResultList(self.feed, self.follow_selection, self.read, self.back_to_search)
        self.list.order = Order.NEWEST if newest_first else Order.BEST
        self.divider: Divider = Divider(self.list, self._arrange)
        self.reader: ReaderPane = ReaderPane(self.feed.history, self.feed.idle, self._reader_changed)
        self.visits = Visits(self.reader)
        self._panes = Panes(self._facet_line, self.facets, self.list, self.divider, self.reader)
        self.hints = HintLine(self.feed, self._panes.dividers)
        request = SearchRequest(one_line(query), newest_first)
        self._searching = Searching(self.feed, request, self.list, (self.facets, self._facet_line), self.hints, tab_bar)

    def compose(self) -> ComposeResult:
        self._arrange()
        yield Widget(self._prompt, self.box, classes="input-line")
        yield self._facet_line
        yield self.hints
        yield self._panes

    def on_mount(self) -> None:
        request = self._searching.request
        self.box.set(request.text)
        self._ask(request.text)
        if not request.text and self.feed.history.catalog.entries:
            self._take_answer(self.feed.recent(self._searching.request), is_first=True)
        self.screen.set_focus(self.box, scroll_visible=False)
        self.watch(self.app, "theme", lambda: self._searching.show_status(), init=False)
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
        return self._early.holds_back(action, self._is_awaiting_rows, self.reader.is_awaited)

    def search(self, query: str) -> None:
        self.back_to_search()
        self.box.set(one_line(query) + (" " if query.endswith(" ") else ""))

    def visit(self, wanted: Wanted, came_from: str, back: Callable[[], object] | None) -> None:
        is_step = came_from == "sessions" and self.screen.focused is self.reader.view
        self.visits.begin(wanted, came_from, back, is_step)
        self._focus(self.reader.view)

    def reload(self) -> None:
        self.feed.watcher.refresh_soon()
        self.reader.reload()

    def follow_masking(self) -> None:
        self.feed.search.repeat()
        self.list.forget_titles()
        self.reader.follow_masking()

    def take_focus(self) -> None:
        self._focus(self.reader.view if self.visits.came_from else self.box)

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

        def leave(tab_id: str) -> None:
            self.back_to_search()
            browser_of(self).show_tab(tab_id)

        self.visits.step_back(leave)
        self._arrange()

    def back_to_search(self) -> None:
        self.visits.end()
        self._is_zoomed = False
        self._early.clear()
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
        if self.hints.offers_overview:
            self.show_story()
        elif (text := self.hints.completed()) is not None:
            self.box.set(text)

    @property
    def offers_story(self) -> bool:
        return self.hints.offers_overview

    def show_story(self) -> None:
        """Of the ticked rows, or of what the query names, or else of the selected session's branch."""
        subject = None if self.visits.came_from else self.list.subject()
        if not subject and self.selection:
            subject = self.feed.subject_around(self.selection.session)
        if not subject:
            raise DejavuError("this session has no topic branch or pull request; select several to see them together")
        self.visit(Wanted(subject.sessions[0], subject=subject), "sessions", None)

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
        self._searching.sort(order)
        self.follow_selection(_PAINT_SECONDS)

    def toggle_forks(self) -> None:
        if not self.list.toggle_forks():
            browser_of(self).say("No fork or continuation of this session is among the results")

    def toggle_zoom(self) -> None:
        self._is_zoomed = not self._is_zoomed
        self.read()

    # Searching.

    @property
    def _is_awaiting_rows(self) -> bool:
        return not (self.visits.came_from or self._is_empty) and self._searching.is_awaiting_rows

    @property
    def _is_empty(self) -> bool:
        history = self.feed.history
        return not history.stores or (history.catalog.is_whole and not history.catalog.entries)

    def _ask(self, text: str) -> None:
        if self.is_attached:
            if text != self._searching.request.text:
                self._early.clear()
                self.reader.pause()
            self._searching.ask(text)

    def _take_answer(self, answer: SearchResponse, is_first: bool = False) -> None:
        if self._searching.take(answer):
            is_in_passing = is_first or (self._searching.is_typing and not self._early)
            self.follow_selection(_TYPING_SECONDS if is_in_passing else _PAINT_SECONDS)
            self.reader.follow_status()
            self._early.run(browser_of(self))

    def _take_outcomes(self) -> None:
        self.list.take_outcomes()
        if self.list.order is Order.DEAREST:
            self._searching.show_status()
            self.follow_selection(_TYPING_SECONDS)

    def _forget_what_was_read(self) -> None:
        browser = browser_of(self)
        while len(browser.screen_stack) > 1:
            browser.pop_screen()
        self.visits.forget_dialogs()
        self.reader.preview(None, None, 0)
        if self.visits.came_from:
            self.leave_reader()
        self.list.clear_ticks()
        self.feed.outcomes.forget()
        self.feed.search.repeat()
        browser.reload()

    def _take_changes(self) -> None:
        if self._screening.take_change():
            self._forget_what_was_read()
        self.list.forget_titles()
        self.hints.redraw()
        self._arrange()
        self._key_bar.redraw()
        self.reader.follow_changes()
        browser_of(self).show_warnings()

    def follow_selection(self, delay: float = 0) -> None:
        results = self.list.results
        entry = self.list.selected
        if entry and self._screening.is_outdated(entry):
            return
        self._searching.want_details()
        self._follow_subject()
        if not self.visits.came_from:
            had_selection = self.selection is not None
            self.reader.preview(entry, results, delay)
            if had_selection != (self.selection is not None):
                self._key_bar.redraw()

    def _follow_subject(self) -> None:
        subject = self.list.subject() if self.screen.focused is self.box else None
        if self.hints.note_subject(subject.label if subject else ""):
            self._key_bar.redraw()

    def _reader_changed(self, has_failed: bool = False) -> None:
        if has_failed and self.visits.came_from:
            self.leave_reader()
        self._early.run(browser_of(self))
        self.feed.status.followed = self.reader.followed
        if self.screen.focused is not self.box:
            self._key_bar.redraw()

    # The layout.

    def _focus(self, widget: Widget) -> None:
        if self.screen.focused is not widget or not widget.display:
            self._arrange(widget)
            self.screen.set_focus(widget, scroll_visible=False)
        self._arrange()

    def on_resize(self) -> None:
        self._arrange()
        self.hints.redraw()

    def on_descendant_focus(self) -> None:
        if self.box.has_focus and self.visits.came_from:
            self.back_to_search()
        self.feed.status.followed = self.reader.followed
        self._prompt.is_lit = self.box.has_focus
        self.list.is_idle = not self.box.has_focus
        self._follow_subject()
        self._arrange()
        for view in (self._prompt, self.list, self._key_bar):
            view.redraw()

    def _arrange(self, focused: Widget | None = None) -> None:
        keeps_list = (
            bool(self.visits.came_from) and self.visits.is_of_list and self.app.size.width >= _STORY_BESIDE_CELLS
        )
        is_zoomed = self._is_zoomed or (bool(self.visits.came_from) and not keeps_list)
        if (
            self._panes.lay_out(focused or self.screen.focused, is_zoomed, self._is_empty, keeps_list)
            and self.is_mounted
        ):
            self.call_after_refresh(self.hints.redraw)
