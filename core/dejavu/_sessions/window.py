"""`transcript`: a session's events as JSON, filtered, paged and cut to a budget."""

from __future__ import annotations

from dejavu._base.errors import DejavuError, at_least
from dejavu._base.model import ASSISTANT, THINKING, TOOL_CALL, TOOL_RESULT, USER
from dejavu._base.text.units import centred, length, shorten
from dejavu._sessions.cards import present, provenance
from dejavu._sessions.locate import locate
from dejavu._sessions.transcript import load_transcript
from dejavu._sources.discovery import project_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from dejavu._base.environment import Environment
    from dejavu._base.model import Event, Json
    from dejavu._sessions.transcript import Transcript

TOOL_KINDS = (TOOL_CALL, TOOL_RESULT)
_COUNTED = {
    USER: "user",
    ASSISTANT: "assistant",
    THINKING: "thinking",
    TOOL_CALL: "toolCalls",
    TOOL_RESULT: "toolResults",
}
_BODY_FIELDS = {TOOL_CALL: "input", TOOL_RESULT: "output"}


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
        self.max_chars, self.tool_chars, self.budget_chars, self.limit = max_chars, tool_chars, budget_chars, limit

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
) -> Json:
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
        return view | {"events": [event_json(event) for event in events]}
    return view | window_json(env, [event for event in events if event.index >= (start or 0)], caps)


def warn_of_damage(env: Environment, loaded: Transcript) -> None:
    session = loaded.session
    if session.problem:
        env.warn(f"{session.locator}: {session.problem}")
    if session.broken:
        env.warn(f"{session.locator}: skipped {session.broken} unreadable record{'s' * (session.broken > 1)}")


def view_json(env: Environment, loaded: Transcript, path: str = "") -> Json:
    """A `View` without its events."""
    counts = dict.fromkeys(_COUNTED.values(), 0)
    for event in loaded.events:
        counts[_COUNTED[event.kind]] += 1
    session = loaded.session
    return {
        "path": path or session.locator,
        "source": session.source,
        "project": project_of(session, env.home),
        **provenance(session),
        "counts": counts,
    }


def event_json(event: Event) -> Json:
    common = {"index": event.index, "kind": event.kind, **present(timestamp=event.timestamp, ref=event.ref)}
    if event.kind == TOOL_CALL:
        return common | {"name": event.name, "input": event.input} | present(callId=event.call_id)
    if event.kind == TOOL_RESULT:
        named = present(name=event.name, callId=event.call_id)
        return common | named | {"output": event.text, "isError": event.is_error} | present(exitCode=event.exit_code)
    return common | {"text": event.text} | present(injected=event.injected)


def window_json(env: Environment, events: Sequence[Event], caps: Caps, terms: Sequence[str] = ()) -> Json:
    """The `events` and `window` keys for as many of the events as fit. A cut body keeps any of the terms in view."""
    returned: list[Json] = []
    clipped: list[Json] = []
    used = 0
    for event in events:
        left = None if caps.budget_chars is None else caps.budget_chars - used
        if len(returned) == caps.limit or left == 0:
            break
        entry, field, body = event_json(event), _BODY_FIELDS.get(event.kind, "text"), event.body
        if (screened := env.mask(body)) != body:
            entry[field] = body = screened
        size, cap = length(body), min(filter(None, (caps.of(event), left)), default=None)
        if cap is not None and size > cap:
            entry[field], start = centred(body, terms, cap) if terms else (shorten(body, cap), 0)
            original, size = size, length(entry[field])
            clip = {"originalChars": original, "returnedChars": size, "startChar": start}
            clipped.append({"index": event.index, "field": field, **clip})
        used += size
        returned.append(entry)
    window = {
        "availableEvents": len(events),
        "returnedEvents": len(returned),
        "usedChars": used,
        "nextEvent": events[len(returned)].index if len(returned) < len(events) else None,
        "clipped": clipped,
    }
    return {"events": returned, "window": window}
