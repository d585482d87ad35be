"""The places at which edits changed a file, and how one is worded as a step."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby

from dejavu._base.code.words import LEAST_SHARED, likeness
from dejavu._base.paths import below_home
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import shorten
from dejavu._sources.edits import FileEdit, absolute_path

_LINE_CHARS = 140
#: A side of a hunk is shown whole up to this size.
_WHOLE_LINES = 4
_WHOLE_CHARS = 260
_LEAD_CHARS = 30
#: Only this much of an edit is looked at.
_MOST_DIFF_LINES = 1500
_COMMENT = re.compile(r"//|# |#$|/\*|\* |\*/")


@dataclass(frozen=True, slots=True)
class Hunk:
    #: Relative to the session's folder, if it lies within.
    path: str
    #: Masked, without indentation, and without lines that only moved or were spaced anew.
    removed: tuple[str, ...]
    added: tuple[str, ...]
    #: The file was written whole, so `added` is all of it.
    is_file: bool = False

    @property
    def size(self) -> int:
        return len(self.removed) + len(self.added)

    @property
    def is_short(self) -> bool:
        """Whether a step can show all of its code."""
        sides = _code(self.removed), _code(self.added)
        return all(len(side) <= _WHOLE_LINES and sum(map(len, side)) <= _WHOLE_CHARS for side in sides)

    @property
    def is_comment(self) -> bool:
        return all(map(_COMMENT.match, self.removed + self.added))


def hunks_of(edits: Iterable[FileEdit], cwd: str, mask: Callable[[str], str]) -> list[Hunk]:
    hunks = []
    for edit in edits:
        path = one_line(mask(below_home(absolute_path(edit.path, cwd), cwd.replace("\\", "/"))))
        diff = mask("\n".join(edit.diff[:_MOST_DIFF_LINES])).split("\n")
        for is_change, run in groupby(diff, key=lambda line: line[:1] in ("-", "+")):
            lines = [(line[0], one_line(line[1:])) for line in run] if is_change else []
            old = [code for sign, code in lines if sign == "-" and code]
            new = [code for sign, code in lines if sign == "+" and code]
            kept = set(old).intersection(new)
            removed = tuple(code for code in old if code not in kept)
            added = tuple(code for code in new if code not in kept or not any(map(str.isalnum, code)))
            if removed or not kept.issuperset(added):
                hunks.append(Hunk(path, removed, added, edit.action == "write"))
    return hunks


def net_change(hunks: Iterable[Hunk]) -> list[Hunk]:
    """A hunk that a later one rewrote is merged with it, and one that was undone is gone."""
    result: dict[int, Hunk] = {}
    by_outcome: dict[tuple[str, tuple[str, ...]], int] = {}
    for at, hunk in enumerate(dict.fromkeys(hunks)):
        earlier = by_outcome.pop((hunk.path, hunk.removed), None) if hunk.removed else None
        removed = hunk.removed if earlier is None else result.pop(earlier).removed
        if removed != hunk.added:
            result[at] = Hunk(hunk.path, removed, hunk.added, hunk.is_file)
            by_outcome[hunk.path, hunk.added] = at
    return list(result.values())


def worded(hunk: Hunk, relevance: Callable[[str], float]) -> str:
    """A short hunk whole; of a longer one the most relevant line, with what took its place."""
    if hunk.is_short:
        removed, added = (_code(side) for side in (hunk.removed, hunk.added))
        if hunk.is_comment or removed == added:
            removed = hunk.removed[:_WHOLE_LINES]
            added = hunk.added[:_WHOLE_LINES]
        if max(len(removed), len(added)) > 1:
            return f"edit {hunk.path}: {_change(' ⏎ '.join(removed), ' ⏎ '.join(added))}"
        return f"edit {hunk.path}: {_change(*_clipped(''.join(removed), ''.join(added)))}"
    old, new = focus(hunk, relevance)
    return f"edit {hunk.path}: {_change(*_clipped(old, new))} (+{len(hunk.added)} -{len(hunk.removed)} lines)"


def focus(hunk: Hunk, relevance: Callable[[str], float]) -> tuple[str, str]:
    """The most relevant line, and the line on the other side that is most like it, if any is."""
    removed = _code(hunk.removed)
    added = _code(hunk.added)
    old = max(removed, key=relevance, default="")
    new = max(added, key=relevance, default="")
    if old and (not new or relevance(old) >= relevance(new)):
        return old, _counterpart(old, added)
    return _counterpart(new, removed), new


def _counterpart(line: str, others: tuple[str, ...]) -> str:
    words = set(re.findall(r"\w+", line))
    shares = {other: likeness(words, set(re.findall(r"\w+", other))) for other in others}
    return max((other for other in shares if shares[other] >= LEAST_SHARED), key=shares.__getitem__, default="")


def _code(lines: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(line for line in lines if not _COMMENT.match(line))


def _clipped(old: str, new: str) -> tuple[str, str]:
    """Long lines are shown from shortly before they differ."""
    differing = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    same = next(differing, min(len(old), len(new)))
    if max(len(old), len(new)) > _LINE_CHARS and same > 2 * _LEAD_CHARS:
        old = "…" + old[same - _LEAD_CHARS :]
        new = "…" + new[same - _LEAD_CHARS :]
    return shorten(old, _LINE_CHARS), shorten(new, _LINE_CHARS)


def _change(old: str, new: str) -> str:
    if old and new:
        return f"`{old}` → `{new}`"
    return f"add `{new}`" if new else f"remove `{old}`"
