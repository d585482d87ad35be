"""Coloured code and diffs. The texts have passed through the veil."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby, pairwise

from dejavu._base.code.hunks import Hunk, hunks_of
from dejavu._base.code.syntax import Token, language_of, tokens_of
from dejavu._base.code.words import Spans
from dejavu._features.export.html.frame import element

#: Some lexers are quadratic, so longer code stays plain.
_MAX_COLOURED_CHARS = 20_000
#: The style sheet's class for each family of tokens. They are short, since a page has thousands.
_CLASSES = {
    "Comment": "c",
    "Keyword": "k",
    "Operator.Word": "k",
    "Literal.String": "s",
    "Literal.Number": "n",
    "Generic.Inserted": "good",
    "Generic.Deleted": "bad",
} | dict.fromkeys(("Name.Function", "Name.Class", "Name.Builtin", "Name.Tag", "Name.Decorator"), "f")
_LINE_TAGS = {"+": "ins", "-": "del"}


def code_html(code: str, language: str, _attributes: str = "") -> str:
    """What goes inside a `pre`."""
    return "\n".join(map(_spans, _tokens(code, language)))


def diff_html(diff: Sequence[str], path: str) -> str:
    """One file's. A hunk has line numbers only if its `@@` line gives them."""
    rows: list[str] = []
    hunks = list(hunks_of(diff))
    for hunk in hunks:
        if rows or hunk.title:
            rows.append(element("div", f"⋯ {hunk.title}", "gap"))
        rows += _rows(hunk, language_of(path))
    kind = "diff numbered" if any(hunk.starts for hunk in hunks) else "diff"
    return f'<div class="{kind}">{"".join(rows)}</div>' if rows else ""


def _rows(hunk: Hunk, language: str) -> Iterator[str]:
    sides = [_tokens("\n".join(hunk.side(side)), language) for side in (0, 1)]
    for at, sign in enumerate(hunk.signs):
        if sign != "\\":
            side = int(sign != "-")
            tag = _LINE_TAGS.get(sign, "div")
            code = _marked(sides[side][hunk.rank(at, side)], hunk.marks(at))
            yield f"<{tag}>{element('small', str(hunk.number(at) or ''))}{code}</{tag}>"


def _tokens(code: str, language: str) -> list[list[Token]]:
    return tokens_of(code, language if len(code) <= _MAX_COLOURED_CHARS else "")


def _marked(line: list[Token], marks: Spans) -> str:
    """A changed word gives up its colour, which the mark would drown."""
    if not marks:
        return _spans(line)
    characters = [(character, kind) for text, kind in line for character in text]
    edges = [0, *(edge for mark in marks for edge in mark), len(characters)]
    runs = (characters[start:end] for start, end in pairwise(edges))
    return "".join(
        element("mark", "".join(text for text, _ in run)) if at % 2 else _spans(run) for at, run in enumerate(runs)
    )


def _spans(tokens: Iterable[Token]) -> str:
    runs = ((name, "".join(text for text, _ in run)) for name, run in groupby(tokens, _class_of))
    return "".join(element("span", text, name) if name else escape(text, quote=False) for name, text in runs)


def _class_of(token: Token) -> str:
    return next((name for family, name in _CLASSES.items() if token[1].startswith(family)), "")
