"""Our entries in an agent's settings, as edits of their text."""

from __future__ import annotations

import json
import re
from collections.abc import Collection

from dejavu._base.model import Json
from dejavu._features.hooks.json_edits import added, removed

EMPTY = "{\n}\n"
HOOKS = "hooks"
#: An absolute path as one word of a shell, in each of the ways that `shell_word` writes one.
_PYTHON = r"(?=\$?'?(?:[/\\]|[A-Za-z]:))(?:[\w.:@+/=-]++|(?:'[^']*+'|\\['\\])++|\$'[^']*+')"


class Ours:
    """The handlers that an install writes, with whichever Python. One that does anything more is the user's."""

    def __init__(self, events: Collection[str], words_after_python: str) -> None:
        self._events = events
        self._command = re.compile(f"{_PYTHON} {re.escape(words_after_python)}")

    def include(self, event: str, handler: object) -> bool:
        command = handler.get("command") if isinstance(handler, dict) else None
        return event in self._events and isinstance(command, str) and bool(self._command.fullmatch(command))


def hooks_in(text: str) -> dict[str, list[Json]]:
    """Groups of handlers by event. Raises `ValueError` for text that is not such settings."""
    document = json.loads(text.lstrip("\ufeff"))
    hooks = document.get(HOOKS, {}) if isinstance(document, dict) else None
    if not isinstance(hooks, dict) or not all(map(_is_list_of_groups, hooks.values())):
        raise ValueError(f'expected an object whose "{HOOKS}" has a list of groups for each event')
    return hooks


def _is_list_of_groups(groups: object) -> bool:
    return isinstance(groups, list) and all(
        isinstance(group, dict) and isinstance(group.get(HOOKS, []), list) for group in groups
    )


def containers_in(text: str) -> list[str]:
    """`hooks` and its events, as far as they are there."""
    return [HOOKS, *hooks_in(text)] if HOOKS in json.loads(text.lstrip("\ufeff")) else []


def our_handlers(text: str, ours: Ours) -> list[tuple[str, int, int, str]]:
    """Each as its event, its group's place, its own place and its command."""
    return [
        (event, group_at, at, handler["command"])
        for event, groups in hooks_in(text).items()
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
    """What is left empty goes too, unless it is among the `kept` containers."""
    while handlers := our_handlers(text, ours):
        event, group_at, at, _ = handlers[-1]
        hooks = hooks_in(text)
        if len(hooks[event][group_at][HOOKS]) > 1:
            text = removed(text, [HOOKS, event, group_at, HOOKS, at])
        elif len(hooks[event]) > 1 or event in kept:
            text = removed(text, [HOOKS, event, group_at])
        elif len(hooks) > 1 or HOOKS in kept:
            text = removed(text, [HOOKS, event])
        else:
            text = removed(text, [HOOKS])
    return text
