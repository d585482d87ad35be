"""What the tab shows when there is no history."""

from textual.strip import Strip

from _dejavu_ui.browser import browser_of
from _dejavu_ui.labels import shown_path
from _dejavu_ui.lines import LineView, Piece, cells, clipped, strip
from dejavu._sources.discovery import places


class Welcome(LineView):
    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        env = browser_of(self).env
        looked: dict[str, list[str]] = {}
        for store in places(env):
            looked.setdefault(store.source, []).append(shown_path(store.path, env))
        lines: list[list[Piece]] = [
            [("No agent history found", palette.strong)],
            [("Press ", palette.text), ("⏎", palette.key), (" to try dejavu on a demo history.", palette.text)],
            [],
            [("Sessions appear here as soon as an agent writes one in:", palette.muted)],
            [],
        ]
        for source, paths in looked.items():
            lines.append(
                clipped(
                    [(f"{source:10}", palette.source(source)), ("  ".join(paths), palette.faint)], min(76, width - 4)
                )
            )
        margin: Piece = (" " * max(1, (width - max(map(cells, lines))) // 2), None)
        lines = [[]] * max(0, (height - len(lines)) // 3) + lines
        return [strip([margin, *line], width, palette.page) for line in lines]
