"""A launch agent on macOS."""

from __future__ import annotations

import os
import plistlib
import shlex
import sys
import time
from xml.parsers.expat import ExpatError

from dejavu._base import user_files
from dejavu._features.setup.daemon.job import Job
from dejavu._features.setup.daemon.scheduler import Installed, Scheduler

_LABEL = "dejavu.index"
_UNLOAD_SECONDS = 5


class Launchd(Scheduler):
    name = "launchd"
    program = "launchctl"

    def install(self, job: Job) -> None:
        if os.path.isfile(self._plist) and not self.installed():
            raise self.not_ours(self._plist)
        first, *others = job.commands
        definition = {
            "Label": _LABEL,
            "ProgramArguments": ["/bin/sh", "-c", "; ".join(map(shlex.join, job.commands))] if others else first,
            "EnvironmentVariables": job.variables,
            "StartInterval": job.minutes * 60,
            "RunAtLoad": True,
            "ProcessType": "Background",
            "StandardOutPath": job.log,
            "StandardErrorPath": job.log,
        }
        self._unload()
        with self.trying({self._plist: plistlib.dumps(definition)}):
            self.require("bootstrap", _domain(), self._plist)

    def reload(self) -> None:
        self.succeeds("bootstrap", _domain(), self._plist)

    def installed(self) -> Installed | None:
        if not os.path.isfile(self._plist):
            return None
        try:
            with open(self._plist, "rb") as file:
                definition = plistlib.load(file)
            minutes = int(definition.get("StartInterval", 0)) // 60
            command = " ".join(definition.get("ProgramArguments", ()))
        except (ValueError, ExpatError, LookupError, TypeError, AttributeError):
            return Installed(0, False, self._is_loaded())  # It is damaged, and so no job of the user's.
        if " -P -m dejavu index update" not in command:
            return None
        return Installed(minutes, " archive save" in command, self._is_loaded())

    def remove(self) -> None:
        self._unload()
        user_files.remove(self._plist)

    def _is_loaded(self) -> bool:
        return self.succeeds("print", f"{_domain()}/{_LABEL}")

    def _unload(self) -> None:
        """`bootout` can return while the job is still stopping, and it cannot be loaded again until it has."""
        if self.succeeds("bootout", f"{_domain()}/{_LABEL}"):
            deadline = time.monotonic() + _UNLOAD_SECONDS
            while self._is_loaded() and time.monotonic() < deadline:
                time.sleep(0.1)

    @property
    def _plist(self) -> str:
        return os.path.join(self.env.home, "Library", "LaunchAgents", f"{_LABEL}.plist")


def _domain() -> str:
    if sys.platform == "win32":
        return "gui/0"
    return f"gui/{os.getuid()}"
