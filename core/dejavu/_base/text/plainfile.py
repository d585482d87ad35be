"""Reading a file that a person wrote, whatever their editor made of it."""

from __future__ import annotations

_BYTE_ORDER_MARKS = (
    (b"\xff\xfe\0\0", "utf-32"),
    (b"\0\0\xfe\xff", "utf-32"),
    (b"\xff\xfe", "utf-16"),
    (b"\xfe\xff", "utf-16"),
)


def read_plain(path: str) -> str:
    with open(path, "rb", buffering=0) as file:
        return decode_plain(file.read())


def decode_plain(data: bytes) -> str:
    """The text with LF line ends and no byte order mark. Invalid bytes become U+FFFD."""
    text = data.decode(_encoding(data) if b"\0" in data or data[:1] >= b"\xfe" else "utf-8", "replace")
    text = text.lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _encoding(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a NUL beside each ASCII character.
    if data[1:4:2] == b"\0\0" and data[0]:
        return "utf-16-le"
    return "utf-16-be" if data[0:4:2] == b"\0\0" and data[1] else "utf-8"
