"""One session read closely: where a question's terms occur in it, and where they lie nearest to each other."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate, pairwise

from dejavu._base.model import Json, Session
from dejavu._base.text.units import shorten
from dejavu._features.recall.terms import Term
from dejavu._index.blocks import DIALOGUE
from dejavu._index.view import IndexView
from dejavu._search.filters import Filters
from dejavu._search.find import EXCERPT_CHARS
from dejavu._sessions.cards import present

#: A term this many bytes from the middle of a passage counts half.
_REACH_BYTES = 200
#: Two terms are a phrase if no more than this lies between them.
_PHRASE_GAP_BYTES = 15
#: Passages are tried around this many occurrences, the rarest terms' first.
_MOST_MIDDLES = 40
_EXCERPTS = 3
#: A term names the subject if it weighs this share of the rarest one.
_TELLING_SHARE = 0.7


class Passages:
    """A session's prompts and replies within the bounds in time. Offsets are into their folded, joined text."""

    def __init__(self, view: IndexView, session: Session, terms: list[Term], filters: Filters) -> None:
        self.session, self._terms, self._screen = session, terms, view.env.mask
        self.abandoned = view.abandoned(session)
        self._messages = [
            (block, at)
            for block in view.blocks(DIALOGUE, session)
            for at, timestamp in enumerate(block.timestamps)
            if not (filters.since or filters.until) or filters.covers(timestamp or session.last_active)
        ]
        texts = [block.folded()[at] for block, at in self._messages]
        self.folded = b"\n".join(texts)
        self._starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
        self.found = [term.occurrences(self.folded) for term in terms]
        #: Each passage's score and middle, best first and one to a message.
        self.passages: list[tuple[float, int]] = []

    def find_passages(self, weights: list[float]) -> None:
        held = sorted(((weight, *found) for weight, found in zip(weights, self.found, strict=True) if found[0]))
        middles = [at for _, offsets, _ in reversed(held) for at in offsets[:_MOST_MIDDLES]][:_MOST_MIDDLES]
        if held:  # However often it occurs, the rarest term is tried everywhere.
            middles += held[-1][1][_MOST_MIDDLES:]
        scored = []
        for middle in middles:
            score = 0.0
            for weight, offsets, counts in held:
                after = bisect_right(offsets, middle)
                left = counts[after - 1] / (1 + ((middle - offsets[after - 1]) / _REACH_BYTES) ** 2) if after else 0
                if after < len(offsets):
                    left = max(left, counts[after] / (1 + ((offsets[after] - middle) / _REACH_BYTES) ** 2))
                score += weight * left
            scored.append((-score, middle))
        best: dict[int, tuple[float, int]] = {}
        for score, middle in sorted(scored):
            best.setdefault(self._message_at(middle), (-score, middle))
        self.passages = list(best.values())

    def phrase_weight(self, weights: list[float]) -> float:
        """The weight of the terms that follow one another here as they do in the question."""
        total = 0.0
        for first, second in pairwise(range(len(self._terms))):
            reach, later = len(self._terms[first].word) + _PHRASE_GAP_BYTES, self.found[second][0]
            for at in self.found[first][0] if later else ():
                after = bisect_right(later, at)
                if after < len(later) and later[after] - at <= reach:
                    total += min(weights[first], weights[second])
                    break
        return total

    def _message_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def timestamp(self, offset: int) -> str:
        block, at = self._messages[self._message_at(offset)]
        return block.timestamps[at]

    def position(self, offset: int) -> int:
        block, at = self._messages[self._message_at(offset)]
        return block.positions[at]

    def around(self, offset: int, reach: int) -> str:
        """Folded text, which runs on into the neighbouring messages."""
        return self.folded[max(0, offset - reach) : offset + reach].decode(errors="ignore")

    def spellings(self) -> tuple[str, ...]:
        """The forms that the terms take here."""
        found = zip(self._terms, self.found, strict=True)
        return tuple(
            {term.spelling(self.folded, at): 0 for term, (offsets, _) in found for at in offsets[:_MOST_MIDDLES]}
        )

    def excerpts(self, weights: list[float]) -> list[Json]:
        """The best passages and the last word on the subject, which may reverse them, in the order they were said."""
        lasts = [(weight, offsets[-1]) for weight, (offsets, _) in zip(weights, self.found, strict=True) if offsets]
        last = max(offset for weight, offset in lasts if weight >= _TELLING_SHARE * max(lasts)[0])
        best = [middle for _, middle in self.passages[:_EXCERPTS]]
        chosen: dict[int, int] = {}
        for offset in (best[0], last, *best[1:]):
            if len(chosen) < _EXCERPTS:
                chosen.setdefault(self._message_at(offset), offset)
        return [self.excerpt(offset) for offset in sorted(chosen.values())]

    def excerpt(self, offset: int) -> Json:
        message = self._message_at(offset)
        block, at = self._messages[message]
        text = block.text(at)
        # Folding seldom changes a length, and an excerpt has room to spare.
        before = len(self.folded[self._starts[message] : offset].decode(errors="ignore"))
        if (screened := self._screen(text)) != text:
            text, before = screened, len(self._screen(text[:before]))
        start = max(0, min(before - EXCERPT_CHARS // 3, len(text) - EXCERPT_CHARS + 1)) * (len(text) > EXCERPT_CHARS)
        return {
            "role": block.tags[at],
            **present(date=block.timestamps[at][:10], abandoned=block.positions[at] in self.abandoned),
            "text": shorten(
                "…" * bool(start) + " ".join(text[start : start + 4 * EXCERPT_CHARS].split()), EXCERPT_CHARS
            ),
        }
