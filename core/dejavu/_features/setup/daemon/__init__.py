"""A scheduled `index update`. No process of ours stays running: the system's own scheduler starts each run."""

from __future__ import annotations

import os
import sys

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.files import open_private, remove_if_present
from dejavu._base.times import from_epoch_ms
from dejavu._features.setup.daemon.cron import Cron
from dejavu._features.setup.daemon.job import Job
from dejavu._features.setup.daemon.launchd import Launchd
from dejavu._features.setup.daemon.scheduler import Installed, Scheduler
from dejavu._features.setup.daemon.systemd import Systemd
from dejavu._features.setup.daemon.windows import TaskScheduler
from dejavu._features.setup.results import DaemonRemoval, DaemonStatus

SCHEDULERS: dict[str, type[Scheduler]] = {kind.name: kind for kind in (Systemd, Cron, Launchd, TaskScheduler)}
INTERVAL_MINUTES = 30
_MAX_INTERVAL_MINUTES = 24 * 60
_LOG_TAIL_BYTES = 2000


def install(
    env: Environment, minutes: int = INTERVAL_MINUTES, archive: bool = False, name: str | None = None
) -> DaemonStatus:
    if not 1 <= minutes <= _MAX_INTERVAL_MINUTES:
        raise DejavuError(f"the interval must be 1 to {_MAX_INTERVAL_MINUTES} minutes")
    chosen = _choose(env, name)
    job = Job(env, minutes, archive)
    had_log = os.path.exists(job.log)
    os.close(open_private(job.log))
    try:
        chosen.install(job)
    except (DejavuError, OSError):
        if not had_log:
            remove_if_present(job.log)
        raise
    for other, _ in _found(env):  # Two schedulers would do the work twice.
        if other.name != chosen.name:
            other.remove()
    return status(env)


def status(env: Environment) -> DaemonStatus:
    found = _found(env)
    if not found:
        return {"installed": False}
    scheduler, installed = found[0]
    result: DaemonStatus = {
        "installed": True,
        "scheduler": scheduler.name,
        "active": installed.active,
        "intervalMinutes": installed.minutes,
        "archive": installed.archive,
        "log": env.daemon_log,
    }
    _add_last_run(result)
    return result


def uninstall(env: Environment) -> DaemonRemoval:
    found = _found(env, strict=True)
    for scheduler, _ in found:
        scheduler.remove()
    return {"removed": [scheduler.name for scheduler, _ in found]}


def _choose(env: Environment, name: str | None) -> Scheduler:
    if name is not None and name not in SCHEDULERS:
        raise DejavuError(f"unknown scheduler {name!r}: choose from {', '.join(SCHEDULERS)}")
    native = {"darwin": [Launchd.name], "win32": [TaskScheduler.name]}.get(sys.platform, [Systemd.name, Cron.name])
    names = [name] if name else native
    for scheduler in (SCHEDULERS[name](env) for name in names):
        if scheduler.is_available():
            return scheduler
    raise DejavuError(f"cannot use {' or '.join(names)} here. Searches refresh the index themselves")


def _found(env: Environment, strict: bool = False) -> list[tuple[Scheduler, Installed]]:
    """Each scheduler that has our job. One that cannot be asked costs a warning, or if nothing is found an error."""
    found = []
    failures = []
    for scheduler in (kind(env) for kind in SCHEDULERS.values()):
        try:
            if installed := scheduler.installed():
                found.append((scheduler, installed))
        except DejavuError as error:
            failures.append(error)
    if strict and failures and not found:
        raise failures[0]
    for failure in failures:
        env.warn(str(failure))
    return found


def _add_last_run(result: DaemonStatus) -> None:
    try:
        with open(result["log"], "rb") as file:
            info = os.fstat(file.fileno())
            file.seek(max(0, info.st_size - _LOG_TAIL_BYTES))
            text = file.read().decode("utf-8", "replace").strip()
    except OSError:
        return
    if text:
        result["lastRun"] = from_epoch_ms(info.st_mtime * 1000)
        result["lastOutput"] = text.rpartition("\n")[2]
