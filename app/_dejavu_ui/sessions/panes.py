"""The panes under the search box: which of them are shown, and how wide."""

from textual.css.scalar import Scalar
from textual.widget import Widget

from _dejavu_ui.reader.pane import ReaderPane
from _dejavu_ui.sessions.arrangement import FACET_CELLS, arrange
from _dejavu_ui.sessions.divider import Divider
from _dejavu_ui.sessions.facets import FacetLine, FacetList
from _dejavu_ui.sessions.results import ResultList
from _dejavu_ui.sessions.welcome import Welcome


class Panes(Widget):
    def __init__(
        self, facet_line: FacetLine, facets: FacetList, results: ResultList, divider: Divider, reader: ReaderPane
    ) -> None:
        """The line of facets lies above the panes, and stands in for their list."""
        self._welcome = Welcome()
        super().__init__(facets, results, divider, reader, self._welcome, id="panes")
        self._facet_line = facet_line
        self._facets = facets
        self._list = results
        self._divider = divider
        self._reader = reader
        facets.styles.width = FACET_CELLS

    def lay_out(self, focused: Widget | None, is_zoomed: bool, is_empty: bool, favours_reader: bool) -> bool:
        """Whether anything moved."""
        is_reading = focused is not None and self._reader in focused.ancestors
        plan = arrange(self.app.size, is_reading, focused is self._facets, is_zoomed, is_empty)
        shown = {
            self._welcome: plan.welcome,
            self._facets: plan.facet_list,
            self._facet_line: plan.results and not plan.facet_list,
            self._list: plan.results,
            self._divider: plan.results and plan.is_split,
            self._reader: plan.reader,
        }
        room = self.app.size.width - FACET_CELLS * plan.facet_list - 1
        cells = min(self._divider.place(room), room // 3 if favours_reader else room)
        width = Scalar.from_number(cells) if plan.is_split else Scalar.parse("1fr")
        is_moved = width != self._list.styles.width
        if is_moved:
            self._list.styles.width = width
        for widget, is_shown in shown.items():
            if widget.display != is_shown:
                widget.display = is_shown
                is_moved = True
        self._reader.view.has_top_rule = plan.is_stacked and plan.results
        self.set_class(plan.is_stacked, "-stacked")
        return is_moved

    def dividers(self) -> list[int]:
        """The columns of the rules between the panes."""
        return [pane.region.right - 1 for pane in (self._facets, self._divider) if pane.display]
