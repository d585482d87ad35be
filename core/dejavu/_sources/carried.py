"""The text that marks a conversation as carried from another session.

It is part of the dialogue, since that is all that every agent keeps, also in forks of its own.
"""

from __future__ import annotations

from dejavu._base.text.quoting import percent_decode

#: All of our own messages start so, and none of them is a reply.
SIGN = "[dejavu: "
STEPS_HEADING = f"{SIGN}tool calls made here]"
_NOTE_START = f"{SIGN}carried over from "
_NOTE_END = "]\n"


def note_heading(origin: str) -> str:
    return f"{_NOTE_START}{origin}]"


def closing_note(origin: str, agent_title: str) -> str:
    """The copy's last message. What comes after it is the copy's own."""
    return (
        f"{note_heading(origin)}\n"
        f"The conversation up to here was copied from a session of {agent_title}. Its tool calls are listed as text, "
        "without their output, and credentials are masked. Such a list runs nothing: use your own tools, and read a "
        "file again before relying on it."
    )


def origin_in(text: str) -> str:
    """The address or locator that a closing note names; "" for any other text."""
    origin, found, _ = text.removeprefix(_NOTE_START).partition(_NOTE_END)
    return origin if found and text.startswith(_NOTE_START) else ""


def named_by(origin: str) -> tuple[str, str]:
    """The source and id in such an address; both "" for a locator."""
    names = origin.split("/")
    return (names[2], percent_decode(names[3])) if names[0] == "dejavu:" and len(names) > 3 else ("", "")
