"""Which files a tool call changes, and the lines that it adds and removes, whichever agent's tool it is."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from dejavu._sources.commands import ShellLine, commands_and_patch, first_text, shell_lines
from dejavu._sources.content import fields_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.diffs import (
    FileEdit,
    compare,
    lines_of,
    parse_patch,
    parse_search_blocks,
    parse_unified,
    written,
)
from dejavu._sources.targets import CONTENT_KEYS, EDIT_LIST_KEYS, NEW_KEYS, PATCH_START, folder_named, target_of

__all__ = ["CONTENT_KEYS", "NEW_KEYS", "OLD_KEYS", "FileEdit", "absolute_path", "edit_parts", "edits_of"]

OLD_KEYS = ("old_string", "oldString", "oldText", "old_text", "old_str", "TargetContent", "search")
_EDITING_NAME = re.compile("edit|write|create|patch|replace|insert|apply", re.I)
_DELETING_NAME = re.compile("(?:delete|remove)_?file", re.I)

_WORD = r"""("[^"\n]{1,400}"|'[^'\n]{1,400}'|[^\s;&|<>()'"]{1,400})"""
_CHANGE_FOLDER = re.compile(r"(?:^|[;&(]) ?cd " + _WORD)
_SEPARATOR = re.compile(r"&&|\|\||;|\$\(")
_CAT = re.compile(r"(?:^|[\s(])cat\b[^|>]{0,40}(?<![2&])>(>?) {0,8}" + _WORD)
_TEE = re.compile(r"(?:^\s{0,40}|cat {1,8}\| ?)(?:sudo )?tee (-a |--append )?" + _WORD)
_APPLIES_DIFF = re.compile(r"\bgit apply\b|(?:^|\s)patch\s")


def edits_of(name: str, arguments: Any) -> list[FileEdit]:
    """What a call asks to change, in order. Whether that worked is for its result to say."""
    fields = fields_of(arguments)
    path = target_of(fields) or ""
    if (edits := _tool_edits(name, fields, path)) or path:
        return edits
    commands, patch = commands_and_patch(arguments, fields)
    edits = parse_patch(lines_of(patch)) if patch else []
    for command in commands:
        if "<<" in command:
            edits += _shell_edits(command)
    folder = folder_named(fields)
    return [_within(folder, edit) for edit in edits]


def absolute_path(path: str, folder: str) -> str:
    """A path that a call made from that folder names, with forward slashes. `~` stays: it may be another's home."""
    path = path.replace("\\", "/")
    if path[1:3] != ":/" and not path.startswith("~/"):
        path = posixpath.join(folder.replace("\\", "/"), path)
    return posixpath.normpath(path)


def _within(folder: str, edit: FileEdit) -> FileEdit:
    if not folder:
        return edit
    moved_from = edit.moved_from and absolute_path(edit.moved_from, folder)
    return edit._replace(path=absolute_path(edit.path, folder), moved_from=moved_from)


def _tool_edits(name: str, fields: dict[str, Any], path: str) -> list[FileEdit]:
    """Those of a tool that names its file in an argument."""
    diffs: dict[str, list[str]] = {}
    for part in edit_parts(fields):
        own_path = path if part is fields else target_of(part) or path
        if own_path and (changes := _changes(part, is_listed=part is not fields)):
            diff = diffs.setdefault(own_path, [])
            diff += ["@@", *changes] if diff else changes
    if diffs:
        return [FileEdit(own_path, "edit", tuple(diff)) for own_path, diff in diffs.items()]
    if not path:
        return []
    if content := first_text(fields, CONTENT_KEYS):
        return [written(path, lines_of(content))]
    if _DELETING_NAME.search(name):
        return [FileEdit(path, "delete")]
    if _EDITING_NAME.search(name) and fields.get("command") != "view":
        return [FileEdit(path, "edit", tuple(compare("", first_text(fields, ("code",)))))]
    return []


def edit_parts(fields: dict[str, Any]) -> list[dict[str, Any]]:
    """The replacements of a call that makes several, else the call itself. Some models send the list as JSON text."""
    for key in EDIT_LIST_KEYS:
        if key in fields and isinstance(parts := parsed_if_json(fields[key]), list):
            return list(map(fields_of, parts))
    return [fields]


def _changes(part: dict[str, Any], is_listed: bool) -> list[str]:
    old = first_text(part, OLD_KEYS)
    new = first_text(part, NEW_KEYS + CONTENT_KEYS if is_listed or old else NEW_KEYS)
    if new or (old and not part.keys().isdisjoint(NEW_KEYS)):
        return compare(old, new)
    if not (lines := lines_of(first_text(part, ("diff", "patch")))):
        return []
    return parse_search_blocks(lines) or [line for edit in parse_unified(lines) for line in edit.diff]


def _shell_edits(command: str) -> Iterator[FileEdit]:
    folder = ""
    for line in shell_lines(command):
        for change in _CHANGE_FOLDER.finditer(line.text, 0, line.opening if line.document else len(line.text)):
            folder = absolute_path(change[1].strip("'\""), folder)
        if line.document:
            yield from (_within(folder, edit) for edit in _document_edits(line))


def _document_edits(line: ShellLine) -> list[FileEdit]:
    """A here-document changes a file if its own command saves it, or applies it as a patch."""
    command = _SEPARATOR.split(line.text[: line.opening])[-1] + _SEPARATOR.split(line.text[line.opening :])[0]
    if "apply_patch" in command and line.document[0].strip() == PATCH_START:
        return parse_patch(line.document)
    if saving := _CAT.search(command) or _TEE.search(command):
        path = saving[2].strip("'\"")
        if path.startswith("/dev/"):
            return []
        return [written(path, line.document)._replace(action="edit" if saving[1] else "write", is_saved_by_shell=True)]
    if _APPLIES_DIFF.search(command):
        return [edit for edit in parse_unified(line.document) if edit.path]
    return []
