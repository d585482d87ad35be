"""What "matches" means everywhere: a substring after NFC normalisation and Unicode case folding."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import stringzilla as sz

_PIECE_CHARS = 256
_LOWER_ASCII = bytes(range(256)).lower()


def to_utf8(text: str) -> bytes:
    """UTF-8, with lone surrogates replaced."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def text_key(text: str) -> int:
    """Stands for the exact text, and is the same in every process."""
    return int(sz.hash(to_utf8(text)))


def is_normal(data: bytes) -> bool:
    return sz.utf8_find_denormalized(data, "NFC") is None


def fold_utf8(data: bytes, known_normal: bool = False) -> bytes:
    if not (known_normal or is_normal(data)):
        data = sz.utf8_norm(data, "NFC")
    folded: bytes = sz.utf8_uncased_fold(data)
    return folded


def lower_ascii(data: bytes) -> bytes:
    """Like `bytes.lower`, many times as fast. Unlike folding, it moves no byte."""
    lowered: bytes = sz.translate(data, _LOWER_ASCII)
    return lowered


def fold(text: str) -> bytes:
    """The form in which texts are compared. NUL separates messages in the index, so no text may hold one."""
    return fold_utf8(to_utf8(text.replace("\0", "\ufffd")))


def counts_by_message(folded: bytes, needle: bytes) -> list[tuple[int, int]]:
    """Each of some messages, joined by NUL and folded, that holds the needle, and how often."""
    if 4 * sz.count(folded, needle) > sz.count(folded, b"\0"):  # Jumping from match to match would skip little.
        return [(at, count) for at, text in enumerate(folded.split(b"\0")) if (count := sz.count(text, needle))]
    counts = []
    at = 0
    end = 0
    while (start := sz.find(folded, needle, end)) >= 0:
        at += sz.count(folded, b"\0", end, start)
        end = folded.find(b"\0", start) % (len(folded) + 1)
        counts.append((at, sz.count(folded, needle, start, end)))
    return counts


def contains(text: str, term: str) -> bool:
    return fold(term) in fold(text)


def spans(text: str, term: str) -> Iterator[tuple[int, int]]:
    """Where a term occurs, as slices of the original text, in order and without overlap."""
    needle = fold(term)
    folded = fold(text)
    at = folded.find(needle) if needle else -1
    offsets: _Offsets | _SameOffsets | None = None
    if at >= 0 and not text.isascii():
        offsets = _SameOffsets(folded) if folded == lower_ascii(to_utf8(text)) else _Offsets(text)
    while at >= 0:
        end = at + len(needle)
        if offsets:
            start = offsets.chars_within(at)
            yield start, max(start + 1, offsets.chars_covering(end))
        else:
            yield at, end
        at = folded.find(needle, end)


def first_span(text: str, terms: Iterable[str]) -> tuple[int, int] | None:
    """The earliest occurrence of any term."""
    return min((span for term in terms if (span := next(spans(text, term), None))), default=None)


def all_spans(text: str, terms: Iterable[str]) -> list[tuple[int, int]]:
    """Every occurrence of any term, in order, with overlapping ones merged."""
    merged: list[tuple[int, int]] = []
    for start, end in sorted(span for term in terms for span in spans(text, term)):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


class _SameOffsets:
    """Maps growing offsets in UTF-8 to characters, where folding has moved nothing."""

    def __init__(self, folded: bytes) -> None:
        self._folded = folded
        self._offset = self._chars = 0

    def chars_within(self, offset: int) -> int:
        self._chars += len(self._folded[self._offset : offset].decode())
        self._offset = offset
        return self._chars

    chars_covering = chars_within


class _Offsets:
    """Maps growing offsets in folded text back to the original, folding a small piece at a time."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._start = self._folded_start = 0
        self._load_piece()

    def _load_piece(self) -> None:
        import unicodedata

        text = self._text
        end = self._start + _PIECE_CHARS
        # A piece must not end inside a letter: marks and Hangul's trailing jamo compose with what precedes them.
        while end < len(text) and (unicodedata.category(text[end])[0] == "M" or "\u1160" <= text[end] <= "\u11ff"):
            end += 1
        self._piece = text[self._start : end]
        self._folded_size = len(fold(self._piece))

    def chars_within(self, offset: int) -> int:
        """The length of the longest prefix whose folded form fits in `offset` bytes."""
        from bisect import bisect_right

        while self._piece and offset >= self._folded_start + self._folded_size:
            self._start += len(self._piece)
            self._folded_start += self._folded_size
            self._load_piece()
        piece = self._piece
        rest = offset - self._folded_start
        return self._start + bisect_right(range(1, len(piece) + 1), rest, key=lambda size: len(fold(piece[:size])))

    def chars_covering(self, offset: int) -> int:
        """The same, but taking in a letter that `offset` splits, such as half of a folded `ß`."""
        end = self.chars_within(offset)
        split = self._folded_start + len(fold(self._text[self._start : end])) < offset
        return min(len(self._text), end + split)


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
