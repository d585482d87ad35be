"""Codex's tool calls. It stores no error flag, so failure is read from outputs and from separate events."""

from __future__ import annotations

from dejavu._base.model import IN_TOOL, USER, Json
from dejavu._base.text.jsontext import compact
from dejavu._sources.agents.codex.wrappers import answers_in
from dejavu._sources.content import number_after, output_text, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.sink import Sink

CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call", "tool_search_call")
OUTPUTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output", "tool_search_output")
_FAILURES = ("script failed", "error:", "aborted by user", "apply_patch verification failed", "exec_command failed")
_EXIT_LINES = ("\nprocess exited with code ", "\nexit code: ")
_HEADER_CHARS = 300
_REMEMBERED_SCRIPTS = 32


class Calls:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        #: The latest code-mode calls by id, and the one that still runs.
        self._scripts: dict[str, str] = {}
        self._running = ""

    def call(self, kind: str, item: Json) -> None:
        call_id = name = ""
        if self._sink.detailed:
            call_id = text_of(item.get("call_id") or item.get("id"))
            name = text_of(item.get("name"))
        if kind == "custom_tool_call":
            arguments = item.get("input")
        elif "action" in item:
            name = name or kind.removesuffix("_call")
            arguments = item["action"]
        else:
            arguments = parsed_if_json(item.get("arguments"))
        self._sink.call(call_id, name, arguments)
        if self._sink.detailed and name == "exec" and isinstance(arguments, str):
            self._scripts[call_id] = arguments
            self._running = call_id
            if len(self._scripts) > _REMEMBERED_SCRIPTS:
                del self._scripts[next(iter(self._scripts))]

    def output(self, item: Json) -> None:
        sink = self._sink
        call_id = text_of(item.get("call_id"))
        output = output_text(item.get("output"))
        code = None
        if output.startswith('{"output":') and isinstance(wrapped := parsed_if_json(output), dict):
            metadata = wrapped.get("metadata")
            if isinstance(metadata, dict) and isinstance(wrapped["output"], str):
                output = wrapped["output"]
                code = metadata.get("exit_code")
        if answers := answers_in(output):
            sink.result(call_id, output)
            sink.say(USER, answers, note=IN_TOOL)
            return
        if not sink.detailed:
            sink.result(call_id, output)
            return
        # Only Codex's own lines count: below "Output:" the command may print anything.
        header = output[:_HEADER_CHARS].lstrip().lower().partition("\noutput:")[0]
        if not isinstance(code, int):
            lead = next((lead for lead in _EXIT_LINES if lead in "\n" + header), None)
            has_header = header.startswith(("chunk id", "wall time", "process exited", "exit code", "command:"))
            code = number_after("\n" + header, lead) if lead and has_header else None
        sink.result(call_id, output, code is None and header.startswith(_FAILURES))
        if code is not None:
            sink.exited(call_id, code)
        if call_id == self._running:
            self._running = ""

    def ended(self, item: Json) -> None:
        """A command or patch finished. In code mode only this tells of failure, and it does not name its call."""
        code = item.get("exit_code")
        code = code if isinstance(code, int) else None
        if not (code or item.get("status") in ("failed", "declined")) or item.get("source") == "user_shell":
            return
        command = item.get("command")
        text = text_of(command[-1] if isinstance(command, list) and command else command)
        spellings = (text, compact(text)[1:-1]) if text else ()
        callers = (key for key, script in reversed(self._scripts.items()) if any(word in script for word in spellings))
        call_id = text_of(item.get("call_id")) or next(callers, self._running) or text_of(item.get("id"))
        self._sink.exited(call_id, code or None)
