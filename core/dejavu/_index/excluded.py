"""Which sessions belong to the projects that the user excludes."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Json, Session
from dejavu._base.paths import path_key
from dejavu._base.projects import repository_of
from dejavu._sources.discovery import reader_of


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


def _dashed(text: str) -> str:
    return "".join(char if (char.isalnum() and char.isascii()) or char in "*?" else "-" for char in text)


class Exclusions:
    def __init__(self, patterns: list[str]) -> None:
        self._patterns = patterns
        self._labels: dict[str, dict[str, Json]] = {}

    def cover(self, session: Session) -> bool:
        """Ask once the session has been read."""
        from fnmatch import fnmatchcase

        store = session.store
        reader = reader_of(session.store)
        if not session.cwd and store.path not in self._labels:
            self._labels[store.path] = reader.labels(store)
        if cwd := session.cwd or self._labels[store.path].get(session.id, {}).get("cwd"):
            folders = (_plain(folder) for folder in (cwd, repository_of(cwd)) if folder)
            return any(fnmatchcase(folder, pattern) for folder in folders for pattern in self._patterns)
        return self.cover_key(reader.guess_folder(session))

    def cover_key(self, key: str) -> bool:
        """For a project known only by its path with dashes for slashes."""
        from fnmatch import fnmatchcase
        from unicodedata import normalize

        name = _dashed(_plain(key.strip("-")))
        # An accent is one dash or a letter and a dash, by the form in which the folder's name was written.
        patterns = {_dashed(normalize(form, pattern)) for pattern in self._patterns for form in ("NFC", "NFD")}
        return name != "--" and any(fnmatchcase(name, pattern) for pattern in patterns)
