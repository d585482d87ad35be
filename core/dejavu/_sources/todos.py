"""An agent's todo list, whichever tool it keeps it with."""

from __future__ import annotations

import re
from typing import Any, Literal, NamedTuple

from dejavu._sources.commands import first_text
from dejavu._sources.content import fields_of, text_of
from dejavu._sources.decoding import parsed_if_json

Status = Literal["pending", "in_progress", "completed"]

_LIST_KEYS = ("todos", "todoList", "plan", "items")
_TEXT_KEYS = ("content", "step", "subject", "title", "text", "description")
_LIST_TOOL = re.compile("todo|update_?plan", re.I)
_STATUSES: dict[str, Status] = {
    "in_progress": "in_progress",
    "-": "in_progress",
    "~": "in_progress",
    "completed": "completed",
    "done": "completed",
    "x": "completed",
}
_GIVEN_UP = ("cancelled", "canceled", "deleted", "abandoned")
#: `- [x] Text`, or `1. [in_progress] Text`.
_CHECKLIST_LINE = re.compile(r"^[ \t]{0,16}(?:[-*]|\d{1,3}\.)? ?\[([\w ~-]{1,12})\] ?(.+)", re.M)
_TASK_NUMBER = re.compile(r"Task #(\w+)")


class TodoItem(NamedTuple):
    text: str
    status: Status


class TodoList:
    """Follows a session's calls. Some tools send the whole list each time, and others one change."""

    def __init__(self) -> None:
        #: Text and the agent's word for the status, by the agent's id.
        self._items: dict[str, tuple[str, str]] = {}

    def items(self) -> list[TodoItem]:
        """As it stands now. What was given up is neither open nor done, and is left out."""
        return [
            TodoItem(text, _STATUSES.get(status, "pending"))
            for text, status in self._items.values()
            if text and status not in _GIVEN_UP
        ]

    def follow(self, name: str, arguments: Any, output: str) -> bool:
        """Take in a call that succeeded. Returns whether it was about the list."""
        fields = fields_of(arguments)
        if name == "TaskCreate":
            number = _TASK_NUMBER.search(output)
            key = number[1] if number else str(len(self._items) + 1)
            self._items.pop(key, None)
            self._update(key, fields)
        elif name == "TaskUpdate":
            # Its description is no title.
            self._update(str(fields.get("taskId")), {key: fields.get(key) for key in ("subject", "status")})
        elif (entries := _entries(name, fields)) is not None:
            if fields.get("merge") is not True:
                self._items = {}
            for at, entry in enumerate(entries):
                self._update(str(entry.get("id", f"at {at}")), entry)
        else:
            return False
        return True

    def _update(self, key: str, fields: dict[str, Any]) -> None:
        text, status = self._items.get(key, ("", ""))
        new_status = text_of(fields.get("status")).lower().replace("-", "_").removeprefix("todo_status_")
        self._items[key] = (first_text(fields, _TEXT_KEYS).strip() or text, new_status or status)


def _entries(name: str, fields: dict[str, Any]) -> list[dict[str, Any]] | None:
    """None if the call holds no list."""
    if _LIST_TOOL.search(name):
        listed = next((fields[key] for key in _LIST_KEYS if key in fields), None)
    else:
        listed = fields.get("task_progress")  # Cline sends its list along with any tool.
    listed = parsed_if_json(listed)
    if isinstance(listed, list):
        return list(map(fields_of, listed))
    if isinstance(listed, str) and (lines := _CHECKLIST_LINE.findall(listed)):
        return [{"text": text, "status": _STATUSES.get(mark.lower(), mark)} for mark, text in lines]
    return None
