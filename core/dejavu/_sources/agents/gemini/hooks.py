"""Gemini CLI's hooks."""

from __future__ import annotations

import os

from dejavu._base.model import Json
from dejavu._sources.content import fields_of, items_of, output_text, text_of
from dejavu._sources.hooks import DISABLED, Entry, Hooks

#: What it shows while the hook runs, and what `/hooks disable` takes.
_NAME = "dejavu"
#: In the log: a reply, or our note with a prompt that got none.
_BEGUN = (b'"type":"gemini"', b"<hook_context>&lt;dejavu-history")
#: The lines that it puts under a command's output. It gives no exit code of 0.
_FAILURE_LINES = ("Exit Code: ", "Signal: ")
_STATUS_LINES = (*_FAILURE_LINES, "Background PIDs: ", "Process Group PGID: ")


class GeminiHooks(Hooks):
    #: Before each prompt. `gemini -p` puts SessionStart's text before the prompt, and a resume then drops them both.
    at_start = "BeforeAgent"
    at_turn_end = "AfterAgent"
    after_command = ("AfterTool",)
    matcher = "run_shell_command"
    allows_comments = True

    @property
    def is_present(self) -> bool:
        """The folder alone may be Antigravity's."""
        return os.path.exists(self.path) or os.path.isdir(os.path.join(os.path.dirname(self.path), "tmp"))

    def handler(self, words: list[str], seconds: int) -> Json:
        return {"name": _NAME, **super().handler(words, seconds), "timeout": seconds * 1000}

    def is_new_session(self, call: Json) -> bool:
        """Only its log tells the first prompt from a later one."""
        path = text_of(call.get("transcript_path"))
        if call.get("hook_event_name") != self.at_start or not os.path.isfile(path):
            return False
        with open(path, "rb") as log:
            return not any(sign in line for line in log for sign in _BEGUN)

    def outcome(self, call: Json) -> tuple[str, bool | None]:
        text = output_text(call["tool_response"]["llmContent"])
        text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
        lines = text.removeprefix("Output: ").split("\n")
        failed = False
        while lines and lines[-1].startswith(_STATUS_LINES):
            failed |= lines.pop().startswith(_FAILURE_LINES)
        return "\n".join(lines), failed

    def obstacle(self, settings: Json, entries: list[Entry]) -> tuple[str, str] | None:
        switches = fields_of(settings.get("hooksConfig"))
        if switches.get("enabled") is False:
            return DISABLED, f'It runs no hook until you remove "enabled": false from "hooksConfig" in {self.path}.'
        if _NAME in items_of(switches.get("disabled")):
            return DISABLED, f"The hooks are switched off. Switch them on with `/hooks enable {_NAME}` in `gemini`."
        return None
