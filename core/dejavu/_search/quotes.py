"""The passages of a rated session, as they are shown."""

from __future__ import annotations

from dejavu._base.model import Session
from dejavu._base.text.units import shorten
from dejavu._index.blocks import COMMANDS, Block
from dejavu._index.events import EventNumbers
from dejavu._index.view import IndexView

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._search.relevance import Rated
    from dejavu._search.results import Quote

QUOTE_CHARS = 240
_QUOTES = 3
#: A term names the subject if it weighs this share of the rarest one.
_TELLING_SHARE = 0.7


def quote_of(numbers: EventNumbers, block: Block, at: int, text: str, offset: int = 0) -> Quote:
    """`text` is cut from the block's message `at`, near that byte of it."""
    role = block.tags[at] or ""
    quote: Quote = {"role": "tool" if role == COMMANDS else role, "text": text}
    if day := block.timestamps[at][:10]:
        quote["date"] = day
    if block.positions[at] in numbers.abandoned:
        quote["abandoned"] = True
    elif (event := numbers.at(block.places[at], offset)) is not None:
        quote["event"] = event
    return quote


def best_quotes(view: IndexView, rated: Rated, weights: list[float]) -> list[Quote]:
    """The best passages and the last word on the subject, which may reverse them, in the order they were said."""
    dialogue = rated.dialogue
    held = [(weight, marks) for weight, marks in zip(weights, rated.marks, strict=True) if marks]
    least = _TELLING_SHARE * max((weight for weight, _ in held), default=0)
    lasts = sorted(dialogue.words.rfind(mark) for weight, marks in held if weight >= least for mark in marks)
    chosen: dict[tuple[int, int], tuple[int, Block, int, int]] = {}
    for middle in [*rated.middles[:1], *lasts[-1:], *rated.middles[1:]]:
        block, at, chars = dialogue.message_at(middle + 1)
        chosen.setdefault((id(block), at), (middle, block, at, chars))
        if len(chosen) == _QUOTES:
            break
    numbers = view.event_numbers(dialogue.session)
    quotes = [
        quote_of(numbers, block, at, _cut(view, dialogue.session, block.text(at), chars), chars)
        for _, block, at, chars in sorted(chosen.values(), key=lambda passage: passage[0])
    ]
    if dialogue.session is not rated.session:
        for quote in quotes:
            quote.pop("event", None)  # It would be taken for the parent's.
            quote["subagentId"] = dialogue.session.full_id
    return quotes


def _cut(view: IndexView, session: Session, text: str, chars: int) -> str:
    """Folding seldom changes a length, and a quote has room to spare."""
    text, chars = view.env.redactor.of(session).with_place(text, chars)
    start = max(0, min(chars - QUOTE_CHARS // 3, len(text) - QUOTE_CHARS + 1)) if len(text) > QUOTE_CHARS else 0
    line = " ".join(text[start : start + 4 * QUOTE_CHARS].split())
    return shorten("…" + line if start else line, QUOTE_CHARS)
