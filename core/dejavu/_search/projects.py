"""The one reading of a project as users type it, for `--project` and the browser's `project:`."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.paths import path_key


class ProjectPattern:
    """A part of a folder's path, whatever its case, its slashes and the form of its accents."""

    def __init__(self, env: Environment, typed: str) -> None:
        self._home = path_key(env.home).rstrip("/") + "/"
        first_part = typed.replace("\\", "/").partition("/")[0]
        #: `.` and `../api` name one folder with those below it, and not its neighbour `api-gateway`.
        self._is_one_folder = first_part in (".", "..")
        if self._is_one_folder:
            wanted = path_key(env.absolute(typed)).rstrip("/") + "/"
        elif first_part == "~" and typed != "~":
            wanted = path_key(env.home + typed[1:]).rstrip("/")
        else:
            wanted = path_key(typed)
            if wanted.startswith("/") or wanted[1:3] == ":/":
                wanted = wanted.rstrip("/") or wanted
        self._wanted = wanted
        #: Otherwise home is left off each folder, since its own name would match every project.
        self._names_home = (wanted + "/").startswith(self._home) or self._is_one_folder

    def matches(self, *folders: str, dashes_for_slashes: bool = False) -> bool:
        """Whether any of the folders is meant. Some agents store a folder with dashes in place of its slashes."""
        # The closing slash is for `shop/`, as a shell completes it.
        keys = [path_key(folder).rstrip("/") + "/" for folder in folders if folder]
        if self._is_one_folder:
            return any(key.startswith(self._wanted) for key in keys)
        if not self._names_home:
            keys = [key.removeprefix(self._home) or key for key in keys]
        if dashes_for_slashes:
            wanted = self._wanted.replace("/", "-")
            if any(wanted in key[:-1].replace("/", "-") for key in keys):
                return True
        return any(self._wanted in key for key in keys)

    def is_named(self, name: str) -> bool:
        """Whether this is the whole of a project's short name."""
        return path_key(name) == self._wanted.rstrip("/")
