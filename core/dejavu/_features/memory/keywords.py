"""Ranking notes by the words that they contain."""

from __future__ import annotations

from collections.abc import Iterable

import stringzilla as sz

from dejavu._base.text.matching import fold
from dejavu._features.memory.notes import Note

_IN_NAME = 4
_IN_DESCRIPTION = 2
_MOST_OCCURRENCES = 5
_AS_PHRASE = 5


class Keywords:
    def __init__(self, query: str) -> None:
        self.terms = list(dict.fromkeys(map(fold, query.split())))
        self._phrase = b" ".join(self.terms) if len(self.terms) > 1 else None

    def rank(self, notes: Iterable[Note]) -> dict[Note, int]:
        """The notes that hold every term, best first, each with how many occurrences it has."""
        scored = []
        for note in notes:
            content = _quickly_folded(note.content)
            counts = [sz.count(content, term) for term in self.terms]
            if all(counts):
                scored.append((-self._score(note, content, counts), -sum(counts), note.path, note))
        return {note: -count for _, count, _, note in sorted(scored, key=lambda scored: scored[:3])}

    def _score(self, note: Note, content: bytes, counts: list[int]) -> int:
        name = _quickly_folded(note.name)
        description = b""
        # Reading the frontmatter is most of the work, and seldom needed.
        head = content.partition(b"\n---\n")[0]
        if any(map(head.__contains__, self.terms)):
            name = name + _quickly_folded(f"\n{note.title or ''}")
            description = _quickly_folded(note.description or "")
        score = _AS_PHRASE if self._phrase and self._phrase in content else 0
        for term, count in zip(self.terms, counts, strict=True):
            score += _IN_NAME * (term in name) + _IN_DESCRIPTION * (term in description) + min(count, _MOST_OCCURRENCES)
        return score

    def snippets(self, note: Note, most: int) -> list[str]:
        """Lines of the body, those with the most terms first."""
        body = note.head.body
        held = (sum(term in line for term in self.terms) for line in fold(body).split(b"\n"))
        lines = [(count, line.strip()) for count, line in zip(held, body.split("\n"), strict=True) if count]
        return [line for _, line in sorted(lines, key=lambda scored: -scored[0])[:most]]


def _quickly_folded(text: str) -> bytes:
    return text.lower().encode() if text.isascii() else fold(text)
