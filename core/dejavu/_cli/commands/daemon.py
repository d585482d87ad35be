from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._features.setup import daemon as _daemon
from dejavu._features.setup.results import DaemonStatus

_STATUS_KEYS = "installed scheduler? active? intervalMinutes? archive? log? lastRun? lastOutput?"


def install(args: Arguments, console: Console) -> None:
    _report(console, _daemon.install(console.env, args["interval_min"], args["archive"], args["scheduler"]))


def status(args: Arguments, console: Console) -> None:
    _report(console, _daemon.status(console.env))


def uninstall(args: Arguments, console: Console) -> None:
    result = _daemon.uninstall(console.env)
    console.result(
        result, lambda: f"Removed from {' and '.join(result['removed'])}." if result["removed"] else "Not installed."
    )


def _report(console: Console, result: DaemonStatus) -> None:
    def render() -> str:
        if not result["installed"]:
            return "Not installed. `dejavu daemon install` schedules it."
        paint = console.paint
        minutes = result["intervalMinutes"]
        parts = [
            paint("Installed", "good") if result["active"] else paint("Installed, but not active", "warning"),
            result["scheduler"],
            f"every {plural(minutes, 'minute')}" if minutes else "on your own schedule",
            "index update" + (", archive save" if result["archive"] else ""),
        ]
        last_run = f"{result['lastRun']} · {result['lastOutput']}" if "lastRun" in result else "not yet"
        return "\n".join([" · ".join(parts), paint.label("Last run", last_run), paint.label("Log", result["log"])])

    console.result(result, render)


COMMAND = Command(
    "daemon",
    "Refresh the index, and the archive if asked, on a schedule",
    details="The system's own scheduler starts each run; nothing of dejavu's stays running.",
    default_verb="status",
    verbs=[
        Command(
            "daemon install",
            "Add the job, or replace it",
            install,
            details="Variables that move a store or one of dejavu's folders are recorded as they are now.",
            flags=[
                number("--interval-min", "Minutes between runs", _daemon.INTERVAL_MINUTES),
                Flag("--archive", "Also run `dejavu archive save`"),
                Flag(
                    "--scheduler",
                    f"One of: {', '.join(_daemon.SCHEDULERS)} (default: the system's own)",
                    "NAME",
                    choices=list(_daemon.SCHEDULERS),
                ),
            ],
            keys=_STATUS_KEYS,
            jq=".scheduler",
        ),
        Command(
            "daemon status",
            "Say whether it is installed, and how it last ran",
            status,
            keys=_STATUS_KEYS,
            jq=".installed",
            exits="0, also when it is not installed; 1 on an error",
        ),
        Command("daemon uninstall", "Remove the job", uninstall, keys="removed", jq=".removed"),
    ],
)
