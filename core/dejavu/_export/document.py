"""What an export holds, whatever its format. Credentials are masked here, before anything is cut or laid out."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from dejavu._errors import DejavuError
from dejavu._marks import marks_of
from dejavu._reading.window import TOOL_KINDS, event_json, view_json
from dejavu._search.cards import present
from dejavu._secrets.detector import find_secrets, mask_secrets
from dejavu._session import THINKING, USER
from dejavu._sources import SOURCES
from dejavu._text.inert import one_line
from dejavu._text.units import shorten

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from dejavu._environment import Environment
    from dejavu._reading.transcript import Transcript
    from dejavu._session import Json

VERSION = 1
_TITLE_CHARS = 100
_BODY_KEYS = ("text", "input", "output")
#: A shorter value may be an ordinary word elsewhere.
_DISTINCT_CHARS = 8


class _Masker:
    """A credential that its surroundings give away in one place is masked wherever it stands."""

    def __init__(self, texts: Iterable[str]) -> None:
        found = {secret.value: secret.kind for secret in find_secrets("\0".join(texts))}
        self._kinds = {value: kind for value, kind in found.items() if len(value) >= _DISTINCT_CHARS}
        self._has_short = len(self._kinds) < len(found)
        self._pattern = re.compile("|".join(map(re.escape, sorted(self._kinds, key=len, reverse=True))))

    def text(self, text: str) -> str:
        if any(value in text for value in self._kinds):
            text = self._pattern.sub(lambda match: f"[redacted {self._kinds[match[0]]}]", text)
        return mask_secrets(text) if self._has_short else text

    def title(self, title: str) -> str:
        """An agent may have made it by cutting a prompt in the middle of a credential."""
        title = mask_secrets(self.text(title))
        for value, kind in self._kinds.items():
            if (start := title.find(value[:_DISTINCT_CHARS])) >= 0:
                title = f"{title[:start]}[redacted {kind}]"
        return title

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value


def document_of(env: Environment, loaded: Transcript, *, redact: bool, thinking: bool, tools: bool) -> Json:
    session, marks = loaded.session, marks_of(env, loaded.session)
    hidden = [*([] if thinking else [THINKING]), *([] if tools else TOOL_KINDS)]
    events = [event_json(event) for event in loaded.events if event.kind not in hidden]
    if not events:
        raise DejavuError(f"{session.locator} has no events to export")
    title, masked = marks.name or session.title, 0
    if redact:
        masker = _Masker(text for event in loaded.all_events for text in (event.body, *_strings(event.input)))
        title = masker.title(title)
        for event in events:
            bodies = {key: masker.value(event[key]) for key in _BODY_KEYS if key in event}
            masked += any(body != event[key] for key, body in bodies.items())
            event.update(bodies)
    prompts = (event["text"] for event in events if event["kind"] == USER and loaded.events[event["index"]].is_speech)
    times = [event["timestamp"] for event in events if "timestamp" in event]
    return {
        "version": VERSION,
        "title": shorten(one_line(title or next(prompts, "Untitled session")), _TITLE_CHARS),
        **view_json(env, loaded),
        "id": session.full_id,
        **present(address=session.address, branch=session.branch),
        **present(started=min(times, default=""), ended=max(times, default="")),
        "redacted": redact,
        "maskedEvents": masked,
        "events": events,
    }


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def facts_of(document: Json) -> list[tuple[str, str]]:
    """What a page says of the session before its events. The transcript's path is left out: pages get shared."""
    times = dict.fromkeys(time_of(document.get(key, "")) for key in ("started", "ended"))
    masking = "Detected credentials are masked" if document["redacted"] else "Not masked"
    facts = [
        ("Agent", SOURCES[document["source"]].title),
        ("Project", document["project"]),
        ("Branch", document.get("branch", "")),
        ("Time (UTC)", " to ".join(times)),
        ("Address", document.get("address", "")),
        ("Secrets", masking),
    ]
    return [(name, one_line(value)) for name, value in facts if value]


def time_of(timestamp: str) -> str:
    return one_line(timestamp[:16].replace("T", " "))
