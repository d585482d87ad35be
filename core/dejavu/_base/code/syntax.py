"""Code as the tokens of Pygments. A language is never guessed: that takes longer than a key press."""

from functools import cache
from itertools import chain, repeat

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

from dejavu._base.paths import name_of

#: Some lexers take quadratic time or worse over a long line.
MAX_LINE_CHARS = 400
#: A text and its kind, such as "Literal.String.Doc"; "" if it was not lexed.
Token = tuple[str, str]


@cache
def _known_languages() -> frozenset[str]:
    """Asking Pygments for any other name makes it search every installed package."""
    return frozenset(alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases)


@cache
def _languages_by_pattern() -> dict[str, str]:
    """Where several claim an ending such as `*.sql`, it goes to the one of that name, or else to the first."""
    found: dict[str, str] = {}
    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        for pattern in patterns if aliases else ():
            if pattern not in found or pattern.removeprefix("*.") in aliases:
                found[pattern] = aliases[0]
    return found


def language_of(path: str) -> str:
    """By the file's name alone; "" if that does not tell."""
    name = name_of(path)
    known = _languages_by_pattern()
    return known.get(name) or known.get("*." + name.rpartition(".")[2].lower() if "." in name else "", "")


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False, ensurenl=False)


def tokens_of(code: str, language: str) -> list[list[Token]]:
    """For each line of inert code."""
    texts = code.split("\n")
    language = language.lower()
    if language not in _known_languages():
        return [[(text, "")] for text in texts]
    lines: list[list[Token]] = [[]]
    short = "".join(f"{text}\n" if len(text) <= MAX_LINE_CHARS else "\n" for text in texts)
    for token_type, text in _lexer(language).get_tokens(short):
        for at, part in enumerate(text.split("\n")):
            if at:
                lines.append([])
            lines[-1].append((part, ".".join(token_type)))
    # A line that was left out, or that the lexer lost or altered, is shown as it is.
    lexed = zip(texts, chain(lines, repeat([])), strict=False)
    return [line if "".join(part for part, _ in line) == text else [(text, "")] for text, line in lexed]
