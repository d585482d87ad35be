"""Times the browser on a history, through a pseudo-terminal: `python tests/bench/browser.py HOME [--cache DIR]`.

HOME is only read. Times run from starting the process, or writing a key, until the frame arrives at the terminal.
The browser's CPU time over the same span is given too, since other work on the machine disturbs it less.
"""

import argparse
import fcntl
import json
import os
import pty
import random
import re
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import closing
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from bench.browser_agents import AGENTS, Agents, change_delays, idle_share, text_delays
from dejavu._base.environment import Environment
from dejavu._features.browser.history import History
from dejavu._features.browser.search import Searcher
from stores.claude import Claude

BARE_APP = """
from textual.app import App
from textual.widgets import Input
class Bare(App):
    def compose(self):
        yield Input(placeholder="painted")
Bare().run()
"""
QUERIES = (
    "deployment timeout", "error in the file", "e", "the", "left-pad", "数据库迁移", "return value -test",
    '"the default" since:6m', "source:codex import module", "größenänderung", "socket connection close",
)  # fmt: skip
QUESTIONS = ("why does the ledger round cents wrongly", "how did we fix the socket timeout in the tests")
COLUMNS, LINES = 160, 45
STARTS, EVENTS, PAGES = 15, 20_000, 60
#: A quick typist.
KEY_SECONDS = (0.07, 0.16)
SETTLE_SECONDS, PATIENCE_SECONDS = 1, 120
NEEDLE = "zanzibar-handshake"
CLEAR, PAGE_DOWN, QUIT = "\x15", "\x1b[6~", "\x11"
PROBE = re.compile(rb"\x1b\]probe;(.*?)\x07")


class Terminal:
    def __init__(self, arguments, variables):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", LINES, COLUMNS, 0, 0))
        self.output, self.began = b"", time.perf_counter()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave)
        self.process = subprocess.Popen([sys.executable, *arguments], env=variables, start_new_session=True, **streams)
        os.close(slave)

    def send(self, keys):
        self.output, self.began = b"", time.perf_counter()
        os.write(self.master, keys.encode())

    def _read(self, seconds):
        if select.select([self.master], [], [], max(0, seconds))[0]:
            self.output += os.read(self.master, 1 << 20)

    def wait(self, find):
        """Milliseconds since the start or the last key, and what `find` made of the output."""
        while not (found := find(self.output)):
            if time.perf_counter() - self.began > PATIENCE_SECONDS:
                raise TimeoutError(self.output[-2000:])
            self._read(1)
        return (time.perf_counter() - self.began) * 1000, found

    def frame(self, condition):
        return self.wait(lambda output: next(filter(condition, map(json.loads, PROBE.findall(output))), None))

    def rest_until(self, seconds):
        while (left := self.began + seconds - time.perf_counter()) > 0:
            self._read(left)

    def close(self):
        """Its peak memory in MB."""
        self.send(QUIT)
        try:
            while True:
                self._read(1)
        except OSError:  # It has closed the terminal.
            os.close(self.master)
        _, self.process.returncode, usage = os.wait4(self.process.pid, 0)
        return usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))


