"""Finding the repository of a worktree that is gone, among those that other sessions ran in."""

from __future__ import annotations

import os

from dejavu._base.disk import subfolders
from dejavu._base.environment import Environment
from dejavu._base.paths import is_local, name_of, path_key, plain_path
from dejavu._base.projects import Workspace, repository_for, workspace_at
from dejavu._index.database import Transaction

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

_PLACES = """SELECT DISTINCT cwd, lower(remote), repository, is_inferred FROM sessions
    WHERE typeof(cwd) = 'text' AND typeof(remote) = 'text' AND typeof(repository) = 'text' AND cwd != ''"""
_LINK = """UPDATE sessions SET repository = ?1, is_inferred = ?1 != ''
    WHERE cwd = ?2 AND lower(remote) = ?3 AND (is_inferred OR repository = '')"""


def link_repositories(connection: sqlite3.Connection, home: str) -> None:
    """What was inferred is inferred again, since a new session can show the repository, or a second of its name."""
    rows = connection.execute(_PLACES).fetchall()
    places = _Places([(folder, remote, "" if inferred else known) for folder, remote, known, inferred in rows], home)
    links = []
    for folder, remote, known, inferred in rows:
        if (inferred or not known) and (repository := places.repository_of(folder, remote)) != known:
            links.append((repository, folder, remote))
    if links:
        with Transaction(connection):
            connection.executemany(_LINK, links)


def note_folders(connection: sqlite3.Connection, env: Environment, count: int) -> None:
    """Those of the sessions added last, so that one is recognised if it is renamed before a command runs in it."""
    query = "SELECT DISTINCT cwd FROM (SELECT cwd FROM sessions ORDER BY row DESC LIMIT ?) WHERE typeof(cwd) = 'text'"
    folders = [it for (it,) in connection.execute(query, (count,)) if is_local(it) and os.path.isdir(it)]
    if folders:
        from dejavu._base.sightings import Sightings

        sightings = Sightings(env)
        for top in {repository_for(folder, "", env.home) or folder for folder in folders}:
            sightings.note(top)


