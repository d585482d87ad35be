"""`show`: a session's messages, without reasoning or tool output."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable

from dejavu._base.credentials.redactor import terms_in
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, at_least
from dejavu._base.model import ASSISTANT, TOOL_CALL, USER, Event, Session
from dejavu._base.paths import below_home
from dejavu._base.text.inert import one_line
from dejavu._base.text.matching import contains
from dejavu._base.text.units import centred, head, length, shorten
from dejavu._sessions.cards import provenance
from dejavu._sessions.locate import locate
from dejavu._sessions.transcript import load_transcript
from dejavu._sessions.window import warn_of_damage
from dejavu._sources.content import argument_text
from dejavu._sources.tools import describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sessions.results import Shown, ShownMessage

DEFAULT_MAX_CHARS = 700
NEIGHBOURS = 3
_CALL_CHARS = 100
GAP: ShownMessage = {"role": "…", "text": "[messages omitted]"}


def show(
    env: Environment,
    name: str,
    *,
    max_chars: int | None = DEFAULT_MAX_CHARS,
    around: str | None = None,
    context: int = NEIGHBOURS,
    tools: bool = True,
    use_index: bool = True,
) -> Shown:
    at_least(1, max_chars=max_chars)
    at_least(0, context=context)
    if around is not None and not around.strip():
        raise DejavuError("--around needs a term")
    located = locate(env, name, use_index)
    loaded = load_transcript(located.session)
    warn_of_damage(env, loaded)
    messages = messages_of(loaded.events, (lambda call: _summary(env, loaded.session, call, around)) if tools else None)
    if not messages:
        raise DejavuError(f"{located.path} has no messages")
    if around is not None:
        places = [at for at, message in enumerate(messages) if contains(message["text"], around)]
        messages = _near(messages, places, context)
        if not messages:
            raise DejavuError(f"no message in {located.path} contains {around!r}")
    elif located.event is not None:
        starts = [message.get("event", 0) for message in messages]
        messages = _near(messages, [max(0, bisect_right(starts, located.event) - 1)], context)
    for message in messages:
        if message is not GAP:
            message["text"] = env.redactor.text(message["text"], loaded.session)
        if max_chars and message is not GAP:
            message["text"] = _capped(message["text"], max_chars, around)
    return {
        "path": located.path,
        "source": loaded.session.source,
        **provenance(loaded.session),
        "messageCount": len(messages),
        "messages": messages,
    }


def _summary(env: Environment, session: Session, call: Event, term: str | None) -> str:
    """Its command, file or topic on one line, or all of its input where that holds the term."""
    if term and contains(arguments := argument_text(call.input), term):
        return f"[tool: {call.name}] {arguments}"
    use = describe(call.name, call.input)
    summary = use.summary
    if use.kind in ("read", "edit") and session.cwd:
        summary = ", ".join(below_home(path, session.cwd) for path in use.paths)
    summary = one_line(env.redactor.of(session).text(summary))
    return f"[tool: {call.name}] {shorten(summary, _CALL_CHARS)}".rstrip()


def messages_of(events: Iterable[Event], summarise_call: Callable[[Event], str] | None) -> list[ShownMessage]:
    """One message for each record, of its text and, unless there is no way to word them, its calls."""
    records: dict[tuple[object, str], tuple[int, list[str]]] = {}
    for event in events:
        record = event.ref.get("messageId", event.position) if event.ref else event.position
        if event.kind in (USER, ASSISTANT):
            records.setdefault((record, event.kind), (event.index, []))[1].append(event.text)
        elif event.kind == TOOL_CALL and summarise_call:
            records.setdefault((record, ASSISTANT), (event.index, []))[1].append(summarise_call(event))
    return [
        {"role": role, "text": "\n".join(texts).strip(), "event": number}
        for (_, role), (number, texts) in records.items()
    ]


def _near(messages: list[ShownMessage], places: list[int], context: int) -> list[ShownMessage]:
    kept = {near for at in places for near in range(max(0, at - context), min(len(messages), at + context + 1))}
    shown: list[ShownMessage] = []
    for at, message in enumerate(messages if kept else ()):
        if at in kept:
            shown.append(message)
        elif not shown or shown[-1] is not GAP:
            shown.append(GAP)
    return shown


def _capped(text: str, cap: int, term: str | None) -> str:
    if length(text) <= cap:
        return text
    terms = terms_in(text, [term]) if term else []
    return centred(text, terms, cap)[0] if terms and contains(text, terms[0]) else head(text, cap) + " [...]"
