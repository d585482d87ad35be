"""A Codex process keeps a lock file open for each of its threads. Trying the lock could keep Codex from getting it."""

from __future__ import annotations

import os

import psutil

from dejavu._base.disk import stamp_files
from dejavu._base.environment import Environment
from dejavu._base.model import Store
from dejavu._base.times import from_epoch_ms, to_epoch
from dejavu._sources import SOURCES, panes, processes
from dejavu._sources.agents.codex import LOCKS
from dejavu._sources.agents.codex.rollouts import age_order, ids_in_name
from dejavu._sources.agents.codex.turns import last_turn
from dejavu._sources.running import ANSWER, PERMISSION, Running

_NEEDS_USER = "] Action Required |"
_CUT = "..."
#: A process's start is known only to the second in which the machine booted.
_CLOCK_SLACK_SECONDS = 1


def running_in(env: Environment, store: Store, only: str, with_panes: bool) -> list[Running]:
    locks = os.path.realpath(os.path.join(store.path, LOCKS))
    version = (locks, stamp_files(locks))
    programs = processes.named("codex", version)
    found = []
    for process in programs:
        files = processes.files_of(process, version)
        held = {os.path.basename(path).removesuffix(".lock") for path in files if os.path.dirname(path) == locks}
        # A thread has no rollout until its first prompt, and the newest counts after a rewind.
        rollouts = {ids_in_name(path)[0]: path for path in sorted(files, key=age_order) if path.endswith(".jsonl")}
        threads = {name: path for name, path in rollouts.items() if name in held and only in ("", name)}
        own = [_from_rollout(process, name, path) for name, path in threads.items()]
        if own and is_daemon(process):
            _ask_daemon(store, own)
            if with_panes:
                _add_panes(env, store, own, [it for it in programs if "app-server" not in processes.arguments_of(it)])
        elif own:
            _ask_pane(env, process, own, with_panes)
        for running in own:
            if running["status"] == "waiting":  # Nothing has been written since it asked.
                running["since"] = _written_at(threads[running["id"]])
        found += own
    return found


def is_daemon(process: psutil.Process) -> bool:
    """An editor has an app server of its own, which no terminal can join."""
    return {"app-server", "unix://"} <= set(processes.arguments_of(process))


def _from_rollout(process: psutil.Process, thread: str, path: str) -> Running:
    turn = last_turn(path)
    started = processes.started_at(process)
    # A turn that was killed stays open in the file, also once another process has resumed the thread.
    is_own = (to_epoch(turn.time) or 0) >= started - _CLOCK_SLACK_SECONDS
    running: Running = {
        "source": "codex",
        "id": thread,
        "status": "working" if turn.is_open and is_own else "idle",
        "since": turn.time if is_own else from_epoch_ms(started * 1000),
        "pid": process.pid,
        "shared": is_daemon(process),
    }
    if running["status"] == "working" and turn.asks:
        running.update({"status": "waiting", "waitingFor": ANSWER})
    return running


def _ask_daemon(store: Store, threads: list[Running]) -> None:
    """An approval is recorded nowhere."""
    if not (active := {it["id"]: it for it in threads if it["status"] == "working"}):
        return
    from dejavu._sources.agents.codex.daemon import waits_of

    for name, wait in waits_of(store.path, list(active)).items():
        if wait is None:
            active[name]["status"] = "idle"
        elif wait:
            active[name].update({"status": "waiting", "waitingFor": wait})


def _ask_pane(env: Environment, process: psutil.Process, threads: list[Running], with_panes: bool) -> None:
    """Without the daemon only the terminal's title shows an approval, and it does not say whose."""
    working = [it for it in threads if it["status"] == "working"]
    if not (with_panes or working) or "exec" in processes.arguments_of(process)[1:2]:
        return
    if pane := panes.pane_of(env, process):
        if len(working) == 1 and _NEEDS_USER in panes.title_of(env, pane):
            working[0].update({"status": "waiting", "waitingFor": PERMISSION})
        for running in threads if with_panes else ():
            running["pane"] = pane


def _add_panes(env: Environment, store: Store, threads: list[Running], terminals: list[psutil.Process]) -> None:
    """The daemon's terminals hold no file of their thread, but put its name into their title."""
    source = SOURCES["codex"]
    version = stamp_files(*source.label_files(store))
    labels = processes.kept(("names", store.path), version, lambda: source.labels(store))
    names = {it["id"]: labels.get(it["id"], {}).get("title", "") for it in threads}
    for pane in filter(None, (panes.pane_of(env, terminal) for terminal in terminals)):
        title = panes.title_of(env, pane)
        meant = [it for it in threads if _shows(title, names[it["id"]])]
        if len(meant) == 1:
            meant[0]["pane"] = pane


def _shows(title: str, name: str) -> bool:
    """The title is `NAME | project`, after a spinner or a notice if a turn is open. A long name is cut."""
    shown = title.rpartition(_NEEDS_USER)[2].rpartition(" | ")[0].strip()
    if "\u2800" <= shown[:1] <= "\u28ff":  # Braille.
        shown = shown[1:].lstrip()
    return bool(shown) and (shown == name or (shown.endswith(_CUT) and name.startswith(shown.removesuffix(_CUT))))


def _written_at(path: str) -> str:
    try:
        return from_epoch_ms(os.path.getmtime(path) * 1000)
    except OSError:
        return ""
