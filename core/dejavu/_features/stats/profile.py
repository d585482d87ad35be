"""`profile`: how sessions used their tools, in numbers that quote none of their text."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, at_least
from dejavu._base.model import TOOL_CALL, TOOL_RESULT, Event, Session
from dejavu._base.results import omit_empty
from dejavu._base.text.units import length
from dejavu._base.times import to_epoch
from dejavu._features.stats.results import (
    Diagnostic,
    Measurements,
    Profile,
    ProfiledCall,
    RepeatedCall,
    SessionProfile,
    ToolTotals,
)
from dejavu._features.stats.script_calls import call_sites
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.filters import Filters
from dejavu._sessions.cards import place
from dejavu._sessions.locate import is_locator, locate
from dejavu._sessions.transcript import load_transcript

VERSION = 1
SESSIONS = 10
OVERSIZED_CHARS = 10_000
_OBSERVATION = re.compile(r"(?:^|[._])(?:wait|write_stdin|sleep|wait_agent)\Z")
_WRAPPERS = ("exec", "functions.exec")
_LIMITATIONS = (
    "Nested call sites are read from a script's text, so aliases, loops, templates and computed names skew the count.",
    "A repeated call or a wait may have had a good reason.",
    "Sizes are characters, not tokens. Error flags miss some failures, and latency includes time spent waiting.",
    "Only the active branch is measured, and no prompt, input or output is included.",
)
_PROJECT_LIMITATION = "Sessions are chosen by the date of their last message, but measured whole."


def profile_sessions(
    env: Environment, names: Sequence[str], threshold: int = OVERSIZED_CHARS, use_index: bool = True
) -> Profile:
    sessions: dict[str, tuple[str, Session]] = {}
    problems: list[Diagnostic] = []
    for name in dict.fromkeys(names):
        try:
            located = locate(env, name, use_index)
            sessions.setdefault(located.session.locator, (located.path, located.session))
        except DejavuError as error:
            if not is_locator(name):
                raise
            problems.append({"path": name, "error": str(error)})
    return _report(env, list(sessions.values()), threshold, problems)


def profile_project(
    env: Environment, filters: Filters, limit: int = SESSIONS, threshold: int = OVERSIZED_CHARS
) -> Profile:
    at_least(1, limit=limit)

    def question(view: IndexView) -> list[Session]:
        found = (session for session in view.all() if session.messages and filters.admits(session))
        return [session for session in found if filters.covers(session.last_active)]

    sessions, refreshed = query_index(env, filters.sources, question, use_index=filters.use_index, needs_store=False)
    sessions.sort(key=lambda session: session.last_active, reverse=True)
    problems: list[Diagnostic] = [{"path": store["path"], "error": store["error"]} for store in refreshed.skipped]
    return _report(env, [(session.locator, session) for session in sessions[:limit]], threshold, problems) | {
        "matchedSessions": len(sessions),
        "omittedSessions": len(sessions[limit:]),
        "limitations": [*_LIMITATIONS, _PROJECT_LIMITATION],
    }


def _report(
    env: Environment, sessions: list[tuple[str, Session]], threshold: int, problems: list[Diagnostic]
) -> Profile:
    at_least(1, threshold=threshold)
    profiles: list[SessionProfile] = []
    diagnostics = list(problems)
    for path, session in sessions:
        try:
            loaded = load_transcript(session)
        except DejavuError as error:
            diagnostics.append({"path": path, "error": str(error)})
            continue
        if loaded.session.problem and not loaded.events:
            diagnostics.append({"path": path, "error": loaded.session.problem})
            continue
        profiles.append(
            {"path": path, "source": session.source, **place(env, loaded.session), **measure(loaded.events, threshold)}
        )
    return {
        "version": VERSION,
        "sessions": profiles,
        "oversizedThreshold": threshold,
        "diagnostics": diagnostics,
        "matchedSessions": len(sessions) + len(problems),
        "omittedSessions": 0,
        "limitations": list(_LIMITATIONS),
    }


def measure(events: list[Event], threshold: int) -> Measurements:
    calls: list[ProfiledCall] = []
    results: list[Event] = []
    by_id: dict[str, ProfiledCall] = {}
    identical: dict[tuple[str, str], list[int]] = {}
    tools: dict[str, ToolTotals] = {}
    for event in events:
        if event.kind == TOOL_CALL:
            twins = identical.setdefault((event.name, json.dumps(event.input, sort_keys=True)), [])
            calls.append(_call(event))
            if twins:
                calls[-1]["repeatOf"] = twins[0]
            twins.append(event.index)
            by_id[event.call_id] = calls[-1]
            blank: ToolTotals = {"name": event.name, "calls": 0, "outputCharacters": 0, "errorFlaggedResults": 0}
            tools.setdefault(event.name, blank)["calls"] += 1
        elif event.kind == TOOL_RESULT:
            results.append(event)
            if event.call_id and (call := by_id.get(event.call_id)):
                _add_result(call, tools[call["tool"]], event)

    sizes = [length(result.text) for result in results]
    wrappers = [call for call in calls if call["tool"] in _WRAPPERS]
    repeats: list[RepeatedCall] = [
        {"tool": name, "eventIds": numbers} for (name, _), numbers in identical.items() if len(numbers) > 1
    ]
    metrics = {
        "toolCalls": len(calls),
        "toolResults": len(results),
        "repeatedCalls": len(calls) - len(identical),
        "errorFlaggedResults": sum(result.is_error for result in results),
        "outputCharacters": sum(sizes),
        "oversizedResults": sum(size > threshold for size in sizes),
        "unmatchedResults": len(results) - sum(len(call["resultEventIds"]) for call in calls),
        "callsWithoutResults": sum(not call["resultEventIds"] for call in calls),
        "observationCalls": sum(tool["calls"] for name, tool in tools.items() if _OBSERVATION.search(name)),
        "wrapperCalls": len(wrappers),
        "nestedCallSites": sum(len(call["nestedCallSites"]) for call in wrappers),
        "wrappersWithoutRecognizedSites": sum(not call["nestedCallSites"] for call in wrappers),
    }
    return {
        "metrics": metrics,
        "tools": sorted(tools.values(), key=lambda tool: (-tool["calls"], tool["name"].lower(), tool["name"])),
        "repeats": sorted(repeats, key=lambda group: -len(group["eventIds"])),
        "calls": calls,
    }


def _call(event: Event) -> ProfiledCall:
    is_script = event.name in _WRAPPERS and isinstance(event.input, str)
    call: ProfiledCall = {
        "eventId": event.index,
        "tool": event.name,
        "timestamp": event.timestamp,
        "resultEventIds": [],
        "outputCharacters": 0,
        "errorFlagged": False,
        "nestedCallSites": call_sites(event.input) if is_script else [],
    }
    return omit_empty(call, "timestamp")


def _add_result(call: ProfiledCall, tool: ToolTotals, result: Event) -> None:
    if not call["resultEventIds"]:
        start = to_epoch(call.get("timestamp", ""))
        end = to_epoch(result.timestamp)
        if start is not None and end is not None and end >= start:
            call["firstResultLatencyMs"] = round((end - start) * 1000)
    call["resultEventIds"].append(result.index)
    call["errorFlagged"] |= result.is_error
    tool["errorFlaggedResults"] += result.is_error
    for total in (call, tool):
        total["outputCharacters"] += length(result.text)
