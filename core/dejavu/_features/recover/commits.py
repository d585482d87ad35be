"""The committed versions of one file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.programs import find_program
from dejavu._facts.files.texts import Committed
from dejavu._features.blame.git import Repository

_MOST_COMMITS = 2000
#: With more, one would sooner or later fit by chance.
_MOST_TRIED = 6
_HELD_TEXTS = 16


class _Entry(NamedTuple):
    hash: str
    authored: int
    committed: int


def file_commits(env: Environment, top: str, path: str) -> FileCommits | None:
    program = find_program(env, "git")
    return FileCommits(env, program, top, path) if top and program else None


class FileCommits(Repository):
    def __init__(self, env: Environment, program: str, top: str, path: str) -> None:
        super().__init__(env, program, top)
        self._warn = env.warn
        self._path = path
        self._logs: dict[tuple[str, ...], list[_Entry]] = {}
        self._texts: dict[str, str | None] = {}

    def between(self, since: float, until: float, branch: str) -> Iterator[Committed]:
        """The last one on the session's branch, or else on this one; then the latest on any, or in the reflog.

        Last come those that were authored then, but rebased or amended later.
        """
        since = int(since)  # Git's times are whole seconds.
        log = self._log("--branches", "--remotes", "--reflog", "HEAD")
        entries = _made_within(log, since, until)
        if len(entries) > 1:
            own = (branch and self._log(f"refs/heads/{branch}")) or self._log("HEAD")
            entries = list(dict.fromkeys(_made_within(own, since, until)[:1] + entries))
        redone = [entry for entry in log if since <= entry.authored < until <= entry.committed]
        redone.sort(key=lambda entry: -entry.authored)
        for entry in entries[:_MOST_TRIED] + redone[:_MOST_TRIED]:
            if (content := self._text(entry.hash)) is not None:
                yield Committed(entry.hash, entry.authored, content, is_redone=entry.committed >= until)

    def latest(self) -> str | None:
        log = self._log("--branches", "--remotes", "--reflog", "HEAD")
        return next(filter(None, (self._text(entry.hash) for entry in log[:2])), None)

    def _log(self, *tips: str) -> list[_Entry]:
        """The latest first."""
        if tips not in self._logs:
            options = ("--ignore-missing", f"--max-count={_MOST_COMMITS}", "--date-order", "--format=%at %ct")
            try:
                words = self._run("rev-list", *options, *tips, "--", self._path).decode().split()
            except DejavuError as error:
                self._warn(str(error))
                words = []
            entries = zip(words[1::4], map(int, words[2::4]), map(int, words[3::4]), strict=False)
            self._logs[tips] = [_Entry(*entry) for entry in entries]
        return self._logs[tips]

    def _text(self, commit: str) -> str | None:
        if commit not in self._texts:
            if len(self._texts) >= _HELD_TEXTS:
                self._texts.clear()
            try:
                (data,) = self.files([(commit, self._path)])
            except DejavuError:  # A partial clone lacks it.
                data = None
            self._texts[commit] = None if data is None or b"\0" in data else data.decode("utf-8", "surrogateescape")
        return self._texts[commit]


def _made_within(log: list[_Entry], since: float, until: float) -> list[_Entry]:
    return [entry for entry in log if since <= entry.committed < until]
