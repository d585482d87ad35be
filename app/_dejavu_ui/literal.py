"""Text from a history, made fit for a widget: never markup, and never acting on the terminal."""

import re

from textual.content import Content

from dejavu._base.text.inert import inert, one_line

#: More than any screen is wide, and little enough to measure at once.
_LINE_CHARS = 1000
#: Terminals disagree on the width of what these join or change, and one wrong width shifts the rest of a line.
_EMOJI_MODIFIERS = re.compile("[\u200d\ufe0f\U0001f3fb-\U0001f3ff]")


def literal(text: str, style: str = "") -> Content:
    """`style` is Textual's, such as `bold $text-error`."""
    content = Content(clean_text(text))
    return content.stylize(style) if style else content


def literal_line(text: str, style: str = "") -> Content:
    """The same for a title, a path or a table cell."""
    return literal(clean_line(text), style)


def clean_text(text: str) -> str:
    return _of_certain_width(inert(text)).expandtabs(4)


def clean_line(text: str) -> str:
    return _of_certain_width(one_line(text[:_LINE_CHARS]))


def _of_certain_width(text: str) -> str:
    return text if text.isascii() else _EMOJI_MODIFIERS.sub("", text)
