"""The browser beside running agents: what it costs while left alone, and how soon it shows a change."""

import random
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import cycle

import psutil

from stores.claude import Claude
from stores.processes import Processes, write_claude_status

AGENTS, TURNS, CHANGES = 10, 200, 10
SETTLE_SECONDS, IDLE_SECONDS = 5, 40
#: One of the agents writes this often, so each makes a call every five seconds.
WRITE_SECONDS = 0.5
OUTPUT = "tests/test_queue.py::test_lease PASSED\n" * 50


class Agents:
    """Live processes with Claude Code's status files, each in the middle of a long session."""

    def __init__(self, home):
        home.mkdir()
        self.home, self.processes = home, Processes(home)
        start = f"{datetime.now(UTC) - timedelta(hours=1):%Y-%m-%dT%H:%M:%S}"
        self.logs = [Claude(home, 100 + number, start=start) for number in range(AGENTS)]
        for log in self.logs:
            for turn in range(TURNS):
                log.prompt(f"Step {turn}: why does it stall?").shell("pytest", OUTPUT).reply("The lease ran out.")
        self.pids = [self.processes.claude(home, log).pid for log in self.logs]
        self._writers = cycle(self.logs)

    def write_one(self):
        next(self._writers).shell("pytest", OUTPUT)

    def set_first(self, status):
        write_claude_status(self.home, self.logs[0], self.pids[0], status=status)

    def close(self):
        self.processes.end()


def cpu_seconds(pid):
    """With its helper processes, living or ended."""
    process, total = psutil.Process(pid), 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(member.cpu_times()[:4])
    return total


def rest(terminal, seconds):
    terminal.send("")
    terminal.rest_until(seconds)


def idle_share(terminal, act):
    """In percent of a core."""
    rest(terminal, SETTLE_SECONDS)
    began, used = time.perf_counter(), cpu_seconds(terminal.process.pid)
    while time.perf_counter() - began < IDLE_SECONDS:
        act()
        rest(terminal, WRITE_SECONDS)
    return 100 * (cpu_seconds(terminal.process.pid) - used) / (time.perf_counter() - began)


def change_delays(terminal, agents):
    pace, delays = random.Random(1), []
    for waiting in [1, 0] * (CHANGES // 2):
        rest(terminal, pace.random())
        terminal.send("")
        agents.set_first("waiting" if waiting else "busy")
        delays.append(terminal.frame(lambda state, waiting=waiting: state["waiting"] == waiting)[0])
    return delays


def text_delays(terminal, agents):
    """From a reply being written until the reader, at the end of that session, shows it."""
    log, pace, delays = agents.logs[0], random.Random(1), []
    terminal.send(f"\x1b[200~{log.id}\x1b[201~")
    for key in "\rv":
        rest(terminal, 1)
        terminal.send(key)
    terminal.frame(lambda state: state["events"])
    for number in range(CHANGES):
        rest(terminal, pace.random())
        terminal.send("")
        log.reply(word := f"Quince{number}")
        delays.append(terminal.wait(lambda output, word=word: word.encode() in output)[0])
    return delays
