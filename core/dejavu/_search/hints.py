"""What a question says of a session besides its subject: the agent, the project and the time. None is a filter."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.model import Session
from dejavu._base.paths import name_of
from dejavu._base.text.matching import fold
from dejavu._search.relevance import Rated
from dejavu._search.terms import spaced
from dejavu._search.time_hints import TimeHint

#: What a score is multiplied by, for the agent and again for the project.
_NAMED = 1.2


class Hints:
    def __init__(self, question: str, now: float) -> None:
        self.time = TimeHint(question, now)
        self._words = _words(question)
        self._factors: dict[tuple[str, str], float] = {}

    def factor(self, session: Session) -> float:
        key = (session.source, session.repository or session.cwd)
        if key not in self._factors:
            names = filter(None, (session.source, name_of(key[1])))
            self._factors[key] = _NAMED ** sum(_words(name) in self._words for name in names)
        return self._factors[key]

    def favour(self, ranked: Iterable[Rated]) -> None:
        for rated in ranked:
            rated.score *= self.factor(rated.session)
            self.time.favour(rated)


def _words(text: str) -> bytes:
    return b" ".join([b"", *spaced(fold(text)).split(), b""])
