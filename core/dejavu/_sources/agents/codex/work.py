"""The commands and edits of each call: those that Codex recorded as done, or else those that its outputs show."""

from __future__ import annotations

import shlex
from collections import deque

from dejavu._base.model import Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.codex import outcomes
from dejavu._sources.agents.codex.callers import Caller, Execution, paired, script_of
from dejavu._sources.agents.codex.outcomes import Report, Request
from dejavu._sources.commands import commands_and_patch
from dejavu._sources.content import fields_of, text_of
from dejavu._sources.diffs import FileEdit, lines_of, parse_patch
from dejavu._sources.edits import absolute_path, edits_of
from dejavu._sources.sink import Sink

_SCRIPT_TOOLS = ("exec", "js_repl")
_REMEMBERED = 64
#: Codex's code for a command that has none: it was declined, killed, or could not be started.
_NO_CODE = -1
_NOT_STARTED = "execution error"
_PATCH_REFUSALS = ("apply_patch verification failed", "patch rejected")


class Work:
    """A record can come long after its call's output, so what outputs show is held back until the end."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._calls: dict[str, Caller] = {}
        self._scripts: deque[Caller] = deque(maxlen=_REMEMBERED)
        #: The scripts that yielded, by their cell, and the calls that wait for them, by id.
        self._cells: dict[str, Caller] = {}
        self._waits: dict[str, Caller] = {}
        self._processes: dict[str, Execution] = {}
        #: What the latest direct calls printed, for a record that comes just after its output.
        self._printed: deque[tuple[Caller, str]] = deque(maxlen=_REMEMBERED)
        #: By their id, the records met so far. One may be stored in two forms.
        self._seen: dict[str, set[str]] = {}
        #: Whether this rollout is known to record every command and patch.
        self._is_complete = False

    def call(self, call_id: str, name: str, arguments: object) -> None:
        """Comes before the sink is told, since that knows only the latest call with an id."""
        if call_id in self._calls:
            self._settle(self._calls.pop(call_id))
        self._seen.pop(call_id, None)
        self._waits.pop(call_id, None)
        call = self._calls[call_id] = Caller(call_id, self._sink.timestamp, self._sink.session.cwd)
        fields = fields_of(arguments)
        if name in _SCRIPT_TOOLS and isinstance(arguments, str):
            call.script = arguments
            call.requests = outcomes.requests_in(arguments)
            self._scripts.append(call)
        elif name == "write_stdin":
            call.requests = [Request(process=str(fields.get("session_id")), is_wait=True)]
        elif script := self._cells.get(str(fields.get("cell_id"))):
            self._waits[call_id] = script
        elif fields and name in ("exec_command", "shell", "shell_command", "local_shell"):
            folder = text_of(fields.get("workdir") or fields.get("working_directory"))
            call.requests = [Request(command, folder) for command in commands_and_patch(fields, fields)[0]]

    def output(self, call_id: str, output: str, header: str, code: int | None) -> None:
        """`header` is Codex's own lines of it, in lower case."""
        call = self._waits.get(call_id) or self._calls.get(call_id)
        if call and call.script:
            self._script_output(call, call_id, output, header)
        elif call and call.requests:
            process = _word_after(header, "process running with session id ")
            request = call.requests[0]
            call.is_open = code is None
            printed = output.partition("Output:\n")[2] if header else output
            self._printed.append((call, printed))
            # Any other command is plain from its call and its result.
            if process or (code is not None and request.is_wait):
                self._follow(call, request, Report(printed, code, process))
            if call.held and not call.is_open:
                self._release(call, call.held)

    def refused(self, call_id: str) -> None:
        if call := self._calls.get(call_id):
            call.may_have_run = False

    def _script_output(self, call: Caller, call_id: str, output: str, header: str) -> None:
        call.has_output = True
        if cell := _word_after(header, "script running with cell id "):
            self._cells[cell] = call
        elif not header.startswith("aborted"):
            call.is_open = False
            call.ended = self._sink.timestamp
        has_completed = not call.is_open and not header.startswith(("script failed", "script terminated"))
        # `shell_command` throws when its command fails. Any other error leaves open how far the script came.
        call.may_have_run = not self._is_complete and (has_completed or "\nExit code: " in output)
        call.may_have_patched = has_completed and not self._is_complete
        if any(refusal in output for refusal in _PATCH_REFUSALS):
            call.may_have_patched = False
        if call.commands:
            return
        reports = outcomes.reports_in(output, call.script)
        pairs = paired(call, reports)
        if reports and not pairs:
            call.may_have_run = False  # Which of its commands failed, or still runs, cannot be told.
        for request, report in pairs:
            self._follow(call, request, report)
        if code := next((report.code for report in reports if report.code), None):
            self._sink.exited(call_id, code)

    def _follow(self, call: Caller, request: Request, report: Report) -> None:
        if not request.is_wait:
            call.shown.append(run := Execution(request))
        elif request.process in self._processes:
            run = self._processes.pop(request.process)
        elif not request.process and call.shown and call.shown[-1].code is None:
            run = call.shown[-1]
        else:
            return
        run.outputs.append(report.output)
        run.code = report.code
        run.position = self._sink.position
        run.timestamp = self._sink.timestamp
        if report.code is None:
            self._processes[report.process] = run

    def recorded(self, event: Json, is_paginated: bool) -> None:
        """A command or patch ended. The event is an older one, or holds an item."""
        item = fields_of(event.get("item")) or event
        if item.get("source") in ("user_shell", "unified_exec_interaction"):
            return
        name = text_of(item.get("call_id") or item.get("id"))
        command = outcomes.recorded_command(item)
        seen = self._seen.setdefault(name, set()) if name else set()
        if command in seen:
            return
        seen.add(command)
        call = self._caller_of(event, name, command)
        if call is None:
            return
        code = item.get("exit_code") if isinstance(item.get("exit_code"), int) else None
        has_failed = bool(code) or item.get("status") in ("failed", "declined") or item.get("success") is False
        if has_failed:
            self._sink.exited(call.id, code or None)
        if item.get("type") in ("FileChange", "patch_apply_end"):
            if (edits := outcomes.recorded_edits(item)) or has_failed:
                call.has_patches = True
                self._sink.edited(call.id, [] if has_failed else edits)
            for record in outcomes.recorded_files(item) if self._sink.wants_files and not has_failed else ():
                self._sink.found(call.id, record)
        elif command:
            self._is_complete = is_paginated
            self._recorded_run(call, item, command, (code or None) if has_failed else 0)

    def _caller_of(self, event: Json, name: str, command: str) -> Caller | None:
        call = self._calls.get(name) if name else None
        # A review's calls are in its own rollout, and only their ends are passed on to this one.
        if call is None and not name.startswith("call_"):
            return script_of(self._scripts, command, from_stored(event.get("started_at_ms")))
        return call

    def calls_behind(self, event: Json) -> set[str]:
        """The call that made what an event records, and those that waited for it. Ask before it is `recorded`."""
        item = fields_of(event.get("item")) or event
        name = text_of(item.get("call_id") or item.get("id"))
        call = self._caller_of(event, name, outcomes.recorded_command(item))
        if call is None or item.get("source") == "user_shell":
            return set()
        poll = Request(process=str(item.get("process_id")), is_wait=True)
        callers = {call.id, *(it.id for it in self._calls.values() if poll in it.requests)}
        return callers | {wait for wait, script in self._waits.items() if script.id in callers}

    def _recorded_run(self, call: Caller, item: Json, command: str, code: int | None) -> None:
        output = outcomes.recorded_output(item)
        was_stopped = item.get("status") == "declined" or (code == _NO_CODE and not output.startswith(_NOT_STARTED))
        call.commands.append(command)
        request = Request(command, outcomes.recorded_folder(item))
        run = Execution(request, [output], code, self._sink.position, self._sink.timestamp)
        if was_stopped:
            tell_nothing_ran(self._sink, call.id)
        elif call.script or call.held:
            self._tell(call, run)
        elif call.is_open:
            call.held = run
        else:
            self._release(call, run)

    def _release(self, call: Caller, run: Execution) -> None:
        shown = "".join(output for it in call.shown for output in it.outputs)
        shown = shown or next((printed for it, printed in reversed(self._printed) if it is call), "")
        run.outputs = [outcomes.completed(run.outputs[0], shown)]
        self._tell(call, run)
        call.held = None
        call.shown = []

    def _tell(self, call: Caller, run: Execution) -> None:
        sink = self._sink
        command = run.request.command
        folder = _elsewhere(call, run.request.folder) if call.script else ""  # A direct call names its own.
        line = f"cd {shlex.quote(folder)} && {command}" if folder else command
        current = sink.position, sink.timestamp, sink.ref
        sink.record(run.position, run.timestamp)
        sink.ran(call.id, line, "".join(run.outputs), run.code)
        sink.record(*current)
        if call.script and (edits := _shell_edits(run.request)):
            sink.edited(call.id, [edit for edit in edits if run.code == 0 or edit.is_saved_by_shell])

    def finish(self) -> None:
        for call in self._calls.values():
            self._settle(call)

    def _settle(self, call: Caller) -> None:
        """Tell what outputs show of a call, as far as nothing was recorded."""
        sink = self._sink
        if call.script:
            patch = commands_and_patch(call.script, {})[1] if call.may_have_patched and not call.has_patches else ""
            sink.edited(call.id, parse_patch(lines_of(patch)))
        if call.held:
            self._release(call, call.held)
        if call.commands:
            return
        if call.shown or not call.may_have_run or (call.script and call.is_open):
            tell_nothing_ran(sink, call.id)
        elif call.script:
            sink.edited(call.id, [edit for request in call.requests for edit in _shell_edits(request)])
        for run in call.shown:
            if run.request.command and run.code not in (None, _NO_CODE):
                self._tell(call, run)


def tell_nothing_ran(sink: Sink, call_id: str) -> None:
    """An interrupted run counts for nothing, and keeps the call's own text from counting in its place."""
    sink.ran(call_id, "", "Command was interrupted", None)


def _shell_edits(request: Request) -> list[FileEdit]:
    return edits_of("", {"cmd": request.command, "workdir": request.folder}) if "<<" in request.command else []


def _elsewhere(call: Caller, folder: str) -> str:
    """A command's folder as seen from the thread's; "" if they are the same."""
    if not folder or not call.folder:
        return ""
    own = absolute_path(call.folder, "")
    folder = absolute_path(folder, own)
    return "" if folder == own else folder.removeprefix(own + "/")


def _word_after(text: str, lead: str) -> str:
    return text.partition(lead)[2].partition("\n")[0].strip()
