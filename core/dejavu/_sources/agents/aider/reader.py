"""One session of an aider history."""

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
from dejavu._sources.agents.aider.marks import marked
from dejavu._sources.agents.aider.work import tell_work
from dejavu._sources.database import split_locator
from dejavu._sources.sink import Sink

_COMMAND = re.compile(r"/[a-z][a-z-]*(?:\s|$)|!")
_CHAT_COMMAND = re.compile(r"/(?:ask|code|architect|context|help)\s+(?=\S)")
_MODEL = re.compile(r"^(?:Main model|Model): (\S+) with \S+ edit format", re.MULTILINE)
_THINKING = re.compile(r"<(think|thinking-content-\w+)>(.*?)</\1>", re.DOTALL)
#: What aider logs as a prompt without the user typing it: a linter's report, the templates of `/help` and of comments
#: in watched files, and an answer that the user gave once for several questions.
_UNTYPED = re.compile(
    r'# Fix any errors below, if possible\.|# Question: .*\n\n# Relevant docs:|Find the "AI" comments below'
    r"|.* \(Y\)es/\(N\)o\S* ?.{0,40} \[(?:Yes|No)\]: (?:all|skip)\Z"
)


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
    model = reply = ""
    marks = list(marked(lines))
    for kind, line, text in _turns(marks):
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
            reply = text
            sink.say(ASSISTANT, text)
        elif command := _CHAT_COMMAND.match(text):
            asked = text[command.end() :]
            sink.say(USER, asked)
        elif text != asked:  # The mode that such a command starts logs the question once more.
            # An architect's reply becomes the editor's prompt. A user may well repeat a word or two, such as "OK".
            is_passed_on = len(words := text.split()) > 2 and words == reply.split()
            sink.say(USER, text, injected=is_passed_on or bool(_COMMAND.match(text) or _UNTYPED.match(text)))
    tell_work(sink, lines, [kind for kind, _ in marks], chat.line + skipped)


def _turns(marks: list[tuple[str, str]]) -> Iterator[tuple[str, int, str]]:
    """Each run of lines of one kind that is not blank: its kind, its first line, and its text."""
    for kind, group in groupby(enumerate(marks), key=lambda item: item[1][0]):
        run = [(at, text) for at, (_, text) in group]
        first = next((at for at, text in run if text.strip()), None)
        if first is not None:
            yield kind, first, "\n".join(text for _, text in run).strip()


def _to_utc(local: str) -> str:
    try:
        return from_stored(time.mktime(time.strptime(local, "%Y-%m-%d %H:%M:%S")))
    except (ValueError, OverflowError):
        return ""
