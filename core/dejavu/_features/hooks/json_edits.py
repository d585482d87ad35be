"""Adding to a JSON document and removing from it, without touching any other character."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

#: Keys, or places in a list, from the top down.
Path = Sequence[str | int]

_BETWEEN = re.compile(r"[\s\ufeff,:]*")
_INDENT = re.compile(r"\n([ \t]+)")


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


def _skip(text: str, at: int) -> int:
    gap = _BETWEEN.match(text, at)
    return gap.end() if gap else at


def _members(text: str, opening: int) -> list[_Member]:
    decode = json.JSONDecoder().raw_decode
    members: list[_Member] = []
    start = _skip(text, opening + 1)
    while text[start] not in "]}":
        key, after_key = decode(text, start) if text[opening] == "{" else (len(members), start)
        value_start = _skip(text, after_key)
        end = decode(text, value_start)[1]
        members.append(_Member(key, start, value_start, end))
        start = _skip(text, end)
    return members


def _opening(text: str, path: Path) -> int:
    at = _skip(text, 0)
    for key in path:
        at = {member.key: member.value_start for member in _members(text, at)}[key]
    return at


def added(text: str, path: Path, key: str | None, value: object) -> str:
    """With the value last in the object at that path or, without a key, in the list. `removed` undoes it exactly."""
    opening = _opening(text, path)
    members = _members(text, opening)
    indented = _INDENT.search(text)
    step = indented[1] if indented else "  "
    line_start = ("\r\n" if "\r\n" in text else "\n") + step * (len(path) + 1)
    label = "" if key is None else f"{json.dumps(key)}: "
    new = line_start + label + json.dumps(value, indent=step, ensure_ascii=False).replace("\n", line_start)
    if not members:
        return text[: opening + 1] + new + text[opening + 1 :]
    return text[: members[-1].end] + "," + new + text[members[-1].end :]


def removed(text: str, path: Path) -> str:
    opening = _opening(text, path[:-1])
    members = _members(text, opening)
    at = {member.key: at for at, member in enumerate(members)}[path[-1]]
    if at:
        return text[: members[at - 1].end] + text[members[at].end :]
    if len(members) > 1:
        return text[: members[0].start] + text[members[1].start :]
    return text[: opening + 1] + text[members[0].end :]
