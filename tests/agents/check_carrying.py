"""Carries a long session to real agents and forks it in each. Every copy must resume with its history, in the window.

Install the packages as for check_scrub.py. TRANSCRIPT is a file of Claude Code's, Codex's or Pi's, and is only read.

    unshare -rnpf --mount-proc sh -c \\
        'ip link set lo up && python tests/agents/check_carrying.py NODE_MODULES TRANSCRIPT [NAME...]'

With SCREENS naming a folder, what each agent's screen showed is kept there.
"""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from model import Answer
from programs import Claude, Codex, OpenCode1, OpenCode2, Pi
from trial import Trial

TARGETS = {kind.__name__.lower(): kind for kind in (Claude, Codex, Pi, OpenCode1, OpenCode2)}
STORES = {"claude": ".claude/projects/-published", "codex": ".codex/sessions", "pi": ".pi/agent/sessions/--published--"}
DEFAULT_BUDGET = 200_000
SMALL_BUDGET = 12_000
#: For JSON's escapes, and for the turns that the check adds.
SLACK = 1.1, 8000
NOTE = "carried over from"
SUMMARY = "The start of this conversation is left out"


def strings_in(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
    elif isinstance(value, str):
        yield value


def squeezed(text):
    """Its letters and digits. Controls are made visible on the way, and agents trim messages."""
    return "".join(filter(str.isalnum, text))


def speech(events):
    return [it for it in events if it["kind"] in ("user", "assistant") and not it.get("injected")]


def prompts(events):
    return [it for it in speech(events) if it["kind"] == "user"]


class Carrying(Trial):
    def __init__(self, kind, modules, home):
        super().__init__(kind, modules, home)
        self.name = kind.__name__.lower()
        trusted = {str(home / "project"): {"hasTrustDialogAccepted": True}}
        approved = {"customApiKeyResponses": {"approved": ["none"]}}
        self.agent.put(".claude.json", {"hasCompletedOnboarding": True, "projects": trusted, **approved})
        self.agent.put(".pi/agent/settings.json", {"defaultProvider": "script", "defaultModel": "one"})
        if kind is Pi:  # A copy must find its model unaided.
            self.agent.program = self.agent.program[:2]
        self.say("Prune the orchard")
        self.overhead = len(self.model.last_turn.encode())

    def plant(self, transcript):
        """The session in this home's store, as if it had run in this project."""
        source = self.dejavu("transcript", transcript, "--limit", "1")["source"]
        path = self.home / STORES[source] / transcript.name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = transcript.read_text("utf-8")
        path.write_text(text, "utf-8")
        folder = self.dejavu("resume", path)["folder"]
        path.write_text(text.replace(json.dumps(folder)[1:-1], str(self.home / "project")), "utf-8")
        return self.dejavu("resume", path)

    def limit(self, budget):
        self.model.window = self.overhead + round(budget * SLACK[0]) + SLACK[1]

    def copy(self, origin, *words):
        """It must leave the origin as it is, and ask no model."""
        file = Path(origin["path"])
        state = lambda: (self.events(origin), file.is_file() and file.read_bytes())  # noqa: E731
        before = state()
        self.model.heard.clear()
        card = self.dejavu("resume", origin["address"], *words)
        assert not self.model.heard, "making the copy asked the model"
        assert state() == before, "the origin changed"
        assert card["origin"] == origin["address"], card
        assert card["forkOf"] == origin["id"] != card["id"], card
        return card

    def carry(self, origin, *words):
        return self.copy(origin, "--in", self.agent.source, "--history", *words)

    def resume(self, card, prompt, secret=""):
        """The texts of the turn's last request."""
        self.say(prompt, card, secret)
        assert not self.model.refused, "a request was over the window"
        return "\n".join(strings_in(json.loads(self.model.last_turn)))

    def open(self, card, label, sign):
        self.model.script = [Answer("Seen on screen.")]
        screen = self.type_into(card["resumeCommand"], sign, "Are you there")
        assert not self.model.refused, "a request was over the window"
        assert NOTE in self.model.last_turn, "the screen sent no history"
        if folder := os.environ.get("SCREENS"):
            Path(folder, f"{self.name}-{label}.txt").write_text(screen)

    def counted(self):
        """Messages, tokens, and the times that the user gave a standing instruction."""
        totals = self.dejavu("stats")
        self.dejavu("mentor", "learn")
        [graph] = self.home.glob(".local/share/dejavu/mentor*.sqlite")
        with closing(sqlite3.connect(graph)) as database:
            [(sayings,)] = database.execute("SELECT count(DISTINCT original) FROM sayings")
        return totals["messages"], totals["tokens"], sayings


def assert_sent(heard, events):
    heard = squeezed(heard)
    missing = [it["index"] for it in events if squeezed(it["text"]) not in heard]
    assert events, "there is nothing to look for"
    assert not missing, f"the request lacks the events {missing}"


def check_carried(trial, origin):
    said = speech(trial.events(origin))
    counted = trial.counted()
    copy = trial.carry(origin)
    small = trial.carry(origin, "--budget-chars", str(SMALL_BUDGET))
    assert trial.counted() == counted, "a copy counts again"
    kept = trial.events(copy)
    assert [squeezed("".join(it["text"] for it in speech(each))) for each in (kept, trial.events(small))] == [
        squeezed("".join(it["text"] for it in said))
    ] * 2, "a copy does not hold the whole dialogue"

    trial.limit(SMALL_BUDGET)
    assert SUMMARY in trial.resume(small, "Water the seedlings")
    trial.limit(DEFAULT_BUDGET)
    heard = trial.resume(copy, "Water the seedlings", secret="marigold")
    cut = next((it["index"] for it in kept if it.get("injected") and SUMMARY in it["text"]), -1)
    assert_sent(heard, [it for it in speech(kept) if it["index"] > cut])
    assert (SUMMARY in heard) == (cut >= 0)
    assert NOTE in heard
    sizes = f"{len(trial.model.last_turn.encode()) // 1000} of {trial.model.window // 1000} KB"
    return copy, f"{len(said)} messages, {'compacted' if cut >= 0 else 'whole'}, {sizes}"


def check_forks(trial, copy):
    trial.resume(copy, "Always oil the saw before you cut.")
    trial.resume(copy, "Fell the walnut")
    asked = prompts(trial.events(copy))
    counted = trial.counted()
    whole, back = trial.copy(copy, "--fork"), trial.copy(copy, "--fork", "--from-event", str(asked[-1]["index"]))
    early = asked[-4] if len(asked) > 4 else None
    within = early and trial.copy(copy, "--fork", "--from-event", str(early["index"]))
    assert trial.counted() == counted, "a fork counts again"
    assert "Fell the walnut" in trial.resume(whole, "Go on")
    heard = trial.resume(back, "Go on")
    assert all(text in heard for text in (NOTE, "Water the seedlings", "key=marigold")), "the fork lost its history"
    assert "Fell the walnut" not in heard, "the fork did not go back"
    if within:
        heard = trial.resume(within, "Go on")
        assert_sent(heard, [it for it in speech(trial.events(copy)) if it["index"] < early["index"]][-1:])
        assert "Water the seedlings" not in heard, "the fork did not go back"
    trial.open(back, "fork", "Nothing to do.")


def check_fresh_fork(trial):
    """Of a session that this release of the agent began."""
    [card] = [it for it in trial.dejavu("find", "Prune the orchard")["hits"] if "forkOf" not in it]
    trial.resume(card, "Graft the pears", secret="quince")
    trial.resume(card, "Fell the walnut")
    counted = trial.counted()
    fork = trial.copy(card, "--fork", "--from-event", str(prompts(trial.events(card))[-1]["index"]))
    assert trial.counted() == counted, "a fork counts again"
    heard = trial.resume(fork, "Go on")
    assert [text in heard for text in ("Prune the orchard", "key=quince", "Fell the walnut")] == [True, True, False]


def check_own_fork(trial, origin):
    """Of the published records themselves, at a prompt whose history fits the window."""
    events = trial.events(origin)
    fitting = [it for it in prompts(events)[1:] if len(json.dumps(events[: it["index"]])) < DEFAULT_BUDGET]
    if not fitting:
        return "its first turn is over the window, so its own records were not forked"
    cut = fitting[len(fitting) // 2]["index"]  # The signatures of its reasoning are sent too, and are no events.
    fork = trial.copy(origin, "--fork", "--from-event", str(cut))
    shapes = [[(it["kind"], it.get("text")) for it in each] for each in (trial.events(fork), events[:cut])]
    assert shapes[0] == shapes[1], "the fork does not hold the events before the prompt"
    assert_sent(trial.resume(fork, "Go on"), speech(events[:cut])[-1:])
    return f"its own records forked at #{cut}"


def check_killed(trial, origin):
    """Whenever the command dies, each session that it leaves is whole."""
    command = [sys.executable, "-m", "dejavu", "resume", origin["address"], "--in", trial.agent.source, "--history"]

    def listed():
        cards = trial.dejavu("last", "--list", "--anywhere", "--limit", "100", "-s", trial.agent.source)["sessions"]
        return {card["path"]: card for card in cards}

    start = time.monotonic()
    trial.run(*command)
    seconds = time.monotonic() - start
    before = listed()
    for share in (0.5, 0.65, 0.75, 0.85, 0.95):
        place = {"env": trial.variables, "cwd": trial.home / "project", "stdout": subprocess.DEVNULL}
        with subprocess.Popen(command, start_new_session=True, **place) as process:
            time.sleep(seconds * share)
            os.killpg(process.pid, signal.SIGKILL)
    time.sleep(2 * seconds)
    left = [card for path, card in listed().items() if path not in before]
    assert all(NOTE in trial.events(card)[-1]["text"] for card in left), "a killed command left part of a session"
    return f"5 kills left {len(left)} whole copies and no part"


def check_window(trial, origin):
    """The model does refuse: the same session with no summary is over the small window."""
    unbounded = trial.carry(origin, "--budget-chars", "100000000")
    trial.limit(SMALL_BUDGET)
    trial.model.script = [Answer("Done.")]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    words = trial.agent.turn("Go on", unbounded)
    with subprocess.Popen(words, env=trial.variables, cwd=trial.home / "project", **pipes) as process:
        while process.poll() is None and not trial.model.refused:
            time.sleep(0.1)
        process.kill()
    assert trial.model.refused, "the session is too short to test the window"


def check(kind, modules, transcript, home):
    trial = Carrying(kind, modules, home)
    check_fresh_fork(trial)
    origin = trial.plant(transcript)
    copy, *findings = check_carried(trial, origin)
    trial.open(trial.carry(origin), "carried", NOTE)
    check_forks(trial, copy)
    if origin["source"] == kind.source:
        findings.append(check_own_fork(trial, origin))
    findings.append(check_killed(trial, origin))
    check_window(trial, origin)
    print(f"{kind.source} {trial.agent.version} resumed the copy and its forks: {'; '.join(findings)}", flush=True)


def main(modules, transcript, *names):
    for name in names or TARGETS:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            check(TARGETS[name], Path(modules).resolve(), Path(transcript).resolve(), Path(home).resolve())


if __name__ == "__main__":
    main(*sys.argv[1:])
