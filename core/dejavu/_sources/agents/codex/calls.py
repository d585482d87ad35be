"""Codex's tool calls. It stores no error flag, so failure is read from outputs and from separate events."""

from __future__ import annotations

from dejavu._base.model import IN_TOOL, USER, Json
from dejavu._sources.agents.codex.wrappers import answers_in
from dejavu._sources.content import number_after, output_text, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.sink import Sink

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sources.agents.codex.work import Work

CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call", "tool_search_call")
OUTPUTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output", "tool_search_output")
#: The call was not carried out.
_REFUSALS = (
    "exec command rejected", "patch rejected", "failed to parse function arguments", "unsupported call",
    "unsupported custom tool call", "approval policy is", "command blocked by", "tool call blocked by",
)  # fmt: skip
_FAILURES = (
    "script failed", "error:", "aborted by user", "apply_patch verification failed", "exec_command failed",
    "write_stdin failed", "collab spawn failed", "execution error", "failed in sandbox", *_REFUSALS,
)  # fmt: skip
_EXIT_LINES = ("\nprocess exited with code ", "\nexit code: ")
_HEADER_CHARS = 300


class Calls:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self.work: Work | None = None
        if sink.detailed:
            from dejavu._sources.agents.codex import work

            self.work = work.Work(sink)

    def call(self, kind: str, item: Json) -> object:
        """Returns its arguments."""
        call_id = name = ""
        if self.work:
            call_id = text_of(item.get("call_id") or item.get("id"))
            name = text_of(item.get("name"))
        if kind == "custom_tool_call":
            arguments = item.get("input")
        elif "action" in item:
            name = name or kind.removesuffix("_call")
            arguments = item["action"]
        else:
            arguments = parsed_if_json(item.get("arguments"))
        if self.work:
            self.work.call(call_id, name, arguments)
        self._sink.call(call_id, name, arguments)
        return arguments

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
        if not self.work:
            sink.result(call_id, output, bool(code) or _says_failed(output))
            return
        header = ""
        if not isinstance(code, int):
            # Only Codex's own lines count: below "Output:" the command may print anything.
            header = output[:_HEADER_CHARS].lstrip().lower().partition("\noutput:")[0]
            lead = next((lead for lead in _EXIT_LINES if lead in "\n" + header), None)
            has_header = header.startswith(("chunk id", "wall time", "process exited", "exit code", "command:"))
            code = number_after("\n" + header, lead) if lead and has_header else None
        sink.result(call_id, output, code is None and header.startswith(_FAILURES))
        if code is not None:
            sink.exited(call_id, code)
        if header.startswith(_REFUSALS):
            self.work.refused(call_id)
        else:
            self.work.output(call_id, output, header, code)


def _says_failed(output: str) -> bool:
    """A glance at the header, which is enough for the index."""
    at = output.find("exited with code ", 0, _HEADER_CHARS)
    return not output.startswith("exited with code 0", at) if at >= 0 else output.startswith("Exit code: 1")
