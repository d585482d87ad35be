"""What a tool call does, whichever agent's tool it is."""

from __future__ import annotations

import difflib
import re
from dataclasses import dataclass
from typing import Any, Literal

from dejavu._sources.content import argument_text, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.targets import COMMAND_KEYS, PATCH_KEYS, PATCH_START, patched_paths, target_of

_OLD_KEYS = ("old_string", "oldString", "oldText", "old_text", "old_str", "TargetContent")
_NEW_KEYS = ("new_string", "newString", "newText", "new_text", "new_str", "ReplacementContent", "new_source")
_CONTENT_KEYS = ("content", "file_text", "CodeContent", "contents")
_EDIT_LIST_KEYS = ("edits", "ReplacementChunks")
_TOPIC_KEYS = ("description", "pattern", "query", "url", "goal", "task", "prompt", "skill", "name")
_LITERAL = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)"""
_SCRIPT_COMMAND = re.compile(r"""tools\.\w+\(\s*\{[^{}]{0,400}?["']?\b(?:cmd|command)["']?\s*:\s*""" + _LITERAL, re.S)
_SCRIPT_PATCH = re.compile(r"tools\.apply_patch\(\s*" + _LITERAL, re.S)
#: Comparing longer texts line by line takes noticeable time, so they show as all removed, then all added.
_MAX_DIFF_LINES = 2000


@dataclass(frozen=True, slots=True)
class ToolUse:
    kind: Literal["shell", "edit", "read", "other"]
    #: The command, the file, or whatever else says most about the call. May span lines.
    summary: str
    commands: tuple[str, ...] = ()
    #: The files that it names outright; not those that a command mentions.
    paths: tuple[str, ...] = ()
    #: For an edit: lines that start with `+`, `-`, a space or `@@`.
    diff: tuple[str, ...] = ()

    @property
    def added(self) -> int:
        return sum(line.startswith("+") for line in self.diff)

    @property
    def removed(self) -> int:
        return sum(line.startswith("-") for line in self.diff)


def describe(name: str, arguments: Any) -> ToolUse:
    fields = arguments if isinstance(arguments, dict) else {}
    path = target_of(fields)
    if path:
        diff = _edit_diff(fields)
        if diff or re.search("edit|write|create|patch|replace", name, re.I):
            return ToolUse("edit", path, paths=(path,), diff=tuple(diff))
        if re.search("read|view|cat|open", name, re.I):
            return ToolUse("read", path, paths=(path,))
        return ToolUse("other", f"{_first_text(fields, _TOPIC_KEYS)} {path}".strip(), paths=(path,))

    commands, patch = commands_and_patch(arguments, fields)
    if patch:
        paths = tuple(patched_paths(patch))
        return ToolUse("edit", ", ".join(paths), commands, paths, tuple(_patch_diff(patch)))
    if commands:
        return ToolUse("shell", "\n".join(commands), commands)
    return ToolUse("other", _first_text(fields, _TOPIC_KEYS) or argument_text(arguments))


def _first_text(fields: dict[str, Any], keys: tuple[str, ...]) -> str:
    return next((value for key in keys if (value := text_of(fields.get(key)))), "")


def commands_and_patch(arguments: Any, fields: dict[str, Any]) -> tuple[tuple[str, ...], str]:
    if isinstance(arguments, str) and not arguments.lstrip().startswith(PATCH_START):  # A script that calls tools.
        patches = "\n".join(map(_unquoted, _SCRIPT_PATCH.findall(arguments)))
        return tuple(map(_unquoted, _SCRIPT_COMMAND.findall(arguments))), patches
    command = next(filter(None, map(fields.get, COMMAND_KEYS)), "")
    if type(command) is str and command and PATCH_START not in command and fields.keys().isdisjoint(PATCH_KEYS):
        return (command,), ""
    if isinstance(command, list):
        words = list(map(str, command))
        command = words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else " ".join(words)
    command = text_of(command)
    patch = (
        text_of(arguments) or _first_text(fields, PATCH_KEYS) or (command if command.startswith("apply_patch") else "")
    )
    if PATCH_START in patch:
        return (), patch[patch.index(PATCH_START) :]
    return (command,) if command else (), ""


def _unquoted(literal: str) -> str:
    value = parsed_if_json(literal) if literal.startswith('"') else literal
    if value is not literal:
        return text_of(value)
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), literal[1:-1])


def _edit_diff(fields: dict[str, Any]) -> list[str]:
    edits = next((fields[key] for key in _EDIT_LIST_KEYS if isinstance(fields.get(key), list)), [fields])
    lines: list[str] = []
    for edit in filter(lambda edit: isinstance(edit, dict), edits):
        old, new = _first_text(edit, _OLD_KEYS), _first_text(edit, _NEW_KEYS + _CONTENT_KEYS)
        before, after = (text.removesuffix("\n").split("\n") if text else [] for text in (old, new))
        if lines and (before or after):
            lines.append("@@")
        if before and after and len(before) + len(after) <= _MAX_DIFF_LINES:
            changes = list(difflib.unified_diff(before, after, lineterm=""))[3:]
            lines += ["@@" if line.startswith("@@") else line for line in changes]
        else:
            lines += [f"-{line}" for line in before] + [f"+{line}" for line in after]
    return lines


def _patch_diff(patch: str) -> list[str]:
    lines = (line for line in patch.split("\n") if line and not line.startswith((PATCH_START, "*** End")))
    return ["@@ " + line[4:] if line.startswith("*** ") else line for line in lines]
