"""What the user and the agent said, among the wrappers and tools that Cursor's CLI and editor share."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from dejavu._base.model import ASSISTANT, USER
from dejavu._sources.content import between, fields_of, items_of, say_unwrapped, text_of
from dejavu._sources.sink import Sink

_WRAPPERS = (
    "<user_info>", "<timestamp>", "<system_reminder>", "<system_notification>", "<rules>", "<git_status>",
    "<agent_transcripts>", "<attached_files>", "<open_and_recently_viewed_files>", "<manually_attached_skills>",
    "<cursor_commands>", "<dynamic_tools>", "[Previous conversation summary]",
)  # fmt: skip
#: Cursor sends these as the user's query when a background task ends.
_FOLLOW_UPS = ("Briefly inform the user about the task result", "Perform any necessary follow-up actions")
#: The plan's button sends this after the plan's name.
_BUILD_ORDER = "Implement the plan as specified, it is attached for your reference. Do NOT edit the plan file itself."
_PLAN_TOOLS = ("CreatePlan", "create_plan")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_TIME = re.compile(
    r"\w+, (\w{3})\w* (\d\d?), (\d{4})(?:,| at) (\d\d?):(\d\d)\s([AP])M \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"
)


def say_query(sink: Sink, text: str, block: int | None = None) -> None:
    """A user message as the model got it."""
    before, opened, rest = text.partition("<user_query>")
    if opened:
        typed, closed, after = rest.rpartition("</user_query>")
        say_typed(sink, (typed if closed else rest).strip(), before + after if closed else before, block)
    elif text.lstrip().startswith(_WRAPPERS):
        sink.say(USER, text, block, injected=True)
    else:
        say_typed(sink, text, "", block)


def say_typed(sink: Sink, query: str, wrapper: str = "", block: int | None = None) -> None:
    typed, order, rest = query.partition(_BUILD_ORDER)
    if query.startswith(_FOLLOW_UPS):
        sink.say(USER, wrapper + query, block, injected=True)
    else:
        say_unwrapped(sink, wrapper + order + rest, typed.rstrip() if order else typed, block)


def time_in(text: str) -> str:
    """When a user message was sent, from a tag like `Monday, May 4, 2026, 1:06 PM (UTC+3)`; "" without one."""
    found = _TIME.fullmatch(between(text.partition("<user_query>")[0], "<timestamp>", "</timestamp>")[:80])
    if not found:
        return ""
    month, day, year, hour, minute, half, sign, hours, minutes = found.groups()
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    hour = int(hour) % 12 + (12 if half == "P" else 0)
    try:
        local = datetime(int(year), _MONTHS.index(month) + 1, int(day), hour, int(minute))
        return (local + offset if sign == "-" else local - offset).isoformat() + ".000Z"
    except (ValueError, OverflowError):
        return ""


def say_plan(sink: Sink, tool: str, arguments: object, block: int | None = None) -> None:
    if tool in _PLAN_TOOLS:
        sink.say(ASSISTANT, text_of(fields_of(arguments).get("plan")), block)


def answer_text(asked: object, question: object, chosen: list[object], typed: object) -> str:
    """The labels of the options that the user chose, and what they typed. `asked` is the call's arguments."""
    questions = map(fields_of, items_of(fields_of(asked).get("questions")))
    options = [option for each in questions if each.get("id") == question for option in items_of(each.get("options"))]
    labels = {text_of(fields_of(option).get("id")): text_of(fields_of(option).get("label")) for option in options}
    words = [labels.get(key) or key for key in map(text_of, chosen)]
    return ", ".join(filter(None, [*words, text_of(typed)]))
