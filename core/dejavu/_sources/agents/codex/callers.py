"""What is known of a call's work so far, and which script a record of work belongs to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from dejavu._base.text.jsontext import compact
from dejavu._sources.agents.codex.outcomes import Report, Request


@dataclass(slots=True)
class Execution:
    """One command, whose output may come in several pieces."""

    request: Request
    outputs: list[str] = field(default_factory=list)
    code: int | None = None
    #: Of the record that last told of it.
    position: int = 0
    timestamp: str = ""


@dataclass(slots=True)
class Caller:
    id: str
    timestamp: str
    #: The thread's, when the call was made.
    folder: str
    script: str = ""
    requests: list[Request] = field(default_factory=list)
    #: No output has told of its end. A script goes on after it yields, and even after an interruption.
    is_open: bool = True
    has_output: bool = False
    ended: str = ""
    #: What Codex recorded. A direct call's record is `held` until its outputs are there to complete it.
    commands: list[str] = field(default_factory=list)
    held: Execution | None = None
    has_patches: bool = False
    #: What counts if it recorded nothing.
    shown: list[Execution] = field(default_factory=list)
    may_have_run: bool = True
    may_have_patched: bool = False


def script_of(scripts: Sequence[Caller], command: str, started: str) -> Caller | None:
    """A record does not name its script, so that is told by when it started and what the scripts spell out."""
    then = [it for it in scripts if it.timestamp <= started and (it.is_open or started <= it.ended)] if started else []
    spellings = (command, compact(command)[1:-1]) if command else ("apply_patch",)

    def likelihood(script: Caller) -> tuple[bool, ...]:
        asked = sum(request.command == command for request in script.requests) if command else 0
        is_awaited = asked > script.commands.count(command)
        is_open = script.is_open
        is_named = is_open and any(spelling in script.script for spelling in spellings)
        is_current = is_open and not script.has_output
        return is_awaited and is_open, is_named and is_current, is_awaited, is_named, is_current, is_open

    return max(reversed(then or scripts), key=likelihood, default=None)


def paired(script: Caller, reports: list[Report]) -> list[tuple[Request, Report]]:
    """Each printed result with what it answers, taking a script to print in the order in which it asks.

    Empty if that cannot be told.
    """
    starts = [request for request in script.requests if not request.is_wait][len(script.shown) :]
    waits = [request for request in script.requests if request.is_wait]
    if len(script.requests) == len(reports) and not script.shown:
        return list(zip(script.requests, reports, strict=True))
    if len(starts) <= 1 and waits and all(report.process for report in reports[:-1]):  # A loop that polls.
        return [(starts.pop() if starts else waits[0], report) for report in reports]
    is_part = len(starts) > len(reports) and (script.is_open or script.shown)
    return list(zip(starts, reports, strict=False)) if not waits and (is_part or len(starts) == len(reports)) else []
