"""Telling what a person typed from what Claude Code stored under the user's role."""

from __future__ import annotations

from dejavu._base.model import USER
from dejavu._sources.content import between, is_injected, say_unwrapped, split_leading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sources.sink import Sink

_WRAPPERS = tuple(
    (f"<{tag}>", f"</{tag}>")
    for tag in ("system-reminder", "ide_opened_file", "ide_selection", "user-prompt-submit-hook", "system_instruction")
)
_REMINDER_START, _REMINDER_END = "\n<system-reminder>", "</system-reminder>"


def say_user_text(sink: Sink, text: str, block: int | None) -> None:
    if "<" not in text:
        sink.say(USER, text, block, is_injected(text))
        return
    wrapper, typed = split_leading(text, _WRAPPERS)
    if typed.lstrip().startswith("<command-message>"):  # A local command, such as /rename, starts with its name.
        words = between(typed, "<command-args>", "</command-args>")
        if words.strip():
            wrapper, typed = wrapper + typed.replace(f"<command-args>{words}", "<command-args>", 1), words
    elif not is_injected(typed):
        while typed.rstrip().endswith(_REMINDER_END) and _REMINDER_START in typed:
            typed, _, reminder = typed.rpartition(_REMINDER_START)
            wrapper, typed = wrapper + _REMINDER_START + reminder, typed.rstrip()
    if "<pasted_content" in typed:
        import re

        typed = re.sub(r'<pasted_content( id="[^"]*")?>\n?|\n?</pasted_content( id="[^"]*")?>', "", typed).strip("\n")
    say_unwrapped(sink, wrapper, typed, block)


class PromptQueue:
    """Prompts typed during a turn. Most come back as a row of their own; the others exist only here."""

    def __init__(self) -> None:
        #: text, line, timestamp, the row that it was typed after
        self.waiting: list[tuple[str, int, str, object]] = []
        #: Taken into the running turn, so its own row comes within that turn or never.
        self.absorbed: list[tuple[str, int, str, object]] = []

    def apply(self, operation: object, text: str, line: int, timestamp: str, tip: object) -> None:
        if operation == "enqueue":
            self.waiting.append((text, line, timestamp, tip))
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

    def take(self) -> list[tuple[str, int, str, object]]:
        """At the end of a turn: the prompts that got no row of their own."""
        taken, self.absorbed, self.waiting = self.absorbed + self.waiting, [], []
        return [entry for entry in taken if entry[0].strip() and not is_injected(entry[0]) and entry[0][0] != "/"]
