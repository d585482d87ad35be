"""Writing text into Markdown so that it stays text. Marks that can do nothing are left alone, so it still reads well.

Whether a mark acts depends on the rest of its line, so escape a line as a whole.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from dejavu._base.text.inert import one_line

_ANYWHERE = re.compile(r"\\(?=[!-/:-@\[-`{-~]|$)|&(?=#?\w{1,32};)")
_TAG_START = re.compile(r"<(?=[A-Za-z/!?]|[^\s<>@]*+@)")
#: It ends before the character that would open a heading, quote, list, fence, rule, HTML, task or definition.
_BLOCK_START = re.compile(
    r"(?=#{1,6}(?: |$)|>|[-+*](?: |$)|```|~~~|[-*_][-*_ ]+$|<[A-Za-z/!?]|\[[ xX]\]|\[.*\]:)|\d{1,9}(?=[.)](?: |$))"
)
_HEADING_END = re.compile(r"(?<![^ ])#+$")


def escaped(text: str) -> str:
    """As one line, to follow other words of ours."""
    text = one_line(text)
    return _with_backslashes(text, set(_active(text)))


def list_item(text: str) -> str:
    return f"- {paragraph(text)}"


def paragraph(text: str) -> str:
    """As a line of its own."""
    text = one_line(text)
    places = set(_active(text))
    if start := _BLOCK_START.match(text):
        # Half a run would be a shorter run, which may find a partner.
        run = re.match(r"([`~*_])\1*|.", text[start.end() :])
        places.update(range(start.end(), start.end() + len(run[0] if run else "")))
    return _with_backslashes(text, places)


def heading(level: int, text: str) -> str:
    return f"{'#' * level} " + _HEADING_END.sub(r"\\\g<0>", escaped(text))


def strong(text: str) -> str:
    """Every mark is escaped that could pair with the stars, or with what follows them."""
    text = one_line(text)
    places = {*_active(text), *(mark.start() for mark in re.finditer(r"[*`\[<~]|(?<![^\W_])_", text))}
    return f"**{_with_backslashes(text, places)}**" if text else ""


def code_span(text: str) -> str:
    text = one_line(text)
    fence = "`" * (_longest_backticks(text) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text or ' '}`"


def fenced(text: str, language: str) -> str:
    fence = "`" * max(3, _longest_backticks(text) + 1)
    return "\n".join([fence + language, text.strip("\n"), fence])


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _with_backslashes(text: str, places: set[int]) -> str:
    return "".join(f"\\{char}" if at in places else char for at, char in enumerate(text)) if places else text


def _active(text: str) -> Iterator[int]:
    """The places of the marks that would act within a line."""
    yield from (mark.start() for mark in _ANYWHERE.finditer(text))
    yield from (mark.start() for mark in _TAG_START.finditer(text, 0, text.rfind(">") + 1))
    yield from (at for at in range(text.rfind("](")) if text[at] == "[")
    if len(re.findall("`+", text)) > 1:
        yield from (at for at, char in enumerate(text) if char == "`")
    for mark in "*_~$":
        yield from _paired(text, mark)


def _paired(text: str, mark: str) -> Iterator[int]:
    """The runs of an emphasis mark that could open before another closes, and those others."""
    openers = []
    closers = []
    for run in re.finditer(re.escape(mark) + "+", text):
        before = text[run.start() - 1] if run.start() else " "
        after = text[run.end() : run.end() + 1] or " "
        if after != " " and not (mark in "_$" and before.isalnum()):
            openers.append(run.span())
        if before != " " and not (mark in "_$" and after.isalnum()):
            closers.append(run.span())
    if openers and closers:
        for start, end in [run for run in openers if run < closers[-1]] + [run for run in closers if run > openers[0]]:
            yield from range(start, end)
