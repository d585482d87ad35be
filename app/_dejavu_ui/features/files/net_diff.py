"""What a session changed in all, file by file."""

import posixpath

from _dejavu_ui.browser import browser_of
from _dejavu_ui.features.files.split import Split
from _dejavu_ui.features.files.stop import Stop
from _dejavu_ui.features.files.timeline import Timeline
from _dejavu_ui.labels import line_counts
from _dejavu_ui.lines import Piece, spread
from _dejavu_ui.literal import clean_line
from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.paths import with_tilde
from dejavu._base.text.amounts import plural
from dejavu._features.recover.diff import net_diff
from dejavu._features.recover.results import FilePatch, NetDiff
from dejavu._features.recover.versions import hunk_lines


class NetDiffDialog(Split[FilePatch]):
    hint = "↑↓ file · pgdn scroll · ⏎ its versions · esc back"

    def __init__(self, session: Session, cursor: int = 0) -> None:
        super().__init__("What the session changed in all", "Replaying its edits…", cursor)
        self._session = session
        self._root = self._summary = ""

    def again(self) -> Stop:
        return NetDiffDialog(self._session, self.cursor)

    def start(self) -> None:
        def work(env: Environment) -> NetDiff:
            env.redactor.document(result := net_diff(env, self._session, for_screen=True))
            return result

        self.load(work, self._take, self.rows)

    def _take(self, result: NetDiff) -> None:
        files, outside = result["files"], len(result["outside"])
        self._root = result["root"]
        elsewhere = [f"It also changed {plural(outside, 'file')} outside its working tree."] if outside else []
        place = with_tilde(self._root, browser_of(self).env.home)
        self._summary = " ".join([f"{plural(len(files), 'file')} in {place}.", *elsewhere])
        self.take(files, ["No file in its working tree differs from how the session found it.", *elsewhere])

    def paint(self, row: FilePatch, width: int) -> list[list[Piece]]:
        palette = self.rows.palette
        folder, _, name = clean_line(row["path"]).rpartition("/")
        counts = (
            line_counts(row["added"], row["removed"], palette) if row["whole"] else [("not whole", palette.warning)]
        )
        return [spread([(name, palette.text), (f"  {folder}", palette.faint)], counts, width)]

    def moved(self) -> None:
        if not (file := self.rows.selected):
            return
        palette = self.rows.palette
        notes = [self.note("In all", self._summary, palette.muted)]
        if "movedFrom" in file:
            notes.append(self.note("Was", file["movedFrom"]))
        if "missing" in file:
            notes.append(self.note("Missing", file["missing"], palette.warning))
            notes.append(self.note("", "Enter shows its edits one by one.", palette.muted))
        notes += [self.note("Mind", doubt, palette.warning) for doubt in file["doubts"]]
        self.code.show(notes, [(clean_line(file["path"]), palette.strong)], hunk_lines(file["patch"]), file["path"])

    def choose(self) -> None:
        if (file := self.rows.selected) and self.app.screen is self:
            self.app.push_screen(Timeline(posixpath.join(self._root, file["path"])))
