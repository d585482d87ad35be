"""Hands a session to real agents, and checks that the brief reaches the model without a question of permission.

Install the packages as for check_reading.py. Then:

    unshare -rnpf --mount-proc sh -c 'ip link set lo up && python tests/agents/check_brief.py NODE_MODULES [AGENT…]'
"""

import shlex
import sys
import tempfile
from pathlib import Path

from model import Answer
from programs import Claude, Pi
from programs_goose import Goose
from programs_grok import Grok
from programs_vibe import Vibe
from trial import Trial

#: The call with which each reads a file. Pi is given it with the prompt.
READS = {
    Claude: lambda path: ("Read", {"file_path": path}),
    Pi: None,
    Goose: lambda path: ("shell", {"command": f"cat {path}"}),
    Grok: lambda path: ("read_file", {"target_file": path}),
    Vibe: lambda path: ("read_file", {"path": path}),
}


def check(kind, modules, home):
    trial = Trial(kind, modules, home)
    trial.say("Prune the orchard")
    card = trial.dejavu("resume", "orchard", "--in", kind.source)
    assert "orchard" not in card["resumeCommand"]
    (file,) = home.glob(".local/state/dejavu/briefs/*/*")
    reading = [Answer("Reading.", "", READS[kind](str(file)))] if READS[kind] else []
    trial.model.heard.clear()
    trial.model.script = [*reading, Answer("Done.")]
    if kind in (Claude, Pi):  # With -p nobody can be asked, so a read that needs permission is refused.
        trial.run(*trial.agent.program, *shlex.split(card["resume"])[1:], "-p")
    else:  # It must go on to take a prompt of the user's.
        trial.model.script += [Answer("Watered.")] * 3  # Grok spends one on suggesting a prompt.
        trial.type_into(card["resumeCommand"], "Done.", "Now water it")
    assert "Prune the orchard" in "\n".join(trial.model.heard), "the brief did not reach the model"
    print(f"{kind.source} {trial.agent.version} read its brief")


def main(modules, *names):
    for kind in (it for it in READS if not names or it.source in names):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            check(kind, Path(modules).resolve(), Path(home).resolve())


if __name__ == "__main__":
    main(*sys.argv[1:])
