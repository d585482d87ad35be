"""What git, the disk and the agents' own backups know of a file."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from itertools import islice

from dejavu._base.environment import Environment
from dejavu._base.paths import is_local
from dejavu._base.times import to_epoch
from dejavu._facts.files.fitting import plain
from dejavu._facts.files.steps import Edit, FileStep
from dejavu._facts.files.texts import Committed, Surroundings
from dejavu._features.scrub.unlisted import UnlistedScrubs
from dejavu._sessions import scrubbed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.recover.commits import FileCommits

_LARGEST_BYTES = 64 << 20
_COMPARED_CHARS = 2000
#: The clock that stamps files lags a little.
_CLOCK_SECONDS = 0.05


def text_on_disk(path: str) -> str | None:
    """None for what is no text file. Bytes that are not UTF-8 become surrogates, and are written back as they were."""
    if not is_local(path) or not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            data = file.read(_LARGEST_BYTES + 1)
    except OSError:
        return None
    return None if len(data) > _LARGEST_BYTES or b"\0" in data else data.decode("utf-8", "surrogateescape")


def left_by(step: FileStep, path: str) -> str | None:
    """The file on disk, if it was last written while a call ran."""
    text = text_on_disk(path)
    ended = to_epoch(step.results[-1].timestamp) if step.results else None
    try:
        is_its_work = text is not None and ended and step.time - _CLOCK_SECONDS <= os.path.getmtime(path) <= ended
    except OSError:
        return None
    return text if is_its_work else None


def _first_lines(text: str) -> set[str]:
    return set(plain(text[:_COMPARED_CHARS]).split("\n")) - {""}


class Outside(Surroundings):
    def __init__(self, env: Environment, place_of: Callable[[str], tuple[str, str]]) -> None:
        """`place_of` gives, for a recorded path, a working tree on this machine and the path within it, or two ""."""
        self._env = env
        self._place_of = place_of
        self._commits: dict[str, FileCommits | None] = {}
        self._scrubbed = scrubbed.scrubbed_calls(env)
        self._unlisted = UnlistedScrubs(env)

    def _commits_of(self, path: str) -> FileCommits | None:
        if path not in self._commits:
            # Slow to import, and often not needed.
            from dejavu._features.recover.commits import FileCommits
            from dejavu._services.git import repository_at

            top, relative = self._place_of(path)
            repository = repository_at(self._env, top)
            self._commits[path] = FileCommits(self._env, repository, relative) if repository else None
        return self._commits[path]

    def committed(self, path: str, step: FileStep, since: float) -> Iterator[Committed]:
        commits = self._commits_of(path)
        return commits.between(since, step.time, step.session.branch) if commits else iter(())

    def is_tracked(self, path: str, step: FileStep) -> bool | None:
        return next(self.committed(path, step, 0), None) is not None if self._commits_of(path) else None

    def on_disk(self, path: str) -> str | None:
        top, relative = self._place_of(path)
        text = text_on_disk(path)
        return text_on_disk(os.path.join(top, relative)) if text is None and top else text

    def models(self, path: str, step: FileStep, like: str = "") -> Iterator[str]:
        """The disk knows best how git checks a file out, unless what is there now is something else."""
        present = self.on_disk(path)
        if present and (not like or not _first_lines(like).isdisjoint(_first_lines(present))):
            yield present
        if commits := self._commits_of(path):
            yield from (found.content for found in islice(self.committed(path, step, 0), 1))
            yield from filter(None, [commits.latest()])

    def backup(self, step: Edit) -> str | None:
        return text_on_disk(step.backup)

    def scrub_of(self, step: FileStep) -> str:
        if self._scrubbed and self._scrubbed & scrubbed.digests_of(step.call, step.results):
            return "`dejavu scrub` took lines out of its record"
        if self._unlisted.may_have_changed(step.session, step.time):
            return "an earlier release of dejavu scrubbed its session, and may have taken lines out of it"
        return ""
