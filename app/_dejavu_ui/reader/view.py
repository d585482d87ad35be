"""The widget that draws a sheet under its heading, and takes the mouse."""

from __future__ import annotations

import sys
from bisect import bisect_left
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size
from textual.events import Click, MouseDown, MouseEvent, MouseMove, MouseScrollDown, MouseScrollUp, MouseUp
from textual.strip import Strip

from _dejavu_ui.browser import browser_of
from _dejavu_ui.lines import (
    WHEEL_LINES,
    LineView,
    plain,
    restyled,
    scroll_thumb,
    strip,
    wrapped,
)
from _dejavu_ui.literal import clean_line
from _dejavu_ui.reader.copying import Point, dragged_text
from _dejavu_ui.reader.heading import HEADING_LINES, heading_lines, story_heading
from _dejavu_ui.reader.layout import ScrollPosition
from _dejavu_ui.reader.look import Look, ShownKinds
from _dejavu_ui.reader.overview_page import OverviewPage
from _dejavu_ui.reader.sheet import Sheet
from _dejavu_ui.reader.story_page import StoryPage
from dejavu._base.model import USER, Session
from dejavu._base.text.amounts import plural
from dejavu._features.browser.passages import SPEECH, TOOL
from dejavu._sessions.marks import NO_MARKS

if TYPE_CHECKING:
    from dejavu._sources.running import Running

#: Columns for the cursor's bar on the left and the scroll bar on the right.
_LEFT = 2
_RIGHT = 2
_SHOWN_CHARS = 200


