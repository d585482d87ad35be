"""Two versions of a file: which lines stayed, and which were only moved or rewrapped. Lines count from 0."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import groupby

from dejavu._base.text.plainfile import decode_plain
from dejavu._facts.files.comparing import kept_places
from dejavu._features.blame.squeezing import TELLING_BYTES, Lines, squeeze, unbroken

#: Up to so many passages are each sought in the whole text. Of more, only those that begin as some line did.
_FEW_PASSAGES = 100
_OPENING_BYTES = 64


class Versions:
    """A file after a change and before it. They are large, so nothing keeps them."""

    def __init__(self, text: str, previous: str) -> None:
        self.text = text
        self._previous = previous
        self.size = max(len(text), len(previous))

    @cached_property
    def squeezed(self) -> bytes:
        return squeeze(self.text)

    @cached_property
    def lines(self) -> list[bytes]:
        return self.squeezed.split(b"\n")

    @cached_property
    def previous(self) -> bytes:
        """Squeezed."""
        return squeeze(self._previous)

    def kept_lines(self) -> dict[int, int]:
        """For each line that did not change but for white space, where it was before."""
        if not self._previous or not self.text:
            return {}
        if self._previous == self.text:
            return {line: line for line in range(self.text.count("\n") + 1)}
        old, new = (["".join(line.split()) for line in text.split("\n")] for text in (self._previous, self.text))
        return {after: before for before, after in kept_places(old, new)}

    def carried(self, changed: Iterable[int], asked: Container[int]) -> dict[int, int]:
        """For each asked line whose whole run of changed lines was there before, where it was."""
        runs = [run for run in runs_of(changed) if any(line in asked for line in run)]
        passages = [(run, b"".join(self.lines[run.start : run.stop])) for run in runs]
        if len(passages) > _FEW_PASSAGES:
            passages = [(run, passage) for run, passage in passages if self._began_a_line(passage)]
        text = unbroken(self.squeezed)
        previous = unbroken(self.previous)
        found: dict[int, int] = {}
        for run, passage in passages:
            if len(passage) < TELLING_BYTES or previous.count(passage) != 1 or text.count(passage) != 1:
                continue
            offset = previous.index(passage)
            for line in run:
                if line in asked and self.lines[line]:
                    found[line] = bisect_right(self._before.starts, offset) - 1
                offset += len(self.lines[line])
        return found

    @cached_property
    def _before(self) -> Lines:
        return Lines(self.previous.split(b"\n"))

    @cached_property
    def _openings(self) -> list[bytes]:
        return sorted(self._before.text[start : start + _OPENING_BYTES] for start in self._before.starts)

    def _began_a_line(self, passage: bytes) -> bool:
        opening = passage[:_OPENING_BYTES]
        at = bisect_left(self._openings, opening)
        return at < len(self._openings) and self._openings[at].startswith(opening)


def text_in(data: bytes | None) -> str | None:
    """None for what is binary. As in git, only a line feed ends a line."""
    if data is None:
        return None
    if b"\0" not in data:  # Neither binary nor UTF-16.
        data = data.replace(b"\r", b"")
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    text = decode_plain(data)
    return None if "\0" in text else text


def runs_of(lines: Iterable[int]) -> Iterator[range]:
    for _, group in groupby(enumerate(sorted(lines)), lambda pair: pair[1] - pair[0]):
        run = [line for _, line in group]
        yield range(run[0], run[-1] + 1)
