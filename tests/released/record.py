"""Pins a release: the stores that it writes from invented text, and its surface.

Run it once for each release, with a Python in which that release is installed, and commit the folder:

    env -i HOME=/tmp/dejavu-released-home PATH=/usr/bin:/bin PYTHONPATH=tests \\
        path/to/python tests/released/record.py NAME path/to/its/docs
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from dejavu._base.environment import Environment
from features.handoff.stand_ins import StandIns
from features.setup.test_daemon import PROGRAMS
from released import surface, tiny_model
from services.servers import Gemini
from stores import opencode
from stores.claude import Claude
from stores.codex import Codex

#: Stores hold absolute paths. The tests put their own home in the place of this one.
HOME = Path("/tmp/dejavu-released-home")
#: Hooks and jobs name the Python that installed them.
PYTHON = "/opt/released/bin/python"
_AS_PYTHON = f"import runpy, sys; sys.executable = {PYTHON!r}; runpy.run_module('dejavu', run_name='__main__')"
#: Where the stand-ins for schedulers lie, below the home.
STAND_INS = "bin"
_JOB_FILES = {
    "cron": [f"{STAND_INS}/table"],
    "systemd": [".config/systemd/user/dejavu-index.service", ".config/systemd/user/dejavu-index.timer"],
    "launchd": ["Library/LaunchAgents/dejavu.index.plist", f"{STAND_INS}/loaded"],
    "schtasks": [f"{STAND_INS}/task.xml"],
}
NO_MODULE = "Traceback (most recent call last):\nModuleNotFoundError: No module named '{}'"


def run(*words, python=("-m", "dejavu"), **variables):
    settings = {"HOME": str(HOME), "TZ": "UTC"} | {name: str(value) for name, value in variables.items()}
    command = [sys.executable, *python, *map(str, words)]
    return json.loads(subprocess.run(command, env=settings, cwd=HOME, stdout=subprocess.PIPE, check=True).stdout)


def mended(log, module):
    log.shell("pytest", NO_MODULE.format(module), 1).shell(f"pip install {module}", "ok").shell("pytest", "3 passed")
    return log.reply("The tests pass.")


def encoding_of(name):
    return "utf-16" if name.endswith(".xml") else "utf-8"


def write_busy_session():
    """It has something for each part of an overview."""
    log = Claude(HOME, 5, start="2026-03-05T09:00:00").prompt("Make the till add tax, since the partition is full")
    log.tool("TodoWrite", {"todos": [{"content": "Document the tax", "status": "pending"}]})
    log.shell("cargo test", "error[E0425]: cannot find value `rate` in this scope", 1)
    log.tool("Edit", {"file_path": "/work/shop/till.rs", "old_string": "0", "new_string": "let rate = 19;"}, "done")
    log.shell("cargo test", "test result: ok").shell('git commit -am "Add tax"', "[main 1a2b3c4] Add tax")
    log.shell('gh pr create --title "Add tax"', "https://github.com/example/shop/pull/7")
    log.shell("mypy", "till.py:3: error: wrong type", 1).reply("Tax is in.")
    Claude(HOME, 5, start="2026-03-05T09:00:05", subagent="a").talk("Look for other rates", "There are none.")


def learn_from_sessions_that_go():
    """They are in no archive, so only the graph knows of them afterwards."""
    repository, worktree = HOME / "cafe", HOME / "cafe-menu"
    (repository / ".git/worktrees/menu").mkdir(parents=True)
    worktree.mkdir()
    (worktree / ".git").write_text(f"gitdir: {repository}/.git/worktrees/menu\n")
    cured = Claude(HOME, 6, cwd=worktree, start="2026-03-06T09:00:00").prompt("from now on use tabs")
    cured.shell("pnpm test", "ERR_PNPM_UNSUPPORTED_ENGINE Unsupported environment", 1)
    cured.shell("nvm use && pnpm test", "3 passed")
    # It has no fix but the one that it shares with the other error of an old runtime.
    uncured = Claude(HOME, 7, cwd=repository, start="2026-03-07T09:00:00").prompt("Build the menu")
    uncured.shell("pnpm build", "Error: Cannot find module 'node:path'", 1)
    parent, fork = (Claude(HOME, number, start="2026-03-08T09:00:00") for number in (8, 9))
    for log in (parent, fork):
        log.call_id = iter(f"toolu_01AbCdEfGhIjKlMnOp{at}" for at in range(3)).__next__
        mended(log.prompt("from now on sign every commit"), "saucer")
    fork.talk("And the cups?", "They are fine.")
    run("mentor", "learn", "--json")
    for log in (cured, uncured, parent):
        log.path.unlink()
    shutil.rmtree(worktree)


def install_hooks():
    """Only the notes tell that the empty list and the empty file were there before."""
    theirs = {"hooks": [{"type": "command", "command": "say done"}]}
    before = {
        ".claude/settings.json": json.dumps({"hooks": {"SessionStart": [], "Stop": [theirs]}}, indent="\t"),
        ".codex/hooks.json": "{\n}\n",
    }
    for name, text in before.items():
        (HOME / name).write_text(text)
    (HOME / ".pi/agent").mkdir(parents=True)
    hooks = run("hook", "install", "--json", python=("-c", _AS_PYTHON))["hooks"]
    names = {hook["source"]: Path(hook["path"]).relative_to(HOME).as_posix() for hook in hooks}
    return {source: {"file": name, "before": before.get(name)} for source, name in names.items()}


def install_jobs():
    """Each scheduler's files, with what the release said of them."""
    programs, jobs = StandIns(HOME / STAND_INS), {}
    for scheduler, names in _JOB_FILES.items():
        programs.add(*PROGRAMS[scheduler])
        words = ("daemon", "install", "--scheduler", scheduler, "--interval-min", 20, "--archive", "--json")
        status = run(*words, python=("-c", _AS_PYTHON), PATH=programs)
        jobs[scheduler] = {"status": status, "files": {it: (HOME / it).read_text(encoding_of(it)) for it in names}}
        run("daemon", "uninstall", "--json", PATH=programs)
    for folder in (STAND_INS, ".config", "Library"):
        shutil.rmtree(HOME / folder)
    return jobs


