"""The commands that a session ran, whichever agent's tools they were."""

from __future__ import annotations

import re
from dataclasses import dataclass

from dejavu._base.model import Event
from dejavu._sources.commands import commands_and_patch
from dejavu._sources.content import fields_of, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.targets import folder_named, target_of

#: An agent's own words stand at the edges of a result; between them the command may print anything.
_EDGE_CHARS = 400
_HEADER = re.compile(
    r"(?:Command: .*?\n)??(?:(?:Chunk ID|Wall time|Process |Exit code|Script |Original token)[^\n]*\n)+Output:\n"
    r"(?:Total output lines: \d+\n)?"
    r"|Exit code -?\d+\n?|Error: Command failed \(exit code: \d+\)\n"
    r"|\s*(?:The command (?:failed|completed)|Command exited with code)[^\n]*+\s++(?:Command output|Output):\s*"
    r"|(?:<untrusted_context>\n)?(?:Command: [^\n]*\n(?:Directory: [^\n]*\n)?)?Output: (?:\(empty\))?",
    re.S,
)
_FOOTER = re.compile(
    r"(?:^|\n)(?:[(\[]?(?:Command |Process )?[Ee]xited with code \d+[)\]]?|Wall time: [\d.]+ seconds|Exit Code: \d+"
    r"|Process Group PGID: \d+|</untrusted_context>|<(?:shellId: \S+ completed|exited) with exit code \d+>"
    r"|\[(?:exit code:|Command finished with exit code) \d+\]|Command failed with exit code: \d+\."
    r"|\((?:Bash completed with )?no output\)|Shell cwd was reset to [^\n]*)\s*$"
)
_STILL_RUNNING = re.compile(
    r"^(?:Process running with session ID|Script running with cell ID) (\w+)"
    r"|\ACommand (?:running in background|was manually backgrounded|still running|moved to background)"
    r"|\A[^\n]*status: RUNNING|\A<command with shellId: \S+ is still running",
    re.M,
)
_STOPPED = re.compile(
    r"\A\s*+(?:<tool_use_error>|The user doesn't want|Permission (?:for this|to use)|Working directory .* was deleted"
    r"|(?:Error: )?(?:The )?user (?:rejected|denied|dismissed|cancel|has declined)|(?:exec )?command rejected"
    r"|(?:Error: )?Tool (?:call|execution)(?!.*timed out)|Tool \"\S+\" was (?:not run|denied)|Error: approval for "
    r"|exec_command failed(?!.*Sandbox ?\(?Denied)|.*requires approval|.*hook.{0,20}(?:blocked|error|denied)|BLOCKED:)"
    r"|aborted by user|\[Request interrupted|^\[?Command (?:was )?(?:aborted|cancelled|interrupted)|User aborted"
    r"|^Interrupted by user$|^\[stopped: ",
    re.I | re.M,
)
_SANDBOX_REFUSAL = re.compile(
    r'exec_command failed for .*?Denied \{.*?(?:message|text): \\?"(?=[^\\"])(.*?)\\?",', re.S
)
#: Stopped from the keyboard, by a closed pipe, or on request.
_SIGNAL_CODES = frozenset((130, 141, 143, -2, -13, -15))


@dataclass(slots=True)
class Run:
    """A command that ran to its end."""

    command: str
    call: Event
    #: The results that hold its output. The last one tells how it ended.
    results: list[Event]

    @property
    def failed(self) -> bool:
        return self.results[-1].is_error

    @property
    def unconfined(self) -> bool:
        """It ran outside the agent's sandbox."""
        fields = fields_of(self.call.input)
        asked = fields.get("with_escalated_permissions") or fields.get("dangerouslyDisableSandbox")
        return bool(asked) or fields.get("sandbox_permissions") == "require_escalated"

    @property
    def folder(self) -> str:
        """Where the call asked for it to run; "" if it did not say."""
        return folder_named(fields_of(self.call.input))

    def output(self) -> str:
        """What it printed, without the agent's own lines."""
        return "\n".join(_printed(result.text) for result in self.results)


class Runs:
    """Follows a session's calls in order, since a later call may wait for a command that an earlier one started."""

    def __init__(self) -> None:
        self._running: dict[str, Run] = {}

    def ended_by(self, call: Event, results: list[Event]) -> list[Run]:
        """The commands that a call ends, but for those that were refused or interrupted."""
        if call.runs is not None:
            return [Run(ran.input, call, [ran]) for ran in call.runs if not (ran.is_error and was_stopped(ran))]
        run = self._shown_by(call, results[0]) if results else None
        return [run] if run else []

    def _shown_by(self, call: Event, result: Event) -> Run | None:
        fields = fields_of(call.input)
        run = self._running.pop(str(fields.get("session_id", fields.get("cell_id"))), None) if self._running else None
        if run is None:
            commands = () if target_of(fields) else commands_and_patch(call.input, fields)[0]
            if not commands:
                return None
            run = Run("\n".join(commands), call, [])
        run.results.append(result)
        if result.is_error:
            return None if was_stopped(result) else run
        if result.exit_code is not None or not (waiting := _still_running(result.text, run.command)):
            return run
        if waiting[1]:
            self._running[waiting[1]] = run
        return None


def left_running(call: Event, results: list[Event]) -> str:
    """The command of a call that ended none, if it went on in the background."""
    if not results or results[0].is_error or not _still_running(results[0].text, ""):
        return ""
    return "\n".join(commands_and_patch(call.input, fields_of(call.input))[0])


def _still_running(text: str, command: str) -> re.Match[str] | None:
    header = text[: _EDGE_CHARS + len(command)].partition("\nOutput:")[0]
    return _STILL_RUNNING.search(header) if "unning" in header or "RUNNING" in header or "backg" in header else None


def was_stopped(result: Event) -> bool:
    """Of an error: whether the command was refused or interrupted, rather than failed."""
    text = result.text
    if result.exit_code is None:
        return bool(_STOPPED.search(text if len(text) < 4 * _EDGE_CHARS else _edges(text)))
    return result.exit_code in _SIGNAL_CODES or "[Request interrupted by user" in _edges(text)


def _edges(text: str) -> str:
    return f"{text[:_EDGE_CHARS]}\n{text[-_EDGE_CHARS:]}"


def _printed(text: str) -> str:
    if text.startswith('{"output":') and isinstance(wrapped := parsed_if_json(text), dict):
        return f"{text_of(wrapped['output'])}\n{text_of(wrapped.get('error'))}"
    if refusal := _SANDBOX_REFUSAL.match(text):
        return re.sub(r"\\+(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), refusal[1])
    if header := _HEADER.match(text):
        text = text[header.end() :]
    while footer := _FOOTER.search(text, max(0, len(text) - _EDGE_CHARS)):
        text = text[: footer.start()]
    return text
