"""What an export holds, whatever its format. Credentials are masked here, before anything is cut or laid out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import THINKING, Event
from dejavu._base.results import omit_empty
from dejavu._base.text.amounts import plural
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import shorten
from dejavu._features.export.results import ExportDocument
from dejavu._sessions.cards import project_named, title_of
from dejavu._sessions.marks import marks_of
from dejavu._sessions.transcript import Transcript
from dejavu._sessions.window import TOOL_KINDS, event_json, view_json
from dejavu._sources import SOURCES

VERSION = 1
_TITLE_CHARS = 100
_BODY_KEYS: Final = ("text", "input", "output")


def chosen_events(loaded: Transcript, ranges: Sequence[range]) -> list[Event]:
    return [event for event in loaded.events if not ranges or any(event.index in numbers for numbers in ranges)]


def document_of(
    env: Environment, loaded: Transcript, *, thinking: bool, tools: bool, ranges: Sequence[range] = ()
) -> ExportDocument:
    session = loaded.session
    marks = marks_of(env, loaded.session)
    hidden = [*([] if thinking else [THINKING]), *([] if tools else TOOL_KINDS)]
    chosen = chosen_events(loaded, ranges)
    if ranges and not chosen:
        raise DejavuError(
            f"the session has none of those events: it has {plural(len(loaded.events), 'event')}, from #0"
        )
    events = [event_json(event) for event in chosen if event.kind not in hidden]
    if not events:
        raise DejavuError(f"{session.locator} has no events to export")
    title = title_of(env, session, marks) or f"{SOURCES[session.source].title} session"
    masked = 0
    if masker := env.redactor.of(session):
        for event in events:
            unmasked = event.copy()
            for key in _BODY_KEYS:
                if key in event:
                    event[key] = masker.value(event[key])
            masked += event != unmasked
    times = [event["timestamp"] for event in events if "timestamp" in event]
    document: ExportDocument = {
        "version": VERSION,
        "title": shorten(one_line(title), _TITLE_CHARS),
        **view_json(env, loaded),
        "id": session.full_id,
        "address": session.address,
        "branch": session.branch,
        "started": min(times, default=""),
        "ended": max(times, default=""),
        "redacted": env.redactor.is_on,
        "maskedEvents": masked,
        "events": events,
    }
    return omit_empty(document, "address", "branch", "started", "ended")


def facts_of(document: ExportDocument) -> list[tuple[str, str]]:
    """What a page says of the session before its events. The transcript's path is left out: pages get shared."""
    times = dict.fromkeys(map(time_of, (document.get("started", ""), document.get("ended", ""))))
    masking = "Detected credentials are masked" if document["redacted"] else "Not masked"
    facts = [
        ("Agent", SOURCES[document["source"]].title),
        ("Project", project_named(document)),
        ("Branch", document.get("branch", "")),
        ("Time (UTC)", " to ".join(times)),
        ("Address", document.get("address", "")),
        ("Secrets", masking),
    ]
    return [(name, one_line(value)) for name, value in facts if value]


def time_of(timestamp: str) -> str:
    return one_line(timestamp[:16].replace("T", " "))
