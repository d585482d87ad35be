"""`blame --commit`: the sessions behind a commit, the likeliest first."""

from __future__ import annotations

import os
from collections import Counter

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.programs import find_program
from dejavu._base.projects import roots_of
from dejavu._base.text.amounts import plural
from dejavu._features.blame.authors import Authors
from dejavu._features.blame.changes import FileChange, changes_of
from dejavu._features.blame.committers import committers
from dejavu._features.blame.moments import Moments
from dejavu._features.blame.results import CommitAuthor, CommitBlame
from dejavu._features.blame.squeezing import TELLING_BYTES
from dejavu._features.blame.writes import Call
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._services.git import GitCommit, GitError, Repository
from dejavu._sessions.places import Place, Places
from dejavu._sources import SOURCES

#: To have run `git commit` counts as much as this share of the lines, so whoever wrote most of them comes first.
_COMMITTING_WEIGHT = 0.5
#: Below this share, with nothing else known, the commit is somebody else's.
_LEAST_SHARE = 0.1


class _Share:
    """What one session, with its subagents, did toward a commit."""

    def __init__(self) -> None:
        self.added: Counter[Call] = Counter()
        self.removed: Counter[Call] = Counter()
        #: How many of the added lines it wrote only at another place in their file.
        self.copies = 0
        self.files: set[str] = set()
        self.committing: tuple[Call, str] | None = None

    def weight(self, changed_lines: int) -> float:
        weight = (self.added.total() + self.removed.total()) / max(1, changed_lines)
        return weight + _COMMITTING_WEIGHT if self.committing else weight

    def main_call(self) -> Call:
        if self.committing and not (self.added or self.removed):
            return self.committing[0]
        return (self.added or self.removed).most_common(1)[0][0]

    def evidence(self, added_lines: int) -> str:
        facts = []
        if self.added:
            facts.append(f"its edits wrote {self.added.total():,} of {plural(added_lines, 'added line')}")
        elif self.removed:
            facts.append(f"its edits took out {plural(self.removed.total(), 'line')} that the commit removes")
        if facts:
            facts[0] += f" in {min(self.files) if len(self.files) == 1 else plural(len(self.files), 'file')}"
        if self.copies:
            facts.append(f"it wrote {self.copies:,} of those at another place, from which they may have been copied")
        if self.committing:
            facts.append(self.committing[1])
        return "; ".join(facts)


def blame_commit(env: Environment, rev: str, *, use_index: bool = True) -> CommitBlame:
    """A merge counts with all that it brings to its first parent."""
    repository = _repository(env)
    commit, parent = repository.commit(repository.require(rev))
    changes = _changes(env, repository, commit, parent)
    places = Places(env, repository.top, repository)

    def question(view: IndexView) -> list[CommitAuthor]:
        return _authors(view, Authors(view, repository, places, changes), places, commit)

    sessions, refreshed = query_index(env, list(SOURCES), question, use_index=use_index, needs_store=False)
    return {
        "commit": commit.hash,
        "subject": commit.subject,
        "lines": sum(len(change.asked) for change in changes),
        "sessions": sessions,
        "skippedStores": refreshed.skipped,
    }


def _repository(env: Environment) -> Repository:
    top = roots_of(os.path.realpath(env.cwd))[0]
    if not top:
        raise DejavuError(f"{env.expand('.')} is in no git repository")
    program = find_program(env, "git")
    if not program:
        raise DejavuError("--commit needs git, which is not on PATH")
    return Repository(env, program, top)


def _changes(env: Environment, repository: Repository, commit: GitCommit, parent: str) -> list[FileChange]:
    """Nothing, if git cannot say. The session that ran `git commit` may still be known."""
    try:
        if not parent or repository.resolve(parent):
            return changes_of(repository, commit, parent)
        env.warn("this shallow clone lacks the commit's parent, so its lines are unknown; try `git fetch --deepen=1`")
    except GitError as error:
        env.warn(f"{error}; so the commit's lines are unknown")
    return []


def _authors(view: IndexView, authors: Authors, places: Places, commit: GitCommit) -> list[CommitAuthor]:
    moments = Moments(view)
    shares: dict[int, _Share] = {}

    def share_of(call: Call) -> _Share:
        return shares.setdefault(moments.owner(call.session).row, _Share())

    changed_lines = 0
    for change, claims in authors.claims.items():
        removed = {line for line in change.removed if len(line) >= TELLING_BYTES}
        changed_lines += len(change.asked) + len(removed)
        for claim in claims.values():
            share_of(claim.write.call).added[claim.write.call] += 1
            share_of(claim.write.call).files.add(change.path)
            share_of(claim.write.call).copies += claim.is_copy
        for call, count in _removers(authors, change, removed).items():
            share_of(call).removed[call] += count
            share_of(call).files.add(change.path or change.previous_path)
    for call, evidence in committers(view, places, commit):
        share_of(call).committing = (call, evidence)

    def likelihood(share: _Share) -> tuple[float, bool]:
        return share.weight(changed_lines), not share.main_call().session.origin

    ranked = sorted(shares.values(), key=likelihood, reverse=True)
    if sum(share.weight(changed_lines) for share in ranked) < _LEAST_SHARE:
        return []
    added_lines = sum(len(change.asked) for change in authors.claims)
    return [
        {
            **moments.card(share.main_call().session),
            "evidence": share.evidence(added_lines),
            "lines": share.added.total(),
            "moment": moments.of(share.main_call(), [commit.subject]),
        }
        for share in ranked
    ]


def _removers(authors: Authors, change: FileChange, removed: set[bytes]) -> Counter[Call]:
    """How many of a file's removed lines each call was the last to take out."""
    matcher = authors.matcher
    last: dict[bytes, Call] = {}
    for write in sorted(authors.writes, key=lambda write: (write.call.time, bool(not write.call.session.origin))):
        lines = removed if write.deletes and not change.path else removed & write.removed
        if lines and matcher.place_of(write, change) >= Place.SAME_PATH and matcher.is_recent(write, change):
            last.update(dict.fromkeys(lines, write.call))
    return Counter(last.values())
