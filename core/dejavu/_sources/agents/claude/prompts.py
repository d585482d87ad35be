"""Telling what a person typed from what Claude Code stored under the user's role."""

from __future__ import annotations

import re

from dejavu._base.ids import is_uuid
from dejavu._base.model import USER
from dejavu._sources.content import between, is_injected, say_unwrapped, split_leading
from dejavu._sources.sink import Sink

_WRAPPERS = tuple(
    (f"<{tag}>", f"</{tag}>")
    for tag in (
        "system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook",
        "session-start-hook", "system_instruction", "system-instruction",
    )
)  # fmt: skip
_REMINDER_START = "\n<system-reminder>"
_REMINDER_END = "</system-reminder>"
#: Built-in commands whose arguments ask for work, and those whose arguments are a setting however long they are.
_REQUESTS = {"/goal", "/plan", "/btw", "/loop", "/review", "/security-review", "/ultraplan", "/compact", "/init"}
_SETTINGS = {
    "/add-dir", "/agents", "/branch", "/cd", "/clear", "/color", "/config", "/copy", "/effort", "/export", "/fast",
    "/hooks", "/mcp", "/memory", "/model", "/output-style", "/permissions", "/plugin", "/plugins", "/remote-control",
    "/rename", "/resume", "/sandbox", "/skills", "/tag", "/theme",
}  # fmt: skip
_SWITCHES = {"clear", "open", "off", "stop", "status"}
#: Claude Code's own words in rows that bear no mark: a hook's verdict, a goal's terms, an attached file, a task's
#: entry in the queue, and the notes on a loaded tool and on a command that does not exist.
_NOT_TYPED = re.compile(
    r"\s*+(?:(?:Operation|Execution) stopped by (?:\w+ )?hook(?::|\Z)|[A-Z]\w+ operation blocked by hook:"
    r"|(?:SubagentStop|TeammateIdle|Task(?:Created|Completed)|(?:Pre|Post)ToolUse\S*) hook feedback:"
    r"|A session-scoped Stop hook is now active"
    r"|Called the \w+ tool with the following input:|Result of calling the \w+ tool:"
    r'|\{"task_id":"\w+",.*"task_type":"\w+"[^\n]*\}\Z'
    r"|Tool loaded\.\Z|Unknown (?:skill|slash command): \S+\Z)"
)
_PLAN_START = "Implement the following plan:"
_PLAN_SOURCE = r"\n+If you need specific details from before exiting plan mode[^\n]*?([^\n/\\]{36})\.jsonl"


def is_not_typed(text: str) -> bool:
    return is_injected(text) or bool(_NOT_TYPED.match(text))


def say_user_text(sink: Sink, text: str, block: int | None) -> str:
    """Returns the part of it that was typed."""
    wrapper, typed = _unwrap(text) if "<" in text else ("", text)
    if _NOT_TYPED.match(typed):
        sink.say(USER, text, block, injected=True)
        return ""
    if typed.startswith(_PLAN_START) and (source := re.search(_PLAN_SOURCE, typed)):
        session = sink.session
        planner = source[1].lower()
        if is_uuid(planner) and planner != session.id:
            session.planned_in = session.planned_in or planner
        wrapper += source[0]
        typed = typed.replace(source[0], "")
    say_unwrapped(sink, wrapper, typed, block)
    return "" if is_injected(typed) else typed.strip()


def _unwrap(text: str) -> tuple[str, str]:
    wrapper, typed = split_leading(text, _WRAPPERS)
    if request := command_request(typed):
        wrapper += typed.replace(f"<command-args>{request}", "<command-args>", 1)
        typed = request
    elif not is_injected(typed):
        while typed.rstrip().endswith(_REMINDER_END) and _REMINDER_START in typed:
            typed, _, reminder = typed.rpartition(_REMINDER_START)
            wrapper += _REMINDER_START + reminder
            typed = typed.rstrip()
    if "<pasted_content" in typed:
        typed = re.sub(r'<pasted_content( id="[^"]*")?>\n?|\n?</pasted_content( id="[^"]*")?>', "", typed).strip("\n")
    return wrapper, typed


def command_request(text: str) -> str:
    """What a slash command asks for: its arguments or, for a skill without any, its name. "" for any other text."""
    text = text.lstrip()
    if not text.startswith(("<command-message>", "<command-name>")):
        return ""
    name = between(text, "<command-name>", "</command-name>").strip()
    arguments = between(text, "<command-args>", "</command-args>")
    words = arguments.split()
    if text.startswith("<command-message>"):  # A built-in command starts with its name.
        return arguments if words else name
    if name in _SETTINGS or arguments.strip() in _SWITCHES:
        return ""
    return arguments if len(words) > 1 or (words and name in _REQUESTS) else ""


class PromptQueue:
    """Prompts typed during a turn. Most come back as a row of their own; the others exist only here."""

    def __init__(self) -> None:
        #: text, line, timestamp
        self.waiting: list[tuple[str, int, str]] = []
        #: Taken into the running turn, so its own row comes within that turn or never.
        self.absorbed: list[tuple[str, int, str]] = []

    def apply(self, operation: object, text: str, line: int, timestamp: str) -> None:
        if operation == "enqueue":
            self.waiting.append((text, line, timestamp))
        elif operation == "popAll":  # Back into the editor.
            self.waiting.clear()
        elif operation in ("dequeue", "remove"):
            entry = next((entry for entry in self.waiting if not text or entry[0] == text), None)
            if entry:
                self.waiting.remove(entry)
                if operation == "remove":
                    self.absorbed.append(entry)

    def delivered(self, text: str) -> None:
        for entries in (self.absorbed, self.waiting):
            entries[:] = [entry for entry in entries if entry[0].strip() not in text]

    def take(self) -> list[tuple[str, int, str]]:
        """At the end of a turn: the prompts that got no row of their own."""
        taken = self.absorbed + self.waiting
        self.absorbed = []
        self.waiting = []
        return [entry for entry in taken if entry[0].strip() and not is_not_typed(entry[0]) and entry[0][0] != "/"]
