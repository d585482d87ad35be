"""Times dejavu beside fast-resume and ripgrep on an invented history, and prints the tables of docs/performance.md.

Each of our runs is followed at once by the peer's, and a ratio is the median over those pairs. Every timed search
must find exactly the sessions in which its phrase was planted.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from history import PLANTED_EVERY, PRINTED, RUN, SAID, size_of, write_branch, write_history

from stores.claude import Claude

LIMIT = 10
BRANCH, BRANCH_SESSIONS = "feature/rounding", 20
#: Words that most sessions hold.
COMMON = ("timeout", "the file")


class Bench:
    def __init__(self, home, sessions, scratch, peer, runs):
        self.home, self.sessions, self.scratch, self.peer, self.runs = home, sessions, scratch, peer, runs
        self.dejavu = str(Path(sys.executable).with_name("dejavu"))
        self.cache, self.data = scratch / "cache", home / ".local/share/dejavu"
        self.variables = {"HOME": str(home), "XDG_CACHE_HOME": str(self.cache), "LANG": "C.UTF-8", "PATH": os.defpath}
        self.variables["DEJAVU_NO_AUTO_ARCHIVE"] = "1"
        self.cold_runs = 1 if size_of(home) > 3e9 else min(3, runs)
        self.peak_mb = {}
        self.folder, self.given = home, b""

    def time(self, *command):
        """Seconds and output. Also notes the largest process that the program has had."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started = time.perf_counter()
        with subprocess.Popen(command, env=self.variables, cwd=self.folder, **pipes) as process:
            process.stdin.write(self.given)
            process.stdin.close()
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - started
        if process.returncode:
            raise SystemExit(f"{' '.join(command)} failed")
        peak = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
        self.peak_mb[command[0]] = max(self.peak_mb.get(command[0], 0), peak)
        return seconds, output

    def ours(self, *words):
        return self.dejavu, *words, "--json"

    def pair(self, name, ours, other, expected=None, before=lambda: None, runs=None):
        pairs = []
        for _ in range(runs or self.runs):
            before()
            (our_time, output), (other_time, _) = self.time(*ours), self.time(*other)
            result = json.loads(output or "{}")
            if expected is not None and len(result.get("matches", result.get("hits"))) != expected:
                raise SystemExit(f"{name}: wrong result")
            pairs.append((our_time, other_time))
        our_ms, other_ms = (statistics.median(times) * 1000 for times in zip(*pairs, strict=True))
        ratio = statistics.median(ours / other for ours, other in pairs)
        print(f"| {name} | {our_ms:,.0f} ms | {Path(other[0]).name} {other_ms:,.0f} ms | {ratio:.2f} |", flush=True)

    def once(self, name, *words):
        print(f"| {name} | {self.time(*self.ours(*words))[0] * 1000:,.0f} ms | | |", flush=True)

    def planted(self, which):
        return min(LIMIT, len(range(which, self.sessions, PLANTED_EVERY)))

    def clear(self):
        shutil.rmtree(self.cache, ignore_errors=True)
        shutil.rmtree(self.data, ignore_errors=True)

    def against_peers(self):
        search, peer = ("search", "-n", str(LIMIT)), (self.peer, "--json", "--limit", str(LIMIT))
        said, fr = self.ours(*search, "half-cents"), (*peer, "half-cents")
        self.pair("First index and search", said, fr, self.planted(0), self.clear, self.cold_runs)
        self.once("Second search, which adds the Bloom filters", *search, SAID)
        self.pair("`search`", said, fr, self.planted(0))
        find = self.ours("find", "-n", str(LIMIT), "half-cents", "wrong")
        self.pair("`find`, two terms", find, (*peer, "half-cents wrong"), self.planted(0))
        for words in COMMON:
            self.pair(f"`search {words}`", self.ours(*search, words), (*peer, words), LIMIT)
            self.pair(f"`find {words}`", self.ours("find", "-n", str(LIMIT), *words.split()), (*peer, words), LIMIT)
        with Appender(self.home) as appender:
            fresh = self.ours(*search, appender.word)
            self.pair("`search` after an append", fresh, (*peer, appender.word), 1, appender.append)
        sizes = []
        for which, place, phrase in ((1, "commands", RUN), (2, "output", PRINTED)):
            ripgrep = (shutil.which("rg"), "-iFl", "--hidden", "--no-ignore", "--text", phrase, str(self.home))
            self.once(f"First `search --in {place}`", *search, "--in", place, phrase)
            self.pair(f"`search --in {place}`", self.ours(*search, "--in", place, phrase), ripgrep, self.planted(which))
            common = self.ours(*search, "--in", place, COMMON[0])
            self.pair(f"`search --in {place} {COMMON[0]}`", common, (*ripgrep[:-2], COMMON[0], ripgrep[-1]), LIMIT)
            sizes.append(size_of(self.cache / "dejavu"))
        shares = [f"{size / 1e6:,.0f} MB ({size / size_of(self.home):.1%})" for size in sizes]
        print(f"\nIndex: {shares[0]}, with tool output {shares[1]}.", end=" ")
        print(f"Largest process: {self.peak_mb[self.dejavu]} MB (fr {self.peak_mb[self.peer]} MB).\n")

    def against_a_search(self):
        search = self.ours("search", SAID)
        first = self.ours("index", "update", "--db", str(index := self.scratch / "first" / "index.sqlite"))
        forget = partial(shutil.rmtree, index.parent, ignore_errors=True)
        self.pair(
            "`secrets`, beside a first `index update`",
            self.ours("secrets"),
            first,
            before=forget,
            runs=self.cold_runs,
        )
        self.once("First `mentor learn`", "mentor", "learn")
        for words in (
            ("last", "--anywhere"),
            ("pack", "half-cents", "wrong"),
            ("resume", "half-cents", "-q"),
            ("recall", "--local", "why does the ledger round cents wrongly"),
            ("mentor", "fix", f"Error: {PRINTED}"),
            ("mentor", "start"),
            ("overview", "--anywhere"),
            ("journal",),
        ):
            self.pair(f"`{' '.join(words[: 1 + (words[0] == 'mentor')])}`", self.ours(*words), search)
        self.status()
        self.twenty_sessions(search)
        self.in_a_repository(search)
        subprocess.run(
            [sys.executable, Path(__file__).with_name("mcp_search.py"), SAID], env=self.variables, check=True
        )
        history = size_of(self.home)
        self.once("First `archive save`", "archive", "save")
        self.pair("`archive save`, nothing new", self.ours("archive", "save"), search)
        print(f"\nArchive: {(size_of(self.home) - history) / history:.1%} of the history.\n")

    def status(self):
        """Nothing runs, but killed agents have left their files. Then ten stand-ins run, and are polled."""
        listing = self.ours("last", "--list", "--anywhere", "-s", "claude,codex", "-n", "10")
        cards = json.loads(self.time(*listing)[1])["sessions"]
        folders = self.home / ".claude/sessions", self.home / ".codex/thread-writer-locks"
        times = {True: [], False: []}
        for is_left in (True, False) * 5 * self.runs:
            for folder in folders if is_left else ():
                folder.mkdir(parents=True)
            for number, card in enumerate(cards if is_left else ()):
                (folders[0] / f"{5_000_000 + number}.json").write_text(json.dumps({"sessionId": card["id"]}))
                (folders[1] / f"{card['id']}.lock").touch()
            times[is_left].append(self.time(*listing)[0] * 1000)
            for folder in folders if is_left else ():
                shutil.rmtree(folder)
        left, clean = map(statistics.median, times.values())
        print(f"| `last --list` after a `kill -9` | {left:,.0f} ms | dejavu {clean:,.0f} ms | {left / clean:.2f} |")
        subprocess.run([sys.executable, Path(__file__).with_name("polling.py")], env=self.variables, check=True)

    def twenty_sessions(self, search):
        """Named by their ids, and as the sessions of a branch."""
        folder = write_branch(self.home, BRANCH, BRANCH_SESSIONS)
        try:
            self.time(*self.ours("index", "update"))
            self.once("First `overview --branch`", "overview", "--branch", BRANCH)
            by_branch = self.ours("overview", "--branch", BRANCH)
            ids = [card["id"] for card in json.loads(self.time(*by_branch)[1])["sessions"]]
            if len(ids) != BRANCH_SESSIONS:
                raise SystemExit("overview: wrong result")
            self.pair(f"`overview --branch`, {BRANCH_SESSIONS} sessions", by_branch, search)
            self.pair(f"`overview` of {BRANCH_SESSIONS} ids", self.ours("overview", *ids), search)
        finally:
            shutil.rmtree(folder)

    def in_a_repository(self, search):
        """Blame and the hooks, for a file of 2,000 lines that a session wrote in 100 edits."""
        self.folder = self.scratch / "repository"
        self.folder.mkdir()
        lines = [f"rate_{number} = ledger.round(amounts[{number}], half_cents=True)\n" for number in range(2000)]
        path = self.folder / "ledger.py"
        path.write_text("".join(lines))
        log = Claude(self.home, 99, self.folder, time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(time.time() - 3600)))
        try:
            for start in range(0, len(lines), 20):
                edit = {"file_path": str(path), "old_string": "", "new_string": "".join(lines[start : start + 20])}
                log.prompt("the next rates").tool("Edit", edit, "done")
            error = "ModuleNotFoundError: No module named 'ledger'"
            for one in (log, Claude(self.home, 98, self.folder).prompt("the ledger")):  # A lesson takes two.
                one.shell("pytest", error, 1).shell("pip install ledger", "ok").shell("pytest", "3 passed")
            for words in (
                ["init", "-q"],
                ["add", "."],
                ["-c", "user.name=a", "-c", "user.email=a", "commit", "-m", "Rates"],
            ):
                self.time("git", *words)
            self.time(*self.ours("mentor", "learn"))
            self.pair("`blame`, one line", self.ours("blame", "ledger.py:1000"), search)
            self.pair("`blame`, 2,000 lines", self.ours("blame", "ledger.py"), search)
            call = {"cwd": str(self.folder), "session_id": "s", "tool_input": {"command": "pytest"}, "error": error}
            for event in ("PostToolUseFailure", "SessionStart"):
                self.given = json.dumps({**call, "hook_event_name": event}).encode()
                hook = self.ours("hook", "run", "--agent", "claude")
                # A start leaves a process behind that catches up.
                self.pair(f"Hook at {event}", hook, search, before=partial(time.sleep, 1))
            time.sleep(2)
            self.getting_back(search)
        finally:
            shutil.rmtree(log.path.parent)
            self.folder, self.given = self.home, b""

    def getting_back(self, search):
        """A session rewrites a committed file line by line, and then deletes it. No original is recorded."""
        for name, count in (("rates.py", 100), ("tariffs.py", 5000)):
            lines = [f"rate_{number} = round(amounts[{number}])" for number in range(max(2000, count))]
            (path := self.folder / name).write_text("\n".join([*lines, ""]))
            self.time("git", "add", name)
            self.time("git", "-c", "user.name=a", "-c", "user.email=a", "commit", "-m", name)
            log = Claude(
                self.home, count, self.folder, time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(time.time() + 1))
            )
            for at in range(count):
                old, lines[at] = lines[at], lines[at].replace("round", "ledger.round")
                hunk = {"oldStart": at + 1, "oldLines": 1, "newLines": 1, "lines": [f"-{old}", f"+{lines[at]}"]}
                details = {"filePath": str(path), "oldString": old, "newString": lines[at], "structuredPatch": [hunk]}
                edit = {"file_path": str(path), "old_string": old, "new_string": lines[at]}
                log.prompt("the next rate").tool("Edit", edit, "done", details=details)
            patched = log.rows
            log.shell(f"rm {name}")
            path.unlink()
            recover, diff = self.ours("recover", name), self.ours("diff", log.id, "--events", f"0-{patched - 1}")
            if json.loads(self.time(*recover)[1])["content"].splitlines() != lines:
                raise SystemExit("recover: wrong result")
            if [file["added"] for file in json.loads(self.time(*diff)[1])["files"]] != [count]:
                raise SystemExit("diff: wrong result")
            for label, command in (("recover", recover), ("diff", diff)):
                self.peak_mb.clear()
                self.pair(f"`{label}`, {count:,} edits", command, search)
                print(f"| The largest process of that | {self.peak_mb[self.dejavu]} MB | | |")


