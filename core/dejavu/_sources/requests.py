"""What a person wrote in a prompt, apart from what tools put around it and what was pasted into it."""

from __future__ import annotations

import re

#: What a prompt is about shows within this much of it.
READ_CHARS = 2000
_MOST_WRAPPERS = 8
_PREAMBLE_CHARS = 20_000

_OPENING_TAG = re.compile(r"\s{0,20}<([A-Za-z][\w-]{1,40})(?: [^<>\n]{0,300})?>")
_REQUEST_TAG = re.compile(r"(?:user[_-]?)?(?:task|request|query|question|prompt|message|input|goal|objective)", re.I)
#: How a program's instructions begin, and the label under which the request follows them.
_PREAMBLE = re.compile(r"You are (?:an?|the|working|running|operating) |#{1,3} (?:Files|Context|Role|System)\b")
_REQUEST_LABEL = re.compile(
    r"^(?:#{1,4} |\*\*)?(?:(?:my|your|the|user(?:'s)?) )?(?:task|request|question|goal|objective)(?: for \w{1,20})?"
    r"(?::(?:\*\*)?|(?:\*\*)?$)",
    re.I | re.M,
)
_STAND_IN = re.compile(r"\[(?:image|Image #\d{1,4}|Image: [^\]]{1,300}|Pasted text[^\]]{0,40})\]|</?[a-z_-]{1,40}>")
LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_PASTED = re.compile(
    r"\$ |[❯➜⎿⏺|{}\[<│╭╰]|Traceback|File \"|at \S{1,200} \(|\d{4}[-/]\d\d[-/]\d\d[T ]\d|[-=─*_]{3}|\S{1,200}:\d{1,6}:"
    r"|[\w.-]{1,40}@[\w.-]{1,60}[: ]\S{0,100} ?[$%#] |--?[a-z][^\n]{0,200}\\$"
)
_COMMAND = re.compile(r"[/$][A-Za-z][\w:.-]{0,80}(?= |$)")


def request_in(prompt: str) -> str:
    """The prompt without the instructions that a program put before it. All of it, if it holds nothing else."""
    text = prompt.strip()
    for _ in range(_MOST_WRAPPERS):
        tag = _OPENING_TAG.match(text)
        if not tag:
            break
        inside, closed, rest = text[tag.end() :].partition(f"</{tag[1]}>")
        if not closed or _REQUEST_TAG.fullmatch(tag[1]) or not rest.strip():
            return (inside.strip() if closed else "") or text
        text = rest.strip()
    if _PREAMBLE.match(text) and (label := _REQUEST_LABEL.search(text, 0, _PREAMBLE_CHARS)):
        return text[label.end() :].strip() or text
    return text


def is_role(sentence: str) -> bool:
    """Whether it only tells the agent who to be."""
    return bool(_PREAMBLE.match(sentence))


def is_pasted(text: str) -> bool:
    """Whether it begins with code, a log or an attachment."""
    return bool(text.startswith("```") or _PASTED.match(text))


def written_lines(text: str) -> list[str]:
    """Without code, logs and stand-ins for attachments."""
    lines = []
    in_code = False
    for line in _STAND_IN.sub("", text).split("\n"):
        line = " ".join(line.split())
        if line.startswith("```"):
            in_code = not in_code
        elif line and not in_code and (LINK.match(line) or not _PASTED.match(line)):
            lines.append(line)
    return lines


def without_command(text: str) -> str:
    """The arguments of a slash command or a skill, whose name is the same in each of its sessions. Else the text."""
    command = _COMMAND.match(text)
    return text[command.end() :] if command else text
