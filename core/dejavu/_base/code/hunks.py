"""The hunks of one file's unified diff. What a line looks like is worked out only when it is asked for."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from dejavu._base.code.syntax import MAX_LINE_CHARS
from dejavu._base.code.words import Spans, changed_words, pairs

_HEADER = re.compile(r"@@(?: -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@)?")
#: Git's note of a missing line feed may stand between the two.
_REPLACEMENT = re.compile(r"(-+)\\?(\+*)")
#: Of a longer replacement, the lines are paired in stretches of so many.
_PAIRED_LINES = 100


class Hunk:
    def __init__(self, header: str, lines: Sequence[str]) -> None:
        found = _HEADER.match(header)
        #: What the header says beside its numbers, such as a function's name.
        self.title = header[found.end() :].strip() if found else ""
        #: The numbers of its first line before and after, if the header gives them.
        self.starts = (int(found[1]), int(found[2])) if found and found[1] else None
        self.lines = lines
        self.signs = "".join([line[:1] or " " for line in lines])
        self._partners: dict[tuple[int, int], dict[int, int]] = {}

    @property
    def highest_number(self) -> int:
        end = len(self.lines)
        return max(self.starts[side] + self.rank(end, side) - 1 for side in (0, 1)) if self.starts else 0

    def number(self, at: int) -> int | None:
        """A removed line's in the old file, and any other's in the new."""
        side = int(self.signs[at] != "-")
        return self.starts[side] + self.rank(at, side) if self.starts and self.signs[at] != "\\" else None

    def marks(self, at: int, shown: Callable[[str], str] = str) -> Spans:
        """The words of a changed line that its counterpart lacks, once both are `shown`."""
        partner = self._partner(at)
        if partner is None or max(len(self.lines[at]), len(self.lines[partner])) > MAX_LINE_CHARS:
            return []
        old, new = (shown(self.lines[it][1:]) for it in sorted((at, partner)))
        return changed_words(old, new)[at > partner]

    def side(self, side: int) -> list[str]:
        """The old lines (0) or the new (1). Each side is coloured by itself, since only then is it code."""
        return [line[1:] for line in self.lines if not line.startswith(("+-"[side], "\\"))]

    def rank(self, at: int, side: int) -> int:
        """How many lines of the old side (0) or the new (1) come before a line."""
        return at - self.signs.count("+-"[side], 0, at) - self.signs.count("\\", 0, at)

    @cached_property
    def _replacements(self) -> list[re.Match[str]]:
        return [found for found in _REPLACEMENT.finditer(self.signs) if found[2]]

    def _partner(self, at: int) -> int | None:
        rank = bisect_right(self._replacements, at, key=re.Match.start) - 1
        if rank < 0 or at >= (found := self._replacements[rank]).end():
            return None
        skipped = (at - found.start(1 if at < found.end(1) else 2)) // _PAIRED_LINES * _PAIRED_LINES
        if (rank, skipped) not in self._partners:
            old, new = (range(*found.span(group))[skipped : skipped + _PAIRED_LINES] for group in (1, 2))
            texts = ([self.lines[it][1:MAX_LINE_CHARS] for it in side] for side in (old, new))
            forward = {old[one]: new[other] for one, other in pairs(*texts)}
            self._partners[rank, skipped] = forward | {other: one for one, other in forward.items()}
        return self._partners[rank, skipped].get(at)


def hunks_of(diff: Sequence[str]) -> Iterator[Hunk]:
    """Lines before any `@@` are a hunk without numbers, unless they are the file's header."""
    headers = [at for at, line in enumerate(diff) if line.startswith("@@")]
    lead = diff[: headers[0]] if headers else diff
    is_file_header = [line[:4] for line in lead] == ["--- ", "+++ "] and headers and diff[2].startswith("@@ -")
    if lead and not is_file_header and not lead[0].startswith("diff "):
        yield Hunk("", lead)
    for start, end in zip(headers, [*headers[1:], len(diff)], strict=False):
        yield Hunk(diff[start], diff[start + 1 : end])
