"""Code, coloured by Pygments from the theme. A language is never guessed: that takes longer than a key press."""

from functools import cache, lru_cache

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from rich.style import Style

from _dejavu_ui.lines import Piece
from _dejavu_ui.palette import Palette

#: Some lexers take quadratic time or worse over a long line.
_MAX_LINE_CHARS = 400


@cache
def _known_languages() -> frozenset[str]:
    """Asking Pygments for any other name makes it search every installed package."""
    return frozenset(alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases)


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False, ensurenl=False)


@lru_cache(512)
def _ink(palette: Palette, token_type: object) -> Style:
    name = str(token_type).removeprefix("Token.")
    return next((ink for family, ink in palette.syntax.items() if name.startswith(family)), palette.text)


def coloured(code: str, language: str, palette: Palette) -> list[list[Piece]]:
    """The lines of inert code."""
    texts = code.split("\n")
    language = language.lower()
    if language not in _known_languages() or max(map(len, texts)) > _MAX_LINE_CHARS:
        return [[(text, palette.text)] for text in texts]
    lines: list[list[Piece]] = [[]]
    for token_type, text in _lexer(language).get_tokens(code + "\n"):
        for at, part in enumerate(text.split("\n")):
            if at:
                lines.append([])
            lines[-1].append((part, _ink(palette, token_type)))
    return lines[: len(texts)]