def write_stores():
    kettle = Claude(HOME, 1).prompt("Why is the kettle cold?").think("Look at the thermostat.")
    kettle.tool("Edit", {"file_path": "/work/shop/kettle.py", "old_string": "90", "new_string": "100"}, "done")
    mended(kettle, "thermostat")
    gone = mended(Claude(HOME, 2).prompt("Descale the samovar"), "vinegar")
    scrubbed = Claude(HOME, 3).talk("The kettle's code is\nwalrus-4471", "Noted.")
    Codex(HOME, 4).talk("Is the kettle on?", "It is.")
    opencode.write_session(HOME, "ses_pantry", [("user", "The pantry's code is\nwalrus-4471")])
    write_busy_session()
    note = kettle.path.with_name("memory") / "space.md"
    note.parent.mkdir()
    note.write_text("The disk fills up on Fridays.\n")

    run("mark", kettle.id, "--pin", "--tag", "café", "--tag", "urgent", "--name", "Cold kettle ☕", "--json")
    run("archive", "save", "--json")
    run("mentor", "learn", "--json")
    run("mentor", "chat", "why is a python module not found?", "--json")
    run("mentor", "feedback", "up", "--json")
    with Gemini() as gemini:
        run("memory", "embed", "--now", "--json", **gemini.variables)
    original = gone.path.read_text()
    gone.path.unlink()
    run("mentor", "learn", "--json")
    before = scrubbed.path.read_text()
    backup = run("scrub", "--all", "--yes", "--pattern", "walrus-4471", "--json")["backup"]
    learn_from_sessions_that_go()
    run("index", "embed", "--model", tiny_model.write(HOME / "model"), "--json")
    return {
        "lessons": run("mentor", "lessons", "--anywhere", "--json"),
        "lessonsOfRepository": run("mentor", "lessons", "-p", HOME / "cafe", "--json"),
        "sessionVectors": run("index", "embed", "--json"),
        "hooks": install_hooks(),
        "graph": run("mentor", "graph", "--json"),
        "archived": {"path": str(gone.path), "text": original},
        "scrubbed": {"path": str(scrubbed.path), "text": before, "backup": backup},
    }


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def shown_in(manual, names):
    words = set(re.findall(r"\w+(?:\.\w+)*", manual))
    # A key of `homes` is shown by itself, and the tabs by one example.
    return {name for name in names if re.sub(r"^\$|^homes\.", "", name) in words or name.startswith("tab.")}


def main(name, docs):
    manual = "\n".join(page.read_text() for page in Path(docs).glob("*.md"))
    folder = Path(__file__).with_name(name)
    folder.mkdir(exist_ok=True)
    HOME.mkdir()
    try:
        (folder / "jobs.json").write_text(json.dumps(install_jobs(), indent=1) + "\n")
        (folder / "expected.json").write_text(json.dumps(write_stores(), indent=1) + "\n")
        shutil.rmtree(HOME / ".cache")
        with tarfile.open(folder / "home.tar.gz", "w:gz") as tar:
            for entry in sorted(os.listdir(HOME)):
                tar.add(HOME / entry, entry, filter=anonymous)
        lists = {
            "commands": surface.of_commands(),
            "api": surface.of_api(),
            "mcp": surface.of_mcp(Environment({"HOME": str(HOME)})),
            "json": surface.of_json(run),
            "blame": surface.of_blame(run, HOME),
            "actions": shown_in(manual, surface.of_actions(Environment({"HOME": str(HOME)}))),
            "settings": shown_in(manual, surface.of_settings(HOME)),
        }
        for kind, lines in lists.items():
            (folder / f"{kind}.txt").write_text("\n".join(sorted(lines)) + "\n")
    finally:
        shutil.rmtree(HOME)


if __name__ == "__main__":
    main(*sys.argv[1:])
