"""What comes back from a model or a service, none of which is trusted."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

from dejavu._base.credentials.detector import mask_secrets
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import shorten

_QUOTED_CHARS = 300


@dataclass(frozen=True, slots=True)
class ModelAnswer:
    text: str
    #: `inputTokens` and `outputTokens`, if they were reported.
    usage: dict[str, int] | None = None


def parse_json(data: str | bytes) -> Any:
    """None for what is not JSON."""
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None


def dig(value: Any, *path: str | int) -> Any:
    """`value[a][b]…`, or None wherever the shape is not the expected one."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def dig_list(value: Any, *path: str | int) -> list[Any]:
    """As `dig`, for what should be a list: an empty one if it is not."""
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def is_number(value: object) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool) and abs(value) < 1e30


def usage_from(counts: Any, input_key: str, output_key: str) -> dict[str, int] | None:
    """Some providers leave out a count of zero."""
    given = {"inputTokens": dig(counts, input_key), "outputTokens": dig(counts, output_key)}
    if not any(map(is_number, given.values())):
        return None
    return {name: int(count) if is_number(count) else 0 for name, count in given.items()}


def quoted(complaint: object) -> str:
    """A service's own words, fit for one line of an error. Services echo keys."""
    return shorten(one_line(mask_secrets(complaint)), _QUOTED_CHARS) if isinstance(complaint, str) else ""
