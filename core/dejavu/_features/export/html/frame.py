"""The page around its parts, and the few elements that they share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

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
<header id="top">
<h1>{title}</h1>
{facts}
</header>
{overview}
{outline}
{transcript}
<footer>{notes}</footer>
</body>
</html>"""


def page(
    title: str,
    facts: Iterable[Iterable[str]],
    *,
    overview: str = "",
    outline: str = "",
    transcript: str = "",
    notes: Sequence[str] = (),
) -> str:
    """The title, the lines of facts below it and the notes at the foot are text. The parts are HTML."""
    return _PAGE.format(
        title=escape(title),
        style=Path(__file__).with_name("page.css").read_text("utf-8"),
        facts="".join(f"<p>{' '.join(element('span', fact) for fact in line if fact)}</p>" for line in facts),
        overview=overview,
        outline=outline,
        transcript=transcript,
        notes="".join(element("p", note) for note in notes),
    )


def element(tag: str, text: str, kind: str = "") -> str:
    """Text in an element, or nothing if there is none. `kind` is a class of the style sheet."""
    opening = f'{tag} class="{kind}"' if kind else tag
    return f"<{opening}>{escape(text, quote=False)}</{tag}>" if text else ""


def fold(kind: str, summary: str, body: str, anchor: str = "") -> str:
    """Both are HTML."""
    return f'<details class="{kind}"{anchor}><summary>{summary}</summary>{body}</details>'


def anchor_of(event: int) -> str:
    return f' id="event-{event}"'


def change_counts(added: int, removed: int) -> str:
    counts = [element("span", f"+{added:,}", "good")] * bool(added)
    return " ".join(counts + [element("span", f"−{removed:,}", "bad")] * bool(removed))


def is_web_address(address: str) -> bool:
    """No other address becomes a link: a path leads nowhere on the reader's machine, or to the wrong file."""
    return address.lower().startswith(("https://", "http://"))
