"""Code, coloured from the theme."""

from functools import lru_cache

from rich.style import Style

from _dejavu_ui.lines import Piece
from _dejavu_ui.palette import Palette
from dejavu._base.code.syntax import tokens_of


@lru_cache(512)
def _ink(palette: Palette, kind: str) -> Style:
    return next((ink for family, ink in palette.syntax.items() if kind.startswith(family)), palette.text)


def coloured(code: str, language: str, palette: Palette) -> list[list[Piece]]:
    """The lines of inert code."""
    return [[(text, _ink(palette, kind)) for text, kind in line] for line in tokens_of(code, language)]
