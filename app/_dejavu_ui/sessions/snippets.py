"""The line under a row's title."""

import re

from rich.cells import cell_len

from _dejavu_ui.literal import clean_line
from dejavu._base.environment import Environment
from dejavu._base.model import ASSISTANT, USER, Session
from dejavu._base.text.amounts import plural
from dejavu._base.text.matching import first_span
from dejavu._features.browser.excerpts import Excerpt

#: An excerpt is cut anywhere and has lost its line ends, so no parser could read it as Markdown.
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]*(?:\)|…$)")
_MARKS = re.compile(r"```\w*|`|(?<![/*])\*\*(?![/*])|(?<!\S)#{1,6} |\|(?: ?:?-{3,}:? ?\|)+|(?<!\S)-{3,}(?!\S)")


def without_markdown(line: str) -> str:
    return " ".join(_MARKS.sub("", _LINK.sub(r"\1", line)).split())


def snippet_of(env: Environment, excerpt: Excerpt, session: Session, title: str, terms: tuple[str, ...]) -> str:
    """The match, or else the opening prompt, less what the title has said. With nothing left, the session's size."""
    text = clean_line(excerpt.text or env.redactor.heading(session.opening, session))
    if excerpt.role in (USER, ASSISTANT, ""):
        bare = without_markdown(text)
        if first_span(bare, terms) or not first_span(text, terms):
            text = bare
    said = without_markdown(title).rstrip("…")
    if said and text.casefold().startswith(said.casefold()):
        rest = text[len(said) :]
        if rest[:1].isalnum():  # The title was cut inside a word.
            rest = rest.partition(" ")[2]
        rest = rest.strip(" .,:;?!…")
        text = f"…{rest}" if rest else ""
    return text or plural(session.prompts, "prompt")


def near_match(text: str, terms: tuple[str, ...], width: int) -> str:
    """The text from a word before its match: shortly before, unless too little follows to fill the line."""
    spans = (first_span(text, [term]) for term in (" ".join(terms), *sorted(terms, key=len, reverse=True)))
    start, end = next(filter(None, spans), (0, 0))
    if cell_len(text[:end]) <= width * 3 // 4 or cell_len(text) <= width:
        return text
    room = max(width // 4, width - 1 - cell_len(text[start:]))
    lead = text[:start][-room:]
    if cell_len(lead) > room:
        lead = lead[-(room // 2) :]
    return "…" + (lead.partition(" ")[2] if " " in lead else lead) + text[start:]
