"""What asking once a second costs while ten stand-ins for agents work: four Claude Code, and three of each Codex."""

import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from dejavu._base.environment import Environment
from dejavu._base.times import from_epoch_ms
from dejavu._sessions.running import running_sessions
from stores.claude import Claude
from stores.codex import Codex
from stores.processes import CodexDaemon, Processes

SECONDS = 20


def measure(home, processes, daemon):
    for number in range(4):
        processes.claude(home, Claude(home, number))
    threads = [Codex(home, number) for number in range(4, 10)]
    for log in threads[:3]:
        processes.codex(log)
    processes.codex(*threads[3:], daemon=True)
    for log in threads:
        log.tick = lambda: from_epoch_ms(time.time() * 1000)
        log.event("task_started")
        daemon.statuses[log.id] = {"type": "active", "activeFlags": []}
    env = Environment({"HOME": str(home), "PATH": os.defpath})
    running_sessions(env)
    used = 0
    for _ in range(SECONDS):
        time.sleep(1)
        for log in threads:
            log.shell("make", "built\n" * 1000)
        began = time.thread_time()
        statuses = [running["status"] for running in running_sessions(env).values()]
        used += time.thread_time() - began
        if statuses != ["working"] * 10:
            raise SystemExit("polling: wrong result")
    print(f"| One poll of ten running agents, CPU time | {used / SECONDS * 1000:.1f} ms | | |")


def main():
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        processes, daemon = Processes(home), CodexDaemon(home, home / "socket")
        try:
            measure(home, processes, daemon)
        finally:
            processes.end()
            daemon.close()


if __name__ == "__main__":
    main()
