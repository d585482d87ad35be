"""A session's card as text."""

from __future__ import annotations

from dejavu._base.model import STATUS_NAMES
from dejavu._base.text.inert import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from dejavu._cli.paint import Paint

EXCERPTS_SHOWN = 3
#: A card's JSON keys, as help lists them.
KEYS = """source path address? project id date title? pinned? tags? openingPrompt resume? resumeCommand? forkOf?
subagent? branch? automated? home? archived? promptsOnly? absent?"""


def heading(paint: Paint, card: Mapping[str, Any], *details: str) -> str:
    parts = [paint(card["date"], "dim"), paint.source(card["source"]), paint.line(card["project"], "bold")]
    return " · ".join(filter(None, [*parts, *(paint.line(detail) for detail in (*provenance(card), *details))]))


def provenance(result: Mapping[str, Any]) -> list[str]:
    home = [f"home {result['home']}"] if "home" in result else []
    return home + [name for key, name in STATUS_NAMES.items() if key in result]


def introduction(paint: Paint, card: Mapping[str, Any], terms: Sequence[str] = ()) -> list[str]:
    lines = [paint.label("Title", card["title"], "bold")] if "title" in card else []
    if card["openingPrompt"]:
        lines.append(f"{paint('Opened with:', 'dim')} {paint.prose(one_line(card['openingPrompt']), terms, 13)}")
    return lines


def whereabouts(paint: Paint, card: Mapping[str, Any]) -> list[str]:
    lines = [paint.label("Transcript", card["path"])]
    if "address" in card:
        lines.append(paint.label("Address", card["address"]))
    if "resume" in card:
        lines.append(paint.label("Resume", card["resume"], "command"))
    return lines


def excerpt(paint: Paint, match: Mapping[str, Any], terms: Sequence[str]) -> str:
    role = match["role"]
    label = " ".join(filter(None, (role, match.get("date"), "abandoned" if match.get("abandoned") else "")))
    render = paint.prose if role in ("user", "assistant") else paint.literal
    return f"  {paint(f'[{label}]', role)} {render(match['text'], terms, len(label) + 5)}"


def hit_card(paint: Paint, hit: Mapping[str, Any], terms: Sequence[str], *details: str) -> str:
    excerpts = [excerpt(paint, match, terms) for match in hit["matches"][:EXCERPTS_SHOWN]]
    lines = [heading(paint, hit, *details), *introduction(paint, hit, terms), *excerpts, *whereabouts(paint, hit)]
    return "\n".join(lines)
