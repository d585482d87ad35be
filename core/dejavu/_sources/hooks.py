"""How an agent calls a hook, and where it is told to."""

from __future__ import annotations

import os

from dejavu._base.model import Json

SESSION_START = "SessionStart"


class Hooks:
    """Claude Code's protocol, which Codex follows, and which our extension for Pi speaks."""

    def __init__(self, path: str, after_command: str, output_key: str, advice: str = "", extension: str = "") -> None:
        #: A JSON file of settings or, with an `extension`, a module of our own.
        self.path = path
        self.after_command = after_command
        self._output_key = output_key
        #: What the user must still do after an install.
        self.advice = advice
        #: The module's text, in which `COMMAND` stands for a JSON list of words.
        self.extension = extension

    @property
    def is_present(self) -> bool:
        """Whether the agent has been used here."""
        folder = os.path.dirname(self.path)
        return os.path.isdir(os.path.dirname(folder) if self.extension else folder)

    def groups(self, command: str, seconds: int) -> dict[str, Json]:
        """What to add to the settings' `hooks`, by event."""
        handlers = [{"type": "command", "command": command, "timeout": seconds}]
        return {SESSION_START: {"hooks": handlers}, self.after_command: {"matcher": "Bash", "hooks": handlers}}

    def is_new_session(self, call: Json) -> bool:
        """A resumed or compacted session knows where it is."""
        return call.get("hook_event_name") == SESSION_START and call.get("source") not in ("resume", "compact")

    def command_run(self, call: Json) -> tuple[str, str] | None:
        """The command and its output. Codex does not tell whether it failed."""
        if call.get("hook_event_name") != self.after_command or call.get("is_interrupt"):
            return None
        return str(call["tool_input"]["command"]), str(call[self._output_key])

    def answer(self, call: Json, text: str) -> Json:
        return {"hookSpecificOutput": {"hookEventName": call["hook_event_name"], "additionalContext": text}}
