"""Sessions' facts, from the cache or else from their transcripts."""

from __future__ import annotations

from dejavu._base.errors import UnreadableError
from dejavu._base.text.matching import text_key
from dejavu._sessions.cards import masked_card

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from dejavu._base.environment import Environment
    from dejavu._base.model import Session
    from dejavu._base.results import SkippedStore
    from dejavu._features.overview.facts import Facts, Usage
    from dejavu._index.derived import Derived
    from dejavu._sessions.results import Card

READING = "Reading sessions"
_FACTS = "facts"
_USAGE = "usage"


class FactCache:
    """Tokens are kept apart, since only an overview needs them and a journal reads many sessions."""

    def __init__(self, env: Environment, derived: Derived) -> None:
        self._env = env
        self._derived = derived
        self._facts: dict[str, Facts] = {}
        self._usage: dict[str, list[Usage]] = {}
        #: By locator: the sessions that could not be read.
        self.skipped: dict[str, SkippedStore] = {}

    def load(self, sessions: Iterable[Session]) -> None:
        unknown: dict[str, Session] = {}
        for session in sessions:
            if session.locator not in self._facts and session.locator not in self.skipped:
                if facts := self._derived.get(_FACTS, session):
                    self._facts[session.locator] = facts
                else:
                    unknown[session.locator] = session
        if unknown:
            self._read(list(unknown.values()))

    def has(self, session: Session) -> bool:
        return session.locator in self._facts

    def facts(self, session: Session) -> Facts:
        self.load([session])
        if problem := self.skipped.get(session.locator):
            raise UnreadableError(problem["error"])
        return self._facts[session.locator]

    def card(self, session: Session, date: str = "") -> Card:
        """Of a loaded session, with its credentials masked."""
        return masked_card(self._env, session, lambda heading: self._masked(session, heading), date)

    def _masked(self, session: Session, heading: str) -> str:
        known = self._facts[session.locator]["headings"] if self.has(session) else {}
        if text_key(heading) in known:
            return known[text_key(heading)]
        # The session was renamed since it was read, or cannot be read.
        from dejavu._sessions.masking import masked, masked_start

        return masked_start(heading) if heading.endswith("…") else masked(heading)

    def usage(self, session: Session) -> list[Usage]:
        if session.locator not in self._usage:
            if (cached := self._derived.get(_USAGE, session)) is not None:
                self._usage[session.locator] = cached
            else:
                self._read([session])
        return self._usage.get(session.locator, [])

    def _read(self, sessions: list[Session]) -> None:
        from dejavu._features.overview.extraction import read_facts
        from dejavu._sessions.bulk import in_batches

        done = 0
        for batch, results in in_batches(self._env, read_facts, sessions):
            entries: list[tuple[str, Session, object]] = []
            for session, result in zip(batch, results, strict=True):
                if isinstance(result, str):
                    self.skipped[session.locator] = session.store.problem(result, session.locator)
                else:
                    self._facts[session.locator], self._usage[session.locator] = result
                    entries += [(_FACTS, session, result[0]), (_USAGE, session, result[1])]
            self._derived.put(entries)
            done += len(batch)
            self._env.report(READING, done, len(sessions))
