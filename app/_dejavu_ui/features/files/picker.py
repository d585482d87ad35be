"""Choosing among the files that sessions changed, or typing the path of another."""

import os
from collections.abc import Callable, Sequence

from _dejavu_ui.browser import browser_of
from _dejavu_ui.features.files.finder import Finder
from _dejavu_ui.features.files.stop import Stop
from _dejavu_ui.labels import day_label, shown_path
from _dejavu_ui.lines import Piece, cells, highlighted, spread
from _dejavu_ui.literal import clean_line
from dejavu._base.environment import Environment
from dejavu._base.paths import is_local, name_of
from dejavu._base.text.amounts import plural
from dejavu._base.text.matching import contains, fold
from dejavu._features.blame.lines import parse_target
from dejavu._features.browser.periods import seconds_of
from dejavu._features.recover.changed import changed_files
from dejavu._features.recover.results import ChangedFile
from dejavu._search.filters import Filters

#: A file of the history, or a path as it was typed.
Choice = ChangedFile | str

_ROOMY_CELLS = 100


class FilePicker(Finder[Choice]):
    hint = "↑↓ move · ⏎ open · esc back"
    placeholder = "Type parts of a file's name or folder, or a path"
    noun = "file"
    without_any = "No session has changed a file. Type the path of one."

    def __init__(self, heading: str, show: Callable[[str], None], text: str = "", cursor: int = 0) -> None:
        """`show` is given a path, which may end in `:LINE`."""
        super().__init__(heading, text, cursor)
        self._show = show

    def again(self) -> Stop:
        return FilePicker(
            self._heading, self._show, self.typed, self.rows.cursor if self.is_read else self.first_cursor
        )

    def start(self) -> None:
        def work(env: Environment) -> list[tuple[bytes, Choice]]:
            files = changed_files(env, Filters(env, subagents=True))["files"]
            return [(fold(f"{file['path']}\n{shown_path(file['path'], env)}"), file) for file in files]

        self.load(work, self.take, self.rows)

    def arranged(self, matching: list[Choice]) -> Sequence[Choice]:
        """A path that is there comes first, and then the files with a word in their own name."""
        typed, words = self.typed.strip(), self.typed.split()
        if not typed or "\0" in typed:
            return matching
        env = browser_of(self).env
        path = env.expand(parse_target(env, typed)[0])
        files = [file for file in matching if not isinstance(file, str)]
        files.sort(key=lambda it: (it["path"] != path, not any(contains(name_of(it["path"]), word) for word in words)))
        is_listed = bool(files) and files[0]["path"] == path
        is_there = is_local(path) and os.path.isfile(path)
        # History may know a file that no session changed, since one read it.
        may_be_known = self.is_read and not files and any(sign in typed for sign in "./\\")
        return [typed, *files] if not is_listed and (is_there or may_be_known) else files

    def paint(self, row: Choice, width: int) -> list[list[Piece]]:
        palette = self.rows.palette
        env = browser_of(self).env
        if isinstance(row, str):
            return [spread([(clean_line(row), palette.text)], [("as typed", palette.faint)], width)]
        folder, _, name = shown_path(env.redactor.text(row["path"]), env).rpartition("/")
        sessions = f"{plural(row['sessions'], 'session'):>13}" if width >= _ROOMY_CELLS else ""
        day = day_label(seconds_of(row["lastChanged"]), env.clock())
        right: list[Piece] = [
            ("" if row["exists"] else "not here", palette.muted),
            (f"{plural(row['edits'], 'edit'):>10}{sessions} {day:>9}", palette.faint),
        ]
        room = max(2, width - cells(right) - len(name) - 4)
        folder = folder if len(folder) <= room else "…" + folder[1 - room :]
        words = self.typed.split()
        left = [
            *highlighted(name, words, palette.text, palette.match),
            ("  ", None),
            *highlighted(folder, words, palette.faint, palette.match),
        ]
        return [spread(left, right, width)]

    def choose(self) -> None:
        if (row := self.rows.selected) and self.app.screen is self:
            self._show(row if isinstance(row, str) else row["path"])
