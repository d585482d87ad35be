"""Which sessions belong to the projects that the user excludes."""

from __future__ import annotations

import os

from dejavu._base.disk import subfolders
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import ANY_FOLDER, Json, Session, Store
from dejavu._base.paths import is_local, name_of, path_key
from dejavu._base.projects import Workspace, repository_of, workspace_at
from dejavu._sources.discovery import reader_of

#: How many folders below an excluded one its repositories are looked for.
_DEPTH = 2


def exclusions_of(env: Environment) -> Exclusions | None:
    """As the config has them now. None if no project is excluded."""
    setting = env.setting("excludedProjects", vital=True)
    patterns = [] if setting is None else patterns_in(env, setting)
    return Exclusions(patterns, env.home) if patterns else None


def patterns_in(env: Environment, setting: object) -> list[str]:
    """Each as a glob for a whole path that ends in a slash. Raises for a faulty setting: guessing could leak."""
    if not isinstance(setting, list) or not all(isinstance(text, str) and text.strip("/\\ ") for text in setting):
        raise DejavuError(f'"excludedProjects" in {env.config_path} must be a list like ["~/work/client", "diary"]')
    patterns = set()
    for text in map(str.strip, setting):
        if text.startswith("~") or os.path.isabs(text):
            path = env.expand(text)
            # As it was written too: on Windows, a WSL session's folder has no drive.
            patterns |= {_plain(text), _plain(path), _plain(os.path.realpath(path) if "\0" not in path else path)}
        else:  # A name, or a path of another system.
            patterns.add("*" + _plain(text))
    return sorted(pattern.replace("[", "[[]") + "*" for pattern in patterns)


def _plain(path: str) -> str:
    """Case and the form of accents are ignored on every system: a synced session may come from one that does."""
    return "/" + path_key(path).strip("/") + "/"


def _is_local_folder(path: str) -> bool:
    return is_local(path) and os.path.isdir(path)


def _repositories_under(pattern: str) -> list[str]:
    """Those on the disk that a pattern with a root names, or that lie a little below what it names."""
    from fnmatch import fnmatchcase

    if pattern.startswith("*"):
        return []
    names = pattern[1:-2].split("/")
    folders = [names.pop(0) + os.sep if os.name == "nt" and names[0].endswith(":") else os.sep]
    for wanted in names:
        inner = (os.path.join(folder, name) for folder in folders for name in subfolders(folder))
        folders = [path for path in inner if fnmatchcase(path_key(name_of(path)), wanted)]
    found: list[str] = []
    for depth in range(_DEPTH + 1):
        tops = {folder for folder in folders if os.path.exists(os.path.join(folder, ".git"))}
        found += tops
        plain = [folder for folder in folders if folder not in tops and depth < _DEPTH]
        folders = [os.path.join(folder, name) for folder in plain for name in subfolders(folder) if name[0] != "."]
    return found


def _dashed(text: str) -> str:
    return "".join(char if (char.isalnum() and char.isascii()) or char in "*?" else "-" for char in text)


class Exclusions:
    """It remembers what it saw on the disk, so make one for each piece of work."""

    def __init__(self, patterns: list[str], home: str) -> None:
        self.patterns = patterns
        #: What `~` means in a command.
        self.home = home
        self._labels: dict[str, dict[str, Json]] = {}
        self._folders: dict[str, bool] = {}
        self._repositories: list[str] | None = None

    def cover(self, session: Session) -> bool:
        """Ask once the session has been read. Any of its folders counts."""
        if ANY_FOLDER in session.roots and not session.cwd:
            return True
        label = {} if session.row and session.cwd else self.labels_of(session)
        if folders := set(filter(None, (session.cwd, label.get("cwd"), *session.roots, *label.get("roots", ())))):
            return any(map(self.cover_folder, folders)) or self._cover_origin(session)
        return self.cover_key(reader_of(session.store).guess_folder(session))

    def labels_of(self, session: Session) -> Json:
        return self.labels_in(session.store).get(session.id, {})

    def labels_in(self, store: Store) -> dict[str, Json]:
        if store.path not in self._labels:
            self._labels[store.path] = reader_of(store).labels(store)
        return self._labels[store.path]

    def cover_folder(self, folder: str) -> bool:
        if folder not in self._folders:
            names = {folder, repository_of(folder), os.path.realpath(folder) if _is_local_folder(folder) else ""}
            is_named = any(self._match(_plain(name)) for name in names if name)
            self._folders[folder] = is_named or self._cover_workspace(workspace_at(folder))
        return self._folders[folder]

    def _cover_workspace(self, workspace: Workspace | None) -> bool:
        """One that may be an excluded repository's is excluded, since a leak cannot be taken back."""
        if workspace is None:
            return False
        if workspace.beside:
            return self._match(_plain(workspace.beside))
        siblings = workspace.repositories_of_siblings()
        if siblings and not workspace.is_by_id:
            return any(self._match(_plain(repository)) for repository in siblings)
        endings = tuple(_plain(name).replace("[", "[[]") + "*" for name in workspace.names())
        if any(pattern.endswith(endings) for pattern in self.patterns):
            return True
        return any(self._match(_plain(it)) for it in siblings) or any(map(workspace.may_be_of, self._on_disk()))

    def _cover_origin(self, session: Session) -> bool:
        """By what the agent recorded of the repository, for a folder that no longer tells."""
        if session.repository and self._match(_plain(session.repository)):
            return True
        if not session.remote or (_is_local_folder(session.cwd) and not workspace_at(session.cwd)):
            return False
        from dejavu._base.tenure import remotes_of

        return any(session.remote.lower() in remotes_of(repository) for repository in self._on_disk())

    def _on_disk(self) -> list[str]:
        if self._repositories is None:
            self._repositories = [path for pattern in self.patterns for path in _repositories_under(pattern)]
        return self._repositories

    def cover_path(self, path: str) -> bool:
        """For what may be a file, or a mere word: `secret-*` is not meant for `secret-key.txt`."""
        if self.cover_folder(path.rpartition("/")[0]) or _plain(path).replace("[", "[[]") + "*" in self.patterns:
            return True
        return _is_local_folder(path) and self.cover_folder(path)

    def may_be_named_in(self, text: str) -> bool:
        """A quick test, by the longest plain piece of each folder's own name."""
        folded = path_key(text)
        names = (pattern[:-2].rpartition("/")[2].replace("[[]", "[").replace("?", "*") for pattern in self.patterns)
        return any(max(name.split("*"), key=len) in folded for name in names)

    def _match(self, folder: str) -> bool:
        from fnmatch import fnmatchcase

        return any(fnmatchcase(folder, pattern) for pattern in self.patterns)

    def cover_key(self, key: str) -> bool:
        """For a project known only by its path with dashes for slashes."""
        from fnmatch import fnmatchcase
        from unicodedata import normalize

        name = _dashed(_plain(key.strip("-")))
        # An accent is one dash or a letter and a dash, by the form in which the folder's name was written.
        patterns = {_dashed(normalize(form, pattern)) for pattern in self.patterns for form in ("NFC", "NFD")}
        return name != "--" and any(fnmatchcase(name, pattern) for pattern in patterns)
