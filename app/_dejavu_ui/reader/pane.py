"""The reader's pane: which session it shows, loading it, following its changes, and the way back."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from textual.app import ComposeResult
from textual.widget import Widget

from _dejavu_ui.browser import browser_of
from _dejavu_ui.reader.finding import Finding
from _dejavu_ui.reader.loading import load_page
from _dejavu_ui.reader.look import ShownKinds
from _dejavu_ui.reader.overview_page import OverviewPage
from _dejavu_ui.reader.sheet import Sheet
from _dejavu_ui.reader.story_page import StoryPage
from _dejavu_ui.reader.view import Reader
from _dejavu_ui.reader.wanted import PREVIEW_BYTES, Wanted, wanted_for_row
from _dejavu_ui.selection import Selection
from dejavu._base.model import Session
from dejavu._features.browser.catalog import Catalog, CatalogEntry
from dejavu._features.browser.history import History
from dejavu._features.browser.idle import IdleTimer
from dejavu._features.browser.results import Results
from dejavu._sessions.marks import NO_MARKS
from dejavu._sources.edits import absolute_path

Page = Sheet | OverviewPage

#: Up to this size a session loads before a blank pane would be noticed.
_INSTANT_BYTES = 4 << 20
#: A growing session is read again only after this many times as long as that takes.
_RELOAD_REST = 8


class _Left(NamedTuple):
    page: Page
    #: The list's row that had led to it.
    previewed: object


class ReaderPane(Widget):
    def __init__(self, history: History, idle: IdleTimer, changed: Callable[[bool], None]) -> None:
        """`changed` is told when a load ends, and whether it failed."""
        super().__init__()
        self._history = history
        self._idle = idle
        self._changed = changed
        self.view = Reader(self.enter)
        #: What the view shows, or will once it is loaded. `_previewed` is the list's row that led to it.
        self._wanted: Wanted | None = None
        self._previewed: object = None
        self._abandon = threading.Event()
        self._is_loading = self._is_current = False
        self._load_seconds = 0.0
        #: The pages that the user left for a place within them, which Escape comes back to.
        self._left: list[_Left] = []
        self.finding = Finding(self, self.view, lambda wanted, then: self._load(wanted, then=then), self._present)

    def compose(self) -> ComposeResult:
        yield self.view

    def on_unmount(self) -> None:
        self._abandon.set()

    def on_descendant_blur(self) -> None:
        self.finding.follow_focus()

    @property
    def sheet(self) -> Sheet | None:
        """None while the view still shows the session before."""
        return self.view.sheet if self._is_current else None

    @property
    def page(self) -> OverviewPage | None:
        return self.view.page if self._is_current else None

    @property
    def followed(self) -> Session | None:
        return self.view.session if self.screen.focused is self.view else None

    @property
    def catalog(self) -> Catalog:
        return self._history.catalog

    @property
    def depth(self) -> int:
        """How many pages there are to go back to."""
        return len(self._left)

    @property
    def is_awaited(self) -> bool:
        return self._is_loading and not self._is_current

    @property
    def selection(self) -> Selection | None:
        if sheet := self.sheet:
            return Selection(sheet.reading.session, sheet.passage.event, sheet.marked_events, sheet.reading.file)
        if page := self.page:
            return Selection(page.session, file=page.item.file and absolute_path(page.item.file, page.session.cwd))
        return Selection(self._wanted.session) if self._wanted and not isinstance(self._wanted.session, str) else None

    # Choosing the session.

    def preview(self, entry: CatalogEntry | None, results: Results | None, delay: float) -> None:
        if not (entry and results):
            self._forget()
            self._show(None, None)
            return
        wanted = wanted_for_row(entry, results)
        session = wanted.session
        assert not isinstance(session, str)
        # The excerpt says where to open, and may come after the row was selected.
        has_excerpt = entry in results.excerpts
        key = (session.locator, results.sought, wanted.event)
        if self._previewed in ((key, True), (key, has_excerpt)) or (
            self._previewed == (key, False) and self.view.has_focus
        ):
            return
        old = self.view.sheet and self.view.sheet.reading
        is_same = old and (old.session.locator, old.session.stamp) == (session.locator, session.stamp)
        self._forget()
        self._previewed = (key, has_excerpt)
        self._wanted = wanted._replace(transcript=old.transcript if old and is_same else None)
        if session.size > PREVIEW_BYTES and not is_same:
            self._show(session, None, f"This session is {session.size >> 20:,} MB. Press Enter to read it.")
        else:
            self._load(self._wanted, delay)

    def insist(self) -> None:
        """Load what was too large for a preview, or could not be read."""
        if self._wanted and not (self._is_loading or self._is_current):
            self._load(self._wanted)

    def pause(self) -> None:
        """The query is changing, so a load for the old one would only slow the search."""
        if self.is_awaited:
            self._abandon.set()
            self._is_loading = False
            self._previewed = None

    def visit(self, wanted: Wanted, is_step: bool) -> None:
        """After a step, Escape comes back to the page in view."""
        self._note_leaving()
        left = self._left[:] if is_step else []
        self._forget()
        self._left = left
        self._show(None, None, "Reading…")
        self._load(wanted)

    def reload(self, delay: float = 0) -> None:
        if isinstance(page := self.page, StoryPage):
            self._load(Wanted(page.session, keeps_place=True, subject=page.subject), delay)
        elif page:
            entry = self.catalog.by_locator.get(page.session.locator)
            self._load(Wanted(entry.session if entry else page.session, keeps_place=True, is_overview=True), delay)
        elif (sheet := self.sheet) and not self.finding.is_open:
            reading = sheet.reading
            entry = self.catalog.by_locator.get(reading.session.locator)
            position = reading.position if reading.is_abandoned else None
            session = entry.session if entry else reading.session
            self._load(Wanted(session, reading.sought, position, keeps_place=True, file=reading.file), delay)

    def follow_masking(self) -> None:
        """No page that was made before may come back."""
        self._left.clear()
        if self.finding.is_open:
            self.finding.end(is_kept=True)
        if self.is_awaited and self._wanted:
            self._load(self._wanted)
        else:
            self.reload()

    def follow_status(self) -> None:
        session = self.view.session
        entry = session and self.catalog.by_locator.get(session.locator)
        running = self._history.states.running.get(entry) if entry else None
        if running != self.view.running:
            self.view.running = running
            self.view.redraw()

    def follow_changes(self) -> None:
        session = self.view.session
        if session and (entry := self.catalog.by_locator.get(session.locator)):
            if entry.marks is not self.view.marks:
                self.view.marks = entry.marks
                self.view.redraw()
            if entry.session.stamp != session.stamp:
                if not self._is_loading:
                    self.reload(self._load_seconds * _RELOAD_REST)
            elif entry.session.title != session.title:  # Some agents keep titles outside the transcript.
                session.title = entry.session.title
                self.view.redraw()

    def _forget(self) -> None:
        self._abandon.set()
        self._wanted = self._previewed = None
        self._is_loading = self._is_current = False
        self._left.clear()
        self.finding.close()

    def _load(self, wanted: Wanted, delay: float = 0, then: Callable[[Sheet], object] | None = None) -> None:
        browser = browser_of(self)
        view = self.view
        self._abandon.set()
        abandon = self._abandon = threading.Event()
        self._wanted = wanted._replace(transcript=None)
        self._is_loading = True
        self._is_current &= wanted.keeps_place
        is_slow = not isinstance(wanted.session, str) and wanted.session.size > _INSTANT_BYTES and not wanted.transcript
        if is_slow and not (wanted.keeps_place or wanted.subject):
            self._show(wanted.session, None, "Reading…")  # type: ignore[arg-type]
        look = view.look

        def work() -> Page | None:
            if abandon.wait(delay):
                return None
            began = time.perf_counter()
            self._idle.is_held_off = True
            try:
                return load_page(browser.env, self._history.states, wanted, look, abandon.is_set)
            finally:
                self._load_seconds = time.perf_counter() - began
                self._idle.is_held_off = False

        def loaded(page: Page | None) -> None:
            if not page or abandon.is_set():
                return
            if isinstance(page, Sheet):
                if wanted.keeps_place and view.sheet:
                    page.take_place_of(view.sheet)
                if then:
                    then(page)
            elif wanted.keeps_place and view.page:
                page.take_place_of(view.page)
            self._present(page)
            self.follow_changes()

        def failed(reason: str) -> None:
            if not abandon.is_set():
                self._is_loading = self._is_current = False
                self._show(None if isinstance(wanted.session, str) else wanted.session, None, reason)
                if self._previewed is None:
                    browser.say(reason, severity="error", seconds=12)
                self._changed(True)

        browser.in_background(work, loaded, failed, group="reader")

    def _present(self, page: Page) -> None:
        self._abandon.set()
        self._is_loading = False
        self._is_current = True
        page.fit(self.view.look)
        self._show(page.session, page)
        self._changed(False)

    def _show(self, session: Session | None, page: Page | None, message: str = "") -> None:
        view = self.view
        entry = session and self.catalog.by_locator.get(session.locator)
        if session or view.session or message != view.message:
            view.session = session
            view.sheet, view.page = (page, None) if isinstance(page, Sheet) else (None, page)
            view.message = message
            view.marks = entry.marks if entry else NO_MARKS
            self.follow_status()
            view.clear_drag()
            view.redraw()

    # Actions.

    def move(self, step: Callable[[Page], object]) -> None:
        """What both a transcript and an overview can do."""
        if page := self.sheet or self.page:
            page.fit(self.view.look)
            step(page)
            self.view.clear_drag()
            self.view.redraw()

    def change(self, edit: Callable[[Sheet], object]) -> None:
        """What only a transcript can do. From an overview, the transcript is opened for it."""
        if sheet := self.sheet:
            self.move(lambda _: edit(sheet))
        elif page := self.page:
            self.go_into(Wanted(page.session), edit)

    def go_into(self, wanted: Wanted, then: Callable[[Sheet], object] | None = None) -> None:
        """Open something from which Escape comes back here."""
        self._note_leaving()
        self._load(wanted, then=then)

    def _note_leaving(self) -> None:
        if page := self.sheet or self.page:
            self._left.append(_Left(page, self._previewed))

    def toggle(self, tools: bool) -> None:
        """Tool calls, or else reasoning. It holds for every session."""
        shown = self.view.shown
        self.view.shown = ShownKinds(shown.tools != tools, shown.thinking == tools)
        self.move(lambda _: None)

    def toggle_overview(self) -> None:
        if page := self.page:
            self.go_into(Wanted(page.session))
        elif sheet := self.sheet:
            before = self._left[-1].page if self._left else None
            if type(before) is OverviewPage and before.session is sheet.session:
                self.step_back()
            else:
                self.go_into(Wanted(sheet.session, is_overview=True))

    def enter(self) -> None:
        if page := self.page:
            item = page.item
            if item.section:
                self.move(lambda _: page.unfold())
            elif item.event is None and not item.file:
                self.go_into(Wanted(page.session, is_overview=True))
            else:
                file = item.file and absolute_path(item.file, page.session.cwd)
                self.go_into(Wanted(page.session, event=item.event, file=file))
        elif (sheet := self.sheet) and (subagent := sheet.reading.subagent(sheet.passage)):
            self.go_into(Wanted(subagent, sheet.reading.sought, file=sheet.reading.file))
        else:
            self.change(lambda opened: opened.toggle_fold())

    def find(self) -> None:
        if self.page:
            self.change(lambda _: self.call_later(self.find))
        elif self.sheet:
            self.finding.open(self.sheet)

    def step_back(self) -> bool:
        """Return to the page that this one was opened from. False if there is none."""
        if not self._left:
            return False
        page, self._previewed = self._left.pop()
        self._present(page)
        self.follow_changes()
        return True
