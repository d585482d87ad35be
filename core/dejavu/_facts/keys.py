"""What a fork's copy has in common with its original."""

from __future__ import annotations

from dejavu._base.model import TOOL_CALL, Event
from dejavu._base.text.matching import text_key


def key_of(event: Event) -> int:
    """A copy may have a new time. Messages share a key by chance too, so only a leading run of them is a copy."""
    if event.kind != TOOL_CALL:
        return key_from(event.kind + event.text)
    return key_from(event.call_id if event.has_random_id else f"{event.call_id} {event.timestamp} {event.body}")


def key_from(text: str) -> int:
    return text_key(text) >> 1  # SQLite's integers are signed.
