"""ASKED is the request, ENDED a finding, and a journal is fit to paste."""

import pytest

from features.mentor.helpers import edit
from stores.claude import Claude

PERIOD = ("--since", "2026-03-01", "--until", "2026-03-07")
COMMAND = "<command-message>survey</command-message>\n<command-name>/survey</command-name>"


@pytest.mark.parametrize(
    ("prompts", "asked"),
    [
        ([COMMAND, "yes", "the north hedge has blight"], "the north hedge has blight"),
        (["pull main", "the north hedge has blight"], "pull main. Then: the north hedge has blight"),
        (["fix the lint", "no, never silence the valve warning"], "fix the lint"),
        (["<context>A walled garden.</context>\ntrim the hedge"], "trim the hedge"),
        (["$ make\n[09:00] valve stuck\nwhy does the pump stall?"], "why does the pump stall?"),
    ],
)
def test_asked(home, cli, prompts, asked):
    log = Claude(home).talk(*(text for prompt in prompts for text in (prompt, "Well.")))
    assert cli("overview", log, "--json").json["goal"]["summary"] == asked


@pytest.mark.parametrize(
    ("talk", "ended"),
    [
        (["Perfect! Here's a summary:\n\nThe pump leaks."], "The pump leaks."),
        (["## What I found\n\n| Bed | Pest |\n|---|---|\n| east | aphids |"], "What I found: east: aphids"),
        (["## The new code\n\n```\nx\n```\n\n## Notes\n\nThe pump leaks."], "The pump leaks."),
        (['{"findings": [{"title": "[P1] Close the valve", "line": 3}]}'], "P1: Close the valve"),
        (["The pump leaks.", "thanks!", "You are welcome."], "The pump leaks."),
        (["The pump seal is tight now.", "commit", "Committed."], "The pump seal is tight now. Then: Committed."),
        (["# Plan: New pump\n\nThe seal is replaced."], "Plan: New pump. The seal is replaced."),
        (["# New pump\n## Tests\nRun it.\n## Assumptions\nNone."], "Plan: New pump. Run it. None."),
    ],
)
def test_ended(home, cli, talk, ended):
    log = Claude(home).talk("look over the garden", *talk)
    assert cli("overview", log, "--json").json["lastReply"]["summary"] == ended


def test_a_plan_that_was_only_shown_is_called_one(home, cli):
    log = Claude(home).prompt("the garden pump leaks")
    log.tool("ExitPlanMode", {"plan": "The seal is replaced."}, "refused", error=True)
    assert "Plan: The seal is replaced." in cli("overview", log).out
    assert "- Planned: the garden pump leaks" in cli("journal", *PERIOD).out


def test_a_branchs_sessions_are_one_piece_and_passing_questions_a_count(home, cli):
    Claude(home, 1).talk("how tall do larches grow?", "Tall.")
    edit(Claude(home, 2, start="2026-03-04T08:00:00").prompt("repaint the garden gate"), "gate.py", "a", "b")
    for number, subject in ((3, "Fit the pump"), (4, "Seal the pump")):
        log = Claude(home, number, start=f"2026-03-0{number}T09:00:00").prompt("go on")
        log.shell(f'git commit -m "{subject}"', f"[pump 1a2b3c{number}] {subject}")
        log.path.write_text(log.path.read_text().replace('"main"', '"pump"'))
    lines = cli("journal", *PERIOD).out.splitlines()[2:]
    assert [line.partition(" (")[0] for line in lines] == [
        "- Fit the pump", "  - Seal the pump", "- Worked on: repaint the garden gate", "  - Edited gate.py",
        "- And 1 minor session",
    ]  # fmt: skip
    assert "Tue and Wed, 2 commits, on pump, 2 sessions" in lines[0]
    assert "larches" in cli("journal", *PERIOD, "--full").out


def test_a_busy_week_drops_whole_lines_and_counts_them(home, cli):
    for number in range(1, 31):
        log = Claude(home, number, start=f"2026-03-04T09:{number:02}:00")
        log.prompt(f"the gate of paddock {number} swings open whenever the west wind blows")
        edit(log, "paddock_gate_latch_controller.py", "a", "b")
    note = cli("journal", *PERIOD, "--budget-chars", 1000).out
    assert len(note) <= 1000
    assert "…" not in note
    assert note.endswith(f"- And {30 - note.count('Worked on')} more sessions\n")
