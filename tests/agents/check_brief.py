"""Hands a session to real agents, and checks that the brief reaches the model without a question of permission.

Install the packages as for check_scrub.py. Then:

    unshare -rnpf --mount-proc sh -c 'ip link set lo up && python tests/agents/check_brief.py NODE_MODULES'
"""

import shlex
import sys
import tempfile
from pathlib import Path

from model import Answer
from programs import Claude, Pi
from trial import Trial


def check(kind, modules, home):
    trial = Trial(kind, modules, home)
    trial.say("Prune the orchard")
    card = trial.dejavu("resume", "orchard", "--in", kind.source)
    assert "orchard" not in card["resumeCommand"]
    (file,) = home.glob(".local/state/dejavu/briefs/*/*")
    reading = [Answer("Reading.", "", ("Read", {"file_path": str(file)}))] if kind is Claude else []
    trial.model.heard.clear()
    trial.model.script = [*reading, Answer("Done.")]
    # With -p nobody can be asked, so a read that needs permission is refused.
    trial.run(*trial.agent.program, *shlex.split(card["resume"])[1:], "-p")
    assert "Prune the orchard" in "\n".join(trial.model.heard), "the brief did not reach the model"
    print(f"{kind.source} {trial.agent.version} read its brief")


def main(modules):
    for kind in (Claude, Pi):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            check(kind, Path(modules).resolve(), Path(home).resolve())


if __name__ == "__main__":
    main(*sys.argv[1:])
