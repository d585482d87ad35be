"""Everything a core call takes from the outside world: variables, folders and the clock."""

from __future__ import annotations

import os
import sys
import time

from dejavu._config import read_config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any


class Environment:
    __slots__ = ("variables", "home", "cwd", "clock", "progress", "may_fork", "max_parallel", "warnings", "_config")

    def __init__(
        self,
        variables: Mapping[str, str] | None = None,
        *,
        cwd: str | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.variables = dict(os.environ if variables is None else variables)
        self.cwd = cwd or _current_folder()
        self.home = self.absolute(self.variables.get("HOME") or _account_home())
        self.clock = clock
        #: Told (what, done, total) during long work.
        self.progress: Callable[[str, int, int], None] | None = None
        #: Only a short-lived process without threads can fork safely.
        self.may_fork = False
        self.max_parallel = 4
        #: Things the user should know that did not stop the call. The front end shows them.
        self.warnings: list[str] = []
        self._config: dict[str, Any] | None = None

    def get(self, name: str) -> str:
        return self.variables.get(name, "")

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.cwd, path))

    def expand(self, path: str) -> str:
        """An absolute path, with a leading `~` read as home."""
        if path == "~" or path.startswith(("~/", "~" + os.sep)):
            path = self.home + path[1:]
        return self.absolute(path)

    def path(self, variable: str, *below_home: str) -> str:
        """The path that a variable names, or else its default below home."""
        value = self.get(variable)
        return self.expand(value) if value else os.path.join(self.home, *below_home)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def report(self, what: str, done: int, total: int) -> None:
        if self.progress:
            self.progress(what, done, total)

    @property
    def workers(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return min(cores, self.max_parallel)

    @property
    def index_path(self) -> str:
        chosen = self.get("DEJAVU_INDEX_PATH")
        if chosen:
            return self.expand(chosen)
        return os.path.join(self.path("XDG_CACHE_HOME", ".cache"), "dejavu", "index.sqlite")

    @property
    def config_folder(self) -> str:
        return os.path.join(self.path("XDG_CONFIG_HOME", ".config"), "dejavu")

    @property
    def config_path(self) -> str:
        return os.path.join(self.config_folder, "config.json")

    @property
    def config(self) -> dict[str, Any]:
        """The user's config.json, or nothing when there is none. We never write it."""
        if self._config is None:
            self._config = read_config(self.config_path)
        return self._config

    @property
    def data_folder(self) -> str:
        """Where irreplaceable user data lives: platformdirs' user data folder, for this environment's home.

        platformdirs itself reads the process's environment, and takes longer to import than a search takes to run.
        """
        if self.get("XDG_DATA_HOME") or sys.platform not in ("darwin", "win32"):
            return os.path.join(self.path("XDG_DATA_HOME", ".local", "share"), "dejavu")
        if sys.platform == "darwin":
            return os.path.join(self.home, "Library", "Application Support", "dejavu")
        return os.path.join(self.path("LOCALAPPDATA", "AppData", "Local"), "dejavu")


def _current_folder() -> str:
    try:
        return os.getcwd()
    except OSError:  # The shell's folder was deleted.
        return os.sep


def _account_home() -> str:
    if os.name == "nt":
        return os.path.expanduser("~")
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_dir
    except KeyError:  # A container user without an account.
        return os.sep
