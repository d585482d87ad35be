"""Code without what a formatter changes: white space, line breaks, quotes, commas and semicolons."""

from __future__ import annotations

from itertools import accumulate

from dejavu._base.text.matching import to_utf8

_LAYOUT = b" \t\r\f\v\"'`,;\\"
#: Less squeezed text than this is too common to tell who wrote it.
TELLING_BYTES = 12


def squeeze(text: str) -> bytes:
    """Line breaks stay, so that the result can be split."""
    return squeeze_utf8(to_utf8(text))


def squeeze_utf8(data: bytes) -> bytes:
    # A notebook holds each line of a cell as a JSON string, which ends in an escaped line break.
    return data.replace(b"\\n", b"").replace(b"\\t", b"").translate(None, _LAYOUT)


def unbroken(squeezed: bytes) -> bytes:
    return squeezed.replace(b"\n", b"")


def plain_part(text: str) -> str:
    """The longest part of a text that reads the same inside any quotes."""
    parts = text.translate(dict.fromkeys(map(ord, "\"'`\\$\t"), "\n")).split("\n")
    return max((part.strip() for part in parts), key=len)


class Lines:
    """Squeezed lines as one text, so that two wrappings of the same code compare equal."""

    __slots__ = ("lines", "text", "starts")

    def __init__(self, lines: list[bytes]) -> None:
        self.lines = lines
        self.text = b"".join(lines)
        #: Where each line starts in the text, and then where the last one ends.
        self.starts = list(accumulate(map(len, lines), initial=0))
