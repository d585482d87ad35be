"""A document's events as a reader follows them: turns of steps, with each tool call beside its results."""

from __future__ import annotations

from typing import NamedTuple

from dejavu._base.model import TOOL_CALL, TOOL_RESULT, USER
from dejavu._base.text.inert import inert, one_line
from dejavu._base.text.jsontext import indented
from dejavu._base.text.units import shorten
from dejavu._features.export.results import ExportDocument
from dejavu._sessions.results import EventEntry
from dejavu._sources import SOURCES
from dejavu._sources.tools import describe

_SUMMARY_CHARS = 120


class ExportStep(NamedTuple):
    event: EventEntry
    results: list[EventEntry]

    @property
    def is_tool(self) -> bool:
        return self.event["kind"] in (TOOL_CALL, TOOL_RESULT)

    @property
    def failure(self) -> str:
        codes = [result.get("exitCode") for result in self.results if result["isError"]]
        return "" if not codes else f"exit {codes[0]}" if codes[0] else "failed"

    @property
    def name(self) -> str:
        return one_line(self.event.get("name", "tool"))

    def call(self) -> tuple[str, str, str]:
        """A line about the call, its input as inert text, and that text's language."""
        if self.event["kind"] != TOOL_CALL:
            return "", "", ""
        arguments = self.event["input"]
        use = describe(self.event["name"], arguments)
        summary = shorten(one_line(use.summary), _SUMMARY_CHARS)
        if use.diff and not use.commands:
            return summary, inert("\n".join(use.diff)), "diff"
        if isinstance(arguments, str):
            return summary, inert(arguments), ""
        if use.kind == "shell":
            return summary, inert(use.summary), "sh"
        return summary, inert(indented(arguments)), "json"


class ExportTurn(NamedTuple):
    speaker: str
    is_user: bool
    steps: list[ExportStep]


def turns_of(document: ExportDocument) -> list[ExportTurn]:
    turns: list[ExportTurn] = []
    calls: dict[str, ExportStep] = {}
    for event in document["events"]:
        kind = event["kind"]
        call_id = event.get("callId")
        if kind == TOOL_RESULT and call_id in calls:
            calls[call_id].results.append(event)
            continue
        step = ExportStep(event, [event] if kind == TOOL_RESULT else [])
        if kind == TOOL_CALL and call_id:
            calls[call_id] = step
        is_user = kind == USER and not event.get("injected")
        speaker = "User" if is_user else SOURCES[document["source"]].title
        if event.get("injected") and (not turns or turns[-1].is_user):
            speaker = ""
        if not turns or turns[-1].speaker != speaker:
            turns.append(ExportTurn(speaker, is_user, []))
        turns[-1].steps.append(step)
    return turns
