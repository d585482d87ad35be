"""Recognising copies of dropped events by their text.

Only text that no other event of the session has is removed this way, so a drop never changes another event.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from dejavu._base.credentials.detector import find_secrets
from dejavu._base.credentials.naming import parts_to_remove
from dejavu._base.model import ATTACHMENT, TOOL_CALL, Event
from dejavu._base.text.finder import Finder

#: A tool that shows a file or a diff puts numbers and signs before its lines.
_MARGIN = re.compile(r"\n[ \t]*+(?:[+-][ \t]*+(?:\d+(?:→|\t|: |\|))?|\d+(?:→|\t|: |\|))")
#: A shorter line is too common to be taken for a copy, and a shorter text too common to be looked for inside others.
_LINE_CHARS = 6
_SEARCHED_CHARS = 8
_CLIPPED_CHARS = 16
#: Each text that is searched for costs a pass over the files.
_SEARCHED_EVERYWHERE = 16
_SEARCHED_NEARBY = 48
_LONGEST_SEARCHED = 200


class DroppedTextCopies:
    """First `add` every dropped event, then `spare` every other, then `settle`."""

    def __init__(self, placeholder: str, boilerplate: tuple[str, ...]) -> None:
        self._placeholder = placeholder
        self._boilerplate = boilerplate
        self._wholes: set[str] = set()
        self._lines: set[str] = set()
        self._lines_by_event: list[list[str]] = []
        self._secrets: dict[str, None] = {}
        #: The texts that are also removed from inside longer lines.
        self.parts: list[str] = []
        self._finder = Finder([])
        self._starts: list[str] = []
        self._is_sparing = False

    def add(self, event: Event) -> None:
        lines: set[str] = set()
        for text in _texts(event):
            self._wholes.add(text.strip())
            lines.update(line for line in _bare_lines(text) if len(line) >= _LINE_CHARS)
            for secret in find_secrets(text):
                self._secrets.update(dict.fromkeys(parts_to_remove(secret.kind, secret.value)))
        lines = {line for line in lines if line != self._placeholder and not line.startswith(self._boilerplate)}
        self._lines |= lines
        self._lines_by_event.append(sorted(lines, key=_longest_first))

    def spare(self, event: Event) -> None:
        self._begin_sparing()
        for text in _texts(event):
            self._wholes.discard(text.strip())
            self._lines.difference_update(_bare_lines(text))
            if self._finder.is_in(text):
                self.parts = [part for part in self.parts if not Finder([], [part]).is_in(text)]
                self._finder = Finder([], self.parts)

    def _begin_sparing(self) -> None:
        if not self._is_sparing:
            self._is_sparing = True
            self.parts = self.searched_nearby()
            self._finder = Finder([], self.parts)

    def settle(self) -> None:
        self._begin_sparing()
        self._wholes -= {"", self._placeholder}
        self._starts = [" ".join(text[: 4 * _LONGEST_SEARCHED].split()) for text in self._wholes]

    def is_in(self, text: str) -> bool:
        """Whether any of its lines is a copy."""
        if not self._lines.isdisjoint(_bare_lines(text)):
            return True
        return len(text) >= _SEARCHED_CHARS and self._finder.is_in(text)

    def has_whole(self, text: str, may_be_clipped: bool) -> bool:
        if text.strip() in self._wholes:
            return True
        start = " ".join(text.rstrip(".… ").split()) if may_be_clipped else ""
        return len(start) >= _CLIPPED_CHARS and any(whole.startswith(start) for whole in self._starts)

    def mentions(self, name: str) -> bool:
        """Whether a dropped event, and no other, names a side file."""
        named = re.compile(re.escape(name) + r"(?!\w)")
        return any(name in line and named.search(line) for line in self._lines)

    def searched_everywhere(self) -> list[str]:
        """The credentials, and each event's most telling line. A fork that copied the event has that line."""
        telling = (max(lines, key=lambda line: line in self._lines) for lines in self._lines_by_event if lines)
        return self._with_secrets(sorted(telling, key=_longest_first)[:_SEARCHED_EVERYWHERE])

    def searched_nearby(self) -> list[str]:
        """Every event's longest line, then every second longest, and so on."""
        ranked = sorted((rank, line) for lines in self._lines_by_event for rank, line in enumerate(lines))
        return self._with_secrets([line for _, line in ranked[:_SEARCHED_NEARBY]])

    def _with_secrets(self, lines: list[str]) -> list[str]:
        searched = (line[:_LONGEST_SEARCHED] for line in lines if len(line) >= _SEARCHED_CHARS)
        return list(dict.fromkeys([*self._secrets, *searched]))


def _longest_first(line: str) -> tuple[int, str]:
    return -len(line), line


def _bare_lines(text: str) -> Iterator[str]:
    return map(str.strip, _MARGIN.sub("\n", "\n" + text).split("\n"))


def _texts(event: Event) -> Iterator[str]:
    pending = [] if event.note == ATTACHMENT else [event.input if event.kind == TOOL_CALL else event.text]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, (dict, list)):
            pending.extend(value.values() if isinstance(value, dict) else value)
