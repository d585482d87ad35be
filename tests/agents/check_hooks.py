"""Installs the hooks in real agents, and checks that each is told what another agent did and how it mended an error.

Install the packages as for check_scrub.py, and @google/gemini-cli. Then, for all agents or the named ones:

    unshare -rnpf --mount-proc sh -c 'ip link set lo up && python tests/agents/check_hooks.py NODE_MODULES [NAME...]'
"""

import sys
import tempfile
import time
from pathlib import Path

from model import Answer
from programs import Claude, Codex, Gemini, OpenCode1, OpenCode2, Pi
from trial import Trial

LEARNERS = {kind.__name__.lower(): kind for kind in (Claude, Codex, Pi, OpenCode1, OpenCode2, Gemini)}
CHECK = "python3 check.py"
MEND = "make generate"
ERROR = "ModuleNotFoundError: No module named 'orchard_settings'"
#: Only the start note has the teacher's prompt, and only a fix has this label.
GOAL = "Prune the orchard"
FIX_LABEL = "History via dejavu"
#: Gemini CLI escapes the brackets around it.
END_TAG = "/dejavu-history"


def teach(trial):
    """Two sessions mend the same error with the same command."""
    project = trial.home / "project"
    trial.run("git", "init", "-q")
    (project / "check.py").write_text("import orchard_settings\n")
    (project / "Makefile").write_text("generate:\n\ttouch orchard_settings.py\n")
    trial.variables["PYTHONDONTWRITEBYTECODE"] = "1"
    for prompt in ("Graft the pear trees", GOAL):
        work(trial, trial.agent.turn(prompt, None), CHECK, MEND, CHECK)
        (project / "orchard_settings.py").unlink()


def use(trial, kind, modules):
    trial.agent = kind(modules, trial.home, trial.model.url)
    trial.variables |= trial.agent.variables
    [hook] = trial.dejavu("hook", "install", "-s", kind.source)["hooks"]
    if kind is Codex:
        assert hook["inactive"] == "untrusted", hook
        trust(trial)
    [hook] = trial.dejavu("hook", "status", "-s", kind.source)["hooks"]
    assert (hook["state"], hook.get("advice")) == ("installed", None), hook


def trust(trial):
    """Codex runs no hook until a person has agreed on its screen."""
    tmux = ["tmux", "-u", "-S", str(trial.home / "tmux")]
    trial.run(*tmux, "new-session", "-d", "-x", "150", "-y", "50", str(trial.agent.program[0]))
    time.sleep(5)
    assert "need review" in (screen := trial.run(*tmux, "capture-pane", "-p")), screen
    trial.run(*tmux, "send-keys", "Down", "Enter")
    time.sleep(2)
    trial.run(*tmux, "kill-server")


def work(trial, turn, *commands):
    """The agent's last request of the turn."""
    trial.model.script = [*(Answer("Next.", "", trial.agent.shell(command)) for command in commands), Answer("Done.")]
    trial.run(*turn)
    assert not trial.model.script, "the agent did not finish its turn"
    return trial.model.last_turn


def catch_up(trial):
    trial.run(sys.executable, "-m", "dejavu", "hook", "catch-up")


def check_fix(trial, prompt, command, fails):
    """Returns the last request. The session must read as if no hook had spoken in it."""
    heard = work(trial, trial.agent.turn(prompt, None), "echo fine | cat", command)
    assert heard.count(FIX_LABEL) == 1, f"`{command}` got {heard.count(FIX_LABEL)} fixes"
    assert MEND in heard.partition(FIX_LABEL)[2].partition(END_TAG)[0], "the fix does not name the command"
    events = trial.events(trial.card(prompt))
    prompts = [event["text"] for event in events if event["kind"] == "user" and not event.get("injected")]
    assert [text.strip('"\n') for text in prompts] == [prompt], prompts  # OpenCode 1 quotes a prompt of several words.
    result = [event for event in events if event["kind"] == "tool_result"][-1]
    assert ERROR in result["output"], result
    assert END_TAG not in result["output"], result
    assert bool(result.get("isError")) == fails, result
    return heard


def check(kind, modules, home):
    teacher = Codex if kind is Claude else Claude
    trial = Trial(teacher, modules, home)
    teach(trial)
    use(trial, kind, modules)
    catch_up(trial)
    heard = check_fix(trial, "Water the seedlings", CHECK, fails=True)
    assert GOAL in heard, "the start note did not reach the model"
    assert heard.count(END_TAG) == 2, "there is more than a note and a fix"
    time.sleep(3)
    notes = "".join(path.read_text() for path in (home / ".local/state/dejavu/hooks/notes").iterdir())
    assert "Water the seedlings" in notes or kind.source == "opencode", "the turn's end started no catch-up"
    heard = check_fix(trial, "Count the apples", f"{CHECK} 2>&1 | tail -n 5", fails=False)
    assert "Water the seedlings" in heard, "the next session's note is stale"
    card = trial.card("Water the seedlings")
    catch_up(trial)  # A second note would now differ from the first, so no agent drops it as a repeat.
    for verb, turn in (("resumed", trial.agent.turn("Go on", card)), ("forked", trial.agent.fork("Branch off", card))):
        if turn:
            heard = work(trial, turn)
            assert heard.count(END_TAG) == 2, f"a {verb} session has {heard.count(END_TAG)} texts of ours"
            assert "Water the seedlings" in heard, f"a {verb} session lost the prompt that had our note"
    print(f"{kind.source} {trial.agent.version} got {teacher.source}'s note once, and its fix, also behind a pipe")


def main(modules, *names):
    for name in names or LEARNERS:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            check(LEARNERS[name], Path(modules).resolve(), Path(home).resolve())


if __name__ == "__main__":
    main(*sys.argv[1:])
