"""The one rule for "this repository": which sessions are its own. One that may be another project's is not."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.paths import is_within, system_key
from dejavu._base.projects import holds_home, roots_by_name, roots_of, workspace_at
from dejavu._base.sightings import Sightings, gone_above, name_for
from dejavu._base.tenure import Tenure, note_member, tenure_of, was_member
from dejavu._base.times import from_epoch_ms

#: A file's times lag behind the clock.
_CLOCK_SLACK_SECONDS = 0.02


def note_folder(env: Environment, folder: str) -> None:
    """Remember which repository holds the folder, while that can still be seen."""
    if os.path.isdir(folder):
        Project(env, folder).holds_folder(folder)


class Project:
    """The repository that holds a folder, with its worktrees. Outside any repository, that folder alone."""

    def __init__(self, env: Environment, folder: str) -> None:
        self._env = env
        self._tenures: dict[str, Tenure] = {}
        self._paths: dict[tuple[str, str], list[Tenure] | None] = {}
        tree, main = roots_of(folder)
        if not main and os.path.isdir(folder):
            tree, main = roots_of(os.path.realpath(folder))
        self.is_repository = bool(main) and not holds_home(main, env.home)
        #: The top of the main working tree, and of the one that holds the folder.
        self.top = main if self.is_repository else folder
        self.tree = tree if self.is_repository else folder
        self._remotes = self._tenure(self.top).remotes
        #: It changes when another repository takes this one's place.
        self.since = self._tenure(self.top).since
        sightings = Sightings(env)
        self._former_names = sightings.other_names_of(self.top)
        sightings.note(self.top)

    def renamed(self, folder: str) -> str:
        """Where a folder that is gone lies now, if this project's top had another name then; else ""."""
        former = self._former_top(folder)
        return former and self.top + folder[len(former) :]

    def holds(self, session: Session) -> bool:
        return self.holds_at(session, session.cwd)

    def holds_at(self, session: Session, folder: str) -> bool:
        """As if it had run in that folder."""
        ended = session.last_active
        return self.holds_work(folder, session.repository, ended, session.locator, session.remote, session.started)

    def holds_work(
        self, folder: str, repository: str, ended: str, locator: str, remote: str = "", started: str = ""
    ) -> bool:
        """`repository` is what the folder was once found to belong to, and `remote` what the agent recorded."""
        if (former := self._former_top(folder)) and _is_after_move(started or ended, former, self.top):
            return False  # That path has held something else since.
        if remote.lower() in self._remotes and (self.may_hold(folder, repository) or self._is_namesake(folder)):
            return True
        tenures = self._tenures_above(folder, repository)
        if tenures is None:
            return False
        if remote and self._remotes:  # The remote was renamed since, or it is another repository's.
            is_top = self._is_top(folder) or not is_within(folder, self.top)
            return is_top and all(_is_after(ended, tenure.since) for tenure in tenures)
        return all(_falls_in(tenure, ended, locator) for tenure in tenures)

    def holds_folder(self, folder: str, repository: str = "") -> bool:
        """Whether it is part of the project now, or was when last seen."""
        return self._tenures_above(folder, repository) is not None

    def may_hold(self, folder: str, repository: str = "") -> bool:
        """By the path alone, which is wrong for a repository within this one that is gone."""
        if not folder or "\0" in folder:
            return False
        if self._is_top(folder):
            return True
        if renamed := self.renamed(folder):
            return self.may_hold(renamed)
        if not self.is_repository:
            return False
        if workspace_at(folder) and (self._is_top(repository) if repository else self._is_namesake(folder)):
            return True
        if os.path.isdir(folder):
            main = roots_of(folder)[1]
            return self._is_top(main) or self._is_top(roots_of(os.path.realpath(folder))[1])
        return self._is_top(roots_of(folder)[1]) or self._is_top(repository) or was_member(self._env, folder, self.top)

    def _former_top(self, folder: str) -> str:
        if not self._former_names or "\0" in folder:
            return ""
        return next((path for path in gone_above(folder) if name_for(path) in self._former_names), "")

    def _is_namesake(self, folder: str) -> bool:
        """Of a removed workspace. Where another repository may be meant, the index gives it a `repository`."""
        workspace = workspace_at(folder)
        return self.is_repository and workspace is not None and workspace.may_be_of(self.top)

    def _is_top(self, folder: str) -> bool:
        if not folder or system_key(folder) == system_key(self.top):
            return bool(folder)
        try:
            return os.path.samefile(folder, self.top)
        except (OSError, ValueError):
            return False

    def _tenure(self, folder: str) -> Tenure:
        if folder not in self._tenures:
            self._tenures[folder] = tenure_of(self._env, folder)
        return self._tenures[folder]

    def _tenures_above(self, folder: str, repository: str) -> list[Tenure] | None:
        """Those of the project and of each folder on the way to this one; None if it is no part of the project."""
        if (folder, repository) not in self._paths:
            tops = self._possible_tops(folder, repository)
            self._paths[folder, repository] = None if tops is None else list(map(self._tenure, [self.top, *tops]))
        return self._paths[folder, repository]

    def _possible_tops(self, folder: str, repository: str) -> list[str] | None:
        if former := self._former_top(folder):
            now = self._possible_tops(self.renamed(folder), "")
            return None if now is None else [*now, former, *(former + top[len(self.top) :] for top in now)]
        if not self.may_hold(folder, repository):
            if self.is_repository and is_within(folder, self.top) and os.path.isdir(folder):
                self._tenure(roots_of(folder)[0] or folder)  # An inner repository is noted, since it may be deleted.
            return None
        if self._is_top(folder) or self._is_top(roots_by_name(folder)[1]):
            return []
        tree = roots_of(folder)[0]
        if workspace_at(folder) and not self._is_top(tree):
            return []
        if os.path.isdir(folder):
            note_member(self._env, folder, self.top)
        elif self._is_top(tree) and not was_member(self._env, folder, self.top):
            return None
        tops = []
        while tree and is_within(folder, tree) and not self._is_top(folder) and folder not in tops:
            tops.append(folder)
            folder = os.path.dirname(folder)
        return tops


def _is_after_move(timestamp: str, former: str, folder: str) -> bool:
    """A rename changes the folder, or one above it. On Windows no time of a folder shows that."""
    moved = 0.0
    while os.name != "nt" and not is_within(former, folder):
        try:
            moved = max(moved, os.stat(folder).st_ctime + _CLOCK_SLACK_SECONDS)
        except OSError:
            break
        folder = os.path.dirname(folder)
    return bool(moved) and _is_after(timestamp, moved)


def _is_after(timestamp: str, moment: float) -> bool:
    return not moment or (bool(timestamp) and timestamp >= from_epoch_ms(moment * 1000)[: len(timestamp)])


def _falls_in(tenure: Tenure, ended: str, locator: str) -> bool:
    if _is_after(ended, tenure.since):
        return True
    if _is_after(ended, tenure.earlier):
        return False
    try:  # History that was brought here after the repository, as to a new machine, is older and yet its own.
        return os.stat(locator).st_mtime >= tenure.since
    except (OSError, ValueError):
        return False
