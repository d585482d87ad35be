"""The file that is asked for, and which of the paths that agents recorded are that file."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable
from enum import IntEnum

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._base.paths import exists_as_spelt, is_local, name_of, path_key
from dejavu._base.projects import roots_of
from dejavu._sources.edits import absolute_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sessions.places import Places

#: Fewer files with the same paths could be two projects of one template.
_TELLING_FILES = 4


class Kinship(IntEnum):
    NONE = 0
    #: Its path only ends the same way.
    NAMESAKE = 1
    #: In another worktree or clone, which is still there.
    SIBLING = 2
    #: In one that was removed, or lies on another machine.
    GONE = 3
    SAME = 4


class Target:
    def __init__(self, env: Environment, typed: str) -> None:
        self._env = env
        if "\0" not in typed and not exists_as_spelt(env.expand(typed)):
            typed = typed.strip().strip("'\"").replace("\\", "/")
        if not typed or "\0" in typed:
            raise DejavuError("name the file by its path")
        here = env.expand(typed)
        # Another system's path must not get this one's drive or folder before it.
        is_whole = typed[1:3] == ":/" or (typed.startswith("/") and not os.path.isdir(os.path.dirname(here)))
        #: Absolute, with forward slashes.
        self.path = absolute_path(typed if is_whole else here, "")
        real = os.path.realpath(self.path) if is_local(self.path) else self.path
        self.is_folder = is_local(real) and os.path.isdir(real)
        self.name = posixpath.basename(self.path)
        #: The file behind it, if it is a link with another name.
        self.leads_to = real if path_key(name_of(real)) != path_key(self.name) else ""
        self.spellings = {self.path, absolute_path(real, "")}
        tree, main = roots_of(os.path.dirname(real)) if is_local(real) else ("", "")
        #: A working tree of its repository that is still there, and its path within any; both "" outside of one.
        self.top = next((top for top in (tree, main) if top and os.path.isdir(top)), "")
        self.relative = absolute_path(os.path.relpath(real, tree), "") if self.top else ""
        self._ending = "/" + path_key(self.relative or posixpath.normpath(typed).removeprefix("~").lstrip("/"))
        self._places: Places | None = None
        self._clones: set[str] = set()
        self._kinships: dict[tuple[str, str], Kinship] = {}

    @property
    def shown(self) -> str:
        return self.relative or self.path

    def place_of(self, recorded: str) -> tuple[str, str]:
        """A working tree to ask about a recorded path, which may be a name that the file had earlier."""
        if recorded.endswith("/" + self.relative) or recorded in self.spellings:
            return self.top, self.relative
        return place_on_disk(recorded)

    def consider_clone(self, session: Session, recorded: str, others: Iterable[str]) -> bool:
        """A folder that is gone was a clone if the other paths that its session named are mostly here too."""
        root = absolute_path("", session.cwd)
        if not self.top or recorded != f"{root}/{self.relative}" or (is_local(root) and os.path.isdir(root)):
            return False
        if has_files_of(self.top, root, (path for path in others if posixpath.dirname(path) != root), _TELLING_FILES):
            self._clones.add(root)
            self._kinships.clear()
        return root in self._clones

    def kinship(self, session: Session, recorded: str) -> Kinship:
        if (key := (session.locator, recorded)) not in self._kinships:
            self._kinships[key] = self._kinship(session, recorded)
        return self._kinships[key]

    def _kinship(self, session: Session, recorded: str) -> Kinship:
        if recorded.startswith("~/") and not session.store.home:
            recorded = absolute_path(self._env.expand(recorded), "")
        is_same = recorded in self.spellings or (recorded[1:2] == ":" and path_key(recorded) == path_key(self.path))
        if is_same or (is_local(recorded) and absolute_path(os.path.realpath(recorded), "") in self.spellings):
            return Kinship.SAME
        if not path_key("/" + recorded).endswith(self._ending) or posixpath.basename(recorded) != self.name:
            return Kinship.NONE
        root = recorded.rsplit("/", self._ending.count("/"))[0]
        if root == recorded or not self.top or not self._is_copy_of_tree(session, recorded, root):
            return Kinship.NAMESAKE
        return Kinship.SIBLING if is_local(root) and os.path.isdir(root) else Kinship.GONE

    def _is_copy_of_tree(self, session: Session, recorded: str, root: str) -> bool:
        # Slow to import, and most paths are the file's own.
        from dejavu._services.git import repository_at
        from dejavu._sessions.places import Places

        self._places = self._places or Places(self._env, self.top, repository_at(self._env, self.top))
        return root in self._clones or self._places.is_copy(session, recorded, self.relative)


def has_files_of(top: str, root: str, recorded: Iterable[str], least: int) -> bool:
    """Whether a working tree has half of the paths that were recorded below another folder."""
    paths = {path[len(root) + 1 :] for path in recorded if path.startswith(root + "/")}
    return sum(os.path.isfile(os.path.join(top, path)) for path in paths) >= max(least, len(paths) / 2)


def place_on_disk(path: str) -> tuple[str, str]:
    """The working tree that holds a path, or if that was removed the main one, and the path within it."""
    tree, main = roots_of(os.path.dirname(path)) if is_local(path) else ("", "")
    top = next((top for top in (tree, main) if top and os.path.exists(os.path.join(top, ".git"))), "")
    return (top, absolute_path(os.path.relpath(path, tree), "")) if top else ("", "")
