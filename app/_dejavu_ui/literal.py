"""Text from a history, made fit for a widget: never markup, and never acting on the terminal."""

from __future__ import annotations

from textual.content import Content

from dejavu._text.inert import inert, one_line

#: More than any screen is wide, and little enough to measure at once.
_LINE_CHARS = 1000


def literal(text: str, style: str = "") -> Content:
    """`style` is Textual's, such as `bold $text-error`."""
    content = Content(inert(text).expandtabs(4))
    return content.stylize(style) if style else content


def literal_line(text: str, style: str = "") -> Content:
    """The same for a title, a path or a table cell."""
    return literal(clean_line(text), style)


def clean_line(text: str) -> str:
    return one_line(text[:_LINE_CHARS])


def counted(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"
