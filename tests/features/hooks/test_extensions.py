"""Our modules in Node, with stand-ins for the agent and for Python. tests/agents has the real agents."""

import json
import shutil
import subprocess
import sys

import pytest

from dejavu._sources.agents.opencode.hooks import OpenCodeHooks

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")

#: It notes each call, and answers with the event's name.
ANSWERS = """
import json, sys
event = json.load(sys.stdin)["hook_event_name"]
print(event, file=open("calls", "a"))
print(json.dumps({"hookSpecificOutput": {"additionalContext": event}}))
"""
OPENCODE_2 = """
import plugin from "./dejavu.mjs";
const hooks = {}, told = [];
const hook = (name, run) => { hooks[name] = run; };
const session = {
  hook,
  get: async ({ sessionID }) => ({ fork: { fork: {} }, subagent: { parentID: "new" } })[sessionID] ?? {},
  context: async ({ sessionID }) => (sessionID === "resumed" ? [{ type: "user" }] : []),
  synthetic: async ({ sessionID, text }) => told.push(`${sessionID}: ${text}`),
};
await plugin.setup({ session, tool: { hook }, location: { directory: "." } });
for (const sessionID of ["new", "new", "resumed", "fork", "subagent"]) await hooks.prompt({ sessionID });
for (const [command, exit] of [["make", 0], ["make", 2], ["make | tail", 0]]) {
  const event = { tool: "shell", input: { command }, result: { content: [{ text: command }], metadata: { exit } } };
  await hooks["execute.after"](event);
  told.push(event.result.content.map((part) => part.text).join(": "));
}
console.log(JSON.stringify(told));
"""


def told_to_opencode(home, words):
    (home / "dejavu.mjs").write_text(OpenCodeHooks.extension.replace("COMMAND", json.dumps(words)))
    (home / "agent.mjs").write_text(OPENCODE_2)
    return json.loads(subprocess.run(["node", "agent.mjs"], cwd=home, capture_output=True, check=True).stdout)


def test_python_runs_once_for_a_new_session_and_not_for_a_plain_success(home):
    told = told_to_opencode(home, [sys.executable, "-c", ANSWERS])
    assert told == ["new: SessionStart", "make", "make: PostToolUseFailure", "make | tail: PostToolUse"]
    assert len((home / "calls").read_text().split()) == 3


@pytest.mark.parametrize("words", [["/gone/python"], [sys.executable, "-c", "print('{half')"]])
def test_a_broken_installation_does_not_disturb_the_agent(home, words):
    assert told_to_opencode(home, words) == ["make", "make", "make | tail"]
