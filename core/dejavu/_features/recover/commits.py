"""The committed versions of one file."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain, islice

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.programs import find_program
from dejavu._facts.files.texts import Committed
from dejavu._features.blame.git import Repository

_MOST_COMMITS = 2000
#: With more, one would sooner or later fit by chance.
_MOST_TRIED = 6
_HELD_TEXTS = 16


def file_commits(env: Environment, top: str, path: str) -> FileCommits | None:
    program = find_program(env, "git")
    return FileCommits(env, program, top, path) if top and program else None


class FileCommits(Repository):
    def __init__(self, env: Environment, program: str, top: str, path: str) -> None:
        super().__init__(env, program, top)
        self._warn = env.warn
        self._path = path
        self._logs: dict[tuple[str, ...], list[tuple[int, str]]] = {}
        self._texts: dict[str, str | None] = {}

    def between(self, since: float, until: float, branch: str) -> Iterator[Committed]:
        """The last one on the session's branch, or else on this one; then the latest on any."""
        everywhere = self._within(self._log("--branches", "--remotes", "HEAD"), since, until)
        if len(everywhere) > 1:
            own = (branch and self._log(f"refs/heads/{branch}")) or self._log("HEAD")
            everywhere = list(dict.fromkeys(chain(self._within(own, since, until)[:1], everywhere)))
        for time, name in islice(everywhere, _MOST_TRIED):
            if (content := self._text(name)) is not None:
                yield Committed(name, time, content)

    def _within(self, log: list[tuple[int, str]], since: float, until: float) -> list[tuple[int, str]]:
        """The latest first. Git's times are whole seconds."""
        return log[bisect_left(log, (int(since),)) : bisect_left(log, (until,))][: -_MOST_TRIED - 1 : -1]

    def _log(self, *tips: str) -> list[tuple[int, str]]:
        """By the author's time, which a rebase keeps."""
        if tips not in self._logs:
            options = ("--ignore-missing", f"--max-count={_MOST_COMMITS}", "--format=%at")
            try:
                listed = self._run("rev-list", *options, *tips, "--", self._path).decode().split()
            except DejavuError as error:
                self._warn(str(error))
                listed = []
            oldest_first = list(zip(map(int, listed[2::3]), listed[1::3], strict=True))[::-1]  # commit HASH TIME
            self._logs[tips] = sorted(oldest_first, key=lambda entry: entry[0])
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