class _Places:
    """The folders that sessions ran in, each with a remote and a repository that was recorded or seen there."""

    def __init__(self, rows: list[tuple[str, str, str]], home: str) -> None:
        self._rows = rows
        self._home = home
        self._workspaces = {folder: workspace_at(folder) for folder, _, _ in rows}
        self._remotes: dict[str, set[str]] = {}
        self._seen: dict[str, set[str]] = {}
        for folder, remote, known in rows:
            # What one session tells of a folder or a tool's shelf holds for the others there.
            workspace = self._workspaces[folder]
            for key in (folder, workspace.stand_in if workspace else ""):
                self._remotes.setdefault(key, set()).update([remote] if remote else [])
                self._seen.setdefault(key, set()).update([known] if known else [])
        self._tops: dict[str, set[str]] | None = None
        self._by_name: dict[str, list[str]] = {}
        self._on_disk: dict[str, list[str]] = {}
        self._configured: dict[str, frozenset[str] | None] = {}
        self._siblings: dict[str, set[str]] = {}

    def repository_of(self, folder: str, remote: str) -> str:
        workspace = self._workspaces[folder]
        remote = remote or _only(self._remotes[folder])
        is_renamed = remote and path_key(name_of(folder)) != name_of(remote)
        if not (workspace or is_renamed or self._seen[folder]) or repository_for(folder, "", self._home):
            return ""
        if (seen := _only(self._seen[folder])) and self._admits(seen, remote):
            return seen
        if workspace and workspace.shelf:
            return self._of_shelved(workspace, remote)
        if workspace and not _is_plain_folder(workspace.beside):
            for top in self._named(workspace.name):
                if workspace.may_be_of(top) and self._admits(top, remote):
                    return top
        namesakes = [top for top in self._named(name_of(remote)) if self._admits(top, remote)] if is_renamed else []
        return max(namesakes, key=lambda top: (_shared_names(top, folder), self._has(top, remote)), default="")

    def _of_shelved(self, workspace: Workspace, remote: str) -> str:
        """Where the name is not enough it gets a stand-in, so that no repository claims it by that name."""
        key = workspace.stand_in
        if key not in self._siblings:
            self._siblings[key] = workspace.repositories_of_siblings() | self._seen[key]
        siblings = self._siblings[key]
        if not workspace.is_by_id:
            remote = remote or _only(self._remotes[key])
        # A shelf by name is one repository's, so there a workspace that is left settles it.
        rivals = siblings if siblings and not workspace.is_by_id else siblings | self._namesakes(workspace, remote)
        if proven := sorted(top for top in rivals if self._has(top, remote)):
            return max(proven, key=lambda top: _shared_names(top, workspace.tree))
        possible = {top for top in rivals if self._admits(top, remote)}
        is_shared = len(self._remotes[key]) > 1
        if len(possible) == 1 and not is_shared:
            return possible.pop()
        if is_shared or (workspace.is_by_id and len(possible) > 1):
            return workspace.shelf + remote if remote else workspace.tree
        return key if remote or rivals else ""

    def _namesakes(self, workspace: Workspace, remote: str) -> set[str]:
        """The repositories that are called as the workspace says, or else as its remote does."""
        named = {top for name in workspace.names() for top in (*self._named(name), *self._unused(name))}
        found = {top for top in named if workspace.may_be_of(top) and not _is_plain_folder(top)}
        if found or not remote:
            return found
        return {top for top in self._named(name_of(remote)) if not _is_plain_folder(top)}

    def _unused(self, name: str) -> list[str]:
        """A repository that is only worked on in workspaces has no session, but mostly lies beside the others."""
        if name not in self._on_disk:
            parents = {self._home, os.path.join(self._home, "conductor", "repos")}
            parents |= set(filter(is_local, map(os.path.dirname, self._find_tops())))
            holding = (parent for parent in parents if os.path.isdir(os.path.join(parent, name, ".git")))
            # Where case is ignored, a second spelling of one repository would pass for its rival.
            self._on_disk[name] = [plain_path(os.path.join(it, name)) for it in holding if name in subfolders(it)]
        return self._on_disk[name]

    def _named(self, name: str) -> list[str]:
        self._find_tops()
        return self._by_name.get(path_key(name), [])

    def _find_tops(self) -> dict[str, set[str]]:
        """Each project's folder, with the remotes of its sessions. It takes a look at every folder, so it waits."""
        if self._tops is None:
            self._tops = {}
            for folder, remote, known in self._rows:
                top = repository_for(folder, known, self._home) or ("" if self._workspaces[folder] else folder)
                self._tops.setdefault(plain_path(top), set()).update([remote] if remote else [])
            for top in sorted(filter(None, self._tops)):
                self._by_name.setdefault(path_key(name_of(top)).removesuffix(".git"), []).append(top)
        return self._tops

    def _remotes_of(self, top: str) -> frozenset[str] | None:
        """None if nothing tells whether it has any."""
        if top not in self._configured:
            remotes = frozenset(self._find_tops().get(top, ())) or None
            if is_local(top) and os.path.isfile(os.path.join(top, ".git", "config")):
                from dejavu._base.tenure import remotes_of

                remotes = remotes_of(top).union(remotes or ())
            self._configured[top] = remotes
        return self._configured[top]

    def _has(self, top: str, remote: str) -> bool:
        return remote in (self._remotes_of(top) or ())

    def _admits(self, top: str, remote: str) -> bool:
        return not remote or self._remotes_of(top) is None or self._has(top, remote)


def _only(values: set[str]) -> str:
    return next(iter(values)) if len(values) == 1 else ""


def _is_plain_folder(path: str) -> bool:
    """Only a repository has worktrees."""
    if not is_local(path) or not os.path.isdir(path):
        return False
    return not any(os.path.exists(os.path.join(path, name)) for name in (".git", "HEAD"))


def _shared_names(one: str, other: str) -> int:
    pairs = zip(one.replace("\\", "/").split("/"), other.replace("\\", "/").split("/"), strict=False)
    return sum(name == twin for name, twin in pairs)
