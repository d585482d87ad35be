"""An agent's Markdown as lines. Importing this takes a while, so it waits until there is prose to show."""

import re
from functools import lru_cache
from typing import ClassVar

from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, HorizontalRule, Markdown, MarkdownElement, TableElement
from rich.segment import Segment
from rich.style import Style
from rich.table import Table
from rich.theme import Theme

from _dejavu_ui.code.syntax import coloured
from _dejavu_ui.lines import Piece, plain, strip, wrapped
from _dejavu_ui.palette import Palette
from dejavu._base.text.markdown import FaithfulMarkdown

#: The letters that are not meant to be shown: a code fence's language, and a ticked box.
_MARKUP_LETTERS = re.compile(r"(?:```|~~~).*|\[x\]")


class _Code(CodeBlock):
    palette: Palette

    @classmethod
    def create(cls, markdown: Markdown, token: Token) -> CodeBlock:
        assert isinstance(markdown, _Prose)
        block = cls(token.info.strip().partition(" ")[0], "")
        block.palette = markdown.palette
        return block

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for line in coloured(str(self.text).rstrip(), self.lexer_name, self.palette):
            for row in wrapped(line, options.max_width - 2):
                yield from strip([(" ", None), *row], options.max_width, self.palette.code)
                yield Segment.line()


class _Rule(HorizontalRule):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Segment("─" * options.max_width, console.get_style("markdown.hr"))
        yield Segment("\n\n")


class _Table(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in table.columns if isinstance(table, Table) else ():
                column.overflow = "fold"
            yield table


class _Prose(FaithfulMarkdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = {
        **FaithfulMarkdown.elements,
        "hr": _Rule,
        "table_open": _Table,
        "fence": _Code,
        "code_block": _Code,
    }

    def __init__(self, text: str, palette: Palette) -> None:
        super().__init__(text)
        self.palette = palette


@lru_cache(4)
def _console(palette: Palette) -> Console:
    styles = {
        "code": palette.primary,
        "code_block": palette.text,
        "block_quote": palette.muted + Style(italic=True),
        "list": palette.faint,
        "item.bullet": palette.faint,
        "item.number": palette.muted,
        "hr": palette.rule,
        "link": palette.primary,
        "link_url": palette.faint,
        "table.border": palette.faint,
        "table.header": palette.strong,
        **{f"h{level}": palette.bold + (palette.secondary if level < 3 else palette.text) for level in range(1, 7)},
    }
    return Console(theme=Theme({f"markdown.{name}": style for name, style in styles.items()}), legacy_windows=False)


def prose_lines(text: str, width: int, palette: Palette) -> list[list[Piece]]:
    """The text must be inert. No lines if some of it would be lost, as in a table too wide for the pane."""
    console = _console(palette)
    segments = console.render(_Prose(text, palette), console.options.update(width=width, height=None))
    lines: list[list[Piece]] = [
        [(segment.text, segment.style) for segment in line] for line in Segment.split_lines(segments)
    ]
    if _letters("".join(map(plain, lines))) < _letters(_MARKUP_LETTERS.sub("", text)):
        return []
    is_blank = [not any(text.strip() for text, _ in line) for line in lines]
    # Rich sets lists and tables off with blank lines of their own.
    kept = [line for at, line in enumerate(lines) if not (is_blank[at] and (at == 0 or is_blank[at - 1]))]
    return kept[:-1] if kept and is_blank[-1] else kept


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def fenced_blocks(text: str) -> list[tuple[str, str]]:
    """Each block of code as its language and its text."""
    blocks = (token for token in FaithfulMarkdown(text).parsed if token.type in ("fence", "code_block"))
    return [(token.info.strip().partition(" ")[0], token.content.rstrip("\n")) for token in blocks]
