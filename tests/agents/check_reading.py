"""Runs real agents against the scripted model, reads what they stored, and resumes it with our own command.

Install the packages that programs*.py name as for check_scrub.py. In NODE_MODULES, also make a virtual environment
named aider with aider-chat, deepseek with deepseek-harness-runtime-bin, and vibe with mistral-vibe, and a conda
environment named crush with crush. It needs tmux. Then:

    unshare -rnpf --mount-proc sh -c 'ip link set lo up && python tests/agents/check_reading.py NODE_MODULES [AGENT…]'
"""

import sys
import tempfile
from pathlib import Path

from model import Answer
from programs import Aider, Cline, Kilo, Qwen
from programs_crush import Crush
from programs_deepseek import DeepSeek
from programs_goose import Goose
from programs_grok import Grok
from programs_kimi import Kimi
from programs_vibe import Vibe
from trial import Trial

PROMPT = "Mulch the quince, as @note.txt says"


def said(trial, card, kind):
    events = trial.events(card)
    return [it["text"] for it in events if it["kind"] == kind and not it.get("injected") and it["text"][0] != "["]


def check(trial):
    project = trial.home / "project"
    (project / "note.txt").write_text("Attached words")
    trial.model.script = [
        Answer("Writing.", "Hm.", trial.agent.write(str(project / "mulch.py"), "print('bark chips')\n")),
        Answer("Running.", "", trial.agent.shell("echo no rake; exit 3")),
        Answer("All done."),
    ]
    trial.run(*trial.agent.turn(PROMPT, None))
    card = trial.card("quince")
    assert [text.strip('"') for text in said(trial, card, "user")] == [PROMPT], said(trial, card, "user")
    assert said(trial, card, "assistant") == ["Writing.", "Running.", "All done."], said(trial, card, "assistant")
    overview = trial.dejavu("overview", card["path"])
    assert [(Path(it["path"]).name, it["added"]) for it in overview["files"]] == [("mulch.py", 1)], overview
    assert [it.get("exitCode") for it in trial.events(card) if it.get("isError")][-1] == 3
    if not trial.agent.resumes:
        assert trial.dejavu("doctor")["ok"]
        return "read; this release has no command that resumes"
    trial.model.heard.clear()
    trial.model.script = [Answer("Watered.")]
    if hasattr(trial.agent, "in_browser"):
        trial.run(*trial.agent.in_browser(card["resumeCommand"], "Now water it"))
    else:
        trial.type_into(card["resumeCommand"], trial.agent.ready_sign, "Now water it")
    assert any("Mulch the quince" in body and "Now water it" in body for body in trial.model.heard), "not resumed"
    assert said(trial, card, "user")[1:] == ["Now water it"], said(trial, card, "user")
    assert trial.dejavu("doctor")["ok"]
    return f"read, and resumed by `{card['resume']}`"


def check_aider(trial):
    trial.model.without_tools = True
    reply = "Mulched.\n\nmulch.py\n```\nprint('bark chips')\n```"
    trial.model.script = [Answer(reply)]
    trial.run(*trial.agent.turn("Mulch the quince,\nand the medlar", None))
    card = trial.card("quince")
    assert said(trial, card, "user") == ["Mulch the quince,\nand the medlar"], said(trial, card, "user")
    assert said(trial, card, "assistant") == [reply], said(trial, card, "assistant")
    return "read"


def main(modules, *names):
    for kind in (Cline, Qwen, Kilo, Aider, DeepSeek, Goose, Grok, Kimi, Vibe, Crush):
        if not names or kind.source in names:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
                trial = Trial(kind, Path(modules).resolve(), Path(home).resolve())
                print(f"{kind.source} {trial.agent.version}: {(check_aider if kind is Aider else check)(trial)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
