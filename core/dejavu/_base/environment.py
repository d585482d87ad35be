"""Everything a core call takes from the outside world: variables, folders and the clock."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Mapping

from dejavu._base.config import may_set, read_config, version_of
from dejavu._base.credentials.redactor import Redactor
from dejavu._base.disk import names_in
from dejavu._base.errors import DejavuError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.standing_worker import StandingWorker

NO_AUTO_ARCHIVE = "DEJAVU_NO_AUTO_ARCHIVE"
#: A session that its agent will delete is archived once it has been idle for this long.
ARCHIVE_AFTER_SECONDS = 7 * 86_400
ARCHIVE_SCHEDULE_FORMAT = b"1"


class Environment:
    __slots__ = (
        "variables", "home", "cwd", "clock", "progress", "may_fork", "worker", "max_parallel", "warnings", "redactor",
        "while_waiting", "oldest_indexed", "listings", "_own_home", "_config", "_version",
    )  # fmt: skip

    def __init__(
        self,
        variables: Mapping[str, str] | None = None,
        *,
        cwd: str | None = None,
        clock: Callable[[], float] = time.time,
        config: dict[str, Any] | None = None,
    ) -> None:
        """A `config` stands in for the user's file."""
        self.variables = dict(os.environ if variables is None else variables)
        self.cwd = cwd or _current_folder()
        # On Windows, agents keep to USERPROFILE whatever a shell sets HOME to. Our own folders follow HOME.
        profile = self.get("USERPROFILE") if sys.platform == "win32" else ""
        self.home = self.absolute(profile or self.get("HOME") or _account_home())
        self._own_home = self.absolute(self.get("HOME") or self.home)
        self.clock = clock
        #: Told (what, done, total) during long work.
        self.progress: Callable[[str, int, int], None] | None = None
        #: Only a short-lived process without threads can fork safely.
        self.may_fork = False
        #: What a long-lived process can use instead.
        self.worker: StandingWorker | None = None
        self.max_parallel = 4
        #: Work that is due later anyway, for when a call would otherwise wait for another process.
        self.while_waiting: Callable[[], object] | None = None
        #: None until the index is refreshed. Then the time of the oldest file read of an agent that cleans up, or now.
        self.oldest_indexed: float | None = None
        #: Things the user should know that did not stop the call. The front end shows them.
        self.warnings: list[str] = []
        self.redactor = Redactor()
        #: What `names_in` has seen, while the agents are being asked for their stores; None at any other time.
        self.listings: dict[str, frozenset[str]] | None = None
        self._config = config or {}
        #: Of the file that the config was read from.
        self._version: object = () if config is None else None

    def fresh(self) -> Environment:
        """The same outside world, for a call in another thread that has its own progress and warnings."""
        other = Environment(self.variables, cwd=self.cwd, clock=self.clock)
        other.max_parallel = self.max_parallel
        other.worker = self.worker
        other.redactor = self.redactor
        return other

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

    def names_in(self, folder: str) -> frozenset[str]:
        """For the folders in which many agents look, such as the home: one listing answers them all."""
        listings = {} if self.listings is None else self.listings
        if folder not in listings:
            listings[folder] = frozenset(names_in(folder, ""))
        return listings[folder]

    def _own_path(self, variable: str, *below_home: str) -> str:
        return self.expand(self.get(variable) or os.path.join(self._own_home, *below_home))

    def configured_path(self, path: str) -> str:
        """A path from config.json. A relative one starts at home, or it would name another place in each folder."""
        return self.expand(path if path.startswith("~") else os.path.join(self.home, path))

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
        return os.path.join(self._own_path("XDG_CACHE_HOME", ".cache"), "dejavu", "index.sqlite")

    @property
    def config_folder(self) -> str:
        return os.path.join(self._own_path("XDG_CONFIG_HOME", ".config"), "dejavu")

    @property
    def config_path(self) -> str:
        return os.path.join(self.config_folder, "config.json")

    @property
    def config(self) -> dict[str, Any]:
        """The user's config.json as it is now, or nothing when there is none. We never write it."""
        if self._version is not None and self._version != (version := version_of(self.config_path)):
            self._config = read_config(self.config_path) if version else {}
            self._version = version
        return self._config

    def setting(self, key: str, vital: bool = False) -> Any:
        """One key of the config, or None. A broken file is only a warning, unless it seems to set a `vital` key."""
        try:
            return self.config.get(key)
        except DejavuError as error:
            if vital and may_set(self.config_path, key):
                raise
            self.warn(f"{error}; its settings are ignored")
            return None

    @property
    def data_folder(self) -> str:
        """Where irreplaceable user data lives. platformdirs is slow to import, and reads only `os.environ`."""
        if chosen := self.get("XDG_DATA_HOME"):
            base = self.expand(chosen)
        elif sys.platform == "win32":
            base = self._own_path("LOCALAPPDATA", "AppData", "Local")
        elif sys.platform == "darwin":
            base = os.path.join(self._own_home, "Library", "Application Support")
        else:
            base = os.path.join(self._own_home, ".local", "share")
        return os.path.join(base, "dejavu")

    @property
    def state_folder(self) -> str:
        return os.path.join(self._own_path("XDG_STATE_HOME", ".local", "state"), "dejavu")

    @property
    def release_feed(self) -> str:
        """Where to learn of newer releases. There is no default, so that no request is made unasked."""
        feed = self.get("DEJAVU_RELEASE_FEED") or self.setting("releaseFeed") or ""
        if not isinstance(feed, str):
            self.warn(f'"releaseFeed" in {self.config_path} is ignored: it must be an address, or OWNER/REPOSITORY')
        return feed.strip() if isinstance(feed, str) else ""

    @property
    def hook_notes_folder(self) -> str:
        return os.path.join(self.state_folder, "hooks", "notes")

    @property
    def daemon_log(self) -> str:
        """Not in the cache, which may be deleted: a scheduler does not start a job whose log has no folder."""
        return os.path.join(self.data_folder, "daemon.log")

    @property
    def archive_folder(self) -> str:
        return os.path.join(self.data_folder, "archive")

    @property
    def archive_schedule_path(self) -> str:
        return os.path.join(self.state_folder, "auto-archive")

    def archive_wants_attention(self, can_tell: bool) -> bool:
        """Whether a session may be due for the archive, or there is news of it. Every search asks, so it is here."""
        if self.oldest_indexed is None or self.get(NO_AUTO_ARCHIVE) not in ("", "0"):
            return False
        try:
            with open(self.archive_schedule_path, "rb", buffering=0) as file:
                version, next_look, _, has_news, _ = file.read(64).split()
            is_early = self.clock() < int(next_look) <= self.oldest_indexed + ARCHIVE_AFTER_SECONDS
            if version != ARCHIVE_SCHEDULE_FORMAT or (is_early and not (can_tell and has_news == b"1")):
                return False
        except (OSError, ValueError):
            pass
        return self.setting("autoArchive") is not False


def _current_folder() -> str:
    try:
        return os.getcwd()
    except OSError:  # The shell's folder was deleted.
        return os.sep


def _account_home() -> str:
    if sys.platform == "win32":
        return os.path.expanduser("~")
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_dir
    except KeyError:  # A container user without an account.
        return os.sep
