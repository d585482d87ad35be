"""A systemd user timer and its service."""

from __future__ import annotations

import os
import re
from pathlib import Path

from dejavu._base.files import remove_if_present, write_private
from dejavu._features.setup.daemon.job import Job
from dejavu._features.setup.daemon.scheduler import Installed, Scheduler

_SERVICE = "dejavu-index.service"
_TIMER = "dejavu-index.timer"


class Systemd(Scheduler):
    name = "systemd"
    program = "systemctl"

    def is_available(self) -> bool:
        """Containers and WSL often have the program, but no manager for the user."""
        return self.succeeds("--user", "show-environment")

    def install(self, job: Job) -> None:
        service = [
            "[Unit]\nDescription=Update dejavu's index\n\n[Service]\nType=oneshot\nNice=10",
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in job.variables.items()),
            # The prefix lets a later step run after this one has failed.
            *(f"ExecStart=-{_program(python)} {' '.join(words)}" for python, *words in job.commands),
            f"StandardOutput=append:{job.log.replace('%', '%%')}\nStandardError=inherit\n",
        ]
        timer = [
            "[Unit]\nDescription=Update dejavu's index regularly\n",
            f"[Timer]\nOnActiveSec=1min\nOnUnitActiveSec={job.minutes}min\n",
            "[Install]\nWantedBy=timers.target\n",
        ]
        for name, lines in ((_SERVICE, service), (_TIMER, timer)):
            write_private(self._unit(name), "\n".join(lines).encode())
        self.require("--user", "daemon-reload")
        self.require("--user", "enable", "--now", _TIMER)

    def installed(self) -> Installed | None:
        units = (Path(self._unit(name)) for name in (_TIMER, _SERVICE))
        timer, service = (unit.read_text("utf-8", "replace") if os.path.isfile(unit) else "" for unit in units)
        if not timer and not service:
            return None
        interval = re.search(r"^OnUnitActiveSec=(\d{1,9})min$", timer, re.M)
        active = self.succeeds("--user", "is-active", _TIMER)
        return Installed(int(interval[1]) if interval else 0, " archive save" in service, active)

    def remove(self) -> None:
        self.succeeds("--user", "disable", "--now", _TIMER)
        for name in (os.path.join("timers.target.wants", _TIMER), _TIMER, _SERVICE):
            remove_if_present(self._unit(name))
        self.succeeds("--user", "daemon-reload")

    def _unit(self, name: str) -> str:
        return os.path.join(self.env.path("XDG_CONFIG_HOME", ".config"), "systemd", "user", name)


def _program(path: str) -> str:
    """systemd takes such characters in an argument, but not in the name of the program."""
    is_plain = set(path).isdisjoint("$'\"\\")
    return _quoted(path) if is_plain else f"/usr/bin/env {_quoted(path).replace('$', '$$')}"


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
