"""What a note's author has put off limits. Whatever cannot be understood counts as off limits."""

from __future__ import annotations

from dejavu._features.memory.frontmatter import Frontmatter, is_plain_pair

_MARKER = "do not read unless"
_GATE_KEY = "gated"


def has_marker(text: str) -> bool:
    return _MARKER in " ".join(text.casefold().split())


def is_marked_note(file_name: str, head: Frontmatter) -> bool:
    """Such a project note is still searched by keyword, but never embedded."""
    entries = (" ".join(entry) for key in ("name", "description") for entry in head.entries(key))
    return has_marker(file_name) or any(map(has_marker, entries))


def is_gated_page(head: Frontmatter) -> bool:
    """Such a wiki page is never listed, searched, shown or embedded."""
    text = "\n".join(head.lines)
    return not head.closed or has_marker(text) or _has_gate_key(text.casefold()) or not all(map(_is_plain, head.lines))


def _has_gate_key(text: str) -> bool:
    at = -1
    while (at := text.find(_GATE_KEY, at + 1)) >= 0:
        before = text[at - 1] if at else " "
        after = text[at + len(_GATE_KEY) :].lstrip("\"'").lstrip()
        if after.startswith(":") and not (before.isalnum() or before in "_-"):
            return True
    return False


def _is_plain(line: str) -> bool:
    return not line.strip() or line.startswith(("#", " ", "\t", "- ")) or line.rstrip() == "-" or is_plain_pair(line)
