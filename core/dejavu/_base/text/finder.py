"""Whether bytes hold a text: as it is, behind JSON escapes of any depth, in base64, or as a list of numbers."""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterable, Iterator

import stringzilla as sz

from dejavu._base.text.matching import fold, fold_utf8, lower_ascii, to_utf8

_ESCAPED = rb'["\\/\x00-\x1f\x7f]'
_CODE = rb"u([dD][89abAB][0-9a-fA-F]{2})\\+u([dD][c-fC-F][0-9a-fA-F]{2})|u([0-9a-fA-F]{4})"
_PRINTABLE_ESCAPE = re.compile(rb"\\u(?!00[01])")
#: An escape of ASCII, or of one of the few letters that fold to it, such as `ß` and `ﬁ`.
_ASCII_ESCAPE = re.compile(rb"\\u(?i:00[2-7]|00df|0130|0149|017f|01f0|037e|1e9|1fef|212a|fb0)")
_UNICODE_ESCAPE = re.compile(rb"\\(?<!\\\\)\\*+(?:" + _CODE + rb")")
_ANY_ESCAPE = re.compile(rb"\\(?:" + _CODE + rb'|(["\\/bfnrt]))')
_SHORT_ESCAPES = {b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t"}
#: A script in a call's arguments in a record is three deep.
_ESCAPE_DEPTH = 4
_ATTACHMENT_LEADS = (b"base64,", b'"data":', b'"Data":', b'"base64":')
_ATTACHMENT = re.compile(rb' ?"?([A-Za-z0-9+/]{4,})')
#: Some programs store what a command printed as a JSON list of its bytes.
_BYTE_LIST_LEADS = (b'"output":[', b'"stdout":[', b'"stderr":[')
_BYTE_LIST = re.compile(rb"\d{1,3}(?>,\d{1,3})*+(?=\]|,?\Z)")
#: A shorter text's base64 would turn up by chance.
_SPELLED_FROM_BYTES = 8
_OVERLAP_BYTES = 4096
_SNIFFED_BYTES = 512


class Finder:
    def __init__(self, texts: Iterable[str], unencoded: Iterable[str] = ()) -> None:
        """Each text costs four passes, three of them for base64 in running text. One of `unencoded` costs one."""
        texts = list(texts)
        self.needles = tuple(dict.fromkeys(map(fold, [*texts, *unencoded])))
        self._spellings = (*self.needles, *(spelling for text in texts for spelling in _in_base64(to_utf8(text))))
        self._is_ascii = all(needle.isascii() for needle in self.needles)
        #: Of each needle that JSON would escape, the longest piece that it would not.
        self._anchors = [
            max(pieces, key=len) for needle in self.needles if len(pieces := re.split(_ESCAPED, needle)) > 1
        ]

    def __bool__(self) -> bool:
        return bool(self.needles)

    def is_in(self, text: str) -> bool:
        return self.holds(to_utf8(text))

    def holds(self, data: bytes) -> bool:
        if not self.needles:
            return False
        return self._is_written_in(data) or any(map(self._is_attached_in, attachments_in(data)))

    def is_in_stream(self, chunks: Iterable[bytes]) -> bool:
        """Also where the text, or an attachment, runs from one chunk into the next."""
        overlap = max(_OVERLAP_BYTES, 8 * max(map(len, self.needles), default=0)) // 4 * 4
        carried = b""
        for chunk in chunks:
            data = carried + chunk
            if self.holds(data):
                return True
            carried = data[-overlap:]
            for run in _runs_after(_ATTACHMENT_LEADS, _ATTACHMENT, data):
                if run.end() == len(data) and len(run[1]) > overlap - 16:
                    carried = _ATTACHMENT_LEADS[0] + run[1][-overlap - len(run[1]) % 4 :]
            for run in _runs_after(_BYTE_LIST_LEADS, _BYTE_LIST, data):
                if run.end() >= len(data) - 1 and len(run[0]) > overlap - 16:
                    carried = _BYTE_LIST_LEADS[0] + carried.partition(b",")[2]
        return False

    def _is_attached_in(self, content: bytes) -> bool:
        if self._is_ascii and not self._anchors and is_binary(content):  # Folding an image is slow.
            return _has_any(lower_ascii(content), self._spellings)
        return self._is_written_in(content)

    def _is_written_in(self, data: bytes) -> bool:
        folded = fold_utf8(data)
        if _has_any(folded, self._spellings):
            return True
        if not sz.contains(data, b"\\"):
            return False
        if sz.contains(data, b"\\u") and (_ASCII_ESCAPE if self._is_ascii else _PRINTABLE_ESCAPE).search(data):
            folded = fold_utf8(_UNICODE_ESCAPE.sub(_unescaped, data))
            if _has_any(folded, self._spellings):
                return True
        if any(not anchor or sz.contains(folded, anchor) for anchor in self._anchors):
            for _ in range(_ESCAPE_DEPTH):
                data, count = _ANY_ESCAPE.subn(_unescaped, data)
                if not count:
                    break
                if _has_any(fold_utf8(data), self.needles):
                    return True
        return False


def is_binary(content: bytes) -> bool:
    return b"\0" in content[:_SNIFFED_BYTES]


def _has_any(folded: bytes, needles: tuple[bytes, ...]) -> bool:
    return any(sz.contains(folded, needle) for needle in needles)


def _unescaped(escape: re.Match[bytes]) -> bytes:
    if escape.lastindex == 4:
        return _SHORT_ESCAPES.get(escape[4], escape[4])
    return binascii.a2b_hex(escape[3] or escape[1] + escape[2]).decode("utf-16-be", "replace").encode()


def _in_base64(data: bytes) -> Iterator[bytes]:
    """The characters that the text alone decides, for each of the three places where it can start."""
    if len(data) >= _SPELLED_FROM_BYTES:
        for lead, skipped in ((0, 0), (1, 2), (2, 3)):
            encoded = binascii.b2a_base64(bytes(lead) + data, newline=False)
            yield encoded[skipped : (lead + len(data)) * 8 // 6].lower()


def _runs_after(leads: tuple[bytes, ...], pattern: re.Pattern[bytes], data: bytes) -> Iterator[re.Match[bytes]]:
    for lead in leads:
        position = sz.find(data, lead)
        while position >= 0:
            if run := pattern.match(data, position + len(lead)):
                yield run
            position = sz.find(data, lead, run.end() if run else position + len(lead))


def attachments_in(data: bytes) -> Iterator[bytes]:
    """The content of each file that stored records carry in base64, and of each output that is a list of bytes."""
    for listed in _runs_after(_BYTE_LIST_LEADS, _BYTE_LIST, data):
        yield bytes(int(number) & 255 for number in listed[0].split(b","))
    for run in (match[1] for match in _runs_after(_ATTACHMENT_LEADS, _ATTACHMENT, data)):
        yield binascii.a2b_base64((run[:-1] if len(run) % 4 == 1 else run) + b"==")
