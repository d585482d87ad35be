"""Turning a file into text, with LF line ends and no byte order mark. Invalid bytes become U+FFFD."""

from __future__ import annotations

from dejavu._base.errors import DejavuError, reason

#: Given a free choice, a detector takes a short Western note for something exotic.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def read_plain(path: str) -> str:
    with open(path, "rb") as file:
        return decode_plain(file.read())


def read_optional(path: str) -> str:
    """A file of settings, which is empty if it is missing."""
    try:
        return read_plain(path)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise DejavuError(f"cannot read {path}: {reason(error)}") from error


def decode_plain(data: bytes) -> str:
    """For what a person saved, in whatever encoding their editor chose."""
    import chardet  # Slow to import. Unlike charset-normalizer, it never takes valid UTF-8 for cp1252.

    guess = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    return decode_as(data, guess["encoding"] or "utf-8")


def decode_as(data: bytes, encoding: str) -> str:
    """For what a program wrote, in a known encoding."""
    text = data.decode(encoding, "replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
