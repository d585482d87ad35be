"""Adding to a JSON document and removing from it, without touching any other character, or any comment."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from dejavu._base.text.comments import COMMENT, without_comments

#: Keys, or places in a list, from the top down.
Path = Sequence[str | int]

_BETWEEN = re.compile(r"[\s\ufeff,:]*")
_INDENT = re.compile(r"\n([ \t]++)\S")
_COMMENTS_ON_LINE = re.compile(rf"(?>[ \t]*+(?:{COMMENT}))*+")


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
    plain = without_comments(text)
    opening = _opening(plain, path)
    members = _members(plain, opening)
    indented = _INDENT.search(plain)
    step = indented[1] if indented else "  "
    line_start = ("\r\n" if "\r\n" in text else "\n") + step * (len(path) + 1)
    label = "" if key is None else f"{json.dumps(key)}: "
    new = line_start + label + json.dumps(value, indent=step, ensure_ascii=False).replace("\n", line_start)
    end = members[-1].end if members else opening + 1
    comments = _COMMENTS_ON_LINE.match(text, end)  # They stay on the line that they are about.
    at = comments.end() if comments else end
    return text[:end] + ("," if members else "") + text[end:at] + new + text[at:]


def removed(text: str, path: Path) -> str:
    plain = without_comments(text)
    members, at = _place(plain, path)
    start, end = _blank_before(text, members[at].start), members[at].end
    follows_line_comment = without_comments(text[:start] + ",").endswith(" ")
    if follows_line_comment and not text[end:].lstrip(",").startswith(("\r", "\n")):
        start = members[at].start  # Without the line break, the comment would swallow what follows.
    if at + 1 < len(members):
        comma = plain.index(",", end)
        return text[:start] + text[end:comma] + text[comma + 1 :]
    if at:
        comma = plain.index(",", members[at - 1].end)
        return text[:comma] + text[comma + 1 : start] + text[end:]
    return text[:start] + text[end:]


def holds_comment(text: str, path: Path) -> bool:
    plain = without_comments(text)
    members, at = _place(plain, path)
    span = slice(members[at].start, members[at].end)
    return text[span] != plain[span]


def _place(text: str, path: Path) -> tuple[list[_Member], int]:
    """The member at that path, as those of its container and its place among them."""
    members = _members(text, _opening(text, path[:-1]))
    return members, {member.key: at for at, member in enumerate(members)}[path[-1]]


def _blank_before(text: str, at: int) -> int:
    """Where the white space before that place starts, going back over one line break at most."""
    return len(text[:at].rstrip(" \t").removesuffix("\n").removesuffix("\r"))
