"""Our entries in an agent's settings, as edits of their text."""

from __future__ import annotations

import json
import re
from collections.abc import Collection

from dejavu._base.model import Json
from dejavu._base.text.comments import without_comments
from dejavu._base.text.quoting import shell_line
from dejavu._features.hooks.json_edits import Path, added, holds_comment, removed
from dejavu._sources.hooks import Entry

EMPTY = "{\n}\n"
HOOKS = "hooks"
#: An absolute path as one word of a shell, in each of the ways that `shell_word` writes one.
_PYTHON = r"(?=\$?'?(?:[/\\]|[A-Za-z]:))(?:[\w.:@+/=-]++|(?>'[^']*+'|\\['\\])++|\$'[^']*+')"
_PYTHON_IN_POWERSHELL = r"& (?>'[^']*+')++"
#: Gemini CLI once kept these settings among the events.
_SWITCHES = ("enabled", "disabled", "notifications")


class Ours:
    """The handlers that an install writes, with whichever Python. One that does anything more is the user's."""

    def __init__(self, events: Collection[str], words_after_python: str) -> None:
        self._events = events
        self._command = re.compile(f"(?:{_PYTHON}|{_PYTHON_IN_POWERSHELL}) {re.escape(words_after_python)}")

    def include(self, event: str, handler: object) -> bool:
        return event in self._events and bool(self._command.fullmatch(command_of(handler)))


def command_of(handler: object) -> str:
    """As one line, also where it is given as a program and its arguments."""
    if not isinstance(handler, dict):
        return ""
    command, arguments = str(handler.get("command")), handler.get("args")
    return shell_line([command, *map(str, arguments)]) if isinstance(arguments, list) else command


def parsed(text: str) -> Json:
    """Raises `ValueError` for text that is not such settings."""
    document = json.loads(without_comments(text).lstrip("\ufeff"))
    hooks = document.get(HOOKS, {}) if isinstance(document, dict) else None
    if not isinstance(hooks, dict) or not all(_is_list_of_groups(hooks[key]) for key in hooks.keys() - _SWITCHES):
        raise ValueError(f'expected an object whose "{HOOKS}" has a list of groups for each event')
    return dict(document)


def hooks_in(text: str) -> Json:
    """Groups of handlers by event."""
    return dict(parsed(text).get(HOOKS, {}))


def _is_list_of_groups(groups: object) -> bool:
    return isinstance(groups, list) and all(
        isinstance(group, dict) and isinstance(group.get(HOOKS, []), list) for group in groups
    )


def containers_in(text: str) -> list[str]:
    """`hooks` and its events, as far as they are there."""
    return [HOOKS, *hooks_in(text)] if HOOKS in parsed(text) else []


def our_handlers(text: str, ours: Ours) -> list[Entry]:
    return [
        (event, group_at, at, group)
        for event, groups in hooks_in(text).items()
        if event not in _SWITCHES
        for group_at, group in enumerate(groups)
        for at, handler in enumerate(group.get(HOOKS, []))
        if ours.include(event, handler)
    ]


def with_groups(text: str, groups: dict[str, Json]) -> str:
    """Ours go last: Codex would no longer trust a group that moved."""
    if not containers_in(text):
        return added(text, [], HOOKS, {event: [group] for event, group in groups.items()})
    for event, group in groups.items():
        if event in hooks_in(text):
            text = added(text, [HOOKS, event], None, group)
        else:
            text = added(text, [HOOKS], event, [group])
    return text


def without_ours(text: str, ours: Ours, kept: list[str]) -> str:
    """What is left empty goes too, unless it is among the `kept` containers or holds a comment."""
    while handlers := our_handlers(text, ours):
        event, group_at, at, group = handlers[-1]
        hooks = hooks_in(text)
        path: Path = [HOOKS, event, group_at, HOOKS, at]
        containers: list[tuple[Path, bool]] = [
            ([HOOKS, event, group_at], len(group[HOOKS]) > 1),
            ([HOOKS, event], len(hooks[event]) > 1 or event in kept),
            ([HOOKS], len(hooks) > 1 or HOOKS in kept),
        ]
        for container, stays in containers:
            if stays or holds_comment(text, container):
                break
            path = container
        text = removed(text, path)
    return text
