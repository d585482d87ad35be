"""Pins a release: the stores that it writes from invented text, and its surface.

Run it once for each release, with a Python in which that release is installed, and commit the folder:

    PYTHONPATH=tests path/to/python tests/released/record.py NAME
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from dejavu._base.environment import Environment
from released import surface
from services.servers import Gemini
from stores import opencode
from stores.claude import Claude
from stores.codex import Codex

#: Stores hold absolute paths. The tests put their own home in the place of this one.
HOME = Path("/tmp/dejavu-released-home")
NO_MODULE = "Traceback (most recent call last):\nModuleNotFoundError: No module named '{}'"


def run(*words, **variables):
    settings = {"HOME": str(HOME), "TZ": "UTC"} | {name: str(value) for name, value in variables.items()}
    command = [sys.executable, "-m", "dejavu", *map(str, words)]
    return json.loads(subprocess.run(command, env=settings, cwd=HOME, stdout=subprocess.PIPE, check=True).stdout)


def mended(log, module):
    log.shell("pytest", NO_MODULE.format(module), 1).shell(f"pip install {module}", "ok").shell("pytest", "3 passed")
    return log.reply("The tests pass.")


def write_stores():
    kettle = Claude(HOME, 1).prompt("Why is the kettle cold?").think("Look at the thermostat.")
    kettle.tool("Edit", {"file_path": "/work/shop/kettle.py", "old_string": "90", "new_string": "100"}, "done")
    mended(kettle, "thermostat")
    gone = mended(Claude(HOME, 2).prompt("Descale the samovar"), "vinegar")
    scrubbed = Claude(HOME, 3).talk("The kettle's code is\nwalrus-4471", "Noted.")
    Codex(HOME, 4).talk("Is the kettle on?", "It is.")
    opencode.write_session(HOME, "ses_pantry", [("user", "The pantry's code is\nwalrus-4471")])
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
    return {
        "graph": run("mentor", "graph", "--json"),
        "archived": {"path": str(gone.path), "text": original},
        "scrubbed": {"path": str(scrubbed.path), "text": before, "backup": backup},
    }


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main(name):
    folder = Path(__file__).with_name(name)
    folder.mkdir(exist_ok=True)
    HOME.mkdir()
    try:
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
        }
        for kind, lines in lists.items():
            (folder / f"{kind}.txt").write_text("\n".join(sorted(lines)) + "\n")
    finally:
        shutil.rmtree(HOME)


if __name__ == "__main__":
    main(sys.argv[1])
