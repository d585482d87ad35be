"""`show`: a session's messages, without reasoning or tool output."""

from __future__ import annotations

from dejavu._base.errors import DejavuError, at_least
from dejavu._base.model import ASSISTANT, TOOL_CALL, USER
from dejavu._base.text.matching import contains
from dejavu._base.text.units import centred, head, length
from dejavu._sessions.cards import provenance
from dejavu._sessions.locate import locate
from dejavu._sessions.transcript import load_transcript
from dejavu._sessions.window import warn_of_damage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from dejavu._base.environment import Environment
    from dejavu._base.model import Event, Json

DEFAULT_MAX_CHARS = 700
NEIGHBOURS = 3
GAP = {"role": "…", "text": "[messages omitted]"}


def show(
    env: Environment,
    name: str,
    *,
    max_chars: int | None = DEFAULT_MAX_CHARS,
    around: str | None = None,
    tools: bool = True,
    use_index: bool = True,
) -> Json:
    at_least(1, max_chars=max_chars)
    if around is not None and not around.strip():
        raise DejavuError("--around needs a term")
    located = locate(env, name, use_index)
    loaded = load_transcript(located.session)
    warn_of_damage(env, loaded)
    messages = messages_of(loaded.events, (lambda call: f"[tool: {call.name}]") if tools else None)
    if not messages:
        raise DejavuError(f"{located.path} has no messages")
    if around is not None:
        messages = _around(messages, around)
        if not messages:
            raise DejavuError(f"no message in {located.path} contains {around!r}")
    if max_chars is not None:
        messages = [
            {**it, "text": it["text"] if it is GAP else _capped(it["text"], max_chars, around)} for it in messages
        ]
    about = {"path": located.path, "source": loaded.session.source, **provenance(loaded.session)}
    return about | {"messageCount": len(messages), "messages": messages}


def messages_of(events: Iterable[Event], summarise_call: Callable[[Event], str] | None) -> list[Json]:
    """One message for each record, of its text and, unless there is no way to word them, its calls."""
    records: dict[tuple[object, str], list[str]] = {}
    for event in events:
        record = event.ref.get("messageId", event.position) if event.ref else event.position
        if event.kind in (USER, ASSISTANT):
            records.setdefault((record, event.kind), []).append(event.text)
        elif event.kind == TOOL_CALL and summarise_call:
            records.setdefault((record, ASSISTANT), []).append(summarise_call(event))
    return [{"role": role, "text": "\n".join(texts).strip()} for (_, role), texts in records.items()]


def _around(messages: list[Json], term: str) -> list[Json]:
    matching = (at for at, message in enumerate(messages) if contains(message["text"], term))
    kept = {near for at in matching for near in range(at - NEIGHBOURS, at + NEIGHBOURS + 1)}
    shown: list[Json] = []
    for at, message in enumerate(messages if kept else ()):
        if at in kept:
            shown.append(message)
        elif not shown or shown[-1] is not GAP:
            shown.append(GAP)
    return shown


def _capped(text: str, cap: int, term: str | None) -> str:
    if length(text) <= cap:
        return text
    return centred(text, [term], cap)[0] if term and contains(text, term) else head(text, cap) + " [...]"
