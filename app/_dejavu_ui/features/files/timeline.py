"""A file's versions: what asked for each, what it changed, and its text."""

from textual.events import Key

from _dejavu_ui.browser import browser_of
from _dejavu_ui.features.files.saving import offer_to_save
from _dejavu_ui.features.files.split import Split
from _dejavu_ui.features.files.stop import Stop
from _dejavu_ui.labels import line_counts, time_label
from _dejavu_ui.lines import Piece, spread
from _dejavu_ui.literal import clean_line
from dejavu._base.paths import name_of, with_tilde
from dejavu._base.text.amounts import plural
from dejavu._base.text.units import shorten
from dejavu._features.browser.periods import seconds_of
from dejavu._features.recover.results import ListedVersion
from dejavu._features.recover.versions import FileVersions, KeptVersion, Shown, file_versions

_TITLE_CHARS = 56
_LOSSES = ("deleted", "reverted", "overwritten", "moved")


class Timeline(Split[KeptVersion]):
    hint = "tab change or text · pgdn scroll · s save · ⏎ open that moment · esc back"
    lines_beside = 2

    def __init__(self, path: str, cursor: int = 0, shows_text: bool = False) -> None:
        place = with_tilde(path, browser_of(self).env.home)
        super().__init__(
            f"Versions of {name_of(path)} · {place}" if name_of(path) != path else f"Versions of {path}",
            "Replaying its history…",
            cursor,
        )
        self._path = path
        self._shows_text = shows_text
        self._place = ""
        self._shown: tuple[KeptVersion, Shown] | None = None

    def again(self) -> Stop:
        return Timeline(self._path, self.cursor, self._shows_text)

    def start(self) -> None:
        def take(found: FileVersions) -> None:
            self._place = found.place
            self.take(found.versions)

        self.load(lambda env: file_versions(env, self._path), take, self.rows)

    def paint(self, row: KeptVersion, width: int) -> list[list[Piece]]:
        palette = self.rows.palette
        about = row.about
        time = time_label(seconds_of(about["time"]), browser_of(self).env.clock())
        is_loss = about["change"] in _LOSSES and "lines" not in about
        change = "rewound" if "abandoned" in about else about["change"]
        left: list[Piece] = [
            (f"{time:>12}  ", palette.faint),
            (f"{change:9}", palette.error if is_loss else palette.text),
        ]
        size: Piece = ("" if is_loss else "not whole", palette.warning)
        if about["whole"]:
            size = (plural(about["lines"], "line"), palette.faint)
        prompt: Piece = (" " + clean_line(about.get("prompt") or _title(about)), palette.muted)
        if self.rows.lines_each == 1:
            return [spread([*left, prompt], [size], width)]
        return [spread(left, [size], width), [(" ", None), prompt]]

    def moved(self) -> None:
        version = self.rows.selected
        if not version or (self._shown and self._shown[0] is version):
            return

        def take(shown: Shown) -> None:
            if self.is_attached and version is self.rows.selected:
                self._shown = (version, shown)
                self._show()

        browser_of(self).in_background(version.shown, take, group="version")

    def _show(self) -> None:
        if not self._shown:
            return
        version, (lines, diff) = self._shown
        palette = self.rows.palette
        title: list[Piece] = []
        code: list[str] = []
        if lines is not None and (self._shows_text or not diff):
            title = [("Its text" if version.about["whole"] else "What there is of its text", palette.strong)]
            if not self._shows_text:
                title.append((" · unchanged" if diff == [] else " · the one before is not known", palette.faint))
            code = ["@@ -1 +1 @@", *(" " + line for line in lines)]
        elif diff:
            added, removed = (sum(line.startswith(sign) for line in diff) for sign in "+-")
            is_found = version.about["change"] == "found"
            title = [
                ("Changed since the version before" if is_found else "What it changed", palette.strong),
                *line_counts(added, removed, palette),
            ]
            code = diff
        self.code.show(self._notes(version), title, code, self._path)

    def _notes(self, version: KeptVersion) -> list[list[Piece]]:
        palette = self.rows.palette
        about = version.about
        notes = [self.note("Asked", about["prompt"])] if "prompt" in about else []
        notes.append(
            self.note(
                "Session", f"{about['session']['source']} · {shorten(_title(about), _TITLE_CHARS)}", palette.muted
            )
        )
        if about["change"] == "found":
            notes.append(
                self.note("Found", "The session found the file so. No known step made this text.", palette.muted)
            )
        if "elsewhere" in about:
            notes.append(self.note("Path", about["recordedPath"], palette.muted))
        if "missing" in about:
            notes.append(self.note("Missing", about["missing"], palette.warning))
        return notes + [self.note("Mind", doubt, palette.warning) for doubt in version.doubts]

    def on_key(self, event: Key) -> None:
        if event.key == "tab":
            event.stop()
            self._shows_text = not self._shows_text
            self._show()
        elif event.key == "s" and (version := self.rows.selected) and self.app.screen is self:
            offer_to_save(browser_of(self), version, self._place)

    def choose(self) -> None:
        if version := self.rows.selected:
            self.jump(version.about["address"])


def _title(about: ListedVersion) -> str:
    return about["session"].get("title") or about["session"]["openingPrompt"]
