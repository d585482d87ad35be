"""Installs the hooks in real agents, lets each mend an error, and checks that the next one is told of it.

Install the packages as for check_scrub.py. Then:

    unshare -rnpf --mount-proc sh -c 'ip link set lo up && python tests/agents/check_hooks.py NODE_MODULES'
"""

import sys
import tempfile
import time
from pathlib import Path

from model import Answer
from programs import Claude, Codex, Pi
from trial import Trial


def use(trial, kind, modules):
    trial.agent = kind(modules, trial.home, trial.model.url)
    trial.variables |= trial.agent.variables
    trial.dejavu("hook", "install", "-s", kind.source)
    if kind is Codex:
        trust(trial)


def trust(trial):
    """Codex runs no hook until a person has agreed on its screen."""
    tmux = ["tmux", "-u", "-S", str(trial.home / "tmux")]
    trial.run(*tmux, "new-session", "-d", "-x", "150", "-y", "50", str(trial.agent.program[0]))
    time.sleep(5)
    assert "need review" in (screen := trial.run(*tmux, "capture-pane", "-p")), screen
    trial.run(*tmux, "send-keys", "Down", "Enter")
    time.sleep(2)
    trial.run(*tmux, "kill-server")


def work(trial, prompt, *commands):
    """All that the agent sent to the model."""
    trial.model.heard.clear()
    trial.model.script = [*(Answer("Next.", "", trial.agent.shell(command)) for command in commands), Answer("Done.")]
    trial.run(*trial.agent.turn(prompt, None))
    return "\n".join(trial.model.heard)


def check(teacher, learner, modules, home):
    trial = Trial(teacher, modules, home)
    project = home / "project"
    trial.run("git", "init", "-q")
    (project / "check.py").write_text("import orchard_settings\n")
    (project / "Makefile").write_text("generate:\n\ttouch orchard_settings.py\n")
    trial.variables["PYTHONDONTWRITEBYTECODE"] = "1"
    work(trial, "Prune the orchard", "python3 check.py", "make generate", "python3 check.py")
    (project / "orchard_settings.py").unlink()
    use(trial, learner, modules)
    trial.dejavu("index", "update")
    # Nothing is learned yet: the hook at the start must see to that while the agent waits.
    heard = work(trial, "Water it", "sleep 3", "python3 check.py")
    assert "Its goal: Prune the orchard" in heard, "the start's context did not reach the model"
    assert "It passed after: make generate" in heard, "the fix did not reach the model"
    card = trial.card("Water")
    prompts = [event["text"] for event in trial.events(card) if event["kind"] == "user" and not event.get("injected")]
    assert prompts == ["Water it"], prompts
    print(f"{learner.source} {trial.agent.version} was told where {teacher.source} left off, and its fix")


def main(modules):
    for teacher, learner in ((Codex, Claude), (Claude, Codex), (Claude, Pi)):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            check(teacher, learner, Path(modules).resolve(), Path(home).resolve())


if __name__ == "__main__":
    main(*sys.argv[1:])
