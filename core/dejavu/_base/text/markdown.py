"""Rich's Markdown, changed so that it hides nothing of a transcript."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, MarkdownElement
from rich.syntax import Syntax

from dejavu._base.text.inert import inert

# With HTML on, `Vec<String>` loses its argument and a tagged block vanishes; a reference definition would too.
# An entity could spell a control character.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"]).disable(["reference", "entity"])


class _LeftHeading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _PlainCodeBlock(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = str(self.text).rstrip()
        yield Syntax(
            code, self.lexer_name, theme=self.theme, word_wrap=True, padding=(0, 0, 0, 2), background_color="default"
        )


class FaithfulMarkdown(Markdown):
    """Keeps tags, line breaks and link targets in view. The text must be inert."""

    elements: ClassVar[dict[str, type[MarkdownElement]]] = {
        **Markdown.elements,
        "heading_open": _LeftHeading,
        "fence": _PlainCodeBlock,
        "code_block": _PlainCodeBlock,
    }

    def __init__(self, text: str, code_theme: str = "ansi_dark") -> None:
        super().__init__("", code_theme=code_theme, hyperlinks=False)
        self.parsed = _PARSER.parse(text)
        _adjust(self.parsed)


def _adjust(tokens: Iterable[Token]) -> None:
    for token in tokens:
        if token.type == "softbreak":
            token.type = "hardbreak"
        elif token.type == "text":
            token.content = inert(token.content)  # An autolink's text is percent-decoded.
            if token.content.startswith(("[ ] ", "[x] ")):
                token.content = ("☐" if token.content[1] == " " else "☑") + token.content[3:]
        _adjust(token.children or ())
