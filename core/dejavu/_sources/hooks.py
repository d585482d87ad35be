"""How an agent calls a hook, and where it is told to. Each agent's own ways are in `hooks.py` of its package."""

from __future__ import annotations

import os
import sys

from dejavu._base.model import Json
from dejavu._base.text.quoting import powershell_line, shell_line

SESSION_START = "SessionStart"
TURN_END = "Stop"
AFTER_TOOL = "PostToolUse"
AFTER_FAILURE = "PostToolUseFailure"
#: Why an agent does not run hooks that are installed.
DISABLED = "disabled"
UNTRUSTED = "untrusted"

#: A handler of ours in the settings: its event, its group's place, its own place in that, and the group.
Entry = tuple[str, int, int, Json]


class Hooks:
    """Claude Code's protocol, which the other agents vary, and which our extensions speak."""

    at_start = SESSION_START
    #: It says nothing then, but prepares the note for whichever session comes next.
    at_turn_end = TURN_END
    after_command: tuple[str, ...] = (AFTER_FAILURE, AFTER_TOOL)
    #: The names of the tools that run a command, as a pattern.
    matcher = "Bash"
    allows_comments = False
    #: For an agent without command hooks: our module's text, in which `COMMAND` stands for a JSON list of words.
    extension = ""
    #: The `digest` of each other text that a release had for it.
    earlier_extensions: tuple[str, ...] = ()

    def __init__(self, path: str) -> None:
        #: A JSON file of settings or, with an `extension`, a module of our own.
        self.path = path

    @property
    def is_present(self) -> bool:
        """Whether the agent has been used here."""
        folder = os.path.dirname(self.path)
        return os.path.isdir(os.path.dirname(folder) if self.extension else folder)

    def groups(self, words: list[str], seconds: int) -> dict[str, Json]:
        """What to add to the settings' `hooks`, by event."""
        handlers = [self.handler(words, seconds)]
        after = {event: {"matcher": self.matcher, "hooks": handlers} for event in self.after_command}
        return {self.at_start: {"hooks": handlers}, **after, self.at_turn_end: {"hooks": handlers}}

    def handler(self, words: list[str], seconds: int) -> Json:
        """On Windows the shell is PowerShell, where a quoted path without `&` is only a string."""
        command = f"& {powershell_line(words)}" if sys.platform == "win32" else shell_line(words)
        return {"type": "command", "command": command, "timeout": seconds}

    def obstacle(self, settings: Json, entries: list[Entry]) -> tuple[str, str] | None:
        """Why the agent will not run our entries in those settings, and what the user can do about it."""
        return None

    def is_new_session(self, call: Json) -> bool:
        """A resumed, forked or compacted session knows where it is."""
        return call.get("hook_event_name") == self.at_start and call.get("source") in (None, "startup", "clear")

    def ends_turn(self, call: Json) -> bool:
        return call.get("hook_event_name") == self.at_turn_end

    def command_run(self, call: Json) -> tuple[str, str] | None:
        """The command and its output, unless it plainly went well."""
        if call.get("hook_event_name") not in self.after_command or call.get("is_interrupt"):
            return None
        command = str(call["tool_input"]["command"])
        output, failed = self.outcome(call)
        return (command, output) if failed is not False or _may_hide_status(command) else None

    def outcome(self, call: Json) -> tuple[str, bool | None]:
        """A command's output, and whether its exit status was a failure; None if the agent does not tell."""
        if call["hook_event_name"] == AFTER_FAILURE:
            return str(call["error"]), True
        streams = call["tool_response"]
        return "\n".join(filter(None, (streams.get("stdout"), streams.get("stderr")))), False

    def answer(self, call: Json, text: str) -> Json:
        return {"hookSpecificOutput": {"hookEventName": call["hook_event_name"], "additionalContext": text}}


def _may_hide_status(command: str) -> bool:
    """Whether the line can succeed although a part of it failed."""
    operators = command.strip().replace("&&", "").replace(">&", "")
    return any(operator in operators for operator in "|;&\n")
