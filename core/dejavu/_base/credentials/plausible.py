"""Telling a real credential from a name, an example or a stand-in."""

from __future__ import annotations

import math
from itertools import pairwise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import Pattern

_DECLARED_FAKE = rb"(?i)example|placeholder|redacted|changeme|your[_-]|xxxxxx"
_STAND_IN = _DECLARED_FAKE + rb"|0000000|1234567|abcdefg"
_COMMON_PASSWORD = (
    rb"(?i)(?:my|your|the|test|db|some|super|new|old)?[_-]?"
    rb"(?:pass(?:wd|word)?|p@ssw[o0]rd|pwd?|secret|token|key|user(?:name)?|admin|root|guest|test|postgres|mysql|redis"
    rb"|x-oauth-basic|api[_-]?key|access[_-]?token|bar|dev)\d{0,4}"
)
_TEMPLATE = rb"^[$%]|[<>{}\[\]()]|\*\*|\.\.\.|\xe2\x80\xa6|^[A-Z]+(?:_[A-Z]+)+$"
_HEX = rb"[0-9a-f-]{32,}|[0-9A-F-]{32,}"
_WORD = rb"[A-Z]?[a-z]{3,}|[A-Z]{4,}"
_VOWEL = rb"(?i)[aeiouy]"
_compiled: dict[bytes, Pattern[bytes]] = {}


def compiled(pattern: bytes) -> Pattern[bytes]:
    """On first use: quick commands mask too, and most of their texts need no pattern at all."""
    if pattern not in _compiled:
        import re

        _compiled[pattern] = re.compile(pattern)
    return _compiled[pattern]


def entropy(value: bytes) -> float:
    """Bits per character."""
    return -math.fsum(count / len(value) * math.log2(count / len(value)) for count in map(value.count, set(value)))


def is_token_body(body: bytes) -> bool:
    """Whether what follows a known opening could have been issued. The opening is strong evidence already."""
    return entropy(body) >= 2.5 and not compiled(_DECLARED_FAKE).search(body)


def is_password(password: bytes) -> bool:
    """Whether text in a password's place was chosen as one."""
    return len(set(password)) >= 4 and not (
        compiled(_TEMPLATE).search(password)
        or compiled(_STAND_IN).search(password)
        or compiled(_COMMON_PASSWORD).fullmatch(password)
    )


def is_random(value: bytes) -> bool:
    """Whether a value was generated, rather than being an identifier, a path or a phrase."""
    if compiled(_STAND_IN).search(value):
        return False
    if compiled(_HEX).fullmatch(value):
        return entropy(value) >= 3.0
    if entropy(value) < 3.3:
        return False
    in_words = sum(len(word) for word in compiled(_WORD).findall(value) if compiled(_VOWEL).search(word))
    classes = [_class_of(byte) for byte in value if chr(byte).isalnum()]
    changes = sum(before != after for before, after in pairwise(classes))
    has_digit = 0 in classes
    return in_words < (0.7 if has_digit else 0.5) * len(classes) and changes >= 0.25 * len(value)


def _class_of(byte: int) -> int:
    return 0 if byte <= ord("9") else 1 if byte <= ord("Z") else 2
