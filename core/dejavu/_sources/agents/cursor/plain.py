"""The transcripts of older releases: plain text, with a line for each change of speaker."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

from dejavu._base.disk import read_file
from dejavu._base.model import ASSISTANT, USER, Json
from dejavu._base.text.plainfile import decode_as
from dejavu._sources.agents.cursor.chats import describe_transcript
from dejavu._sources.agents.cursor.reader import Messages
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.sink import Sink
from dejavu._sources.unknown import note_unknown_records

_SPEAKERS = {"user:": USER, "assistant:": ASSISTANT, "A:": ASSISTANT}
#: A marked line with the indented lines below it.
_SECTION = re.compile(r"^\[(Thinking|Tool call|Tool result)\] ?(.*(?:\n(?:[ \t].*|$))*)", re.M)
_ARGUMENT = re.compile(r"^  (\w+)(?:: ?|=)", re.M)


def read_plain_transcript(sink: Sink) -> None:
    session = sink.session
    data = read_file(session.locator)
    session.size = len(data)
    describe_transcript(sink)
    messages = Messages(sink)
    turns = _turns(decode_as(data, "utf-8"))
    for line, role, lines in turns:
        text = "\n".join(lines).strip()
        messages.tell(line, role, text if role == USER else list(_blocks(text, line)))
    if data.strip() and not turns:
        note_unknown_records(session)


def _turns(text: str) -> list[tuple[int, str, list[str]]]:
    turns: list[tuple[int, str, list[str]]] = []
    in_query = False
    for number, line in enumerate(text.replace("\r\n", "\n").split("\n"), 1):
        if line in _SPEAKERS and not in_query:
            turns.append((number, _SPEAKERS[line], []))
        elif turns:
            turns[-1][2].append(line)
            in_query = (in_query or (line == "<user_query>" and turns[-1][1] == USER)) and "</user_query>" not in line
    return turns


def _blocks(text: str, line: int) -> Iterator[Json]:
    lead, *pieces = _SECTION.split(text)
    yield {"type": "text", "text": lead}
    unanswered = []
    for at in range(0, len(pieces), 3):
        kind, section, after = pieces[at : at + 3]
        name, _, body = section.partition("\n")
        if kind == "Thinking":
            yield {"type": "thinking", "thinking": section.strip()}
        elif kind == "Tool call":
            unanswered.append(f"{line}.{at // 3}")
            yield {"type": "tool_use", "id": unanswered[-1], "name": name.strip(), "input": _arguments(body)}
        else:
            call_id = unanswered.pop(0) if unanswered else ""
            yield {"type": "tool_result", "tool_use_id": call_id, "content": textwrap.dedent(body).strip()}
        yield {"type": "text", "text": after.strip()}


def _arguments(body: str) -> object:
    lead, *pairs = _ARGUMENT.split(body)
    if lead.strip():
        return parsed_if_json(textwrap.dedent(body).strip())
    return {key: value.rstrip() for key, value in zip(pairs[::2], pairs[1::2], strict=True)}
