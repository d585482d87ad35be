"""What a call asks to run, and the forms in which Codex stores how a command or patch ended."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from dejavu._base.model import Json
from dejavu._base.text.quoting import percent_decode
from dejavu._sources.commands import commands_and_patch
from dejavu._sources.content import fields_of, items_of, joined_texts, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.diffs import FileEdit, lines_of, starts_in, written
from dejavu._sources.file_records import Excerpt, FileRecord, numbered_hunks
from dejavu._sources.files import path_in_uri

_SHELL_TOOL = re.compile(r"(?=tools\.(?:exec_command|shell_command|write_stdin)\()")
_WORKDIR = re.compile(r"""\bworkdir["']?\s{0,8}:\s{0,8}("(?:[^"\\\n]|\\.){1,1000}"|'[^'\n]{1,1000}')""")
_PROCESS = re.compile(r"""\bsession_id["']?\s{0,8}:\s{0,8}["']?(\d{1,20})""")
_SCRIPT_FLAGS = ("-c", "-lc", "-command", "/c")
_MOST_NESTING = 3


class Request(NamedTuple):
    """A command to start, or a process to wait for. Neither is known if a script computes them."""

    command: str = ""
    folder: str = ""
    process: str = ""
    is_wait: bool = False


class Report(NamedTuple):
    """What a command has printed, with its exit code, or with the number of its process while it still runs."""

    output: str
    code: int | None
    process: str = ""


def requests_in(script: str) -> list[Request]:
    requests = []
    for part in _SHELL_TOOL.split(script)[1:]:
        if part.startswith("tools.write_stdin"):
            process = _PROCESS.search(part)
            requests.append(Request(process=process[1] if process else "", is_wait=True))
        else:
            commands = commands_and_patch(part, {})[0]
            found = _WORKDIR.search(part)
            folder = text_of(parsed_if_json(found[1])).strip("'") if found else ""
            requests.append(Request(commands[0] if commands else "", folder))
    return requests


def reports_in(output: str, script: str) -> list[Report]:
    """The results that a script printed whole, as JSON."""
    if '"output"' not in output:
        return []
    # A command may print such JSON too. Without Codex's own keys, it is a result only if the script picked its fields.
    keys = ("chunk_id", "wall_time_seconds", *(("exit_code",) if "exit_code" in script else ()))
    values = re.findall(r"^[\[{]\n(?> [^\n]*+\n)++[\]}]$|^[\[{][^\n]*+", output, re.M)
    return [report for value in values for report in _reports(parsed_if_json(value), keys, _MOST_NESTING)]


def _reports(value: object, keys: tuple[str, ...], depth: int) -> Iterator[Report]:
    fields = fields_of(value)
    if isinstance(fields.get("output"), str) and any(key in fields for key in keys):
        if isinstance(fields.get("exit_code"), int):
            yield Report(fields["output"], fields["exit_code"])
        elif fields.get("session_id") is not None:
            yield Report(fields["output"], None, str(fields["session_id"]))
    elif depth:
        for inner in fields.values() or items_of(value):
            yield from _reports(inner, keys, depth - 1)


def recorded_command(item: Json) -> str:
    """As the model wrote it, without the shell that Codex put around it."""
    words = list(map(str, items_of(item.get("command"))))
    if len(words) > 2 and words[-2].lower() in _SCRIPT_FLAGS and all(word[:1] == "-" for word in words[1:-2]):
        return words[-1]
    return " ".join(words) or text_of(item.get("command"))


def recorded_folder(item: Json) -> str:
    folder = text_of(item.get("cwd"))
    if not folder.startswith("file://"):
        return folder
    return path_in_uri(folder) or percent_decode(folder.removeprefix("file:"))  # The second is a network share.


def recorded_output(item: Json) -> str:
    streams = joined_texts([item.get("stdout"), item.get("stderr")])
    return text_of(item.get("aggregated_output")) or streams or text_of(item.get("formatted_output"))


def completed(recorded: str, shown: str) -> str:
    """A record can miss what a command printed first, and what the model was shown can miss its middle or its end."""
    if shown.endswith(recorded):
        return shown
    known = set(recorded.split("\n"))
    return "".join(f"{line}\n" for line in shown.split("\n") if line and line not in known) + recorded


def recorded_edits(item: Json) -> list[FileEdit]:
    edits = []
    for path, stored in fields_of(item.get("changes")).items():
        change = fields_of(stored)
        content = lines_of(text_of(change.get("content")))
        if change.get("type") == "add":
            edits.append(written(path, content))
        elif change.get("type") == "delete":
            edits.append(FileEdit(path, "delete", tuple(f"-{line}" for line in content)))
        elif change.get("type") == "update":
            moved_to = text_of(change.get("move_path"))
            diff = text_of(change.get("unified_diff"))
            edit = FileEdit(moved_to or path, "edit", _hunks(diff), path if moved_to else "")
            edits.append(edit._replace(starts=starts_in(diff)))
    return edits


def recorded_files(item: Json) -> Iterator[FileRecord]:
    for path, stored in fields_of(item.get("changes")).items():
        change = fields_of(stored)
        content = change.get("content")
        if change.get("type") == "update":
            hunks = numbered_hunks(text_of(change.get("unified_diff")))
            yield FileRecord(text_of(change.get("move_path")) or path, hunks=hunks)
        elif isinstance(content, str):
            yield FileRecord(path, after=content) if change.get("type") == "add" else FileRecord(path, Excerpt(content))


def _hunks(diff: str) -> tuple[str, ...]:
    """Of one file, so that a removed `-- comment` cannot be taken for the next file's header."""
    lines = lines_of(diff[diff.find("@@") :])[1:]
    return tuple("@@" if line[0] == "@" else line for line in lines if line.startswith(("+", "-", " ", "@@")))
