"""The Sessions tab's actions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from _dejavu_ui.actions import Action, Scope
from _dejavu_ui.sessions import resuming

if TYPE_CHECKING:
    from _dejavu_ui.reader.sheet import Sheet
    from _dejavu_ui.sessions.tab import SessionsTab


def _on_tab(
    scope: Scope, is_listed: bool, id: str, key: str, help: str, run: Callable[[SessionsTab], object], label: str = ""
) -> Action:
    """It is in the palette if it is listed, and in the key bar if it has a label."""
    return Action(id, label, help, lambda browser: run(browser.sessions), key, scope, bool(label), is_listed)


def _on_sheet(id: str, key: str, help: str, run: Callable[[Sheet], object], label: str = "") -> Action:
    return _on_tab(Scope.READER, False, id, key, help, lambda tab: tab.reader.change(run), label)


_search, _facets = partial(_on_tab, Scope.SEARCH, False), partial(_on_tab, Scope.FACETS, False)
_step, _reader = partial(_on_tab, Scope.READER, False), partial(_on_tab, Scope.READER, True)
_tab, _session = partial(_on_tab, Scope.SESSIONS, True), partial(Action, scope=Scope.SESSION)

SESSIONS_ACTIONS = (
    _search("search.next", "down", "Next session", lambda it: it.list.move(1)),
    _search("search.previous", "up", "Previous session", lambda it: it.list.move(-1)),
    _search("search.page_down", "pagedown", "Next page", lambda it: it.list.move(it.list.page)),
    _search("search.page_up", "pageup", "Previous page", lambda it: it.list.move(-it.list.page)),
    _search("search.read", "enter", "Read the session", lambda it: it.read(), "read"),
    _search("search.complete", "tab", "Complete a filter, or take the hint", lambda it: it.complete()),
    _search("search.clear", "escape", "Clear the query", lambda it: it.search("")),
    _facets("facets.next", "down", "Next value", lambda it: it.facets.move(1)),
    _facets("facets.previous", "up", "Previous value", lambda it: it.facets.move(-1)),
    _facets("facets.choose", "enter,space", "Filter by it, or stop", lambda it: it.facets.choose(), "filter"),
    _facets("facets.leave", "escape,tab", "Back to the query", lambda it: it.back_to_search(), "back"),
    _step("reader.leave", "escape,q", "Go back", lambda it: it.leave_reader(), "back"),
    _on_sheet("reader.next_event", "j", "Next event", lambda it: it.move(1)),
    _on_sheet("reader.previous_event", "k", "Previous event", lambda it: it.move(-1)),
    _on_sheet("reader.down", "down", "Down through an event, then to the next", lambda it: it.read_on(1)),
    _on_sheet("reader.up", "up", "Up through an event, then to the previous", lambda it: it.read_on(-1)),
    _on_sheet("reader.page_down", "pagedown,space", "Next page", lambda it: it.turn_page(1)),
    _on_sheet("reader.page_up", "pageup,b", "Previous page", lambda it: it.turn_page(-1)),
    _on_sheet("reader.first", "g,home", "First event", lambda it: it.go_to_start()),
    _on_sheet("reader.last", "G,end", "Last event", lambda it: it.go_to_end()),
    _on_sheet("reader.next_match", "n", "Next match", lambda it: it.next_match(1), "match"),
    _on_sheet("reader.previous_match", "N", "Previous match", lambda it: it.next_match(-1)),
    _step("reader.open", "enter", "Unfold the event, or enter its subagent", lambda it: it.reader.enter(), "unfold"),
    _on_sheet("reader.fold", "o", "Unfold the event, or fold it", lambda it: it.toggle_fold()),
    _reader("reader.find", "/", "Search inside the session", lambda it: it.find_inside(), "find"),
    _reader("reader.zoom", "z", "Read at full width, or stop", lambda it: it.toggle_zoom()),
    _reader("reader.copy", "c", "Copy the event", lambda it: it.reader.copy_event(), "copy"),
    _reader("reader.address", "a", "Copy the event's address", lambda it: it.reader.copy_address()),
    _on_sheet("reader.mark", "x", "Mark the event, or unmark it", lambda it: it.toggle_mark()),
    _session("session.copy", "copy resume", "Copy its resume command", resuming.copy, "ctrl+y,y", in_key_bar=True),
    _session("session.resume", "resume", "Resume it in this terminal", resuming.resume, "ctrl+r", in_key_bar=True),
    _session("session.copy_slash", "", "Copy its /resume command", resuming.copy_slash_command),
    _session("session.copy_path", "", "Copy its transcript's path", resuming.copy_path),
    _session("session.forks", "", "Show its forks, or fold them", lambda it: it.sessions.toggle_forks(), "ctrl+o"),
    _tab("sessions.facets", "ctrl+f", "Choose among the facets", lambda it: it.toggle_facets(), "facets"),
    _tab("sessions.tools", "ctrl+t,t", "Hide or show tool calls", lambda it: it.reader.toggle(True), "tools"),
    _tab("sessions.thinking", "ctrl+g,r", "Show or hide reasoning", lambda it: it.reader.toggle(False), "thinking"),
    _tab("sessions.order", "ctrl+s", "Sort by date, or by best match", lambda it: it.toggle_order(), "sort"),
    _tab("sessions.problems", "ctrl+l", "List what could not be read", lambda it: it.show_problems()),
)
