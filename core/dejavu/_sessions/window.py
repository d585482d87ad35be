"""`transcript`: a session's events as JSON, filtered, paged and cut to a budget."""

from __future__ import annotations

from collections.abc import Sequence

from dejavu._base.credentials.redactor import terms_in
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, at_least
from dejavu._base.model import THINKING, TOOL_CALL, TOOL_RESULT, Event, Session
from dejavu._base.text.amounts import plural
from dejavu._base.text.units import centred, length, shorten
from dejavu._sessions.cards import place, provenance
from dejavu._sessions.locate import locate
from dejavu._sessions.transcript import Transcript, load_transcript, mask_events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from dejavu._sessions.results import Clip, EventEntry, View, Window

TOOL_KINDS = (TOOL_CALL, TOOL_RESULT)
_BODY_FIELDS: dict[str, Literal["input", "output", "text"]] = {TOOL_CALL: "input", TOOL_RESULT: "output"}


class Caps:
    """Limits on a window; None is no limit."""

    def __init__(
        self,
        max_chars: int | None = None,
        tool_chars: int | None = None,
        budget_chars: int | None = None,
        limit: int | None = None,
    ) -> None:
        at_least(1, max_chars=max_chars, tool_chars=tool_chars, budget_chars=budget_chars, limit=limit)
        self.max_chars = max_chars
        self.tool_chars = tool_chars
        self.budget_chars = budget_chars
        self.limit = limit

    def __bool__(self) -> bool:
        return any((self.max_chars, self.tool_chars, self.budget_chars, self.limit))

    def of(self, event: Event) -> int | None:
        return self.tool_chars if event.kind in TOOL_KINDS else self.max_chars


def transcript(
    env: Environment,
    name: str,
    caps: Caps,
    *,
    thinking: bool = False,
    tools: bool = True,
    from_event: int | None = None,
    use_index: bool = True,
) -> View:
    at_least(0, from_event=from_event)
    located = locate(env, name, use_index)
    loaded = load_transcript(located.session)
    warn_of_damage(env, loaded)
    hidden = [*([] if thinking else [THINKING]), *([] if tools else TOOL_KINDS)]
    events = [event for event in loaded.events if event.kind not in hidden]
    if not events:
        raise DejavuError(f"{located.path} has no events to show")
    start = located.event if from_event is None else from_event
    view = view_json(env, loaded, located.path)
    if start is None and not caps:
        mask_events(events, env.redactor.of(loaded.session))
        view["events"] = [event_json(event) for event in events]
    else:
        view["events"], view["window"] = window_json(
            env, loaded.session, [event for event in events if event.index >= (start or 0)], caps
        )
    return view


def warn_of_damage(env: Environment, loaded: Transcript) -> None:
    session = loaded.session
    if session.problem:
        env.warn(f"{session.locator}: {session.problem}")
    if session.broken:
        env.warn(f"{session.locator}: skipped {plural(session.broken, 'unreadable record')}")


def view_json(env: Environment, loaded: Transcript, path: str = "") -> View:
    """Still without events."""
    session = loaded.session
    return {
        "path": path or session.locator,
        "source": session.source,
        **place(env, session),
        **provenance(session),  # type: ignore[typeddict-item]
        "counts": loaded.counts(),
        "events": [],
    }


def event_json(event: Event) -> EventEntry:
    entry: EventEntry = {"index": event.index, "kind": event.kind}
    if event.timestamp:
        entry["timestamp"] = event.timestamp
    if event.ref:
        entry["ref"] = event.ref
    if event.kind not in TOOL_KINDS:
        entry["text"] = event.text
        if event.injected:
            entry["injected"] = True
        return entry
    if event.name:
        entry["name"] = event.name
    if event.kind == TOOL_CALL:
        entry["input"] = event.input
    if event.call_id:
        entry["callId"] = event.call_id
    if event.kind == TOOL_RESULT:
        entry["output"] = event.text
        entry["isError"] = event.is_error
        if event.exit_code:
            entry["exitCode"] = event.exit_code
    return entry


def window_json(
    env: Environment, session: Session, events: Sequence[Event], caps: Caps, terms: Sequence[str] = ()
) -> tuple[list[EventEntry], Window]:
    """As many of the events as fit. A cut body keeps any of the terms in view."""
    returned: list[EventEntry] = []
    clipped: list[Clip] = []
    used = 0
    masker = env.redactor.of(session)
    for event in events:
        left = None if caps.budget_chars is None else caps.budget_chars - used
        if len(returned) == caps.limit or left == 0:
            break
        entry = event_json(event)
        field = _BODY_FIELDS.get(event.kind, "text")
        body = masker.text(event.body)
        if body != event.body:
            entry[field] = body
        size = length(body)
        cap = min(filter(None, (caps.of(event), left)), default=None)
        if cap is not None and size > cap:
            cut, start = centred(body, terms_in(body, terms), cap) if terms else (shorten(body, cap), 0)
            entry[field] = cut
            clipped.append(
                {
                    "index": event.index,
                    "field": field,
                    "originalChars": size,
                    "returnedChars": length(cut),
                    "startChar": start,
                }
            )
            size = length(cut)
        used += size
        returned.append(entry)
    return returned, {
        "availableEvents": len(events),
        "returnedEvents": len(returned),
        "usedChars": used,
        "nextEvent": events[len(returned)].index if len(returned) < len(events) else None,
        "clipped": clipped,
    }
