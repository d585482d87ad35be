"""Finding the edits behind some changes: the index says where to look, the facts which edits went through, and the
transcripts what they wrote.
"""

from __future__ import annotations

import math
import posixpath
from collections.abc import Iterator

from dejavu._base.errors import UnreadableError
from dejavu._base.model import Session
from dejavu._base.paths import path_key
from dejavu._facts.queries import Facts, query_facts
from dejavu._facts.rows import EditRow
from dejavu._features.blame import candidates
from dejavu._features.blame.changes import FileChange, with_versions
from dejavu._features.blame.matching import CLOCK_SLACK_SECONDS, Claim, Matcher
from dejavu._features.blame.writes import Write, read_writes
from dejavu._index.view import IndexView
from dejavu._services.git import Repository
from dejavu._sessions.places import Places

#: As many texts as the index can look for at little cost, and the shortest that is worth it.
_PROBES = 4
_PROBE_CHARS = 20


class Authors:
    def __init__(
        self, view: IndexView, repository: Repository | None, places: Places, changes: list[FileChange]
    ) -> None:
        self._view = view
        self._repository = repository
        self._places = places
        latest = max((change.latest for change in changes), default=0)
        self._until = 0 if latest == math.inf else latest + CLOCK_SLACK_SECONDS
        names = {_name(path) for change in changes for path in change.paths}
        found = candidates.by_name(view, changes, self._until)
        #: The edits of files that have the name of a changed one.
        self.writes = list(self._read(found, names))
        self.matcher = Matcher(self.writes, places, view.env.clock())
        self.claims: dict[FileChange, dict[int, Claim]] = {change: {} for change in changes}
        self._match(self.matcher, changes)
        self._look_under_other_names(changes)

    def _match(self, matcher: Matcher, changes: list[FileChange]) -> None:
        for change, versions in with_versions(self._repository, list(filter(matcher.may_explain, changes))):
            self.claims[change] = matcher.authors(change, versions)

    def _look_under_other_names(self, changes: list[FileChange]) -> None:
        """Git knows nothing of a name that a file had only before its first commit."""
        new = [change for change in changes if not change.previous_path and not self.claims[change]]
        probes = [change.probe for change in new if len(change.probe) >= _PROBE_CHARS][:_PROBES]
        writes = list(self._read(candidates.by_text(self._view, probes, self._until)))
        self._match(Matcher(writes, self._places, self._view.env.clock()), new)

    def _read(self, found: list[tuple[Session, set[int]]], names: set[str] | None = None) -> Iterator[Write]:
        """Of the sessions' calls at those positions, the edits that went through; with `names`, of such files."""
        if not found:
            return
        env = self._view.env
        positions = dict(found)

        def edits_at(facts: Facts) -> dict[Session, list[EditRow]]:
            for problem in facts.skipped:
                env.warn(problem["error"])
            return {
                session: [
                    edit
                    for edit in facts.of(session).rows["edits"]
                    if edit["position"] in positions[session] and (names is None or _name(edit["path"]) in names)
                ]
                for session in facts.sessions
            }

        for session, edits in query_facts(env, positions, edits_at, use_index=self._view.is_lasting).items():
            try:
                yield from read_writes(session, edits, positions[session]) if edits else ()
            except UnreadableError as error:
                env.warn(str(error))


def _name(path: str) -> str:
    return posixpath.basename(path_key(path))
