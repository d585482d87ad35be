"""The one place that makes text safe for a terminal. Everything shown to a person passes through it."""

from __future__ import annotations

_DIRECTION_CONTROLS = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))
#: Controls that JSON leaves unescaped although a terminal acts on them.
HIGH_CONTROLS = (*range(0x7F, 0xA0), *_DIRECTION_CONTROLS)

_STAND_INS = {
    **{code: 0x2400 + code for code in range(0x20) if chr(code) not in "\n\t"},  # Control pictures, such as ␛.
    **dict.fromkeys(HIGH_CONTROLS, 0xFFFD),
    0x2028: ord("\n"),
    0x2029: ord("\n"),
}


def inert(text: str) -> str:
    """The text with colour codes dropped and every other control but newline and tab made visible."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    text = uncoloured(text).replace("\r\n", "\n").translate(_STAND_INS)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def uncoloured(text: str) -> str:
    if "\x1b" not in text:
        return text
    import re

    return re.sub(r"\x1b\[[0-9;:]*[mK]", "", text)


def one_line(text: str) -> str:
    """Inert text with each run of white space as one space, for titles and table cells."""
    return " ".join(inert(text).split())
