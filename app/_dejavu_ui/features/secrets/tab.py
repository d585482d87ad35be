"""Findings on one side, and the places of the selected one on the other."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.events import Click, Key
from textual.widget import Widget
from textual.widgets import Static

from _dejavu_ui.browser import browser_of
from _dejavu_ui.features.scrub import preview
from _dejavu_ui.lines import Piece, highlighted, joined, spread
from _dejavu_ui.literal import clean_line, literal_line
from _dejavu_ui.progress import reporting_to
from _dejavu_ui.rows import RowList
from _dejavu_ui.sessions.arrangement import SPLIT_CELLS
from dejavu._base.model import Session
from dejavu._base.paths import with_tilde
from dejavu._base.text.amounts import plural
from dejavu._base.times import local_day
from dejavu._features.secrets.findings import Finding, SecretFindings, find_in_history
from dejavu._features.secrets.results import SecretPlace
from dejavu._search.filters import Filters

Place = tuple[SecretPlace, Session | None]

_KINDS = {
    "user": "prompt",
    "assistant": "reply",
    "thinking": "reasoning",
    "tool_call": "command",
    "tool_result": "output",
}
_NONE_FOUND = ("No secrets found", "Known kinds of token, private keys and passwords would be listed here.")


class SecretsTab(Widget, can_focus=True):
    DEFAULT_CSS = """
    SecretsTab > Static { height: 2; padding: 0 1; color: $foreground 72%; text-wrap: nowrap; text-overflow: ellipsis; }
    SecretsTab > Widget#secret-panes { height: 1fr; layout: horizontal; }
    SecretsTab RowList { width: 2fr; height: 1fr; }
    SecretsTab RowList.places { width: 3fr; }
    SecretsTab.-narrow > Widget#secret-panes { layout: vertical; }
    SecretsTab.-narrow RowList, SecretsTab.-narrow RowList.places { width: 1fr; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "scrub", "scrub", tooltip="Preview its removal from every session", id="secrets.scrub"),
        Binding("enter", "read", "read", tooltip="Read the session at that place", id="secrets.read"),
        Binding(
            "tab,left,right",
            "switch",
            "places",
            key_display="tab",
            tooltip="Move among its places, or the findings",
            id="secrets.switch",
        ),
        Binding("r", "scan", "scan again", tooltip="Scan the history again", id="secrets.scan"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._status = Static()
        self._findings: RowList[Finding] = RowList(self._paint_finding, self._show_places, self.action_read)
        self._places: RowList[Place] = RowList(self._paint_place, lambda: None, self.action_read)
        self._is_stale = True
        self._is_scanning = False
        self._steer(self._findings)

    def compose(self) -> ComposeResult:
        yield self._status
        yield Widget(self._findings, self._places.add_class("places"), id="secret-panes")

    def on_show(self) -> None:
        if self._is_stale:
            self.action_scan()

    def reload(self) -> None:
        """A scan reads the whole history, so a hidden tab waits until it is shown."""
        self._is_stale = True
        if self.display:
            self.action_scan()

    def action_scan(self) -> None:
        if not self._is_scanning:
            self._is_stale, self._is_scanning, env = False, True, reporting_to(self, self._tell)
            self._tell("Scanning for secrets…")
            browser_of(self).in_background(
                lambda: find_in_history(env, Filters(env, subagents=True), isolated=True), self._take, self._fail
            )

    def _tell(self, text: str) -> None:
        self._status.update(literal_line(text))
        if self._is_scanning and not self._findings.rows:
            self._findings.show(
                [], self._findings.lines_each, [clean_line(text), "Every transcript, log and side file is read."]
            )

    def _fail(self, message: str) -> None:
        self._is_scanning = False
        self._tell(message)

    def _take(self, found: SecretFindings) -> None:
        self._is_scanning = False
        kept = self._findings.selected
        rows = found.findings
        unread = f" · {len(found.skipped):,} could not be read: `dejavu secrets` names them" if found.skipped else ""
        self._tell(f"{plural(len(rows), 'secret')} in {plural(found.files, 'file')} scanned{unread}")
        cursor = next((at for at, it in enumerate(rows) if kept and it.fingerprint == kept.fingerprint), 0)
        self._findings.show(rows, 2, _NONE_FOUND, cursor)
        self._steer(self._findings)
        if self._is_stale and self.display:
            self.action_scan()

    def _show_places(self) -> None:
        finding = self._findings.selected
        self._places.display = finding is not None
        self._places.show(finding.locations if finding else (), 2, ())

    def _paint_finding(self, finding: Finding, width: int) -> list[list[Piece]]:
        palette = self._findings.palette
        places = [place for place, _ in finding.locations]
        name: list[Piece] = [(finding.seen.kind, palette.strong), (f"  {clean_line(finding.preview)}", palette.warning)]
        sources = [(source, palette.source(source)) for source in dict.fromkeys(place["source"] for place in places)]
        about = joined(
            [*sources, (plural(len(places), "place"), palette.muted), (finding.fingerprint, palette.faint)],
            palette.faint,
        )
        return [spread(name, [(local_day(finding.last_seen), palette.faint)], width), about]

    def _paint_place(self, place: Place, width: int) -> list[list[Piece]]:
        palette = self._places.palette
        finding = self._findings.selected
        (facts, session) = place
        where = (
            facts.get("repository") or facts["project"]
            if session
            else with_tilde(facts["path"], browser_of(self).env.home)
        )
        what = f"#{facts['event']} " if "event" in facts else ""
        parts = [
            (facts["source"], palette.source(facts["source"])),
            (what + _KINDS.get(facts.get("kind", ""), "outside the dialogue"), palette.muted),
            (("archived" if "archived" in facts else ""), palette.warning),
            (clean_line(where), palette.faint),
        ]
        terms = [clean_line(finding.preview)] if finding else []
        return [
            spread(joined(parts, palette.faint), [(local_day(facts.get("timestamp", "")), palette.faint)], width),
            highlighted(clean_line(facts["context"]), terms, palette.text, palette.match),
        ]

    def on_key(self, event: Key) -> None:
        self._steered.steer(event)

    def on_click(self, event: Click) -> None:
        if isinstance(event.widget, RowList):
            self._steer(self._places if event.widget is self._places else self._findings)

    def _steer(self, rows: RowList[Finding] | RowList[Place]) -> None:
        self._steered = rows
        for each in (self._findings, self._places):
            each.is_idle = each is not rows
            each.redraw()

    def action_switch(self) -> None:
        self._steer(self._places if self._steered is self._findings and self._places.rows else self._findings)

    def action_read(self) -> None:
        if (finding := self._findings.selected) and (place := self._places.selected):
            browser = browser_of(self)
            (facts, session) = place
            if session:
                browser.open_session(session, facts.get("event"), tuple(finding.patterns))
            else:
                browser.say(f"No session shows this file: {facts['path']}")

    def action_scrub(self) -> None:
        if finding := self._findings.selected:
            preview(browser_of(self), None, finding.patterns)

    def on_resize(self) -> None:
        self._findings.has_divider = self.app.size.width >= SPLIT_CELLS
        self.set_class(not self._findings.has_divider, "-narrow")
