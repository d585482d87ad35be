"""A task in Windows' Task Scheduler. It is defined in XML, since flags cannot allow a start on battery."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import time
from xml.sax.saxutils import escape

from dejavu._base.text.quoting import percent_encode
from dejavu._features.setup.daemon.job import Job
from dejavu._features.setup.daemon.scheduler import Installed, Scheduler

_TASK = """<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>Update dejavu's index</Description></RegistrationInfo>
  <Triggers>
    <TimeTrigger>
      <Repetition><Interval>PT{minutes}M</Interval></Repetition>
      <StartBoundary>{start}</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
  </Settings>
  <Actions>{actions}</Actions>
</Task>
"""
_INTERVAL = re.compile(r"<Interval>P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?</Interval>")


class TaskScheduler(Scheduler):
    name = "schtasks"
    program = "schtasks"

    def install(self, job: Job) -> None:
        if not self.installed() and self.succeeds("/query", "/tn", self._task, "/xml"):
            raise self.not_ours(f"the task {self._task}")
        windowless = os.path.join(os.path.dirname(job.python), "pythonw.exe")
        python = escape(windowless if os.path.isfile(windowless) else job.python)
        # Task Scheduler would expand %NAME% in an argument, so values are encoded with `+` for `%`.
        pairs = [job.log, *(f"{name}={value}" for name, value in job.variables.items())]
        launcher = [
            "-P",
            "-m",
            "dejavu._cli.launcher",
            *(percent_encode(pair, "=:\\/").replace("%", "+") for pair in pairs),
        ]
        lines = (escape(subprocess.list2cmdline([*launcher, "--", *step])) for step in job.steps)
        actions = "".join(f'<Exec><Command>"{python}"</Command><Arguments>{line}</Arguments></Exec>' for line in lines)
        start = time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(self.env.clock() + 60))
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "task.xml")
            with open(path, "w", encoding="utf-16") as file:
                file.write(_TASK.format(minutes=job.minutes, start=start, actions=actions))
            self.require("/create", "/tn", self._task, "/xml", path, "/f")

    def installed(self) -> Installed | None:
        """Its messages are translated, so only the exit code and the XML are read."""
        if not self.is_available() or (done := self.call("/query", "/tn", self._task, "/xml")).returncode:
            return None
        task = done.stdout.replace(b"\0", b"").decode("latin-1")
        if "dejavu._cli.launcher" not in task:
            return None
        interval = _INTERVAL.search(task)
        days, hours, minutes = (int(part or 0) for part in interval.groups()) if interval else (0, 0, 0)
        return Installed((days * 24 + hours) * 60 + minutes, " archive save" in task, "<Enabled>false<" not in task)

    def remove(self) -> None:
        self.require("/delete", "/tn", self._task, "/f")

    @property
    def _task(self) -> str:
        """Names are shared by all users of the machine."""
        return f"dejavu-index-{self.env.get('USERNAME')}".rstrip("-")
