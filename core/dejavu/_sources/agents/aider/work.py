"""aider's edits and commits. It has no tools, but logs a line for each once it is done."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence

from dejavu._base.model import ASSISTANT, TOOL_RESULT
from dejavu._sources.agents.aider.edits import edit_in_reply
from dejavu._sources.sink import Sink

_APPLIED = "> Applied edit to "
_COMMIT = re.compile(r"> Commit ([0-9a-f]{7,64}) (.+)")
_CREATING = re.compile(r"> Create new file\? .*: y")
_UNDONE = re.compile(r"> Removed: ([0-9a-f]{7,64}) ")


def tell_work(sink: Sink, lines: Sequence[str], kinds: Sequence[str], first_line: int) -> None:
    """As hidden calls, which count under the output that reports them."""
    reports = list(_reports(lines, kinds))
    undone = {found[1] for _, line, _ in reports if (found := _UNDONE.match(line))}
    created: set[str] = set()
    for at, line, reply in reports:
        if _CREATING.fullmatch(line):
            created.add(lines[at - 1].removeprefix("> ").rstrip())
        elif line.startswith(_APPLIED):
            path = line.removeprefix(_APPLIED)
            edit = edit_in_reply(path, reply, is_new=path in created)
            created.discard(path)
            arguments = {"path": edit.path, "diff": "\n".join(edit.diff)}  # Blame looks for its lines in the index.
            sink.edited(_tell_call(sink, first_line + at, "edit", arguments, ""), [edit])
        elif (commit := _COMMIT.match(line)) and commit[1] not in undone:
            name, subject = commit.groups()
            command = "git commit -m " + shlex.quote(subject).replace("<<", "<''<")  # Not a here-document.
            _tell_call(sink, first_line + at, "git", {"command": command}, f"{name} {subject}")


def _reports(lines: Sequence[str], kinds: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each line of aider's own, with its place and the lines of the latest reply."""
    reply: list[str] = []
    has_ended = False
    for at, (line, kind) in enumerate(zip(lines, kinds, strict=True)):
        if kind == ASSISTANT and has_ended and line.strip():
            reply = [line]
            has_ended = False
        elif kind == ASSISTANT:
            reply.append(line)
        else:
            has_ended = True
            if kind == TOOL_RESULT:
                yield at, line.rstrip(), reply


def _tell_call(sink: Sink, position: int, name: str, arguments: object, output: str) -> str:
    call_id = f"{sink.session.id}:{position}"
    sink.record(position, sink.timestamp, hidden=True)
    sink.relayed("")
    sink.call(call_id, name, arguments)
    if sink.detailed:  # The index has that output already.
        sink.result(call_id, output)
    return call_id
