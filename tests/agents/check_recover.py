"""The real agents edit files and then destroy them by a shell command. Each must come back byte for byte.

Install @anthropic-ai/claude-code-linux-x64 and @openai/codex as for check_scrub.py. Then:

    unshare -rnpf --mount-proc sh -c 'ip link set lo up && python tests/agents/check_recover.py NODE_MODULES [AGENT…]'
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from model import Answer
from programs import Claude, Codex
from trial import Trial

#: Committed before the session. The long one is more than Claude Code records as an original.
FILES = {
    "plain.py": b"def rate():\n\treturn 1\n\n\nold line\n",
    "dos file.txt": b"\xef\xbb\xbfone\r\nold line\r\nthree",
    "long.txt": b"".join(b"row %d of many\n" % number for number in range(3000)) + b"old line\n",
    "crème.md": "é\nold line\nno last newline".encode(),
}
DESTROYERS = {
    "git checkout -- plain.py": "plain.py",
    "rm 'dos file.txt'": "dos file.txt",
    "echo gone > long.txt": "long.txt",
    "git clean -fd": "new/made.txt",
    "git reset --hard": "crème.md",
}


def editing_calls(kind, project):
    if kind is Codex:
        updates = "".join(f"*** Update File: {name}\n@@\n-old line\n+new $& line\n+another\n" for name in FILES)
        patch = f"*** Begin Patch\n{updates}*** Add File: new/made.txt\n+made\n*** End Patch\n"
        return [("exec", f"text(await tools.apply_patch({json.dumps(patch)}))")]
    calls = [("Write", {"file_path": str(project / "new/made.txt"), "content": "made\r\nhere"})]
    for path in (str(project / name) for name in FILES):
        calls.append(("Read", {"file_path": path, **({"offset": 2990, "limit": 20} if "long" in path else {})}))
        calls.append(("Edit", {"file_path": path, "old_string": "old line", "new_string": "new $& line\nanother"}))
    return calls


def turn(trial, prompt, card, calls):
    trial.model.script = [*(Answer("Next.", "", call) for call in calls), Answer("Done.")]
    trial.run(*trial.agent.turn(prompt, card))
    assert not trial.model.script, "the agent did not finish its turn"


def check(kind, trial):
    project = trial.home / "project"

    def output(*words, given=None):
        return subprocess.run(
            words, env=trial.variables, cwd=project, input=given, stdout=subprocess.PIPE, check=True
        ).stdout

    def files():
        return {name: (project / name).read_bytes() for name in DESTROYERS.values() if (project / name).exists()}

    if kind is Claude:
        trial.agent.put(".claude/settings.json", {"permissions": {"allow": ["Bash", "Edit", "Read", "Write"]}})
    for name, content in FILES.items():
        (project / name).write_bytes(content)
    for words in (["init", "-q"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a", "commit", "-qm", "Start"]):
        output("git", *words)
    time.sleep(1)
    turn(trial, "Prune the quince", None, editing_calls(kind, project))
    edited, card, dejavu = files(), trial.card("quince"), (sys.executable, "-m", "dejavu")
    assert all(edited[name] != FILES.get(name) for name in DESTROYERS.values()), "the agent did not edit them all"

    output("git", "apply", "--whitespace=nowarn", given=output(*dejavu, "diff", card["id"], "--reverse", "-q"))
    assert files() == FILES, "the reverse patch did not undo the session"
    output("git", "apply", "--whitespace=nowarn", given=output(*dejavu, "diff", card["id"], "-q"))
    assert files() == edited, "the patch did not redo the session"

    turn(trial, "Tidy up", card, [trial.agent.shell(command) for command in DESTROYERS])
    assert files() == FILES, "the agent did not destroy them all"
    for command, name in DESTROYERS.items():
        assert output(*dejavu, "recover", name, "-q") == edited[name], name
        assert command in [it["command"] for it in trial.dejavu("commands", "--file", name)["commands"]], name
    return f"{len(edited)} files came back, and the patch undid and redid the session"


def main(modules, *names):
    for kind in (Claude, Codex):
        if not names or kind.source in names:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
                trial = Trial(kind, Path(modules).resolve(), Path(home).resolve())
                print(f"{kind.source} {trial.agent.version}: {check(kind, trial)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
