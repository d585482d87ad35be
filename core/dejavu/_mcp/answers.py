"""Turning a command's JSON into a tool's answer, which a model will read and pay for."""

from __future__ import annotations

from typing import Any

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Json
from dejavu._base.text.jsontext import compact
from dejavu._base.text.matching import to_utf8
from dejavu._base.text.units import shorten
from dejavu._index.remembered import learn_credentials

MAX_ANSWER_CHARS = 40_000
_MAX_REQUEST_CHARS = 1000
_MAX_PROBLEMS = 5
#: Of no use to a model.
_DROPPED_KEYS = frozenset(("ref", "callId", "elapsedMs", "storeTimings", "truncated"))
#: Their keys are not ours: a tool's arguments, and the caller's terms.
_VERBATIM_KEYS = ("input", "termCounts")


def answer(env: Environment, result: Json) -> str:
    """Compact JSON with credentials masked, and never longer than `MAX_ANSWER_CHARS`."""
    result |= {"warnings": env.warnings} if env.warnings else {}
    learn_credentials(env)
    env.redactor.document(result)
    text = to_utf8(compact(_prepared(result))).decode()
    if len(text) > MAX_ANSWER_CHARS:
        raise DejavuError(f"the answer would be over {MAX_ANSWER_CHARS} characters: ask for a smaller limit or budget")
    return text


def _prepared(value: Any, key: str = "") -> Any:
    if key in _VERBATIM_KEYS:
        return value
    if isinstance(value, dict):
        return {name: _prepared(item, name) for name, item in value.items() if name not in _DROPPED_KEYS}
    if isinstance(value, list):
        return [_prepared(item) for item in (value[:_MAX_PROBLEMS] if key.startswith("skipped") else value)]
    return shorten(value, _MAX_REQUEST_CHARS) if key in ("lastRequest", "title") and isinstance(value, str) else value
