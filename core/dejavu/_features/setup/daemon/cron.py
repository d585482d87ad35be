"""One marked line in the user's crontab. Every other byte of it stays as it is."""

from __future__ import annotations

import os
import re
import shlex
import sys

import psutil

from dejavu._base.errors import DejavuError
from dejavu._features.setup.daemon.job import Job
from dejavu._features.setup.daemon.scheduler import Installed, Scheduler

_MARK = " # dejavu"
#: The user may have changed its schedule, or made it a comment.
_OURS = re.compile(
    rb"^[# \t]*(?:@\w+|\S+(?:[ \t]+\S+){4})[ \t]+"
    rb"(?:/bin/sh -c ')?export HOME=.* -m dejavu index update\b.* 2>&1'? # dejavu[ \t\r]*$\n?",
    re.M,
)
#: Vixie cron and its heirs refuse or cut a longer command.
_MAX_COMMAND_BYTES = 990
#: A step starts again with each hour or day, so only these are even intervals.
_SCHEDULES = {
    **{minutes: f"*/{minutes} * * * *" for minutes in range(1, 60) if 60 % minutes == 0},
    **{hours * 60: f"0 */{hours} * * *" for hours in range(2, 24) if 24 % hours == 0},
    60: "0 * * * *",
    24 * 60: "0 0 * * *",
}
_DAEMONS = {"cron", "crond", "fcron"}
#: It turns crontabs into timers, and so needs no process.
_SYSTEMD_CRON = "/lib/systemd/system-generators/systemd-crontab-generator"


def cron_runs() -> bool:
    """Containers and WSL often have `crontab`, but nothing that reads it. Where that cannot be told, it is assumed."""
    if sys.platform != "linux" or os.path.exists(_SYSTEMD_CRON):  # macOS starts its cron on demand.
        return True
    names = {process.pid: process.info["name"] for process in psutil.process_iter(["name"])}
    return not names.get(1) or not _DAEMONS.isdisjoint(names.values())  # Others' processes may be hidden.


class Cron(Scheduler):
    name = "cron"
    program = "crontab"

    def install(self, job: Job) -> None:
        if job.minutes not in _SCHEDULES:
            allowed = ", ".join(map(str, sorted(_SCHEDULES)))
            raise DejavuError(f"cron cannot run every {job.minutes} minutes: choose from {allowed}")
        line = shlex.join(["/bin/sh", "-c", job.shell_line()])  # The crontab's SHELL may be fish or csh.
        if "\\" in line:  # Crons and shells disagree on what one means.
            raise DejavuError("cron cannot be given a path with a backslash; try --scheduler systemd")
        command = os.fsencode(line.replace("%", "\\%") + _MARK)
        if len(command) > _MAX_COMMAND_BYTES:
            raise DejavuError("the job's paths are too long for a line of cron; try --scheduler systemd")
        others = _OURS.sub(b"", self._table())
        others += b"\n" if others and not others.endswith(b"\n") else b""
        self.require("-", given=b"%s%s %s\n" % (others, _SCHEDULES[job.minutes].encode(), command))
        if not cron_runs():
            self.env.warn("no cron is running here, so the job waits until you start that service")

    def installed(self) -> Installed | None:
        found = _OURS.search(self._table()) if self.is_available() else None
        if not found:
            return None
        line = os.fsdecode(found[0]).strip()
        schedule = " ".join(line.lstrip("#").split()[:5])
        minutes = next((minutes for minutes, text in _SCHEDULES.items() if text == schedule), 0)
        return Installed(minutes, "-m dejavu archive save" in line, not line.startswith("#") and cron_runs())

    def remove(self) -> None:
        self.require("-", given=_OURS.sub(b"", self._table()))

    def _table(self) -> bytes:
        done = self.call("-l")
        if not done.returncode:
            return done.stdout
        if b"no crontab for" in done.stderr or re.search(rb"can't open .*No such file", done.stderr):  # Or BusyBox.
            return b""
        raise self.failure(done)  # Writing now could wipe entries that we could not read.
