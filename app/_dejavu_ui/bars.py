"""The top line, with the tabs and the status, and the bottom line, with the keys."""

from collections.abc import Callable

from textual.events import Click
from textual.strip import Strip

from _dejavu_ui.browser import browser_of
from _dejavu_ui.lines import LineView, Piece, cells, clipped, spread, strip


class TabBar(LineView):
    def __init__(self) -> None:
        super().__init__()
        #: What the Sessions tab says of its search, in parts. The last are dropped first.
        self.status: list[list[Piece]] = []
        self._places: list[tuple[range, str]] = []

    def draw(self, width: int, height: int) -> list[Strip]:
        browser = browser_of(self)
        palette = self.palette
        left: list[Piece] = [
            (" dejavu ", palette.key),
            (("demo " if browser.is_demo else ""), palette.warning),
            (("" if browser.env.redactor.is_on else "unmasked "), palette.error),
            (" ", None),
        ]
        self._places = []
        for tab in browser.tabs.values():
            start = cells(left)
            left.append(
                (f" {tab.title} ", palette.strong + palette.selected if tab.id == browser.tab_id else palette.muted)
            )
            self._places.append((range(start, cells(left)), tab.id))
        room = width - 2 - cells(left)
        right: list[Piece] = []
        for part in self.status if browser.tab_id == "sessions" else ():
            longer = [*right, (" · ", palette.faint), *part] if right else clipped(part, room)
            right = longer if cells(longer) <= room else right
        return [strip(spread(left, right, width - 1), width, palette.page + palette.code)]

    def on_click(self, event: Click) -> None:
        for place, tab_id in self._places:
            if event.x in place:
                browser_of(self).show_tab(tab_id)


class KeyBar(LineView):
    def __init__(self, hints: Callable[[], list[tuple[str, str]]]) -> None:
        """`hints` gives keys and their labels. The last two are always shown."""
        super().__init__()
        self._hints = hints

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        hints = [[(f" {key} ", palette.key), (f"{label} ", palette.muted)] for key, label in self._hints()]
        last = [piece for hint in hints[-2:] for piece in hint]
        shown: list[Piece] = []
        for hint in hints[:-2]:
            if cells([*shown, *hint, *last]) < width:
                shown += hint
        return [strip(spread(shown, last, width), width, palette.page + palette.code)]
