"""What a tool call does, whichever agent's tool it is."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, Literal

from dejavu._sources.commands import commands_and_patch, first_text
from dejavu._sources.content import argument_text, fields_of
from dejavu._sources.edits import FileEdit, edits_of
from dejavu._sources.targets import target_of

_TOPIC_KEYS = ("description", "pattern", "query", "url", "goal", "task", "prompt", "skill", "name")
_HEADINGS = {"edit": "Update File", "write": "Add File", "delete": "Delete File"}


@dataclass(frozen=True, slots=True)
class ToolUse:
    kind: Literal["shell", "edit", "read", "other"]
    #: The command, the file, or whatever else says most about the call. May span lines.
    summary: str
    commands: tuple[str, ...] = ()
    #: The files that it names outright; not those that a command mentions.
    paths: tuple[str, ...] = ()
    #: For an edit: lines that start with `+`, `-`, a space or `@@`. In a patch, an `@@` line names each file.
    diff: tuple[str, ...] = ()
    #: By file, and also those that a shell command makes with a here-document.
    edits: tuple[FileEdit, ...] = ()

    @property
    def added(self) -> int:
        return sum(line.startswith("+") for line in self.diff)

    @property
    def removed(self) -> int:
        return sum(line.startswith("-") for line in self.diff)


def describe(name: str, arguments: Any) -> ToolUse:
    fields = fields_of(arguments)
    edits = tuple(edits_of(name, arguments))
    if path := target_of(fields):
        if edits:
            return ToolUse("edit", path, paths=(path,), diff=edits[0].diff, edits=edits)
        if re.search("read|view|cat|open", name, re.I) or fields.get("command") == "view":
            return ToolUse("read", path, paths=(path,))
        return ToolUse("other", f"{first_text(fields, _TOPIC_KEYS)} {path}".strip(), paths=(path,))

    commands, patch = commands_and_patch(arguments, fields)
    if edits and (patch or not commands):
        paths = tuple(path for edit in edits for path in (edit.moved_from, edit.path) if path)
        return ToolUse("edit", ", ".join(paths), commands, paths, _diff_with_headings(edits), edits)
    if commands:
        return ToolUse("shell", "\n".join(commands), commands, edits=edits)
    return ToolUse("other", first_text(fields, _TOPIC_KEYS) or argument_text(arguments))


def _diff_with_headings(edits: tuple[FileEdit, ...]) -> tuple[str, ...]:
    lines = []
    for edit in edits:
        lines.append(f"@@ {_HEADINGS[edit.action]}: {edit.moved_from or edit.path}")
        if edit.moved_from:
            lines.append(f"@@ Move to: {edit.path}")
        lines += edit.diff
    return tuple(lines)
