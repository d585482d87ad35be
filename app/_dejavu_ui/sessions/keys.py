"""The Sessions tab's actions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.browser import Browser
from _dejavu_ui.reader import copy_actions, drafting, forking, jumps
from _dejavu_ui.reader.pane import Page
from _dejavu_ui.reader.sheet import Sheet
from _dejavu_ui.reader.story_page import StoryPage
from _dejavu_ui.sessions import resuming
from _dejavu_ui.sessions.status import problems_notice
from _dejavu_ui.sessions.tab import SessionsTab
from dejavu._features.browser.orders import Order


def _action(
    scope: ActionScope, is_listed: bool, id: str, key: str, help: str, run: Callable[[], object], label: str = ""
) -> Action[Browser]:
    """It is in the palette if it is listed, and in the key bar if it has a label."""
    return Action(id, label, help, lambda _: run(), key, scope, bool(label), is_listed)


def sessions_actions(tab: SessionsTab) -> tuple[Action[Browser], ...]:
    search = partial(_action, ActionScope.SEARCH, False)
    facets = partial(_action, ActionScope.FACETS, False)
    step = partial(_action, ActionScope.READER, False)
    reader = partial(_action, ActionScope.READER, True)
    anywhere = partial(_action, ActionScope.SESSIONS, True)
    session = partial(Action[Browser], scope=ActionScope.SESSION)

    def move(id: str, key: str, help: str, run: Callable[[Page], object]) -> Action[Browser]:
        return step(id, key, help, lambda: tab.reader.move(run))

    def on_sheet(id: str, key: str, help: str, run: Callable[[Sheet], object], label: str = "") -> Action[Browser]:
        return step(id, key, help, lambda: tab.reader.change(run), label)

    return (
        search("search.next", "down", "Next session", lambda: tab.list.move(1)),
        search("search.previous", "up", "Previous session", lambda: tab.list.move(-1)),
        search("search.page_down", "pagedown", "Next page", lambda: tab.list.move(tab.list.page)),
        search("search.page_up", "pageup", "Previous page", lambda: tab.list.move(-tab.list.page)),
        search("search.read", "enter", "Read the session", tab.read, "read"),
        replace(
            search("search.complete", "tab", "Complete a filter, or take the hint", tab.complete, "overview"),
            is_timely=lambda: tab.offers_story,
        ),
        search("search.clear", "escape", "Clear the query, or bring it back", tab.clear),
        facets("facets.next", "down", "Next value", lambda: tab.facets.move(1)),
        facets("facets.previous", "up", "Previous value", lambda: tab.facets.move(-1)),
        facets("facets.choose", "enter,space", "Filter by it, or stop", tab.facets.choose, "filter"),
        facets("facets.leave", "escape,tab", "Back to the query", tab.back_to_search, "back"),
        step("reader.leave", "escape,q", "Go back", tab.leave_reader, "back"),
        move("reader.next_event", "j", "Next event", lambda sheet: sheet.move(1)),
        move("reader.previous_event", "k", "Previous event", lambda sheet: sheet.move(-1)),
        move("reader.down", "down", "Down through an event, then to the next", lambda sheet: sheet.read_on(1)),
        move("reader.up", "up", "Up through an event, then to the previous", lambda sheet: sheet.read_on(-1)),
        move("reader.page_down", "pagedown,space", "Next page", lambda sheet: sheet.turn_page(1)),
        move("reader.page_up", "pageup,b", "Previous page", lambda sheet: sheet.turn_page(-1)),
        move("reader.first", "g,home", "First event", lambda sheet: sheet.go_to_start()),
        move("reader.last", "G,end", "Last event", lambda sheet: sheet.go_to_end()),
        replace(
            on_sheet("reader.next_match", "n", "Next match", lambda sheet: sheet.next_match(1), "next match"),
            is_timely=lambda: bool(tab.reader.sheet and tab.reader.sheet.reading.matches),
        ),
        on_sheet("reader.previous_match", "N", "Previous match", lambda sheet: sheet.next_match(-1)),
        step("reader.open", "enter", "Unfold the event, or go where the line leads", tab.reader.enter, "open"),
        on_sheet("reader.fold", "o", "Unfold the event, or fold it", lambda sheet: sheet.toggle_fold()),
        replace(
            reader("reader.draft", "P", "Draft a pull request", partial(drafting.offer, tab.reader), "draft PR"),
            is_timely=lambda: isinstance(tab.reader.page, StoryPage),
        ),
        replace(
            reader("reader.dearest", "$", "Go to the dearest prompt", partial(jumps.to_dearest, tab.reader), "dearest"),
            is_timely=lambda: tab.visits.came_from == "stats" and tab.reader.page is not None,
        ),
        step("reader.next_prompt", "]", "Next prompt", partial(jumps.to_prompt, tab.reader, 1)),
        step("reader.previous_prompt", "[", "Previous prompt", partial(jumps.to_prompt, tab.reader, -1)),
        step("reader.next_failure", "f", "Next failure", partial(jumps.to_failure, tab.reader, 1)),
        step(
            "reader.previous_failure", "F", "Previous failure, or the last", partial(jumps.to_failure, tab.reader, -1)
        ),
        step("reader.next_edit", "d", "Next edit", partial(jumps.to_edit, tab.reader, 1)),
        step("reader.previous_edit", "D", "Previous edit", partial(jumps.to_edit, tab.reader, -1)),
        reader("reader.outline", "O", "Choose among the prompts", partial(jumps.show_outline, tab.reader)),
        reader("reader.parent", "u", "Go up from a subagent to its parent", partial(jumps.to_parent, tab.reader)),
        reader("reader.fork", "K", "Fork from before this prompt", partial(forking.offer, tab.reader)),
        reader("reader.copy_code", "C", "Copy a block of code", partial(copy_actions.copy_code, tab.reader)),
        reader("reader.copy_output", "", "Copy a tool's output", partial(copy_actions.copy_output, tab.reader)),
        reader("reader.find", "/", "Search inside the session", tab.find_inside),
        reader("reader.zoom", "z", "Read at full width, or stop", tab.toggle_zoom),
        reader("reader.copy", "c", "Copy the event, or the command", partial(copy_actions.copy_event, tab.reader)),
        reader("reader.address", "a", "Copy the event's address", partial(copy_actions.copy_address, tab.reader)),
        on_sheet("reader.mark", "x", "Mark the event, or unmark it", lambda sheet: sheet.toggle_mark()),
        session(
            "session.overview",
            "overview/transcript",
            "Show its overview, or its transcript",
            lambda _: tab.toggle_overview(),
            "f8,v",
            in_key_bar=True,
            is_timely=lambda: tab.offers(ActionScope.READER, by_key=True),
        ),
        session(
            "session.story",
            "",
            "Show the overview of its branch, or of those selected",
            lambda _: tab.show_story(),
            "S",
        ),
        session("session.copy", "copy resume", "Copy its resume command", resuming.copy, "ctrl+y,y", in_key_bar=True),
        session("session.resume", "", "Resume it in this terminal", resuming.resume, "ctrl+r"),
        session("session.hand_over", "", "Continue it in another agent", resuming.hand_over, "H"),
        session(
            "session.tick",
            "",
            "Select it, to see, tag, export or archive several",
            lambda _: tab.list.toggle_tick(),
            "ctrl+x",
        ),
        session("session.copy_slash", "", "Copy its /resume command", resuming.copy_slash_command),
        session("session.copy_path", "", "Copy its transcript's path", resuming.copy_path),
        session("session.forks", "", "Show its forks, or fold them", lambda _: tab.toggle_forks(), "ctrl+o"),
        anywhere("sessions.recall", "", "Ask a question in the search box", tab.back_to_search),
        anywhere("sessions.facets", "ctrl+f", "Filter by agent, project, branch or date", tab.toggle_facets, "filter"),
        anywhere("sessions.tools", "ctrl+t,t", "Hide or show tool calls", lambda: tab.reader.toggle(True)),
        anywhere("sessions.thinking", "ctrl+g,r", "Show or hide reasoning", lambda: tab.reader.toggle(False)),
        anywhere(
            "sessions.order",
            "ctrl+s",
            "Sort by date, cost, size or best match",
            lambda: tab.sort(tab.list.order.following),
        ),
        anywhere("sessions.by_cost", "", "Sort by cost", lambda: tab.sort(Order.DEAREST)),
        anywhere("sessions.by_size", "", "Sort by size", lambda: tab.sort(Order.LARGEST)),
        anywhere("sessions.widen", "alt+right,>", "Widen the list", lambda: tab.divider.step(1)),
        anywhere("sessions.narrow", "alt+left,<", "Narrow the list", lambda: tab.divider.step(-1)),
        anywhere(
            "sessions.problems",
            "ctrl+l",
            "List what could not be read",
            lambda: tab.app.push_screen(problems_notice(tab.feed)),
        ),
    )
