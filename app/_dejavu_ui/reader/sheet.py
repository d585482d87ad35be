"""Where the user is in a reading: the scroll position, the cursor, the current match and the marks."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import islice
from operator import attrgetter

from _dejavu_ui.reader.layout import Layout, ScrollPosition
from _dejavu_ui.reader.look import Look
from dejavu._base.model import Event
from dejavu._features.browser.passages import SPEECH, Passage, Reading

#: Rows of what came before that stay above a passage that is jumped to, and rows that an arrow key scrolls.
CONTEXT_ROWS = 4
SCROLL_ROWS = 3


class Sheet:
    def __init__(self, reading: Reading, look: Look) -> None:
        """The reading must have a passage."""
        self.reading = reading
        self.session = reading.session
        self.height = max(1, look.size[1])
        self.layout = Layout(reading, look)
        self.cursor = self.layout.visible[0]
        self.top = ScrollPosition(self.cursor)
        #: The row of the match that was last gone to.
        self.match: ScrollPosition | None = None
        self.marked: set[tuple[int, int]] = set()
        #: The key of the last passage that was there at the start, or has been in view since.
        self._seen = reading.passages[-1].key

    @property
    def passage(self) -> Passage:
        return self.reading.passages[self.cursor]

    @property
    def marked_events(self) -> tuple[Event, ...]:
        passages = self.reading.passages if self.marked else ()
        return tuple(event for passage in passages if passage.key in self.marked for event in passage.events)

    def in_view(self) -> list[ScrollPosition]:
        return list(islice(self.layout.walk(self.top), self.height))

    def count_new(self) -> int:
        """The passages that came while the user was reading further up. What is in view now is new no longer."""
        passages = self.reading.passages
        if self._seen >= passages[-1].key:
            return 0
        self._seen = max(self._seen, passages[self.in_view()[-1].passage].key)
        first = bisect_right(passages, self._seen, key=attrgetter("key"))
        return len(self.layout.visible) - bisect_left(self.layout.visible, first)

    @property
    def _follows(self) -> bool:
        """The end is in view, and the user is not at a match above it."""
        last = self.layout.visible[-1]
        shows_end = self.in_view()[-1] == self.layout.end(last)
        return shows_end and not (self.match and self.match.passage == self.cursor != last)

    def fit(self, look: Look) -> None:
        """Follow a change of theme, size or toggles. What the cursor is on stays where it is on the screen."""
        layout = self.layout
        palette, (width, height), shown, _ = look
        if (palette, width, max(1, height), shown) == (layout.palette, layout.width, self.height, layout.shown):
            return
        view = self.in_view()
        was_on_match = self.match in view
        line = next((y for y, place in enumerate(view) if place == layout.heading(self.cursor)), None)
        self.height = max(1, height)
        if (palette, width) != (layout.palette, layout.width):
            layout.set_look(look)
        if shown != layout.shown:
            layout.revealed.clear()
            layout.set_shown(shown)
        self.cursor = layout.nearest(self.cursor)
        if line is None:
            self._set_top(layout.valid(self.top))
        else:
            self._set_top(layout.step(layout.heading(self.cursor), -min(line, self.height // 2 + self.height // 4)))
        if self.match:
            self.match = next(layout.matching_rows(self.match.passage, start=self.match.part), None)
        if was_on_match and self.match:
            self._bring_into_view(self.match)

    def take_place_of(self, old: Sheet) -> None:
        """Go on from where the user was in an earlier reading of the session."""

        def moved(at: int) -> int:
            found = bisect_left(self.reading.passages, old.reading.passages[at].key, key=attrgetter("key"))
            return self.layout.nearest(found)

        self.layout.flipped = set(old.layout.flipped)
        self.layout.revealed = set(old.layout.revealed)
        self.layout.set_shown(self.layout.shown)
        # A mark on text that has since changed would send the wrong text to a scrub.
        texts = {passage.key: passage.event.body for passage in old.reading.passages if passage.key in old.marked}
        self.marked = {
            passage.key
            for passage in self.reading.passages
            if passage.key in texts and texts[passage.key] == passage.event.body
        }
        self.cursor = moved(old.cursor)
        self._set_top(self.layout.valid(old.top._replace(passage=moved(old.top.passage))))
        if old.match and old.reading.sought == self.reading.sought:
            self.match = self.layout.valid(old.match._replace(passage=moved(old.match.passage)))
        self._seen = old._seen
        if old.session.stamp != self.session.stamp and old._follows:
            self._follow(takes_cursor=old.cursor == old.layout.visible[-1])

    def _follow(self, takes_cursor: bool) -> None:
        cursor = self.cursor
        self.go_to_end()
        if not takes_cursor:
            self.cursor = max(cursor, self.top.passage)

    # Moving.

    def _set_top(self, place: ScrollPosition) -> None:
        """Never so far that the end of the transcript rises above the bottom of the view."""
        self.top = place
        if (spare := self.height - len(self.in_view())) > 0:
            self.top = self.layout.step(place, -spare)

    def scroll(self, rows: int) -> None:
        """The cursor is taken along."""
        was = self.top
        self._set_top(self.layout.step(self.top, rows))
        view = [place.passage for place in self.in_view() if not self.layout.row(place).is_gap] or [self.cursor]
        self.cursor = min(max(self.cursor, view[0]), view[-1]) if self.top != was else self.cursor

    def turn_page(self, way: int) -> None:
        was = self.top
        self.scroll(way * max(1, self.height - 2))
        if self.top == was:
            self.cursor = self.layout.visible[-1 if way > 0 else 0]

    def move(self, way: int) -> None:
        if (at := self.layout.neighbour(self.cursor, way)) is not None:
            self.cursor = at
        self._reveal_cursor()

    def read_on(self, way: int) -> None:
        """Like `move`, but nothing is skipped."""
        layout = self.layout
        view = self.in_view()
        edge = view[-1] if way > 0 else view[0]
        beyond = layout.step(edge, way)
        if beyond != edge and beyond.passage == self.cursor and not layout.row(beyond).is_gap:
            self.scroll(way * SCROLL_ROWS)
        elif (at := layout.neighbour(self.cursor, way)) is not None:
            self.cursor = at
            if way > 0:
                self._reveal_cursor()
            elif layout.end(at) < self.top:
                self._set_top(max(layout.heading(at), layout.step(layout.end(at), 1 - SCROLL_ROWS)))

    def _reveal_cursor(self) -> None:
        """Scroll as little as shows the whole passage, or else its start."""
        layout = self.layout
        heading = self.layout.heading(self.cursor)
        own = [later for later in islice(layout.walk(heading), self.height) if later.passage == self.cursor]
        if heading < self.top:
            self._set_top(heading)
        elif own[-1] > self.in_view()[-1]:
            self._set_top(layout.step(own[-1], 1 - self.height))

    def go_to_start(self) -> None:
        self.cursor = self.layout.visible[0]
        self.top = ScrollPosition(self.cursor)

    def go_to_end(self) -> None:
        self.cursor = self.layout.visible[-1]
        self._set_top(self.layout.end(self.cursor))

    def go_to(self, at: int) -> None:
        """Show a passage unfolded, whatever its kind."""
        self._open(at)
        self._set_top(self.layout.step(self.layout.heading(at), -min(CONTEXT_ROWS, self.height // 4)))

    def go_to_next(self, stops: list[int], way: int) -> bool:
        """The nearest of these passages in that direction, round the end. False if there are none."""
        if stops:
            rank = bisect_right(stops, self.cursor) if way > 0 else bisect_left(stops, self.cursor) - 1
            self.go_to(stops[rank % len(stops)])
        return bool(stops)

    def _open(self, at: int) -> None:
        layout = self.layout
        key = self.reading.passages[at].key
        if layout.nearest(at) != at:
            layout.revealed.add(key)
            layout.set_shown(layout.shown)
        if not layout.is_unfolded(at):
            layout.flipped ^= {key}
        self.cursor, self.top = at, layout.valid(self.top)

    # Matches.

    @property
    def match_number(self) -> int:
        """Of the passage under the cursor, from 1; 0 if that is no match."""
        rank = bisect_left(self.reading.matches, self.cursor)
        return rank + 1 if self.reading.matches[rank : rank + 1] == [self.cursor] else 0

    def go_to_match(self, at: int, way: int = 1) -> None:
        self._open(at)
        self.match = next(self.layout.matching_rows(at, way), self.layout.heading(at))
        self._bring_into_view(self.match)

    def next_match(self, way: int) -> None:
        """A match further on in this passage, if one is out of view; else the next passage, round the end."""
        matches = self.reading.matches
        view = self.in_view()
        if not matches:
            return
        edge = view[-1] if way > 0 else view[0]
        if self.match_number and edge.passage == self.cursor:
            rows = self.layout.matching_rows(self.cursor, way, edge.part)
            if further := next((place for place in rows if (place > edge if way > 0 else place < edge)), None):
                self.match = further
                self._bring_into_view(further)
                return
        rank = bisect_right(matches, self.cursor) if way > 0 else bisect_left(matches, self.cursor) - 1
        self.go_to_match(matches[rank % len(matches)], way)

    def _bring_into_view(self, place: ScrollPosition) -> None:
        """With its passage's heading and a little before, if they fit."""
        view = self.in_view()
        heading = self.layout.heading(place.passage)
        if place not in view[: self.height - self.height // 5] or heading not in view:
            above = list(islice(self.layout.walk(place, -1), max(1, self.height * 2 // 3)))
            rows = above.index(heading) + CONTEXT_ROWS if heading in above else self.height // 3
            self._set_top(above[min(rows, len(above) - 1)])

    # Changing.

    def toggle_fold(self) -> None:
        if self.passage.kind != SPEECH or self.passage.is_long_prompt:
            self.layout.flipped ^= {self.passage.key}
            self.match = None
            self._set_top(self.layout.valid(min(self.top, self.layout.heading(self.cursor))))
            self._reveal_cursor()

    def toggle_mark(self) -> None:
        self.marked ^= {self.passage.key}
