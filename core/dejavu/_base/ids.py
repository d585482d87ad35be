"""The shape of session ids."""

from __future__ import annotations

#: Fewer characters are not taken for the start of an id. Lists show this many.
SHORT_ID_CHARS = 8

_HEX = "0123456789abcdefABCDEF"


_UUID_DASHES = (8, 13, 18, 23)


def is_uuid_start(text: str) -> bool:
    """Whether the text is a UUID or the start of one."""
    return len(text) <= 36 and all(char == "-" if at in _UUID_DASHES else char in _HEX for at, char in enumerate(text))


def is_uuid(text: str) -> bool:
    return len(text) == 36 and is_uuid_start(text)


def short_id(session_id: str) -> str:
    """A start that is very likely the session's alone. An id that begins with a time needs more of it."""
    if not is_uuid(session_id):
        return session_id
    return session_id[: 13 if session_id[14] == "7" else SHORT_ID_CHARS]
