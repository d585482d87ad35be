"""Writes a large invented history. Its words and code come from the running Python's standard library."""

import json
import os
import random
import sysconfig
import time
from pathlib import Path

from dejavu._sources.writers import WRITERS
from dejavu._sources.writers.script import Patch, Read, Reply, Request, Script, Shell, Think

#: Only what the peer reads too, so that both do the same work.
SHARES = {"claude": 5, "codex": 3, "pi": 1}
#: One session in `PLANTED_EVERY` holds each of these, so that every timed answer can be checked.
SAID, RUN, PRINTED = "the ledger rounds half-cents", "helm rollback billing-api 41", "EPIPE while flushing journal"
PLANTED_EVERY = 90
_PLANTED = (Request(f"I think {SAID} the wrong way."), Shell(RUN, "done"), Shell("./flush", f"Error: {PRINTED}", 1))
_CHECKS = ("pytest -q", "ruff check .", "npm test", "make build")
_YEAR_SECONDS = 365 * 86_400


class _Inventor:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        files = sorted(Path(sysconfig.get_path("stdlib")).glob("**/*.py"))
        files = [path for path in files if not {"site-packages", "test"} & set(path.parts)]
        self.code = "".join(path.read_text("utf-8", "ignore") for path in files)
        self.sentences = [line.strip("# ") for line in self.code.split("\n") if line.lstrip().startswith("# ")]
        self.paths = ["src/" + path.name for path in files]

    def amount(self, median, spread=1.0):
        """Sizes in real histories have a long tail."""
        return 1 + int(min(60, self.chance.lognormvariate(0, spread)) * median)

    def prose(self, sentences):
        return " ".join(self.chance.choices(self.sentences, k=self.amount(sentences))) + "."

    def source(self, chars):
        start = self.chance.randrange(len(self.code))
        return self.code[start : start + self.amount(chars)]

    def tool(self):
        kind, path = self.chance.random(), self.chance.choice(self.paths)
        if kind < 0.35:
            return Read(path, self.source(2200))
        if kind < 0.6:
            return Patch(path, self.source(200), self.source(350))
        if kind < 0.8:
            return Shell(f"grep -n {self.prose(0).split()[0]!r} {path}", self.source(500))
        failure = f'\n  File "{path}", line {self.amount(200)}\nValueError: {self.prose(0)}' if kind > 0.96 else ""
        return Shell(self.chance.choice(_CHECKS), self.source(400) + failure, int(bool(failure)))

    def steps(self):
        for _ in range(self.amount(5, 1.2)):
            yield Request(self.prose(3))
            for _ in range(self.amount(3)):
                if self.chance.random() < 0.3:
                    yield self.chance.choice((Think, Reply))(self.prose(3))
                yield self.tool()
            yield Reply(self.prose(9))


def size_of(folder):
    return sum(os.path.getsize(os.path.join(root, name)) for root, _, names in os.walk(folder) for name in names)


def write_history(home, megabytes, seed=1):
    """Returns how many sessions it has. A finished history is not written again."""
    finished = home / "history.json"
    if finished.exists():
        return json.loads(finished.read_text())["sessions"]
    if home.exists() and any(home.iterdir()):
        raise SystemExit(f"{home} holds something else, or half a history: remove it or choose another folder")
    inventor, now, count = _Inventor(seed), time.time(), 0
    while size_of(home) < megabytes * 1e6:
        for number in range(count, count + max(20, megabytes // 25)):
            planted = _PLANTED[number % PLANTED_EVERY :][:1]
            [source] = inventor.chance.choices(list(SHARES), list(SHARES.values()))
            folder, start = (
                f"/work/project-{inventor.amount(6)}",
                now - inventor.chance.uniform(0.01, 1) * _YEAR_SECONDS,
            )
            title = f"{inventor.prose(0)[:50]} ({number})"
            WRITERS[source](str(home), Script(title, folder, "main", start, (*inventor.steps(), *planted)))
        count = number + 1
    finished.write_text(json.dumps({"sessions": count}))
    return count


def write_branch(home, branch, sessions):
    """Adds sessions like the others, an hour apart on one branch, and returns the folder that holds them."""
    inventor, start = _Inventor(2), time.time() - 30 * 86_400
    for number in range(sessions):
        script = Script(f"Rounding ({number})", "/work/branched", branch, start + 3600 * number, (*inventor.steps(),))
        WRITERS["claude"](str(home), script)
    return home / ".claude/projects/-work-branched"
