"""What each session adds to the totals, with what it copied from another left out."""

from __future__ import annotations

from array import array
from collections.abc import Container, Iterator

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.results import SkippedStore
from dejavu._features.stats.tally import Summary, Sums, Tally, summarise, tally_sessions
from dejavu._index.derived import Derived
from dejavu._sessions.bulk import in_batches

COUNTING = "Counting tokens"
_SUMMARY = "summary"
_TALLY = "tally"


class _Line:
    """The sessions that descend from one."""

    def __init__(self, first: Session) -> None:
        self.first = first
        #: The hashes of their messages, once there is a second session.
        self.said: set[int] = set()


class Counting:
    def __init__(self, env: Environment, cache: Derived, sessions: list[Session]) -> None:
        self._env = env
        self._cache = cache
        self._sessions = sessions
        self._by_id = {(session.source, session.id): session for session in sessions if session.id and not session.part}
        self.skipped: list[SkippedStore] = []

    def own_sums(self) -> Iterator[tuple[Session, Sums]]:
        summaries = self._summaries()
        ancestries = {session: self._ancestry(session) for session in self._sessions if session.row in summaries}
        lines: dict[str, _Line] = {}
        counted: dict[int, _Line] = {}
        # An original comes before its copies, and so gets what they share.
        for session in sorted(
            ancestries, key=lambda tally: (tally.subagent, len(ancestries[tally]), tally.started, tally.updated)
        ):
            packed, sums = summaries[session.row]
            replies = array("Q", packed)
            root = ancestries[session][-1]
            name = root.family or root.locator
            if not counted.keys().isdisjoint(replies):  # Some copies have nothing in common but the replies' ids.
                lines.setdefault(name, next(counted[reply] for reply in replies if reply in counted))
            if line := lines.get(name):
                sums = self._without_copies(session, line, counted)
            else:
                line = lines[name] = _Line(session)
            counted.update(dict.fromkeys(replies, line))
            yield session, sums

    def _ancestry(self, session: Session) -> list[Session]:
        """The session, the one that it forks or continues, and so on."""
        chain = [session]
        while (origin := self._origin(chain[-1])) and origin not in chain:
            chain.append(origin)
        return chain

    def _origin(self, session: Session) -> Session | None:
        return self._by_id.get((session.source, session.origin))

    def _without_copies(self, session: Session, line: _Line, counted: Container[int]) -> Sums:
        line.said = line.said or {message[0] for message in self._tally_of(line.first)[0]}
        messages, reports = self._tally_of(session)
        copied = next((at for at, message in enumerate(messages) if message[0] not in line.said), len(messages))
        line.said.update(message[0] for message in messages)
        origin = self._origin(session)
        if origin and origin.family != session.family and copied < len(messages):
            # A copy with new timestamps may have new reply ids too.
            reports = [report for report in reports if not 0 < report[1] <= copied]
        return summarise(messages[copied:], [report for report in reports if report[0] not in counted])[1]

    def _tally_of(self, session: Session) -> Tally:
        tally = self._cache.get(_TALLY, session) or tally_sessions([session])[0]
        return ([], []) if isinstance(tally, str) else tally

    def _summaries(self) -> dict[int, Summary]:
        known = {session.row: summary for session in self._sessions if (summary := self._cache.get(_SUMMARY, session))}
        unknown = [session for session in self._sessions if session.row not in known]
        done = 0
        for batch, tallies in in_batches(self._env, tally_sessions, unknown):
            entries: list[tuple[str, Session, object]] = []
            for session, tally in zip(batch, tallies, strict=True):
                if isinstance(tally, str):
                    self.skipped.append(session.store.problem(tally, session.locator))
                else:
                    known[session.row] = summarise(*tally)
                    entries += [(_SUMMARY, session, known[session.row]), (_TALLY, session, tally)]
            self._cache.put(entries)
            done += len(batch)
            self._env.report(COUNTING, done, len(unknown))
        return known
