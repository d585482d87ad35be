"""A systemd user timer and its service."""

from __future__ import annotations

import os
import re
from pathlib import Path

from dejavu._base import user_files
from dejavu._base.files import remove_if_present
from dejavu._features.setup.daemon.job import Job
from dejavu._features.setup.daemon.scheduler import Installed, Scheduler

_SERVICE = "dejavu-index.service"
_TIMER = "dejavu-index.timer"
#: Both units have it, which tells them from any that the user wrote.
_DESCRIPTION = "Description=Update dejavu's index"


class Systemd(Scheduler):
    name = "systemd"
    program = "systemctl"

    def is_available(self) -> bool:
        """Containers and WSL often have the program, but no manager for the user."""
        return self.succeeds("--user", "show-environment")

    def install(self, job: Job) -> None:
        if foreign := self._foreign_unit():
            raise self.not_ours(foreign)
        service = [
            f"[Unit]\n{_DESCRIPTION}\n\n[Service]\nType=oneshot\nNice=10",
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in job.variables.items()),
            # The prefix lets a later step run after this one has failed.
            *(f"ExecStart=-{_program(python)} {' '.join(words)}" for python, *words in job.commands),
            f"StandardOutput=append:{job.log.replace('%', '%%')}\nStandardError=inherit\n",
        ]
        timer = [
            f"[Unit]\n{_DESCRIPTION} regularly\n",
            f"[Timer]\nOnActiveSec=1min\nOnUnitActiveSec={job.minutes}min\n",
            "[Install]\nWantedBy=timers.target\n",
        ]
        units = {self._unit(_SERVICE): service, self._unit(_TIMER): timer}
        with self.trying({path: "\n".join(lines).encode() for path, lines in units.items()}):
            self.require("--user", "daemon-reload")
            self.require("--user", "enable", "--now", _TIMER)

    def reload(self) -> None:
        self.succeeds("--user", "daemon-reload")

    def installed(self) -> Installed | None:
        timer, service = map(self._text, (_TIMER, _SERVICE))
        if not (timer or service) or self._foreign_unit():
            return None
        interval = re.search(r"^OnUnitActiveSec=(\d{1,9})min$", timer, re.M)
        active = self.succeeds("--user", "is-active", _TIMER)
        return Installed(int(interval[1]) if interval else 0, " archive save" in service, active)

    def remove(self) -> None:
        self.succeeds("--user", "disable", "--now", _TIMER)
        remove_if_present(self._unit(os.path.join("timers.target.wants", _TIMER)))
        for name in (_TIMER, _SERVICE):
            user_files.remove(self._unit(name))
        self.reload()

    def _text(self, name: str) -> str:
        unit = Path(self._unit(name))
        return unit.read_text("utf-8", "replace") if os.path.isfile(unit) else ""

    def _foreign_unit(self) -> str:
        names = (name for name in (_TIMER, _SERVICE) if (text := self._text(name)) and _DESCRIPTION not in text)
        return next(map(self._unit, names), "")

    def _unit(self, name: str) -> str:
        return os.path.join(self.env.path("XDG_CONFIG_HOME", ".config"), "systemd", "user", name)


def _program(path: str) -> str:
    """systemd takes such characters in an argument, but not in the name of the program."""
    is_plain = set(path).isdisjoint("$'\"\\")
    return _quoted(path) if is_plain else f"/usr/bin/env {_quoted(path).replace('$', '$$')}"


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
