"""What was said: rendered Markdown, or a prompt as it was typed. The end of a long text is folded."""

from __future__ import annotations

from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from dejavu._base.text.amounts import plural
from dejavu._features.export.html.code import code_html
from dejavu._features.export.html.frame import element, fold, is_web_address

#: About so many rows of a text stay in view, unless it is no longer than twice that.
_PROMPT_ROWS = 8
_PLAN_ROWS = 8
_REPLY_ROWS = 22
_ROW_CHARS = 100

# Tags stay text, an image is shown as its link, and a link definition stays in view.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "breaks": True, "highlight": code_html})
    .enable(["strikethrough", "table"])
    .disable(["image", "reference", "entity"])
)


def prompt_html(text: str, is_plan: bool) -> str:
    """As it was typed, unless it is a document: a `#` alone may be a comment in what was pasted."""
    is_document = is_plan or ((text.count("\n## ") > 1 or "```" in text) and _has_structure(text))
    if is_document:
        return _rendered(text, _PROMPT_ROWS)
    lines = text.split("\n")
    if _rows(lines) <= 2 * _PROMPT_ROWS:
        return element("div", text, "typed")
    lead = "\n".join(lines[:_PROMPT_ROWS])
    if len(lead) > (most := _PROMPT_ROWS * _ROW_CHARS):
        lead = lead[:most].rpartition(" ")[0] or lead[:most]
    rest = text[len(lead) :].removeprefix("\n")
    return element("div", lead, "typed") + _rest(element("div", rest, "typed"), rest.split("\n"))


def reply_html(text: str, is_plan: bool) -> str:
    return _rendered(text, _PLAN_ROWS if is_plan else _REPLY_ROWS)


def _has_structure(text: str) -> bool:
    return any(token.type == "fence" or token.tag == "h2" for token in _MARKDOWN.parse(text))


def _rendered(text: str, rows: int) -> str:
    """It is folded between two blocks, and never right after a heading."""
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        _unlink_paths(token.children or [])
    lines = text.split("\n")
    total, shown, counted = _rows(lines), 0, 0
    for at, token in enumerate(tokens if total > 2 * rows else ()):
        if at and token.level == 0 and token.map and tokens[at - 1].type != "heading_close":
            shown += _rows(lines[counted : token.map[0]])
            counted = token.map[0]
            if shown >= rows and total - shown >= rows // 2:
                return _html(tokens[:at]) + _rest(_html(tokens[at:]), lines[counted:])
    return _html(tokens)


def _unlink_paths(inline: list[Token]) -> None:
    """Links do not nest, so one closes before the next opens."""
    is_path = False
    for token in inline:
        if token.type == "link_open":
            is_path = not is_web_address(str(token.attrs["href"]))
        if is_path and token.type in ("link_open", "link_close"):
            token.tag, token.attrs = "span", {}


def _html(tokens: Sequence[Token]) -> str:
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _rows(lines: Sequence[str]) -> int:
    return sum(1 + len(line) // _ROW_CHARS for line in lines if line.strip())


def _rest(html: str, lines: Sequence[str]) -> str:
    return fold("rest", plural(_rows(lines), "more line"), html)