class Reader(LineView, can_focus=True):
    def __init__(self, chosen: Callable[[], object]) -> None:
        """`chosen` hears of a click on a line of the overview that leads somewhere."""
        super().__init__()
        self._chosen = chosen
        self.session: Session | None = None
        self.marks = NO_MARKS
        self.running: Running | None = None
        #: At most one of the two.
        self.sheet: Sheet | None = None
        self.page: OverviewPage | None = None
        self.shown = ShownKinds()
        #: What stands in for the transcript when there is none.
        self.message = ""
        #: Whether a rule parts it from a list above.
        self.has_top_rule = False
        self._dragged: tuple[Point, Point] | None = None
        self._is_dragging = False

    @property
    def _body_top(self) -> int:
        return HEADING_LINES + self.has_top_rule

    @property
    def body_size(self) -> tuple[int, int]:
        """While it is hidden, about the size that it will have."""
        width, height = self.size if self.size.area else (self.app.size.width, self.app.size.height - 4)
        return max(8, width - _LEFT - _RIGHT), height - self._body_top

    @property
    def look(self) -> Look:
        return Look(self.palette, self.body_size, self.shown, browser_of(self).env.clock())

    def clear_drag(self) -> None:
        self._dragged = None

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        sheet = self.sheet
        if not self.session and not self.message:
            return []
        if sheet:
            if sheet.layout.width != self.body_size[0]:
                self.clear_drag()
            sheet.fit(self.look)
        lines = [strip([("─" * width, palette.rule)], width, palette.page)] if self.has_top_rule else []
        notes = (
            []
            if sheet or self.page
            else [[], *wrapped([(clean_line(self.message), palette.muted)], width - _LEFT - _RIGHT)]
        )
        heading = (
            heading_lines(self, self.session, self.marks, self.running, sheet or self.page, width - _LEFT - _RIGHT)
            if self.session
            else []
        )
        if isinstance(self.page, StoryPage):
            heading = story_heading(self, self.page.story, width - _LEFT - _RIGHT)
        texts = heading + notes
        lines += [strip([(" " * _LEFT, None), *line], width, palette.page) for line in texts]
        if self.page:
            return lines + self._overview(self.page, width)
        return lines + (self._body(sheet, width) if sheet else [])

    def _overview(self, page: OverviewPage, width: int) -> list[Strip]:
        palette = self.palette
        page.fit(self.look)
        thumb = scroll_thumb(page.top, page.height, len(page.lines), page.height)
        lines = []
        for y, (at, pieces) in enumerate(page.in_view()):
            is_current = at == page.cursor and self.has_focus
            base = palette.page + palette.selected if is_current else palette.page
            edge = strip([("┃" if y in thumb else " ", palette.faint)], 1, palette.page)
            lines.append(strip([("▌ " if is_current else "  ", palette.primary), *pieces], width - 1, base) + edge)
        return lines

    def _body(self, sheet: Sheet, width: int) -> list[Strip]:
        palette = self.palette
        layout = sheet.layout
        view = sheet.in_view()
        first, last = (bisect_left(layout.visible, place.passage) for place in (view[0], view[-1]))
        thumb = scroll_thumb(first, last + 1 - first, len(layout.visible), sheet.height)
        edges = [strip([(edge, palette.faint)], 1, palette.page) for edge in " ┃"]
        first_passage = view[0].passage
        if sheet.reading.passages[first_passage].kind == TOOL and view[0] != sheet.match:
            view[0] = min(view[0], layout.heading(first_passage))  # Output keeps its command in view.
        lines = []
        for y, place in enumerate(view):
            row = layout.row(place)
            passage = sheet.reading.passages[place.passage]
            pieces = row.pieces
            if row.spans:
                pieces = restyled(pieces, row.spans, palette.current_match if place == sheet.match else palette.match)
            if span := self._dragged_span(place):
                pieces = restyled(pieces, [span], palette.text_selection)
            is_current = place.passage == sheet.cursor and self.has_focus and not row.is_gap
            is_marked = passage.key in sheet.marked and not row.is_gap
            is_prompt = passage.kind == SPEECH and passage.event.kind == USER and not row.is_gap
            gutter = [("▌" if is_current else " ", palette.primary), ("●" if is_marked else " ", palette.error)]
            line = strip([gutter[1], *pieces], width - 2, palette.page + palette.code if is_prompt else palette.page)
            lines.append(strip(gutter[:1], 1, palette.page) + line + edges[y in thumb])
        return lines

    # The mouse. Textual's own text selection needs every row numbered from the top, which would mean drawing them all.

    def _point(self, sheet: Sheet, event: MouseEvent) -> Point:
        view = sheet.in_view()
        place = view[max(0, min(len(view) - 1, event.y - self._body_top))]
        text = plain(sheet.layout.row(place).pieces)
        x = max(0, event.x - _LEFT)
        return place, len(text) if cell_len(text) <= x else len(set_cell_size(text, x))

    def _dragged_span(self, place: ScrollPosition) -> tuple[int, int] | None:
        if not self._dragged or self._dragged[0] == self._dragged[1]:
            return None
        (first, start), (last, end) = sorted(self._dragged)
        return (start * (place == first), end + 1 if place == last else sys.maxsize) if first <= place <= last else None

    def on_mouse_down(self, event: MouseDown) -> None:
        if self.sheet and event.button == 1 and event.y >= self._body_top:
            self._dragged = (self._point(self.sheet, event),) * 2
            self._is_dragging = True
            self.capture_mouse()

    def on_mouse_move(self, event: MouseMove) -> None:
        if self._is_dragging and self._dragged and self.sheet:
            self.sheet.scroll((event.y >= self.size.height - 1) - (event.y < self._body_top))
            self._dragged = (self._dragged[0], self._point(self.sheet, event))
            self.redraw()

    def on_mouse_up(self, _: MouseUp) -> None:
        was_dragging = self._is_dragging
        self._is_dragging = False
        self.release_mouse()
        if was_dragging and self.sheet and self._dragged and self._dragged[0] != self._dragged[1]:
            copy_text(self, dragged_text(self.sheet.layout, *sorted(self._dragged)))

    def on_click(self, event: Click) -> None:
        sheet = self.sheet
        was_drag = self._dragged and self._dragged[0] != self._dragged[1]
        if self.page and event.y >= self._body_top and self.page.point_at(event.y - self._body_top):
            self._chosen()
        elif sheet and not was_drag and event.y >= self._body_top:
            for place in islice(sheet.in_view(), event.y - self._body_top, event.y - self._body_top + 1):
                sheet.cursor = place.passage
                if place == sheet.layout.heading(place.passage):
                    sheet.toggle_fold()
            self.clear_drag()
            self.redraw()

    def on_mouse_scroll_down(self, _: MouseScrollDown) -> None:
        self._wheel(WHEEL_LINES)

    def on_mouse_scroll_up(self, _: MouseScrollUp) -> None:
        self._wheel(-WHEEL_LINES)

    def _wheel(self, rows: int) -> None:
        if scrolled := self.sheet or self.page:
            scrolled.scroll(rows)
            self.redraw()


def copy_text(view: Reader, text: str) -> None:
    browser_of(view).copy(text, plural(len(text), "character") if len(text) > _SHOWN_CHARS else "")
