"""Wires the search box, the list and the pane to the notes."""

import subprocess
from typing import ClassVar

from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import Binding, BindingType
from textual.events import Click, Key
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget

from _dejavu_ui.browser import browser_of
from _dejavu_ui.features.memory import labels
from _dejavu_ui.features.memory.pane import NotePane
from _dejavu_ui.lines import LineView, Piece, cells, clipped, strip
from _dejavu_ui.literal import clean_line
from _dejavu_ui.rows import RowList
from _dejavu_ui.sessions.arrangement import SPLIT_CELLS
from _dejavu_ui.sessions.query_box import LineInput, PromptSign
from dejavu._base.errors import DejavuError, reason
from dejavu._features.memory.note_browser import NoteBrowser, NoteListing, NoteRow
from dejavu._services.editor import editor_command

NOTES, WIKI, SEARCH = VIEWS = ("Project notes", "Wiki", "Search")
#: Keywords are searched at once. A model is asked only when the typing has stopped for this long.
MEANING_PAUSE_SECONDS = 0.5


class MemoryTab(Widget):
    DEFAULT_CSS = """
    MemoryTab ViewBar { height: 1; }
    MemoryTab > .panes { height: 1fr; layout: horizontal; }
    MemoryTab RowList { width: 2fr; height: 1fr; }
    MemoryTab NotePane { width: 3fr; height: 1fr; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "next_view", "next list", tooltip="Project notes, the wiki or the search", id="memory.view"),
        Binding("enter", "read", "read", tooltip="Read the note", priority=True, id="memory.read"),
        Binding("escape", "back", "back", tooltip="Leave the note, or clear the search", show=False, id="memory.back"),
        Binding("ctrl+e", "edit", "edit", tooltip="Open the note in $EDITOR", priority=True, id="memory.edit"),
        Binding("ctrl+y", "copy_path", "copy path", tooltip="Copy the note's path", show=False, id="memory.copy_path"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.view = NOTES
        self._view_before_search = NOTES
        #: Each view's notes, once they are known.
        self.listings: dict[str, NoteListing] = {}
        self._query = ""
        self._reads_when_found = False
        self._pause: Timer | None = None
        self._box, self._bar, self._pane = (
            LineInput("Search the notes and the wiki", self._search),
            ViewBar(self),
            NotePane(),
        )
        self._list: RowList[NoteRow] = RowList(
            lambda entry, width: labels.row(entry, width, self._list.palette),
            lambda: self._pane.show(self._list.selected),
            self.action_read,
        )

    def compose(self) -> ComposeResult:
        self._note_browser = NoteBrowser(browser_of(self).env)
        yield Widget(PromptSign("❯"), self._box, classes="input-line")
        yield self._bar
        yield Widget(self._list, self._pane, classes="panes")

    def on_show(self) -> None:
        self.reload()

    def reload(self) -> None:
        """Agents write notes all the time, and a page may have been gated since."""
        browser = browser_of(self)
        browser.in_background(
            self._note_browser.project_notes, lambda listing: self._take(NOTES, listing), group="memory.notes"
        )
        browser.in_background(
            self._note_browser.wiki_pages, lambda listing: self._take(WIKI, listing), group="memory.wiki"
        )
        if self._query:
            self._ask(by_meaning=self.listings.get(SEARCH, NoteListing([])).by_meaning)

    def _search(self, text: str) -> None:
        if text.strip() == self._query:
            return
        self._query = text.strip()
        self._reads_when_found = False
        if self._pause:
            self._pause.stop()
        if self._query:
            self._ask(by_meaning=False)
            self.choose_view(SEARCH)
        else:
            self.listings.pop(SEARCH, None)
            self.choose_view(self._view_before_search)

    def _ask(self, by_meaning: bool) -> None:
        query = self._query

        def take(listing: NoteListing) -> None:
            if query == self._query:
                self._take(SEARCH, listing)
                if listing.may_use_meaning and not by_meaning:
                    self._pause = self.set_timer(MEANING_PAUSE_SECONDS, lambda: self._ask(by_meaning=True))

        browser_of(self).in_background(
            lambda: self._note_browser.search(query, by_meaning), take, group="memory.search"
        )

    def _take(self, view: str, listing: NoteListing) -> None:
        before = self.listings.get(view)
        selected = self._list.selected
        self.listings[view] = listing
        self._bar.redraw()
        if view == self.view:
            # A selection that the user has not moved stays on the best match.
            is_chosen = (
                before
                and before.query == listing.query
                and (self._pane.has_focus or selected not in before.entries[:1])
            )
            self._show(selected if is_chosen else None)
            if self._reads_when_found:
                self.action_read()
        notes, wiki = self.listings.get(NOTES), self.listings.get(WIKI)
        if (
            not before
            and self.view == NOTES
            and notes
            and wiki
            and wiki.entries
            and not (notes.entries or notes.has_failed)
        ):
            self.choose_view(WIKI)  # The tab opens on what there is.

    def choose_view(self, view: str) -> None:
        self.view = view
        self._view_before_search = self._view_before_search if view == SEARCH else view
        self._bar.redraw()
        self._show(None)

    def _show(self, kept: NoteRow | None) -> None:
        listing = self.listings.get(self.view)
        entries = listing.entries if listing else []
        cursor = next((at for at, entry in enumerate(entries) if kept and entry.note.path == kept.note.path), 0)
        self._list.show(
            entries, 3 if self.view == SEARCH else 2, list(map(clean_line, self._why_empty(listing))), cursor
        )
        self._arrange(self._pane.has_focus)

    def _why_empty(self, listing: NoteListing | None) -> list[str]:
        if listing is None:
            return ["Type to search the notes and the wiki" if self.view == SEARCH and not self._query else "Reading…"]
        if listing.has_failed:
            return ["The notes cannot be read", listing.remark]
        if self.view == NOTES:
            return [
                "No project has notes yet",
                "Ask Claude Code to remember something, and its note appears here, to read, search and edit.",
                f"It keeps them in each project's memory folder in {listing.folder}.",
            ]
        if self.view == WIKI:
            return ["The wiki has no page to show", f"Pages are Markdown files with frontmatter in {listing.folder}."]
        if listing.may_use_meaning:
            return ["No note matches" if listing.by_meaning else "No note has these words"]
        return ["No note has these words", "To search by meaning too, run `dejavu memory embed --local`."]

    def on_key(self, event: Key) -> None:
        if self._box.has_focus:
            self._list.steer(event)

    def action_next_view(self) -> None:
        self._focus(self._box)
        self.choose_view(VIEWS[(VIEWS.index(self.view) + 1) % len(VIEWS)])

    def action_read(self) -> None:
        listing = self.listings.get(self.view)
        self._reads_when_found = self.view == SEARCH and (listing.query if listing else "") != self._query
        if self._list.selected and not self._reads_when_found:
            self._focus(self._pane)

    def action_back(self) -> None:
        if self._box.has_focus:
            self._box.set("")
        self._focus(self._box)

    def action_copy_path(self) -> None:
        if entry := self._list.selected:
            browser_of(self).copy(entry.note.path)

    def action_edit(self) -> None:
        if entry := self._list.selected:
            browser = browser_of(self)
            try:
                command = editor_command(browser.env, entry.note.path)
                with browser.suspend():
                    subprocess.call(command, env=browser.env.variables)
            except (DejavuError, OSError, SuspendNotSupported) as error:
                browser.complain(reason(error))
            self.reload()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "read" or not self._pane.has_focus

    def _focus(self, widget: Widget) -> None:
        self._arrange(widget is self._pane)
        self.screen.set_focus(widget, scroll_visible=False)

    def on_resize(self) -> None:
        self._arrange(self._pane.has_focus)

    def on_descendant_focus(self) -> None:
        self.on_resize()

    def _arrange(self, is_reading: bool) -> None:
        """On a narrow screen the list and the note take turns. Without notes, the list says why at full width."""
        is_split = self._list.has_divider = self.app.size.width >= SPLIT_CELLS and bool(self._list.rows)
        self._list.display = is_split or not is_reading
        self._pane.display = is_split or is_reading
        self._list.redraw()


class ViewBar(LineView):
    """The rule under the search box, with the three lists and what became of the search."""

    def __init__(self, tab: MemoryTab) -> None:
        super().__init__()
        self._tab = tab
        self._places: dict[str, range] = {}

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        tab = self._tab
        left: list[Piece] = []
        for view in VIEWS:
            label = f" {view} {len(tab.listings[view].entries):,} " if view in tab.listings else f" {view} "
            self._places[view] = range(cells(left) + 1, cells(left) + 1 + len(label))
            left += [
                ("─", palette.rule),
                (label, palette.strong + palette.selected if view == tab.view else palette.muted),
            ]
        listing = tab.listings.get(tab.view, NoteListing([]))
        way = "by keyword and meaning" if listing.by_meaning else "by keyword"
        remark: Piece = (
            (clean_line(listing.remark), palette.warning)
            if listing.remark
            else (way * bool(listing.query), palette.faint)
        )
        right = [(" ", None), *clipped([remark], width - cells(left) - 4), (" ", None)] if remark[0] else []
        rule = "─" * (width - cells(left) - cells(right) - 1)
        return [strip([*left, (rule, palette.rule), *right, ("─", palette.rule)], width, palette.page)]

    def on_click(self, event: Click) -> None:
        for view, place in self._places.items():
            if event.x in place:
                self._tab.choose_view(view)
