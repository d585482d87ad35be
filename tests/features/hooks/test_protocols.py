"""What each agent sends to a hook, and how it stores the answer."""

import json
import subprocess
import sys

import pytest

from dejavu._base.environment import Environment
from dejavu._sources import SOURCES
from dejavu._sources.hook_context import split_appended
from sources.done import ID, gemini_call, pi_call, runs
from sources.reading import read
from stores import gemini, opencode
from stores.pi import Pi

AGENTS = ("claude", "codex", "pi", "opencode", "gemini")
ERROR = "ModuleNotFoundError: No module named 'quince'"
NOTE = "<dejavu-history>\nfatal: an old one\n</dejavu-history>"


def hooks_of(agent):
    return SOURCES[agent].hooks(Environment())


def after(agent, command, output, code=0):
    if agent == "gemini":
        status = f"\nExit Code: {code}" if code else ""
        text = f"<untrusted_context>\nOutput: {output}{status}\nProcess Group PGID: 7\n</untrusted_context>"
        keys = {"hook_event_name": "AfterTool", "tool_response": {"llmContent": text}}
    elif agent == "codex":
        keys = {"hook_event_name": "PostToolUse", "tool_response": output}
    elif code:
        keys = {"hook_event_name": "PostToolUseFailure", "error": output}
    else:
        keys = {"hook_event_name": "PostToolUse", "tool_response": {"stdout": output, "stderr": ""}}
    return {"session_id": "new", "cwd": "/work/shop", "tool_input": {"command": command}, **keys}


@pytest.mark.parametrize("agent", ["claude", "codex", "pi", "opencode"])
def test_only_a_session_without_a_past_is_new(agent):
    sources = ("startup", "clear", None, "resume", "fork", "compact")
    new = [it for it in sources if hooks_of(agent).is_new_session({"hook_event_name": "SessionStart", "source": it})]
    assert new == ["startup", "clear", None]


@pytest.mark.parametrize(
    ("record", "is_new"),
    [
        ({"type": "user", "content": '<session_context>"type":"gemini"</session_context>'}, True),
        ({"type": "gemini", "content": "Done."}, False),
        ({"type": "user", "content": [{"text": "Go"}, {"text": "<hook_context>&lt;dejavu-history&gt;"}]}, False),
    ],
)
def test_gemini_is_told_with_the_first_prompt_only(home, record, is_new):
    call = {"hook_event_name": "BeforeAgent", "transcript_path": str(log := home / "session.jsonl")}
    assert not hooks_of("gemini").is_new_session(call)
    log.write_text("{}\n" + json.dumps(record, separators=(",", ":")))
    assert hooks_of("gemini").is_new_session(call) == is_new


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize(
    ("command", "code"), [("pytest", 1), ("pytest 2>&1 | tail", 0), ("pytest; echo done", 0), ("pytest || true", 0)]
)
def test_an_error_is_passed_on_whatever_hid_its_status(agent, command, code):
    assert hooks_of(agent).command_run(after(agent, command, ERROR, code)) == (command, ERROR)


@pytest.mark.parametrize("agent", sorted(set(AGENTS) - {"codex"}))  # Codex does not tell the exit status.
def test_a_command_that_went_well_is_dismissed(agent):
    assert hooks_of(agent).command_run(after(agent, "cd api && pytest -s 2>&1", ERROR)) is None


def test_claudes_other_stream_is_read_too():
    call = after("claude", "pytest | tail", "") | {"tool_response": {"stdout": "collecting", "stderr": ERROR}}
    assert hooks_of("claude").command_run(call) == ("pytest | tail", f"collecting\n{ERROR}")


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_a_dismissal_loads_neither_the_mentor_nor_the_facts(agent):
    def imports(output):
        words = [sys.executable, "-X", "importtime", "-m", "dejavu", "hook", "run", "--agent", agent]
        call = json.dumps(after(agent, "pytest | tail", output))
        return subprocess.run(words, input=call, capture_output=True, text=True, check=True).stderr

    loaded = imports("12 passed")
    assert "hooks.run" in loaded
    assert not [name for name in ("mentor", "_facts", "tomllib") if name in loaded]


def test_only_text_after_an_output_is_a_hooks():
    assert split_appended(f"{ERROR}\n\n{NOTE}") == (NOTE, ERROR)
    quoted = f"$ cat notes\n{NOTE}\n{ERROR}"
    assert split_appended(quoted) == ("", quoted)


def in_gemini(home, call):
    output = f"Output: {ERROR}\nExit Code: 2\nProcess Group PGID: 7\n\n<hook_context>{NOTE}</hook_context>"
    return gemini.write_session(home, ID, gemini_call("run_shell_command", call, output))


def in_opencode_1(home, call):
    part = opencode.tool("bash", "a", call, f"{ERROR}\n\n{NOTE}", exit=2)
    return opencode.write_session(home, "ses_a", [{"role": "assistant", "parts": [part]}])


def in_opencode_2(home, call):
    content = [{"type": "text", "text": text} for text in (ERROR, NOTE)]
    state = {"status": "completed", "input": call, "content": content, "metadata": {"exit": 2}}
    part = {"type": "tool", "id": "a", "name": "shell", "state": state}
    return opencode.write_v2_session(home, "ses_a", [{"type": "assistant", "content": [part]}])


def in_pi(home, call):
    return str(pi_call(Pi(home), "bash", call, f"{ERROR}\n\nCommand exited with code 2\n{NOTE}", isError=True).path)


@pytest.mark.parametrize("write", [in_gemini, in_opencode_1, in_opencode_2, in_pi])
def test_a_stored_fix_is_not_the_commands_output(home, write):
    locator = write(home, {"command": "pytest"})
    assert [run[:3] for run in runs(home, locator)] == [("pytest", 2, True)]
    output = read(home, locator).events[-1].text
    assert ERROR in output
    assert "an old one" not in output
