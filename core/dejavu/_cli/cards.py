"""A session's card as text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from dejavu._base.model import STATUS_NAMES
from dejavu._base.text.inert import one_line
from dejavu._base.text.quoting import shell_word
from dejavu._base.text.units import shorten
from dejavu._cli.paint import Paint
from dejavu._sessions.cards import project_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.recall.results import RecallHit
    from dejavu._search.results import FindHit, PhraseMatch, Quote
    from dejavu._sessions.results import Card, Provenance

EXCERPTS_SHOWN = 3
_OPENING_CHARS = 160
#: A card's JSON keys, as help lists them.
KEYS = """source path address? project repository? id date title? pinned? tags? openingPrompt resume? resumeCommand?
openCommand? forkOf? plannedIn? subagent? branch? automated? status? waitingFor? home? archived? promptsOnly? absent?"""


def heading(paint: Paint, card: Card | PhraseMatch, *details: str) -> str:
    parts = [paint(card["date"], "dim"), paint.source(card["source"]), paint.line(project_named(card), "bold")]
    facts = [str(card.get("branch", "")), *provenance(card), *details]
    return " · ".join(filter(None, [*parts, *map(paint.line, facts), _status(paint, card)]))


def _status(paint: Paint, card: Card | PhraseMatch) -> str:
    if not (status := card.get("status")):
        return ""
    reason = f": {card.get('waitingFor')}" if "waitingFor" in card else ""
    return paint.line(f"{status}{reason}", "warning" if status == "waiting" else "bold")


def provenance(result: Provenance) -> list[str]:
    home = [f"home {result['home']}"] if "home" in result else []
    return home + [name for key, name in STATUS_NAMES.items() if key in result]


def introduction(paint: Paint, card: Card, terms: Sequence[str] = ()) -> list[str]:
    """A title that only repeats the start of the opening prompt is left out."""
    opening = one_line(card["openingPrompt"])
    title = card.get("title", "")
    lines = [paint.label("Title", title, "bold")] if title.rstrip("…") not in opening else []
    if opening:
        lines.append(f"{paint('Opened with:', 'dim')} {paint.prose(shorten(opening, _OPENING_CHARS), terms, 13)}")
    return lines


def whereabouts(paint: Paint, card: Card | PhraseMatch) -> list[str]:
    """One line by which any command takes the session. A resume command holds its id, or else is given with it."""
    name = card.get("address") or card["path"]
    if "status" in card:  # The agent's own command could split it.
        return [paint.label("Resume", f"dejavu resume {shell_word(name)} --exec", "command")]
    command = card.get("resumeCommand") or card.get("openCommand")
    if not isinstance(command, str):
        return [paint.label("Session", name)]
    line = paint.label("Resume" if "resumeCommand" in card else "Open", command, "command")
    return [line] if card.get("id") and str(card.get("id")) in command else [paint.label("Session", name), line]


def offers(paint: Paint, result: Mapping[str, object]) -> list[str]:
    """What `resume` prints in place of a command that would split the session, or fail."""
    labels = {"attachCommand": "Go to its pane", "forkCommand": "Continue in a copy"}
    return [paint.label(label, str(result[key]), "command") for key, label in labels.items() if key in result]


def excerpt(paint: Paint, match: Quote, terms: Sequence[str]) -> str:
    role = match["role"]
    place = f"#{match['event']}" if "event" in match else "abandoned" if match.get("abandoned") else ""
    label = " ".join(filter(None, (role, place)))
    render = paint.prose if role in ("user", "assistant") else paint.literal
    return f"  {paint(f'[{label}]', role)} {render(match['text'], terms, len(label) + 5)}"


def hit_card(paint: Paint, hit: FindHit | RecallHit, terms: Sequence[str], *details: str) -> str:
    """An excerpt that is the opening prompt is not shown twice."""
    shown = hit["matches"][:EXCERPTS_SHOWN]
    is_quoted = any(one_line(match["text"])[:60] == one_line(hit["openingPrompt"])[:60] for match in shown)
    lines = introduction(paint, hit, terms)[: -1 if is_quoted else None]
    excerpts = [excerpt(paint, match, terms) for match in shown]
    return "\n".join([heading(paint, hit, *details), *lines, *excerpts, *whereabouts(paint, hit)])
