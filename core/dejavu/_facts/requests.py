"""Which prompt asked for what a session did: the one rule for it. Beyond `assents`, it knows English only."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple, TypedDict

from dejavu._base.text.matching import word_set
from dejavu._facts.prose import assents
from dejavu._facts.rows import CommitRow, EditRow, PromptRow
from dejavu._sources.activity import is_plan

_LONGEST_GO_AHEAD_CHARS = 120
#: With these one says to start or go on, points at what was proposed or asks what to make of it, and says how to hand
#: it in. None names a thing to change, as "lint" or "readme" would.
_GO_AHEAD_WORDS = word_set("""
    about above add agree agreed alright also an apply approach approve approved are as at back be begin branch build
    but can carry change changes commit commits committing could create don't dont each else everything execute
    finish finished first fix fixes follow from going got had have i i'd i'm if implement implementation in individual
    is it's just last left like logical make meaningful more necessary need needed new no not of off once one ones open
    opinion option or out over part per phase pick plan pr push rather ready recommendation recommended remaining rest
    resume retry same second separate should small sorry start step steps still suggest suggested suggestion
    suggestions task tasks that's thats these think third those through time until up way we were what what's whats
    when where will work working worth would yea your
""")
_WORD = re.compile(r"[\w']+")


class Request(NamedTuple):
    #: The prompt that says what was wanted.
    asked: PromptRow
    #: The last prompt before the event, if that is a later one which only lets the work go on.
    go_ahead: PromptRow | None


class RequestRows(TypedDict):
    """The part of a session's rows that the rule goes by."""

    prompts: list[PromptRow]
    #: These two matter only if a prompt `orders_commit`.
    edits: list[EditRow]
    commits: list[CommitRow]


def request_behind(rows: RequestRows, event: int) -> Request | None:
    """For an event of the active branch. None if no prompt came before it.

    Where nothing but go-aheads can have asked for it, the work was the agent's own idea, and the last one is named.
    """
    prompts = rows["prompts"]
    last = bisect_right(prompts, event, key=itemgetter("event")) - 1
    at = last
    while at >= 0 and is_go_ahead(prompts[at]["text"]):
        at -= 1
    if at < 0 <= last and is_plan(prompts[0]["text"]):  # What asked for the plan is in another session.
        at = 0
    if at in (-1, last) or _was_handed_in(rows, prompts[at], prompts[at + 1 : last + 1], event):
        return Request(prompts[last], None) if last >= 0 else None
    return Request(prompts[at], prompts[last])


def rewound_request(prompts: list[str]) -> str:
    """Among the prompts before an event of a branch that was left, which has no rows."""
    return next((text for text in reversed(prompts) if not is_go_ahead(text)), prompts[-1] if prompts else "")


def orders_commit(prompt: PromptRow) -> bool:
    return "commit" in prompt["text"].lower() and is_go_ahead(prompt["text"])


def _was_handed_in(rows: RequestRows, asked: PromptRow, go_aheads: list[PromptRow], event: int) -> bool:
    """Whether the request's edits were made, and then committed at the user's word, all before the event."""
    edits = rows["edits"]
    first = bisect_left(edits, asked["position"], key=itemgetter("position"))
    later = (prompt for prompt in go_aheads if first < len(edits) and prompt["position"] > edits[first]["position"])
    order = next(filter(orders_commit, later), None)
    return order is not None and any(order["event"] < commit["event"] < event for commit in rows["commits"])


@lru_cache(4096)
def is_go_ahead(prompt: str) -> bool:
    """Whether it names nothing to change, as "yes, fix it", "try again" and "commit this" do, or approves a plan."""
    if assents(prompt) or is_plan(prompt):
        return True
    is_command = prompt.startswith(("/", "$")) and not prompt.startswith("commit", 1)
    if is_command or len(prompt) > _LONGEST_GO_AHEAD_CHARS:
        return False
    return all(word in _GO_AHEAD_WORDS or assents(word) for word in _WORD.findall(prompt.lower().replace("’", "'")))
