"""Turning a command's JSON into a tool's answer, which a model will read and pay for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from dejavu._errors import DejavuError
from dejavu._secrets.detector import find_spans, mask_secrets
from dejavu._text.jsontext import compact
from dejavu._text.matching import to_utf8
from dejavu._text.units import shorten

if TYPE_CHECKING:
    from dejavu._session import Json

MAX_ANSWER_CHARS = 40_000
_MAX_REQUEST_CHARS = 1000
_MAX_PROBLEMS = 5
#: Of no use to a model.
_DROPPED_KEYS = frozenset(("ref", "callId", "elapsedMs", "storeTimings", "truncated"))


def answer(result: Json, warnings: list[str]) -> str:
    """Compact JSON with credentials masked, and never longer than `MAX_ANSWER_CHARS`."""
    result = _trimmed(result | ({"warnings": warnings} if warnings else {}))
    data = to_utf8(compact(result))
    text = to_utf8(compact(_masked(result))).decode() if find_spans(data) else data.decode()
    if len(text) > MAX_ANSWER_CHARS:
        raise DejavuError(f"the answer would be over {MAX_ANSWER_CHARS} characters: ask for a smaller limit or budget")
    return text


def _trimmed(value: Any, key: str = "") -> Any:
    if key == "input":  # A tool's own keys are not ours to drop.
        return value
    if isinstance(value, dict):
        return {name: _trimmed(item, name) for name, item in value.items() if name not in _DROPPED_KEYS}
    if isinstance(value, list):
        return [_trimmed(item) for item in (value[:_MAX_PROBLEMS] if key.startswith("skipped") else value)]
    return shorten(mask_secrets(value), _MAX_REQUEST_CHARS) if key in ("lastRequest", "title") else value


def _masked(value: Any, key: str = "") -> Any:
    if key == "input" and not isinstance(value, str):  # A password is known by the key beside it.
        masked = mask_secrets(text := compact(value))
        return value if masked == text else masked
    if isinstance(value, dict):
        return {name: _masked(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_masked(item) for item in value]
    return mask_secrets(value) if isinstance(value, str) else value
