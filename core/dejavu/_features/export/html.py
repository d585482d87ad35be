"""An export as one HTML page. It has no script, and its policy forbids loading anything."""

from __future__ import annotations

from functools import cache
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from dejavu._base.model import THINKING
from dejavu._base.text.inert import inert, one_line
from dejavu._base.text.units import shorten
from dejavu._features.export.document import facts_of, time_of
from dejavu._features.export.results import ExportDocument
from dejavu._features.export.steps import ExportStep, ExportTurn, turns_of

_PAGE = """<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<header>
<h1>{title}</h1>
<dl>{facts}</dl>
</header>
<main>
{turns}
</main>
</body>
</html>"""
#: Some lexers are quadratic, so longer code stays plain.
_MAX_HIGHLIGHTED_CHARS = 20_000
_PREVIEW_CHARS = 120
_FORMATTER = HtmlFormatter(nowrap=True)


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        # This one copies its input to the output.
        return None if language.lower() == "raw" else get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


def _highlighted(code: str, language: str, _attributes: str = "") -> str:
    lexer = _lexer(language) if language and len(code) <= _MAX_HIGHLIGHTED_CHARS else None
    return highlight(code, lexer, _FORMATTER) if lexer else escape(code)


# Tags stay text, an image is shown as its link, and a link definition stays in view.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "breaks": True, "highlight": _highlighted})
    .enable(["strikethrough", "table"])
    .disable(["image", "reference", "entity"])
)


def as_html(document: ExportDocument) -> str:
    return _PAGE.format(
        title=escape(document["title"]),
        style=Path(__file__).with_name("page.css").read_text("utf-8"),
        facts="".join(f"<dt>{name}</dt><dd>{escape(value)}</dd>" for name, value in facts_of(document)),
        turns="\n".join(map(_turn, turns_of(document))),
    )


def _turn(turn: ExportTurn) -> str:
    first = turn.steps[0].event
    link = f'<a href="#event-{first["index"]}">#{first["index"]}</a>'
    time = escape(time_of(first.get("timestamp", "")))
    heading = f'<h2 class="speaker">{escape(turn.speaker)} <small>{link} {time}</small></h2>' if turn.speaker else ""
    steps = "\n".join(_step(step, turn.is_user) for step in turn.steps)
    return f'<section class="{"user" if turn.is_user else "agent"}">{heading}\n{steps}\n</section>'


def _step(step: ExportStep, is_user: bool) -> str:
    event = step.event
    anchor = f'id="event-{event["index"]}"'
    if step.is_tool:
        summary, text, language = step.call()
        body = f"<pre>{_highlighted(text, language)}</pre>" if text else ""
        for result in step.results:
            own_anchor = f' id="event-{result["index"]}"' if result is not event else ""
            output = escape(inert(result["output"]).strip("\n")) or "(no output)"
            body += f'<pre class="output"{own_anchor}>{output}</pre>'
        return _folded(anchor, step.name, summary, body, step.failure)
    text = inert(event["text"]).strip("\n")
    if event.get("injected") or event["kind"] == THINKING:
        label = "Reasoning" if event["kind"] == THINKING else "Injected"
        preview = shorten(one_line(text[: 4 * _PREVIEW_CHARS]), _PREVIEW_CHARS)
        return _folded(anchor, label, preview, f'<pre class="output">{escape(text)}</pre>')
    if is_user:
        return f'<div class="prompt" {anchor}>{escape(text)}</div>'
    return f'<div class="reply" {anchor}>{inert(_MARKDOWN.render(text))}</div>'


def _folded(anchor: str, label: str, summary: str, body: str, failure: str = "") -> str:
    badge = f"<em>{failure}</em>" if failure else ""
    line = f"<summary><b>{escape(label)}</b><span>{escape(summary)}</span>{badge}</summary>"
    return f"<details {anchor}>{line}{body}</details>"
