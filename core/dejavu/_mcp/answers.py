"""Turning a command's JSON into a tool's answer, which a model will read and pay for."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dejavu._base.errors import DejavuError
from dejavu._base.model import Json
from dejavu._base.text.inert import one_line
from dejavu._base.text.jsontext import compact
from dejavu._base.text.matching import to_utf8
from dejavu._base.text.units import shorten
from dejavu._sessions.masking import Masker, masked, masked_start, strings_in

MAX_ANSWER_CHARS = 40_000
_MAX_REQUEST_CHARS = 1000
_MAX_PROBLEMS = 5
#: Of no use to a model.
_DROPPED_KEYS = frozenset(("ref", "callId", "elapsedMs", "storeTimings", "truncated"))
#: `Environment.mask` masked the first three before they were cut, and the keys of the last are the caller's terms.
_VERBATIM_KEYS = ("text", "input", "output", "termCounts")


def answer(result: Json, warnings: list[str]) -> str:
    """Compact JSON with credentials masked, and never longer than `MAX_ANSWER_CHARS`."""
    result |= {"warnings": warnings} if warnings else {}
    mask = masked if Masker.of_texts(strings_in(result)) else str  # One look is much quicker than one at each string.
    text = to_utf8(compact(_prepared(result, mask))).decode()
    if len(text) > MAX_ANSWER_CHARS:
        raise DejavuError(f"the answer would be over {MAX_ANSWER_CHARS} characters: ask for a smaller limit or budget")
    return text


def _prepared(value: Any, mask: Callable[[str], str], key: str = "") -> Any:
    if key in _VERBATIM_KEYS:
        return value
    if isinstance(value, dict):
        kept = {name: _prepared(item, mask, name) for name, item in value.items() if name not in _DROPPED_KEYS}
        return kept | _cut_starts(value)
    if isinstance(value, list):
        return [_prepared(item, mask) for item in (value[:_MAX_PROBLEMS] if key.startswith("skipped") else value)]
    if not isinstance(value, str):
        return value
    value = mask(value)
    return shorten(value, _MAX_REQUEST_CHARS) if key in ("lastRequest", "title") else value


def _cut_starts(card: Json) -> Json:
    """The opening prompt was cut when it was indexed, and an agent may have cut its title from it."""
    opening = card.get("openingPrompt", "")
    title = card.get("title", "")
    cut = {"openingPrompt": opening} if opening.endswith("…") else {}
    kept = one_line(title).rstrip(".…")
    if kept and one_line(opening).startswith(kept) and one_line(opening)[len(kept) : len(kept) + 1].strip():
        cut["title"] = title
    return {key: masked_start(text) for key, text in cut.items()}
