"""The exact text that a call asks to put into a file, whichever agent's tool it is."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from dejavu._sources.commands import commands_and_patch, first_text
from dejavu._sources.content import fields_of
from dejavu._sources.diffs import FileEdit, lines_of, parse_patch
from dejavu._sources.edits import CONTENT_KEYS, NEW_KEYS, OLD_KEYS, absolute_path, edit_parts, edits_of
from dejavu._sources.file_records import Replacement
from dejavu._sources.targets import target_of

_EVERYWHERE_KEYS = ("replace_all", "replaceAll", "change_all", "allow_multiple", "AllowMultiple", "all")
#: With one of these, the content is a part of the file.
_PLACING_KEYS = ("insert_line", "start_line", "startLine", "cell_id", "cell_number", "offset")
_EXPANDING_DOCUMENT = re.compile(r"(?<!<)<<-? ?[A-Za-z_]")
_EXPANDED = re.compile(r"[$`\\]")


class Request(NamedTuple):
    """At most one of its fields is set. With none, the call does not tell the text."""

    content: str | None = None
    appended: str | None = None
    replacements: tuple[Replacement, ...] = ()
    #: In the notation of `apply_patch`, which takes the first place that fits.
    patch: tuple[str, ...] = ()
    #: Hunks without line numbers, each of which must fit in just one place.
    diff: tuple[str, ...] = ()


def request_for(edit: FileEdit, name: str, arguments: Any, folder: str, source: str) -> Request:
    """What is behind one of the edits that a call made from that folder."""
    fields = fields_of(arguments)
    if request := _of_tool(fields, absolute_path(edit.path, folder), folder):
        return request._replace(
            replacements=tuple(it._replace(takes_line_end=source == "claude") for it in request.replacements)
        )
    commands, patch = commands_and_patch(arguments, fields)
    if edit.is_saved_by_shell:
        text = _text_of(edit)
        if _EXPANDED.search(text) and any(map(_EXPANDING_DOCUMENT.search, commands)):
            return Request()
        return Request(content=text) if edit.action == "write" else Request(appended=text)
    if edit.action == "write":
        return Request(content=first_text(fields, NEW_KEYS) or _text_of(edit))
    if patch or any("apply_patch" in command for command in commands):
        asked = parse_patch(lines_of(patch)) if patch else edits_of(name, arguments)
        own = [other for other in asked if _is_same(other.path, edit.path, folder)]
        # Where a patch for the file's end fits earlier too, its lines alone do not tell the place.
        if len(own) == 1 and "*** End of File" not in patch:
            return Request(patch=own[0].diff)
    return Request(diff=edit.diff)


def _of_tool(fields: dict[str, Any], path: str, folder: str) -> Request | None:
    named = target_of(fields) or ""
    parts = [part for part in edit_parts(fields) if absolute_path(target_of(part) or named, folder) == path]
    if not parts:
        return None
    if all(_has(part, OLD_KEYS) and _has(part, NEW_KEYS + CONTENT_KEYS) for part in parts):
        return Request(replacements=tuple(map(_replacement, parts)))
    if parts[0] is not fields or not _has(fields, CONTENT_KEYS):
        return None
    if any(fields.get(key) is not None for key in _PLACING_KEYS):
        return Request()
    content = first_text(fields, CONTENT_KEYS)
    return Request(appended=content) if fields.get("append") or fields.get("mode") == "append" else Request(content)


def _replacement(part: dict[str, Any]) -> Replacement:
    everywhere = any(part.get(key) is True for key in _EVERYWHERE_KEYS) or part.get("expected_replacements", 1) != 1
    return Replacement(first_text(part, OLD_KEYS), first_text(part, NEW_KEYS + CONTENT_KEYS), everywhere)


def _has(fields: dict[str, Any], keys: tuple[str, ...]) -> bool:
    return any(isinstance(fields.get(key), str) for key in keys)


def _text_of(edit: FileEdit) -> str:
    return "".join(line + "\n" for line in edit.added)


def _is_same(asked: str, recorded: str, folder: str) -> bool:
    """A patch's path may count from a folder that only its call names."""
    recorded = absolute_path(recorded, folder)
    return absolute_path(asked, folder) == recorded or recorded.endswith("/" + asked)