def write_long_session(home):
    """A fifth each of prompts, replies in Markdown, reasoning, calls and results. The match lies near the end."""
    log = Claude(home, 1, start="2020-01-01T09:00:00")
    prose = "The worker **retries** each `job` until its lease ends, and then hands it back to the queue. " * 3
    reply = f"{prose}\n\n- one lease for each job\n- three tries\n\n```python\nfor job in queue:\n    run(job, 3)\n```"
    for turn in range(EVENTS // 5):
        log.prompt(f"Step {turn}: why does it stall? " + NEEDLE * (turn == EVENTS // 6)).think(prose)
        log.shell(f"pytest -k step_{turn}", "tests/test_queue.py::test_lease PASSED\n" * 25, turn % 7 == 0).reply(reply)


def first_paints(variables):
    times = {"bare": [], "rows": []}
    programs = {"bare": (["-c", BARE_APP], b"ainted"), "rows": (["-m", "dejavu", "ui"], "▌".encode())}
    for _ in range(STARTS):
        for name, (arguments, sign) in programs.items():
            terminal = Terminal(arguments, variables)
            times[name].append(terminal.wait(lambda output, sign=sign: sign in output)[0])
            terminal.close()
    # A shared machine changes speed for seconds at a time, so each start is compared with its neighbour.
    ratios = [rows / bare for bare, rows in zip(times["bare"], times["rows"], strict=True)]
    return statistics.median(times["bare"]), statistics.median(times["rows"]), statistics.median(ratios)


def type_queries(terminal, queries):
    pace, keys, states = random.Random(1), [], []
    for query in queries:
        for text in [*(query[:end] for end in range(1, len(query) + 1)), ""]:
            terminal.send(text[-1:] or CLEAR)
            ms, state = terminal.frame(lambda state, text=text: state["query"] == text)
            keys.append(ms)
            states.append(state)
            terminal.rest_until(pace.uniform(*KEY_SECONDS))
    return keys, states


def whole_searches(variables, queries):
    """Milliseconds from each query to all of its hits, its facets and a screen of excerpts, with no screen."""
    history, times = History(Environment(variables)), []
    history.load()
    searcher = Searcher(history)
    for _ in searcher.prepare(history.catalog):
        pass
    if not all(entry.text or entry.session.subagent for entry in history.catalog.entries):
        return None
    for text in (query[:end] for query in queries for end in range(1, len(query) + 1)):
        began, search = time.perf_counter(), searcher.search(text)
        for _ in search.find():
            pass
        results = search.results()
        searcher.add_excerpts(results, results.rows[: LINES // 2])
        times.append((time.perf_counter() - began) * 1000)
    return times


def read_long_session(terminal):
    terminal.send(f'\x1b[200~"{NEEDLE}"\x1b[201~')
    opening, state = terminal.frame(lambda state: state["top"] and state["match"] and state["events"] == EVENTS)
    cpu = state["cpu"]
    terminal.send("\r")
    terminal.rest_until(0.2)
    pages = []
    for _ in range(PAGES):
        terminal.send(PAGE_DOWN)
        ms, state = terminal.frame(lambda new, old=state: new["top"] and new["top"] != old["top"])
        pages.append(ms)
        terminal.rest_until(0.1)
    return opening, cpu, pages


def beside_agents(variables, config, scratch):
    """With stand-ins for running agents, in a home of their own."""
    settings = json.loads(config.read_text())
    settings["homes"].append({"label": "agents", "path": str(scratch / "agents")})
    config.write_text(json.dumps(settings))
    with closing(Agents(scratch / "agents")) as agents:
        # A browser that is left open has long read whatever it reads once.
        subprocess.run([sys.executable, "-m", "dejavu", "index", "update", "-q", "--facts"], env=variables, check=True)
        terminal = Terminal([str(Path(__file__).with_name("browser_probe.py"))], variables)
        try:
            terminal.frame(lambda state: state["complete"] and state["running"] == AGENTS)
            quiet = idle_share(terminal, lambda: None)
            busy = idle_share(terminal, agents.write_one)
            statuses = change_delays(terminal, agents)
            texts = text_delays(terminal, agents)
        finally:
            terminal.close()
    return [
        (f"idle beside {AGENTS} silent agents, % of a core", quiet, 2),
        (f"idle beside {AGENTS} agents that write, % of a core", busy, 2),
        (f"a new status shows, slowest ms (median {statistics.median(statuses):.0f})", max(statuses), 2000),
        (f"new text shows, slowest ms (median {statistics.median(texts):.0f})", max(texts), 2000),
    ]


def p95(values):
    return statistics.quantiles(values, n=20)[-1]


def measure(home, scratch, cache, only_agents):
    config = scratch / "config/dejavu/config.json"
    config.parent.mkdir(parents=True)
    # Beside the cache, so that a kept index finds the long session where it was.
    long_home = cache / "long-session"
    if not long_home.exists():
        write_long_session(long_home)
    config.write_text(json.dumps({"homes": [{"label": "bench", "path": str(long_home)}]}))
    folders = {"HOME": home, "XDG_CACHE_HOME": cache, "XDG_CONFIG_HOME": scratch / "config"}
    variables = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8", "DEJAVU_NO_AUTO_ARCHIVE": "1"}
    variables |= {name: str(folder) for name, folder in folders.items()}
    subprocess.run([sys.executable, "-m", "dejavu", "index", "update", "-q"], env=variables, check=True, stdout=2)
    if only_agents:
        return beside_agents(variables, config, scratch)

    bare, rows, ratio = first_paints(variables)
    terminal = Terminal([str(Path(__file__).with_name("browser_probe.py"))], variables)
    try:
        terminal.frame(lambda state: state["complete"])
        terminal.send("")
        terminal.rest_until(SETTLE_SECONDS)
        keys, states = type_queries(terminal, QUERIES)
        question_keys, _ = type_queries(terminal, QUESTIONS)
        opening, opening_cpu, pages = read_long_session(terminal)
    finally:
        memory = terminal.close()
    # Where the dialogue is too large to hold, hits stream in, and only the first are waited for.
    whole = whole_searches(variables, QUERIES)
    settled = whole_searches(variables, QUESTIONS)
    cores, reach = (whole, "all hits") if whole else ([it["seconds"] * 1000 for it in states], "first hits")
    key_cpu = p95([state["cpu"] for state in states])
    return [
        (f"first rows, times a bare app ({rows:.0f} ms, {bare:.0f} ms)", ratio, 1.5),
        (f"key to results, p95 ms (median {statistics.median(keys):.0f}, CPU {key_cpu:.0f})", p95(keys), 50),
        (f"core search to {reach}, p95 ms (median {statistics.median(cores):.0f})", p95(cores), 16),
        ("a question: key to first rows, p95 ms", p95(question_keys), 50),
        *([("a question: core search to all hits, p95 ms", p95(settled), 250)] if settled else []),
        (f"open {EVENTS:,} events at the match, ms (CPU {opening_cpu:.0f})", opening, 500),
        (f"page down, p95 ms (median {statistics.median(pages):.0f})", p95(pages), 75),
        ("peak memory, MB", memory, 250),
        *beside_agents(variables, config, scratch),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the index here between runs")
    parser.add_argument("--agents", action="store_true", help="only the figures beside running agents")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cache = (args.cache or Path(scratch, "cache")).resolve()
        figures = measure(args.home.resolve(), Path(scratch), cache, args.agents)
    for name, value, target in figures:
        print(f"{name:56} {value:8.2f}  target {target:<4} {'met' if value <= target else 'MISSED'}")
    return any(value > target for _, value, target in figures)


if __name__ == "__main__":
    sys.exit(main())
