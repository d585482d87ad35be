"""Words inside tools are speech. What an agent adds in the user's name is not."""

import json
from pathlib import Path

import pytest

from sources.done import (
    ID,
    agy_call,
    copilot_call,
    droid_call,
    hermes_call,
    vscode_turn,
)
from sources.reading import CHAT, abandoned, read, search, speech
from stores import agy, copilot, droid, hermes, kilo, kimi, openclaw, qwen, vscode

_ASKED = "1. [question] Colour?\n[answer] Teal\n\n2. [question] Finish?\n[answer] Matt"
_CHOSEN = json.dumps({"answers": {"Colour": {"selected": ["Teal"], "freeText": "Matt"}}})
_STEERED = "{}\n\n[OUT-OF-BAND USER MESSAGE — mid-turn]\nTeal\n[/OUT-OF-BAND USER MESSAGE]"
_HOOK = "<qwen:user-prompt-submit-context>Frost</qwen:user-prompt-submit-context>"
TEAL = [("user", "Teal")]


def goal(cause):
    payload = {"cause": cause, "snapshot": {"goal": {"objective": "Teal"}}}
    return {"type": "system", "subtype": "goal_state", "systemPayload": payload}


def kilo_text(role, text, **marks):
    return {"role": role, "parts": [{"type": "text", "text": text, **marks}]}


def openclaw_message(**arguments):
    call = {"type": "toolCall", "id": "c", "name": "message", "arguments": {"action": "send", **arguments}}
    return [openclaw.message("assistant", [call])]


_KILO_GOAL = [
    kilo_text("user", "/goal Teal", ignored=True),
    kilo_text("assistant", "Goal active. The working model reports completion or blockers with goal_report; so on."),
    kilo_text("user", "Continue working toward this session goal: Teal", synthetic=True),
    kilo_text("user", "/goal resume", ignored=True),
]
_HANDOVER = "Plan file: p.md\nRead this file first and treat it as the source of truth for implementation.\n\nMauve"
_ANSWERED = {"status": "answered", "answers": {"answers": {"colour": ["Teal", "Red"], "size": [], "finish": ["Matt"]}}}
SAID = {
    "agy's question": (agy, agy_call("ask_question", {}, "Created At: 9\nA1: Teal\nA2: User Skipped"), TEAL),
    "agy's other tools": (agy, agy_call("view_file", {}, "A1: Teal"), []),
    "agy's summary": (agy, agy_call("notify_user", {"Message": "Done"}, ""), [("assistant", "Done")]),
    "kilo's goal": (kilo, _KILO_GOAL, [("user", "/goal Teal")]),
    "kilo's handover": (kilo, [("user", _HANDOVER)], [("user", "Plan file: p.md")]),
    "openclaw's question": (
        openclaw,
        [openclaw.message("toolResult", "", toolName="ask_user", details=_ANSWERED)],
        [("user", "Teal, Red\nMatt")],
    ),
    "openclaw's reply": (openclaw, openclaw_message(message="Done"), [("assistant", "Done")]),
    "openclaw's message to another": (openclaw, openclaw_message(message="Done", target="#paint"), []),
    "openclaw's wake-ups": (openclaw, [("user", "[OpenClaw heartbeat poll]"), ("user", "[OpenClaw session new]")], []),
    "copilot's question": (copilot, copilot_call("ask_user", {}, "User selected: Teal"), TEAL),
    "copilot's other tools": (copilot, copilot_call("bash", {}, "User selected: Teal"), []),
    "copilot's summary": (copilot, copilot_call("task_complete", {"summary": "Done"}, "Done"), [("assistant", "Done")]),
    "copilot's nudge": (copilot, [copilot.event("user.message", content="Go on", isAutopilotContinuation=True)], []),
    "droid's question": (droid, droid_call("AskUser", {}, _ASKED), [("user", "Teal\nMatt")]),
    "droid's plan": (droid, droid_call("ExitSpecMode", {"plan": "Paint"}, "Approved"), [("assistant", "Paint")]),
    "droid's file": (droid, [droid.message("user", "Teal", "Contents of /a.txt (lines 1-1 of 1):\nMauve")], TEAL),
    "hermes's question": (hermes, hermes_call("clarify", {}, user_response="Teal"), TEAL),
    "hermes's timeout": (hermes, hermes_call("clarify", {}, user_response="[user did not respond within 5m]"), []),
    "hermes's steering": (hermes, [{"role": "tool", "content": _STEERED}], TEAL),
    "hermes's goal": (hermes, [("user", "[Continuing toward your standing goal]\nGoal: Teal")], []),
    "qwen's goal": (qwen, [goal("create"), qwen.record("user", "Go on", subtype="goal_runtime"), goal("pause")], TEAL),
    "qwen's hook": (qwen, [qwen.record("user", "Teal", _HOOK)], TEAL),
    "qwen's lead-in": (qwen, [qwen.record("user", "[Meanwhile]: Teal", systemPayload={"displayText": "Teal"})], TEAL),
    "vscode's tools": (
        vscode,
        [vscode_turn([("vscode_askQuestions", {}, _CHOSEN), ("task_complete", {"summary": "Done"}, "")])],
        [("user", "Go"), ("user", "Teal\nMatt"), ("assistant", "Done")],
    ),
}


@pytest.mark.parametrize(("agent", "turns", "said"), SAID.values(), ids=SAID)
def test_who_spoke(home, agent, turns, said):
    assert speech(read(home, agent.write_session(home, ID, turns))) == said


def test_the_lines_of_one_qwen_reply_are_joined_and_rewound_together(home):
    more = qwen.record("assistant", "Plug it in.", uuid="r1")
    assert speech(read(home, qwen.write_session(home, ID, [*CHAT, more, more]))) == [
        *CHAT,
        ("assistant", "Plug it in."),
    ]
    rewind = {"type": "system", "subtype": "rewind", "parentUuid": "r0"}
    assert abandoned(read(home, qwen.write_session(home, ID, [*CHAT, more, rewind]))) == [CHAT[1][1], "Plug it in."]


@pytest.mark.parametrize(
    ("agent", "turns"),
    [
        (qwen, [*CHAT, qwen.record("assistant", "Teal", uuid="r1")]),
        (copilot, [*CHAT, *copilot_call("ask_user", {}, "User responded: Teal")]),
        (kimi, [*CHAT, *kimi.call("AskUserQuestion", {}, '{"answers": {"Colour?": "Teal"}}')]),
    ],
)
def test_words_that_complete_what_was_already_indexed_are_found(home, agent, turns):
    locator = agent.write_session(home, ID, turns)
    lines = Path(locator).read_bytes().splitlines(keepends=True)
    Path(locator).write_bytes(b"".join(lines[:-1]))
    assert search(home, "Teal") == []
    with open(locator, "ab") as file:
        file.write(lines[-1])
    assert search(home, "Teal") == [locator]
