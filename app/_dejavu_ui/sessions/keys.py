"""The Sessions tab's actions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from _dejavu_ui.actions import Action, Scope
from _dejavu_ui.browser import Browser
from _dejavu_ui.sessions import resuming

if TYPE_CHECKING:
    from _dejavu_ui.reader.sheet import Sheet
    from _dejavu_ui.sessions.tab import SessionsTab


def _action(
    scope: Scope, is_listed: bool, id: str, key: str, help: str, run: Callable[[], object], label: str = ""
) -> Action[Browser]:
    """It is in the palette if it is listed, and in the key bar if it has a label."""
    return Action(id, label, help, lambda _: run(), key, scope, bool(label), is_listed)


def sessions_actions(tab: SessionsTab) -> tuple[Action[Browser], ...]:
    search = partial(_action, Scope.SEARCH, False)
    facets = partial(_action, Scope.FACETS, False)
    step = partial(_action, Scope.READER, False)
    reader = partial(_action, Scope.READER, True)
    anywhere = partial(_action, Scope.SESSIONS, True)
    session = partial(Action[Browser], scope=Scope.SESSION)

    def on_sheet(id: str, key: str, help: str, run: Callable[[Sheet], object], label: str = "") -> Action[Browser]:
        return step(id, key, help, lambda: tab.reader.change(run), label)

    return (
        search("search.next", "down", "Next session", lambda: tab.list.move(1)),
        search("search.previous", "up", "Previous session", lambda: tab.list.move(-1)),
        search("search.page_down", "pagedown", "Next page", lambda: tab.list.move(tab.list.page)),
        search("search.page_up", "pageup", "Previous page", lambda: tab.list.move(-tab.list.page)),
        search("search.read", "enter", "Read the session", tab.read, "read"),
        search("search.complete", "tab", "Complete a filter, or take the hint", tab.complete),
        search("search.clear", "escape", "Clear the query", lambda: tab.search("")),
        facets("facets.next", "down", "Next value", lambda: tab.facets.move(1)),
        facets("facets.previous", "up", "Previous value", lambda: tab.facets.move(-1)),
        facets("facets.choose", "enter,space", "Filter by it, or stop", tab.facets.choose, "filter"),
        facets("facets.leave", "escape,tab", "Back to the query", tab.back_to_search, "back"),
        step("reader.leave", "escape,q", "Go back", tab.leave_reader, "back"),
        on_sheet("reader.next_event", "j", "Next event", lambda sheet: sheet.move(1)),
        on_sheet("reader.previous_event", "k", "Previous event", lambda sheet: sheet.move(-1)),
        on_sheet("reader.down", "down", "Down through an event, then to the next", lambda sheet: sheet.read_on(1)),
        on_sheet("reader.up", "up", "Up through an event, then to the previous", lambda sheet: sheet.read_on(-1)),
        on_sheet("reader.page_down", "pagedown,space", "Next page", lambda sheet: sheet.turn_page(1)),
        on_sheet("reader.page_up", "pageup,b", "Previous page", lambda sheet: sheet.turn_page(-1)),
        on_sheet("reader.first", "g,home", "First event", lambda sheet: sheet.go_to_start()),
        on_sheet("reader.last", "G,end", "Last event", lambda sheet: sheet.go_to_end()),
        on_sheet("reader.next_match", "n", "Next match", lambda sheet: sheet.next_match(1), "match"),
        on_sheet("reader.previous_match", "N", "Previous match", lambda sheet: sheet.next_match(-1)),
        step("reader.open", "enter", "Unfold the event, or enter its subagent", tab.reader.enter, "unfold"),
        on_sheet("reader.fold", "o", "Unfold the event, or fold it", lambda sheet: sheet.toggle_fold()),
        reader("reader.find", "/", "Search inside the session", tab.find_inside, "find"),
        reader("reader.zoom", "z", "Read at full width, or stop", tab.toggle_zoom),
        reader("reader.copy", "c", "Copy the event", tab.reader.copy_event, "copy"),
        reader("reader.address", "a", "Copy the event's address", tab.reader.copy_address),
        on_sheet("reader.mark", "x", "Mark the event, or unmark it", lambda sheet: sheet.toggle_mark()),
        session("session.copy", "copy resume", "Copy its resume command", resuming.copy, "ctrl+y,y", in_key_bar=True),
        session("session.resume", "resume", "Resume it in this terminal", resuming.resume, "ctrl+r", in_key_bar=True),
        session("session.copy_slash", "", "Copy its /resume command", resuming.copy_slash_command),
        session("session.copy_path", "", "Copy its transcript's path", resuming.copy_path),
        session("session.forks", "", "Show its forks, or fold them", lambda _: tab.toggle_forks(), "ctrl+o"),
        anywhere("sessions.facets", "ctrl+f", "Choose among the facets", tab.toggle_facets, "facets"),
        anywhere("sessions.tools", "ctrl+t,t", "Hide or show tool calls", lambda: tab.reader.toggle(True), "tools"),
        anywhere(
            "sessions.thinking", "ctrl+g,r", "Show or hide reasoning", lambda: tab.reader.toggle(False), "thinking"
        ),
        anywhere("sessions.order", "ctrl+s", "Sort by date, or by best match", tab.toggle_order, "sort"),
        anywhere("sessions.problems", "ctrl+l", "List what could not be read", tab.show_problems),
    )
