"""The shell commands and the patch that a tool call carries, and the here-documents within a command."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from dejavu._sources.content import text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.targets import COMMAND_KEYS, PATCH_KEYS, PATCH_START

_LITERAL = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)"""
_SCRIPT_COMMAND = re.compile(r"""tools\.\w+\(\s*\{[^{}]{0,400}?["']?\b(?:cmd|command)["']?\s*:\s*""" + _LITERAL, re.S)
#: The patch is the argument itself, or a constant that is passed later.
_SCRIPT_PATCH = re.compile(
    r"""(?:tools\.apply_patch\(|=)\s*(?=["'`](?:\s|\\n){0,4}\*\*\* Begin Patch)""" + _LITERAL, re.S
)
_OPENING = re.compile(r"""(?<!<)<<(-?) ?\\?['"]?([A-Za-z_][\w-]{0,40})['"]?""")


class ShellLine(NamedTuple):
    #: Without the `<<WORD` that opens its here-document.
    text: str
    #: Where in the text that stood, and the document's lines; -1 if it has none.
    opening: int = -1
    document: tuple[str, ...] = ()


def first_text(fields: dict[str, Any], keys: tuple[str, ...]) -> str:
    for key in keys:
        if key in fields and (value := text_of(fields[key])):
            return value
    return ""


def commands_and_patch(arguments: Any, fields: dict[str, Any]) -> tuple[tuple[str, ...], str]:
    if isinstance(arguments, str) and not arguments.lstrip().startswith(PATCH_START):  # A script that calls tools.
        patches = _SCRIPT_PATCH.findall(arguments) if "apply_patch" in arguments else []
        return tuple(map(_unquoted, _SCRIPT_COMMAND.findall(arguments))), "\n".join(map(_unquoted, patches))
    if isinstance(several := fields.get("commands"), list):
        return tuple(filter(None, map(text_of, several))), ""
    command = next(filter(None, map(fields.get, COMMAND_KEYS)), "")
    if type(command) is str and command and PATCH_START not in command and fields.keys().isdisjoint(PATCH_KEYS):
        return (command,), ""
    if isinstance(command, list):
        words = list(map(str, command))
        command = words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else " ".join(words)
    command = text_of(command)
    patch = text_of(arguments) or first_text(fields, PATCH_KEYS)
    if not patch and command.startswith("apply_patch"):
        patch = command
    if PATCH_START in patch:
        return (), patch[patch.index(PATCH_START) :]
    return (command,) if command else (), ""


def _unquoted(literal: str) -> str:
    value = parsed_if_json(literal) if literal.startswith('"') else literal
    if value is not literal:
        return text_of(value)
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), literal[1:-1])


def shell_lines(command: str) -> Iterator[ShellLine]:
    """The lines that a shell would run, each with the here-document that it opens."""
    lines = iter(command.split("\n"))
    for line in lines:
        opening = _OPENING.search(line)
        if not opening:
            yield ShellLine(line)
            continue
        document = []
        for text in lines:
            if text.strip() == opening[2]:
                break
            document.append(text.lstrip("\t") if opening[1] else text)
        yield ShellLine(f"{line[: opening.start()]} {line[opening.end() :]}", opening.start(), tuple(document))
