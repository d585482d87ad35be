"""JSON with comments, as some agents allow in their settings."""

from __future__ import annotations

import re

COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_STRING_OR_COMMENT = re.compile(rf'("(?>[^"\\]|\\.)*+"?)|{COMMENT}')
_IN_LINE = re.compile(r"[^\r\n]")


def without_comments(text: str) -> str:
    """Spaces stand in their place, so every other character keeps its own."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or _IN_LINE.sub(" ", found[0]), text)
