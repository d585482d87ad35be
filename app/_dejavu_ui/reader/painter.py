"""A passage as lines. A long one is cut into parts, and only the parts in view are ever drawn."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from itertools import chain, repeat
from typing import TYPE_CHECKING, NamedTuple

from rich.style import Style

from _dejavu_ui.lines import Piece, cells, joined, spread, wrapped
from _dejavu_ui.literal import clean_line, clean_text
from dejavu._base.model import ATTACHMENT, THINKING, TOOL_CALL, USER
from dejavu._base.text.amounts import plural
from dejavu._base.text.jsontext import compact
from dejavu._features.browser.passages import INJECTED, SPEECH, TOOL
from dejavu._features.browser.periods import seconds_of
from dejavu._sources import SOURCES
from dejavu._sources.tools import describe

if TYPE_CHECKING:
    from _dejavu_ui.palette import Palette
    from dejavu._base.model import Event, Session
    from dejavu._features.browser.passages import Passage
    from dejavu._sources.tools import ToolUse

Lines = list[list[Piece]]

#: A part draws in a few milliseconds. Markdown is cut only between paragraphs, and is shown literally beyond its cap.
PART_CHARS, MAX_MARKDOWN_CHARS = 2500, 12_000
_NUMBER_CELLS = 9
_ITALIC = Style(italic=True)


class Part(NamedTuple):
    #: What a search looks at to find the part with the match, without drawing any.
    text: str
    draw: Callable[[], Lines]


class Painter:
    def __init__(self, session: Session, palette: Palette, width: int) -> None:
        self._session, self._palette, self._width = session, palette, max(8, width)
        #: Paths in headings and links are shown without it.
        self._folder = session.cwd.rstrip("/") and session.cwd.rstrip("/") + "/"

    def parts(self, passage: Passage, is_unfolded: bool) -> list[Part]:
        """The first is its one-line heading."""
        event, palette = passage.event, self._palette
        if passage.kind == TOOL:
            return self._tool(passage, is_unfolded)
        if passage.kind == SPEECH:
            is_prose = event.kind != USER and event.note != ATTACHMENT
            body = self._prose(event.text) if is_prose else self._literal(event.text, palette.text)
            return [self._heading(event, self._speaker(event)), *body]
        arrow: Piece = ("▾ " if is_unfolded else "▸ ", palette.faint)
        label = {THINKING: "thinking", INJECTED: "injected"}.get(passage.kind, "compacted")
        start = "" if is_unfolded else clean_line(event.text)
        if passage.kind in (THINKING, INJECTED):
            title = [arrow, (f"{label}  ", palette.muted + _ITALIC), (start, palette.faint + _ITALIC)]
        else:
            title = [
                arrow,
                (f"{label} ", palette.warning),
                ("─" * (self._width - 14 - len(f"#{event.index}")), palette.rule),
            ]
        ink = palette.muted + _ITALIC if passage.kind == THINKING else palette.muted
        return [self._heading(event, title), *(self._literal(event.text, ink, True) if is_unfolded else ())]

    def _heading(self, event: Event, title: list[Piece], outcome: list[Piece] | None = None) -> Part:
        number = [(f" #{event.index}", self._palette.faint)] if event.index >= 0 else []
        return Part("", lambda: [spread(title, [*(outcome or ()), *number], self._width)])

    def _speaker(self, event: Event) -> list[Piece]:
        palette, session = self._palette, self._session
        if event.kind == USER:
            name: Piece = ("Brief" if session.subagent else "You", palette.key)
        else:
            name = (SOURCES[session.source].title, palette.bold + palette.source(session.source))
        time = ""
        if seconds := seconds_of(event.timestamp):
            moment, began = (
                datetime.fromtimestamp(seconds),
                datetime.fromtimestamp(seconds_of(session.started) or seconds),
            )
            time = f"{moment:%H:%M}" if moment.date() == began.date() else f"{moment:%b} {moment.day} {moment:%H:%M}"
        return joined([name, (time, palette.faint)], palette.faint)

    def _tool(self, passage: Passage, is_unfolded: bool) -> list[Part]:
        event, palette = passage.event, self._palette
        use = describe(event.name, event.input) if event.kind == TOOL_CALL else None
        name = "agent" if event.child else use.kind if use and use.kind != "other" else event.name or "result"
        has_failed = any(it.is_error for it in passage.events)
        summary = clean_line(use.summary if use else event.text)
        if self._folder:
            summary = summary.removeprefix(f"cd {self._session.cwd} && ").replace(self._folder, "")
        title: list[Piece] = [
            ("▾ " if is_unfolded else "▸ ", palette.faint),
            (f"{clean_line(name)[:24]:5}  ", palette.error if has_failed else palette.secondary),
            (summary, palette.text if is_unfolded or has_failed else palette.muted),
        ]
        outcome: list[Piece] = []
        if has_failed:
            code = next((it.exit_code for it in passage.events if it.exit_code), "")
            outcome = [(f" ✗ {code}".rstrip(), palette.error + palette.bold)]
        elif event.child:
            outcome = [(" ⏎ open", palette.primary)]
        elif use and use.diff:
            outcome = [(f" +{use.added}", palette.success), (f" −{use.removed}", palette.error)]
        parts = [self._heading(event, title, [*outcome, (" " * bool(outcome), None)])]
        if is_unfolded:
            is_in_heading = use and use.commands == (summary,) and cells(title + outcome) + _NUMBER_CELLS < self._width
            parts += self._input(event, use) if use and not is_in_heading else []
            for result in passage.results:
                parts += self._literal(
                    result.text or "(no output)", palette.error if result.is_error else palette.muted, True
                )
        return parts

    def _input(self, call: Event, use: ToolUse) -> list[Part]:
        if use.diff:
            return [Part(text, partial(self._diff_lines, text)) for text in _cut("\n".join(use.diff))]
        if use.commands:
            return [Part(text, partial(self._command_lines, text)) for text in _cut("\n".join(use.commands))]
        return self._literal(input_text(call), self._palette.text, True)

    def _literal(self, text: str, ink: Style, is_quoted: bool = False) -> list[Part]:
        def draw(piece: str) -> Lines:
            lines: Lines = [[(line, ink)] for line in clean_text(piece).split("\n")]
            return self._quoted(lines) if is_quoted else [row for line in lines for row in wrapped(line, self._width)]

        return [Part(piece, partial(draw, piece)) for piece in _cut(text.strip("\r\n").rstrip())]

    def _quoted(self, lines: Lines, mark: Piece | None = None) -> Lines:
        rows = (row for line in lines for row in wrapped(line, self._width - 4))
        margins = chain([mark] if mark else [], repeat(("  │ ", self._palette.rule)))
        return [[margin, *row] for row, margin in zip(rows, margins, strict=False)]

    def _command_lines(self, text: str) -> Lines:
        from _dejavu_ui.reader.code import coloured

        return self._quoted(coloured(clean_text(text), "bash", self._palette), ("  $ ", self._palette.faint))

    def _diff_lines(self, text: str) -> Lines:
        palette, room = self._palette, self._width - 4
        lines: Lines = []
        for line in clean_text(text).split("\n"):
            sign, code = ("⋯", line[2:].strip()) if line.startswith("@@") else (line[:1] or " ", line[1:])
            ink = {"+": palette.added, "-": palette.removed, "⋯": palette.faint}.get(sign, palette.muted)
            for at, row in enumerate(wrapped([(code, ink)], room)):
                padding = " " * (room - cells(row))
                lines.append([("  ", None), ("  " if at else f"{sign} ", ink), *row, (padding, ink)])
        return lines

    def _prose(self, text: str) -> list[Part]:
        parts: list[Part] = []
        for piece in _paragraph_runs(text.strip()):
            parts += [Part("", lambda: [[]])] * bool(parts)
            if len(piece) > MAX_MARKDOWN_CHARS:
                parts += self._literal(piece, self._palette.text)
            else:
                parts.append(Part(piece, partial(self._prose_lines, piece)))
        return parts

    def _prose_lines(self, text: str) -> Lines:
        from _dejavu_ui.reader.prose import prose_lines

        try:
            lines = prose_lines(clean_text(text.replace(f"]({self._folder}", "](")), self._width, self._palette)
        except Exception:  # Any text is shown, whatever Rich or a lexer makes of it.
            lines = []
        return lines or [line for part in self._literal(text, self._palette.text) for line in part.draw()]


def input_text(call: Event) -> str:
    if not isinstance(call.input, dict):
        return call.body
    return "\n".join(
        f"{key}: {value if isinstance(value, str) else compact(value)}" for key, value in call.input.items()
    )


def copied_text(passage: Passage) -> tuple[str, str]:
    """What copying a passage gives, and what to call it."""
    event = passage.event
    texts = [event.text]
    if event.kind == TOOL_CALL:
        use = describe(event.name, event.input)
        texts = ["\n".join(use.diff or use.commands) or input_text(event), *(it.text for it in passage.results)]
    text = "\n\n".join(filter(None, texts))
    return text, f"{f'Event #{event.index}' if event.index >= 0 else 'The event'}: {plural(len(text), 'character')}"


def _cut(text: str) -> Iterator[str]:
    """At the end of a line where there is one, or else of a word."""
    start = 0
    while len(text) - start > PART_CHARS:
        end = text.rfind("\n", start + 1, start + PART_CHARS)
        end = end if end > 0 else text.rfind(" ", start + 1, start + PART_CHARS)
        yield text[start : end if end > 0 else start + PART_CHARS].removesuffix("\r")
        start = end + 1 if end > 0 else start + PART_CHARS
    yield text[start:]


def _paragraph_runs(text: str) -> Iterator[str]:
    """Cut before a paragraph that is neither inside a code fence nor the indented rest of a list item."""
    start = 0
    end = text.find("\n\n", PART_CHARS)
    fences = text.count("```", 0, max(0, end))
    while end >= 0:
        if fences % 2 == 0 and not text[end + 2].isspace():
            yield text[start:end]
            start = end + 2
        counted, end = end, text.find("\n\n", max(end + 2, start + PART_CHARS))
        fences += text.count("```", counted, max(0, end))
    yield text[start:]
