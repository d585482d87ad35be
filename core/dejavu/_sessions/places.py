"""Whether a path that a session wrote to is a file of this repository, in whichever copy of it."""

from __future__ import annotations

import os
from enum import IntEnum

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._base.paths import is_local, name_of, path_key
from dejavu._base.projects import project_folder, roots_of, tree_of
from dejavu._services.git import Repository, repository_at
from dejavu._sources.edits import absolute_path


class Place(IntEnum):
    """From the least sure to the surest."""

    #: In another repository that is on this machine.
    UNRELATED = 0
    #: Under another name, from which it may have been moved.
    OTHER_PATH = 1
    #: At the same path within a folder of which nothing is known, as on another machine.
    SAME_PATH = 2
    SAME_FILE = 3


class Places:
    def __init__(self, env: Environment, top: str, repository: Repository | None) -> None:
        self._env = env
        self._top = top
        self._repository = repository
        self._main = roots_of(top)[1] or top
        self._remotes: set[str] | None = None
        self._places: dict[tuple[str, str, str], Place] = {}
        self._related: dict[str, bool] = {}

    def of(self, session: Session, written: str, path: str) -> Place:
        """How surely the absolute path that a session has `written` to is the repository's `path`."""
        key = (session.locator, written, path)
        if key not in self._places:
            self._places[key] = self._place(session, written, path)
        return self._places[key]

    def is_copy(self, session: Session, written: str, path: str) -> bool:
        """Whether it is that file. Of a folder of which nothing is known, the repository's name must tell."""
        place = self.of(session, written, path)
        if place != Place.SAME_PATH:
            return place == Place.SAME_FILE
        root = _root_of(written, path)
        names = {name_of(root), name_of(roots_of(root)[1] or root), name_of(session.repository or root)}
        return root == absolute_path("", tree_of(root) or root) and name_of(self._main) in names

    def is_unrelated(self, folder: str) -> bool:
        """Whether a folder is on this machine, and in another repository."""
        main = roots_of(os.path.realpath(folder))[1] if _exists(folder) else ""
        if main and main not in self._related:
            self._related[main] = main == self._main or self._is_clone(main)
        return bool(main) and not self._related[main]

    def _place(self, session: Session, written: str, path: str) -> Place:
        if written.startswith("~/"):
            written = self._env.expand(written).replace("\\", "/")
        if not path_key(written).endswith("/" + path_key(path)):
            return Place.UNRELATED if self.is_unrelated(os.path.dirname(written)) else Place.OTHER_PATH
        root = _root_of(written, path)
        if _exists(root):
            return self._place_on_disk(os.path.realpath(root))
        if session.remote and session.remote in self._own_remotes() and path_key(root) == path_key(session.cwd):
            return Place.SAME_FILE
        is_tree = path_key(root) == path_key(tree_of(session.cwd))
        if is_tree and project_folder(session, self._env.home) == self._main:  # A worktree that was removed.
            return Place.SAME_FILE
        is_below = path_key(root).startswith(path_key(session.cwd).rstrip("/") + "/")
        if is_below and os.path.isdir(os.path.join(self._top, root[len(session.cwd) :].lstrip("/"))):
            return Place.OTHER_PATH  # Such as docs/README.md, when README.md is in question.
        return Place.SAME_PATH

    def _place_on_disk(self, root: str) -> Place:
        if os.path.samefile(root, self._top):
            return Place.SAME_FILE
        top = roots_of(root)[0]
        if not top:
            return Place.SAME_PATH
        if self.is_unrelated(root):
            return Place.UNRELATED
        return Place.SAME_FILE if top == root else Place.OTHER_PATH

    def _own_remotes(self) -> set[str]:
        if self._remotes is None:
            self._remotes = self._repository.remotes() if self._repository else set()
        return self._remotes

    def _is_clone(self, folder: str) -> bool:
        """Two clones share a remote, or one has the commit that the other stands on."""
        own, other = self._repository, repository_at(self._env, folder)
        if not (own and other):
            return False
        try:
            if not other.remotes().isdisjoint(self._own_remotes()):
                return True
            return bool(own.resolve(other.resolve("HEAD")) or other.resolve(own.first_commit()))
        except DejavuError:
            return False


def _root_of(written: str, path: str) -> str:
    return written.rsplit("/", path.count("/") + 1)[0] or "/"


def _exists(folder: str) -> bool:
    return is_local(folder) and os.path.isdir(folder)
