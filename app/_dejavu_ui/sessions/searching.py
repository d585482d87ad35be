"""From the search box's text to the rows, the facets and the status."""

from _dejavu_ui.bars import TabBar
from _dejavu_ui.sessions.facets import FacetLine, FacetList
from _dejavu_ui.sessions.feed import Feed
from _dejavu_ui.sessions.hints import HintLine
from _dejavu_ui.sessions.results import ResultList
from _dejavu_ui.sessions.status import order_note, search_status
from dejavu._features.browser.filtering import states_asked
from dejavu._features.browser.live import SearchRequest, SearchResponse
from dejavu._features.browser.orders import Order
from dejavu._features.browser.states import UNFINISHED


class Searching:
    def __init__(
        self,
        feed: Feed,
        request: SearchRequest,
        results: ResultList,
        facets: tuple[FacetList, FacetLine],
        hints: HintLine,
        tab_bar: TabBar,
    ) -> None:
        self._feed = feed
        self.request = request
        self._list = results
        self._facets = facets
        self._hints = hints
        self._tab_bar = tab_bar
        self._answer: SearchResponse | None = None
        #: The last edit was of one character.
        self.is_typing = False

    @property
    def is_awaiting_rows(self) -> bool:
        answer = self._answer
        if not answer or answer.request != self.request:
            return True
        return bool(answer.results and not (answer.results.rows or answer.results.is_complete))

    def ask(self, text: str) -> None:
        self.is_typing = abs(len(text) - len(self.request.text)) == 1
        self.request = SearchRequest(text, self.request.newest_first, self._list.rows_with_excerpts)
        self._feed.search.ask(self.request)
        self._hints.note_query(text)

    def sort(self, order: Order) -> None:
        self._list.sort(order)
        if self.request.newest_first != (order is Order.NEWEST):
            self.request = self.request._replace(newest_first=order is Order.NEWEST)
            self.ask(self.request.text)
        self.show_status()

    def take(self, answer: SearchResponse) -> bool:
        """False if it answers an earlier request."""
        if answer.request != self.request:
            return False
        is_repeat = bool(self._answer and self._answer.request == answer.request)
        self._answer = answer
        self._hints.note_results(answer.results, answer.error)
        if (results := answer.results) and results is not self._list.results:
            if results.query.needs_output:
                self._feed.include_output()
            if UNFINISHED in states_asked(results.query.filters):
                self._feed.endings.read_all()
            self._list.show_results(results, is_repeat)
            facets = results.facets.without_empty()
            for view in self._facets:
                view.show(facets)
            self.show_status()
        self._list.take_excerpts()
        return True

    def want_details(self) -> None:
        """The excerpts and outcomes of the rows in view."""
        results = self._list.results
        if results and results.sought.terms and self._answer and self._answer.results is results:
            bare = [nearby for nearby in self._list.nearby() if nearby not in results.excerpts]
            if bare:
                self._feed.search.want_excerpts(bare)
        self._list.want_outcomes()

    def show_status(self) -> None:
        if self._list.results and self._answer:
            self._tab_bar.status = search_status(self._list.results, self._answer.seconds, self._list.palette)
            self._tab_bar.redraw()
        self._hints.note_order(order_note(self._list.order, self._list.rows, self._feed.outcomes))
