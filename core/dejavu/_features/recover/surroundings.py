"""What git, the disk and the agents' own backups know of a file."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from itertools import islice

from dejavu._base.environment import Environment
from dejavu._base.paths import is_local
from dejavu._facts.files import scrubbed
from dejavu._facts.files.fitting import plain
from dejavu._facts.files.steps import Edit, FileStep
from dejavu._facts.files.texts import Committed, Surroundings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.recover.commits import FileCommits

_LARGEST_BYTES = 64 << 20
_MODELS_FROM_GIT = 2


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


class Outside(Surroundings):
    def __init__(self, env: Environment, place_of: Callable[[str], tuple[str, str]]) -> None:
        """`place_of` gives, for a recorded path, a working tree on this machine and the path within it, or two ""."""
        self._env = env
        self._place_of = place_of
        self._commits: dict[str, FileCommits | None] = {}
        self._scrubbed = scrubbed.scrubbed_calls(env)

    def _commits_of(self, path: str) -> FileCommits | None:
        if path not in self._commits:
            from dejavu._features.recover.commits import file_commits  # Slow to import, and often not needed.

            self._commits[path] = file_commits(self._env, *self._place_of(path))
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
        is_akin = present and plain(present).partition("\n")[0] == plain(like).partition("\n")[0]
        if present and is_akin:
            yield present
        yield from (found.content for found in islice(self.committed(path, step, 0), _MODELS_FROM_GIT))
        if present and not like:
            yield present

    def backup(self, step: Edit) -> str | None:
        return text_on_disk(step.backup)

    def was_scrubbed(self, step: FileStep) -> bool:
        if not self._scrubbed:
            return False
        return not self._scrubbed.isdisjoint({scrubbed.session_digest(step.session), *scrubbed.digests_of(step)})
