"""Finding the edits behind some changes: the index says where to look, and the transcripts say what was done."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from dejavu._base.errors import UnreadableError
from dejavu._base.model import Event, Session
from dejavu._base.paths import path_key
from dejavu._features.blame import candidates
from dejavu._features.blame.changes import Change
from dejavu._features.blame.matching import CLOCK_SLACK_SECONDS, Matcher
from dejavu._features.blame.places import Places
from dejavu._features.blame.writes import Write, read_calls, writes_in
from dejavu._index.view import IndexView

#: As many texts as the index can look for at little cost, and the shortest that is worth it.
_PROBES = 4
_PROBE_CHARS = 20


class Authors:
    def __init__(self, view: IndexView, places: Places, changes: list[Change]) -> None:
        self._view = view
        self._places = places
        commits = [change.commit for change in changes]
        self._until = max((commit.committed if commit else 0 for commit in commits), default=0) + CLOCK_SLACK_SECONDS
        if None in commits:
            self._until = 0
        names = {_name(path) for change in changes for path in change.paths}
        found = candidates.by_name(view, changes, self._until)
        #: The edits of files that have the name of a changed one.
        self.writes = [write for write in self._read(found) if _name(write.path) in names]
        self.matcher = Matcher(self.writes, places, view.env.clock())
        self.claims = {change: self.matcher.authors(change) for change in changes}
        self._look_under_other_names(changes)

    def _look_under_other_names(self, changes: list[Change]) -> None:
        """Git knows nothing of a name that a file had only before its first commit."""
        new = [change for change in changes if not change.previous_path and not self.claims[change]]
        probes = [probe for change in new if len(probe := _probe(change)) >= _PROBE_CHARS][:_PROBES]
        writes = list(self._read(candidates.by_text(self._view, probes, self._until)))
        matcher = Matcher(writes, self._places, self._view.env.clock())
        for change in new:
            self.claims[change] = matcher.authors(change)

    def _read(self, found: list[tuple[Session, set[int]]]) -> Iterator[Write]:
        for session, positions in found:
            yield from writes_in(session, calls_at(self._view, session, positions))


def calls_at(view: IndexView, session: Session, positions: set[int]) -> list[Event]:
    try:
        return read_calls(session, positions)
    except UnreadableError as error:
        view.env.warn(str(error))
        return []


def _name(path: str) -> str:
    return posixpath.basename(path_key(path))


def _probe(change: Change) -> str:
    lines = change.text.split("\n")
    return candidates.plain_part("\n".join(lines[line] for line in change.asked))
