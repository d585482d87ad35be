"""The committed versions of one file."""

from __future__ import annotations

from collections.abc import Iterator

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._facts.files.texts import Committed
from dejavu._services.git import LogEntry, Repository

_MOST_COMMITS = 2000
#: With more, one would sooner or later fit by chance.
_MOST_TRIED = 6
_HELD_TEXTS = 16


class FileCommits:
    def __init__(self, env: Environment, repository: Repository, path: str) -> None:
        self._warn = env.warn
        self._repository = repository
        self._path = path
        self._logs: dict[tuple[str, ...], list[LogEntry]] = {}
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

    def _log(self, *tips: str) -> list[LogEntry]:
        """The latest first."""
        if tips not in self._logs:
            try:
                self._logs[tips] = self._repository.log(self._path, tips, _MOST_COMMITS)
            except DejavuError as error:
                self._warn(str(error))
                self._logs[tips] = []
        return self._logs[tips]

    def _text(self, commit: str) -> str | None:
        if commit not in self._texts:
            if len(self._texts) >= _HELD_TEXTS:
                self._texts.clear()
            try:
                (data,) = self._repository.files([(commit, self._path)])
            except DejavuError:  # A partial clone lacks it.
                data = None
            self._texts[commit] = None if data is None or b"\0" in data else data.decode("utf-8", "surrogateescape")
        return self._texts[commit]


def _made_within(log: list[LogEntry], since: float, until: float) -> list[LogEntry]:
    return [entry for entry in log if since <= entry.committed < until]
