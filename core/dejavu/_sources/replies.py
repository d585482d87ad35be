"""The forms that a reply takes besides a report in prose: a plan, or JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

from dejavu._base.model import TOOL_CALL, Event
from dejavu._sources.content import argument_text

_LONGEST_JSON_CHARS = 100_000
_PRIORITY = re.compile(r"^\[(\w{1,10})\] ")
#: With these an agent puts a plan before the user, whatever their case and underscores.
_PLAN_TOOLS = ("exitplanmode", "exitspecmode", "createplan")
_PLAN_HEADING = re.compile(
    r"(?:#{1,3} |\*\*)(?:(?:\w{1,20} )?plan ?(?:[:—–]|- |for |to |\*\*|$)|[^\n]{1,120}(?:[:—–-]|implementation) plan$)",
    re.I | re.M,
)
#: A plan that Codex proposes has a title, and ends with these sections.
_PLAN_SECTIONS = (
    re.compile(r"^(?:#{2,3} |\*\*)Test", re.M),
    re.compile(r"^(?:#{2,3} |\*\*)(?:\w{1,20} )?Assumptions", re.M | re.I),
)


def is_plan_tool(name: str) -> bool:
    return name.replace("_", "").lower() in _PLAN_TOOLS


def proposes_plan(reply: Event, around: Iterable[Event]) -> bool:
    """Whether a reply is a plan: it went through a tool for plans, or is headed as one."""
    text = reply.text.strip()
    if _PLAN_HEADING.match(text) or (text.startswith(("#", "**")) and all(it.search(text) for it in _PLAN_SECTIONS)):
        return True
    calls = (call for call in around if call.kind == TOOL_CALL and is_plan_tool(call.name))
    for call in calls:
        # A call that only names the plan's file gets the plan in its result.
        if text in argument_text(call.input) or (0 < reply.index - call.index <= 2 and text.startswith("#")):
            return True
    return False


def as_prose(reply: str) -> str:
    """A reply in JSON, as a review's verdict often is, by its phrases. Any other as it is."""
    if not reply.lstrip().startswith("{") or len(reply) > _LONGEST_JSON_CHARS:
        return reply
    try:
        values = argument_text(json.loads(reply))
    except (ValueError, RecursionError):
        return reply
    phrases = (_PRIORITY.sub(r"\1: ", line) for line in values.split("\n") if " " in line)
    return "\n\n".join(phrases) or reply
