"""The lines of a file that a tool's result shows. Whatever may have been cut or decorated counts for nothing."""

from __future__ import annotations

import re
from typing import Any

from dejavu._sources.content import fields_of, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.file_records import Excerpt
from dejavu._sources.targets import target_of

_READING_TOOLS = frozenset(("read", "read_file", "view", "view_file"))
#: Their tool answers with the file and nothing else, unless it says that it cut it.
_PLAIN_SOURCES = frozenset(("pi", "openclaw", "gemini", "qwen", "droid", "copilot"))
#: Their listing numbers the nothing after a last newline too.
_SHOWS_LAST_NEWLINE = frozenset(("claude", "hermes"))
_NUMBERED = re.compile(r"(?:<content>)? *(\d{1,9})(?:\t|→|: |:$|\. |\.$|(?<=\d{5})\| |\|)(.*)", re.S)
_TOTAL = re.compile(
    r"\(End of file - total (\d{1,9}) lines\)|^(?:Total Lines|total_lines): (\d{1,9})$"
    r"|Total lines in file: (\d{1,9})\.",
    re.M,
)
_ONLY_HEADING = re.compile(r"Read file [^\n]*, lines 1-\d+")
_CUT_LINE = re.compile(
    r"(?:\(line truncated to \d+ chars\)|\[truncated\]|\[\+\d+ chars\])$"
    r"|^<system>.{0,400}(?:fragment: columns|were truncated|Mixed or lone carriage|Detected file encoding)",
    re.M,
)
_CUT_NOTICE = re.compile(r"(?i)truncated|showing lines|more lines|use offset|too large|exceeds|<system-reminder>")
_NO_TEXT = re.compile(r"(?i)read (?:image|pdf)|cannot display|\[image|binary|\(?(?:the )?file is empty|\(empty")
_CUT_OUTPUT = re.compile(
    r"\d+ (?:tokens|chars|bytes) (?:truncated|omitted)|\[\.\.\. (?:omitted|output truncated)|^Total output lines: "
    r"|^Warning: truncated|\A\S*(?:sh|profile|rc|shellenv)\S*:.*(?:not permitted|not found|denied|No such file)",
    re.M,
)
_NOTICE_CHARS = 400
#: Tools stop at a line this long, or after this many, and not all of them say so.
_MOST_CHARS = _MOST_LINES = 2000
#: Of longer output, a transcript keeps only the edges.
_MOST_OUTPUT_CHARS = 60_000


def path_read(name: str, arguments: Any) -> str:
    """The file that a call reads; "" if it is no such call."""
    return (name.lower() in _READING_TOOLS and target_of(arguments)) or ""


def excerpt_in(source: str, arguments: Any, output: str) -> Excerpt | None:
    """For a call that reads a file."""
    asks_for_all = sum(value not in (None, "", False) for value in fields_of(arguments).values()) == 1
    is_last_page = None
    if source == "hermes":
        fields = fields_of(parsed_if_json(output))
        output = text_of(fields.get("content"))
        is_last_page = fields.get("truncated") is False
    if _CUT_LINE.search(output):
        return None
    if source in _PLAIN_SOURCES and not (source == "copilot" and output.startswith("1. ")):
        edges = output[:_NOTICE_CHARS] + "\n" + output[-_NOTICE_CHARS:]
        is_doubtful = _CUT_NOTICE.search(edges) or _NO_TEXT.match(output) or output.count("\n") >= _MOST_LINES - 1
        return Excerpt(output, is_exact=False) if asks_for_all and output and not is_doubtful else None
    start, lines, rest = _listing(output)
    if not lines or any(len(line) >= _MOST_CHARS for line in lines):
        return None
    if total := _TOTAL.search(rest):
        is_last_page = start + len(lines) == int(total[1] or total[2] or total[3])
        if is_last_page and "<content>1: " in output and not lines[-1]:
            lines.pop()  # Some of OpenCode's releases with this layout number the nothing after the last newline.
    elif _ONLY_HEADING.fullmatch(rest):
        is_last_page = asks_for_all and len(lines) < _MOST_LINES and len(output) < _MOST_OUTPUT_CHARS // 2
    elif source == "crush":
        is_last_page = "(File has more lines" not in rest
        if is_last_page and not lines[-1]:
            lines.pop()  # Its later releases number the nothing after the last newline.
    elif is_last_page is None:
        is_silent = not rest.partition("<system-reminder>")[0].strip() and "truncated" not in rest
        is_last_page = source == "claude" and asks_for_all and len(lines) < _MOST_LINES and is_silent
    if is_last_page and source in _SHOWS_LAST_NEWLINE:
        return Excerpt("\n".join(lines), start, is_exact=False)
    return Excerpt("\n".join(lines) + "\n", start, is_last_page, is_exact=False, shows_last_newline=False)


def printed_excerpt(source: str, result: str, output: str, start: int, count: int | None) -> Excerpt | None:
    """For a command that prints `count` lines of a file, or all. Only Codex, which reads so, passes output on as is."""
    if source != "codex" or not output or len(output) > _MOST_OUTPUT_CHARS:
        return None
    if result.startswith('{"output":') or _CUT_OUTPUT.search(result) or "\ufffd" in output:
        return None
    return Excerpt(output, start, count is None or output.count("\n") < count)


def _listing(output: str) -> tuple[int, list[str], str]:
    """The first run of numbered lines: where it starts, its lines, and the text around it."""
    first = 0
    lines: list[str] = []
    others: list[str] = []
    has_ended = False
    for line in output.split("\n"):
        found = None if has_ended else _NUMBERED.fullmatch(line)
        if found and (not lines or int(found[1]) == first + len(lines)):
            first = first if lines else int(found[1])
            lines.append(found[2])
        else:
            has_ended = bool(lines)
            others.append(line)
    return max(0, first - 1), lines, "\n".join(others)