class Appender:
    """Adds prompts to a large Claude Code session, as a running agent does, and takes them away again."""

    word = "wombatworks"

    def __init__(self, home):
        paths = sorted(home.glob(".claude/projects/*/*.jsonl"), key=os.path.getsize)
        self.path = paths[len(paths) * 99 // 100]
        self.size = os.path.getsize(self.path)
        self.last = json.loads([line for line in self.path.read_bytes().split(b"\n") if b'"uuid"' in line][-1])

    def append(self):
        link = {"parentUuid": self.last["uuid"], "uuid": str(uuid.uuid4())}
        self.last |= {"type": "user", "message": {"role": "user", "content": self.word}, **link}
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(self.last) + "\n")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.truncate(self.path, self.size)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fr", required=True, help="fast-resume's program")
    parser.add_argument("--mb", type=int, default=1000, help="size of the history")
    parser.add_argument("--keep", type=Path, help="keep the history in this folder, for the next run")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--only", choices=["peers", "commands", "browser"], nargs="+")
    args = parser.parse_args()
    if not shutil.which("rg"):
        raise SystemExit("ripgrep (rg) is not installed")
    parts = args.only or ["peers", "commands", "browser"]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        home = (args.keep or scratch / "home").resolve()
        bench = Bench(home, write_history(home, args.mb), scratch, os.path.abspath(args.fr), args.runs)
        bench.clear()
        print(f"{size_of(home) / 1e6:,.0f} MB in {bench.sessions:,} sessions\n")
        try:
            for part, measure in (("peers", bench.against_peers), ("commands", bench.against_a_search)):
                if part in parts:
                    print("| Task | dejavu | Beside | Ratio |\n|---|---:|---:|---:|")
                    measure()
        finally:
            shutil.rmtree(bench.data, ignore_errors=True)
        if "browser" in parts:
            subprocess.run([sys.executable, Path(__file__).with_name("browser.py"), home, "--cache", bench.cache])


if __name__ == "__main__":
    main()
