"""Whose each line of an aider history is: `#### ` marks the user's, `> ` aider's own, and the rest is the model's."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dejavu._base.model import ASSISTANT, TOOL_RESULT, USER

FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
#: aider ends each line of a prompt, and each thing that it prints, with this.
_ENDING = "  "


def marked(lines: list[str]) -> Iterator[tuple[str, str]]:
    """aider marks only the first line of what it prints itself, and a reply follows a prompt and a blank line."""
    fence_end = -1
    in_output = False
    first_prompt = next((at for at, line in enumerate(lines) if line.startswith("#### ")), 0)
    # Unless an editor has trimmed the endings, they tell a mark from a reply's own heading or quotation.
    has_endings = bool(lines) and lines[first_prompt].endswith(_ENDING)
    in_reply = False
    for at, line in enumerate(lines):
        is_bare = has_endings and not in_output and not line.endswith(_ENDING)
        is_heading = is_bare and line.startswith("####")
        is_quotation = is_bare and in_reply and line.startswith(">") and not _ends_like_output(lines, at)
        if at <= fence_end or is_heading or is_quotation:
            in_reply = True
            yield ASSISTANT, line
        elif line.startswith("#### ") or line == "####":
            in_output = in_reply = False
            yield USER, "" if line[5:].strip() == "<blank>" else line[5:].rstrip()
        elif line.startswith("> ") or line == ">":
            in_reply = False
            in_output = not line.endswith(_ENDING) and _ends_like_output(lines, at)
            yield TOOL_RESULT, line[2:].rstrip()
        elif in_output or at < first_prompt:
            in_output = in_output and not line.endswith(_ENDING)
            yield TOOL_RESULT, line.rstrip()
        else:
            in_reply = in_reply or bool(line.strip())
            if fence := FENCE.match(line):
                fence_end = closing_line(lines, at, fence[1])
            yield ASSISTANT, line


def _ends_like_output(lines: list[str], start: int) -> bool:
    """Whether unmarked lines continue this one, up to the ending that aider gives each thing that it prints."""
    for at in range(start + 1, len(lines)):
        if lines[at].startswith(("> ", "#### ")):
            return False
        if lines[at].endswith(_ENDING):
            return True
    return False


def closing_line(lines: list[str], opening: int, fence: str) -> int:
    """Where a code fence closes; -1 if its reply was cut short, lest it swallow the turns that follow."""
    for at in range(opening + 1, len(lines)):
        line = lines[at]
        if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
            return at
        if line.startswith("#### ") and line.endswith("  ") and not lines[at - 1]:  # Exactly as aider writes a prompt.
            break
    return -1
