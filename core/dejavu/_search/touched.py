"""Which sessions' tools read or changed a file."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.paths import plain_path
from dejavu._base.text.matching import fold
from dejavu._index.blocks import COMMANDS
from dejavu._index.view import IndexView
from dejavu._sources.targets import paths_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._facts.queries import Facts, SessionFacts


class FileQuery:
    """A path from the root, home or `./` names one file. Any other names every file whose path ends like it."""

    def __init__(self, env: Environment, path: str) -> None:
        self._home = _slashed(env.home)
        path = _slashed(path.strip())
        self._is_whole = _is_rooted(path) or path.startswith(("~/", "./", "../"))
        self._path = _slashed(env.expand(path)) if self._is_whole else posixpath.normpath(path)
        #: Another system's path is recorded as it was typed, without this one's drive or folder before it.
        self._spellings = {self._path, posixpath.normpath(path)} if _is_rooted(path) else {self._path}
        self.name = posixpath.basename(self._path)
        if self.name in ("", "."):
            raise DejavuError("--file needs the path of a file")

    def is_named_by(self, path: str, folder: str) -> bool:
        """Whether a path in a call made from that folder is this file."""
        if not path.endswith(self.name):
            return False
        path = _slashed(self._home + path[1:] if path.startswith("~/") else path)
        path = posixpath.normpath(path if _is_rooted(path) else posixpath.join(_slashed(folder), path))
        return path in self._spellings or (not self._is_whole and path.endswith("/" + self._path))


def calls_on(view: IndexView, query: FileQuery, within: Iterable[int] | None = None) -> dict[int, list[str]]:
    """For each session's row, the timestamps of its calls on the file."""
    needle = fold(query.name)
    hits = view.scan(COMMANDS, [needle], within)
    sessions = view.sessions({row for _, row, _ in hits})
    calls: dict[int, list[str]] = {}
    for block_id, row, _ in hits:
        if row in sessions:
            block = view.block(COMMANDS, block_id)
            for at, _ in block.counts(needle):
                target = block.tags[at]
                paths = [target] if target else [] if target is None else paths_in(block.text(at))
                if any(query.is_named_by(path, sessions[row].cwd) for path in paths):
                    calls.setdefault(row, []).append(block.timestamps[at])
    return calls


def _slashed(path: str) -> str:
    return plain_path(path).replace("\\", "/")


def _is_rooted(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/"


def changing(view: IndexView, query: FileQuery, rows: Iterable[int]) -> set[int]:
    """Those of the sessions that changed the file. Only the facts tell whether an edit went through."""
    from dejavu._facts.queries import query_facts

    def has_changed(facts: SessionFacts) -> bool:
        return any(
            edit["event"] >= 0 and query.is_named_by(edit["path"], facts.session.cwd) for edit in facts.rows["edits"]
        )

    def question(facts: Facts) -> set[int]:
        return {session.row for session in facts.sessions if has_changed(facts.of(session))}

    naming = {row for _, row, _ in view.scan(COMMANDS, [fold(query.name)], rows)}
    return query_facts(view.env, view.sessions(naming).values(), question, use_index=view.is_lasting)
