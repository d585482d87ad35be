"""One session of an aider history: `#### ` marks the user's lines, `> ` aider's own, and the rest is the model's."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from itertools import groupby

from dejavu._base.errors import UnreadableError
from dejavu._base.model import ASSISTANT, TOOL_RESULT, USER
from dejavu._base.times import from_stored
from dejavu._sources.agents.aider.chats import chats_in
from dejavu._sources.database import split_locator
from dejavu._sources.sink import Sink

_OUTPUT_END = "  "
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_COMMAND = re.compile(r"/[a-z][a-z-]*(?:\s|$)|!")
_CHAT_COMMAND = re.compile(r"/(?:ask|code|architect|context|help)\s+(?=\S)")
_MODEL = re.compile(r"^(?:Main model|Model): (\S+) with \S+ edit format", re.MULTILINE)
_THINKING = re.compile(r"<(think|thinking-content-\w+)>(.*?)</\1>", re.DOTALL)


def read_chat(sink: Sink) -> None:
    session = sink.session
    path, session.id = split_locator(session.locator)
    chat = chats_in(path).get(session.id)
    if chat is None:
        raise UnreadableError("no such session")
    session.cwd = os.path.dirname(path)
    session.size = len(chat.data)
    skipped = 1 if chat.started else 0
    lines = chat.data.decode("utf-8", "replace").replace("\r\n", "\n").split("\n")[skipped:]
    timestamp = _to_utc(chat.started)
    asked = None
    model = ""
    for kind, line, text in _turns(lines):
        sink.record(chat.line + skipped + line, timestamp)
        if kind == TOOL_RESULT:
            sink.result("", text, name="aider")
            model = [model, *_MODEL.findall(text)][-1]
        elif kind == ASSISTANT:
            asked = None
            sink.note_model(model)
            if thought := _THINKING.match(text):
                sink.think(thought[2].strip())
                text = text[thought.end() :].strip()
            sink.say(ASSISTANT, text)
        elif command := _CHAT_COMMAND.match(text):
            asked = text[command.end() :]
            sink.say(USER, asked)
        elif text != asked:  # The mode that such a command starts logs the question once more.
            sink.say(USER, text, injected=bool(_COMMAND.match(text)))


def _turns(lines: list[str]) -> Iterator[tuple[str, int, str]]:
    """Each run of lines of one kind that is not blank: its kind, its first line, and its text."""
    for kind, group in groupby(enumerate(_marked(lines)), key=lambda item: item[1][0]):
        run = [(at, text) for at, (_, text) in group]
        first = next((at for at, text in run if text.strip()), None)
        if first is not None:
            yield kind, first, "\n".join(text for _, text in run).strip()


def _marked(lines: list[str]) -> Iterator[tuple[str, str]]:
    """aider marks only the first line of what it prints itself, and a reply follows a prompt and a blank line."""
    fence_end = -1
    in_output = False
    first_prompt = next((at for at, line in enumerate(lines) if line.startswith("#### ")), 0)
    for at, line in enumerate(lines):
        if at <= fence_end:
            yield ASSISTANT, line
        elif line.startswith("#### ") or line == "####":
            in_output = False
            yield USER, "" if line[5:].strip() == "<blank>" else line[5:].rstrip()
        elif line.startswith("> ") or line == ">":
            in_output = not line.endswith(_OUTPUT_END) and _ends_like_output(lines, at)
            yield TOOL_RESULT, line[2:].rstrip()
        elif in_output or at < first_prompt:
            in_output = in_output and not line.endswith(_OUTPUT_END)
            yield TOOL_RESULT, line.rstrip()
        else:
            if fence := _FENCE.match(line):
                fence_end = _closing_line(lines, at, fence[1])
            yield ASSISTANT, line


def _ends_like_output(lines: list[str], start: int) -> bool:
    """Whether unmarked lines continue this one, up to the ending that aider gives each thing that it prints."""
    for at in range(start + 1, len(lines)):
        if lines[at].startswith(("> ", "#### ")):
            return False
        if lines[at].endswith(_OUTPUT_END):
            return True
    return False


def _closing_line(lines: list[str], opening: int, fence: str) -> int:
    """Where a code fence closes; -1 if its reply was cut short, lest it swallow the turns that follow."""
    for at in range(opening + 1, len(lines)):
        line = lines[at]
        if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
            return at
        if line.startswith("#### ") and line.endswith("  ") and not lines[at - 1]:  # Exactly as aider writes a prompt.
            break
    return -1


def _to_utc(local: str) -> str:
    try:
        return from_stored(time.mktime(time.strptime(local, "%Y-%m-%d %H:%M:%S")))
    except (ValueError, OverflowError):
        return ""
