"""What came of Copilot CLI's calls: exit codes, commands that went on in the background, and subagents' work."""

from __future__ import annotations

import re

from dejavu._base.model import Json
from dejavu._sources.content import fields_of, text_of
from dejavu._sources.late_records import LateRecords
from dejavu._sources.sink import Sink

_ENDED = re.compile(r"<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,9})>\Z")
_GOES_ON = re.compile(
    r"^<command (?:started in (?:detached )?background )?with (?:shell|session)Id: ([^\s>]+)[^\n]*\Z", re.MULTILINE
)
_EDGE_CHARS = 1000


class Outcomes:
    def __init__(self, sink: Sink, late: LateRecords) -> None:
        self._sink = sink
        self._late = late
        #: Exit codes by shell. A notice has no output, so they wait for the call that reads it.
        self._notified: dict[str, int] = {}

    def of_result(self, call_id: str, output: str, data: Json) -> None:
        late = self._late
        output = output.rstrip()
        code = fields_of(data.get("shellExecution")).get("exitCode")
        arguments = fields_of(late.arguments_of(call_id))
        shell = text_of(arguments.get("shellId") or arguments.get("sessionId"))
        is_command = "command" in arguments and "path" not in arguments
        if not isinstance(code, int):
            ended = _ENDED.search(output[-_EDGE_CHARS:]) if is_command or shell else None
            code = int(ended[1]) if ended else None
        goes_on = _GOES_ON.search(output, max(0, len(output) - _EDGE_CHARS)) if code is None else None
        printed = output[: goes_on.start()].rstrip() if goes_on else output
        failed = data.get("success") is False
        diff = "" if failed or is_command else text_of(fields_of(data.get("result")).get("detailedContent"))
        if code is not None:
            self._sink.exited(call_id, code)
        if is_command and goes_on:
            self._release(goes_on[1])
            late.started(call_id, goes_on[1], printed)
        elif shell and not is_command:
            self._read(shell, printed, code)
        elif late.owner_of(call_id) != call_id:
            late.settled(call_id, output, code or (None if failed else 0), diff)
        else:
            late.edited(call_id, diff)

    def of_notice(self, notice: Json) -> None:
        if notice.get("type") == "shell_completed" and isinstance(code := notice.get("exitCode"), int):
            self._notified[text_of(notice.get("shellId"))] = code

    def finish(self) -> None:
        for shell in list(self._notified):
            self._release(shell)

    def _read(self, shell: str, output: str, code: int | None) -> None:
        self._late.printed(shell, output)
        if code is not None:
            self._notified[shell] = code
        self._release(shell)

    def _release(self, shell: str) -> None:
        if shell in self._notified:
            self._late.ended(shell, "", self._notified.pop(shell))
