"""How a command ended, where its own result does not plainly say."""

import pytest

from dejavu._base.model import Session
from dejavu._sessions.transcript import EventCollector, read_into
from dejavu._sources.archive.events import EventWriter, replay
from sources.done import (
    BROKEN,
    ID,
    agy_call,
    cline_call,
    copilot_call,
    droid_call,
    gemini_call,
    hermes_call,
    pi_call,
    qwen_call,
    rows,
    runs,
    vscode_turn,
)
from sources.reading import read, speech
from stores import (
    agy,
    cline,
    copilot,
    crush,
    cursor,
    deepseek,
    droid,
    gemini,
    grok,
    hermes,
    kimi,
    openclaw,
    opencode,
    qwen,
    vibe,
    vscode,
)
from stores.pi import Omp

MAKE = {"command": "make"}
FAILED = [("make", 2, True, BROKEN)]
_TASK = "Tool is running as a background task with task id: a/task-3"
#: For each agent: the turns that start a command, and those that tell of its failure.
IN_BACKGROUND = {
    "agy": (
        agy,
        agy_call("run_command", {"CommandLine": "make"}, _TASK, status="RUNNING"),
        [
            {
                "source": "SYSTEM",
                "type": "SYSTEM_MESSAGE",
                "content": '[Message] content=Task id "a/task-3" finished with result:\n'
                f"Command exited with code 2.\n\nCommand output:\n{BROKEN}\n</SYSTEM_MESSAGE>",
            }
        ],
    ),
    "copilot, read": (
        copilot,
        copilot_call("bash", MAKE, "<command started in background with shellId: 4>"),
        [
            copilot.event("system.notification", kind={"type": "shell_completed", "shellId": "4", "exitCode": 2}),
            *copilot_call("read_bash", {"shellId": "4"}, f"{BROKEN}\n<shellId: 4 completed with exit code 2>"),
        ],
    ),
    "copilot, only notified": (
        copilot,
        copilot_call("bash", MAKE, f"{BROKEN}\n<command with shellId: 4 is still running after 30 seconds.>"),
        [copilot.event("system.notification", kind={"type": "shell_completed", "shellId": "4", "exitCode": 2})],
    ),
    "gemini": (
        gemini,
        gemini_call("run_shell_command", MAKE, "Command is running in background. PID: 71. Initial output:\n"),
        [
            *gemini_call("read_background_output", {"pid": 71}, BROKEN),
            *gemini_call("list_background_processes", {}, "- [PID 71] EXITED: `make` (Exit Code: 2)"),
        ],
    ),
    "hermes, awaited twice": (
        hermes,
        hermes_call("terminal", MAKE, output="Background process started", session_id="proc_1", exit_code=0),
        hermes_call("process", {"session_id": "proc_1"}, status="exited", exit_code=2, output=BROKEN) * 2,
    ),
    "hermes, notified": (
        hermes,
        hermes_call("terminal", MAKE, output="Background process started", session_id="proc_1", exit_code=0),
        [("user", f"[IMPORTANT: Background process proc_1 exited (exit code 2).\nCommand: make\nOutput:\n{BROKEN}]")],
    ),
    "qwen": (
        qwen,
        qwen_call("run_shell_command", MAKE, "Background shell started.\nid: bg_1\npid: 71"),
        [
            qwen.record(
                "user",
                "<task-notification><task-id>bg_1</task-id><kind>shell</kind><status>failed</status>"
                f'<exit-code>2</exit-code>\n<output-tail truncated="false">{BROKEN}</output-tail></task-notification>',
                subtype="notification",
            )
        ],
    ),
    "crush": (
        crush,
        crush.call("bash", MAKE, "Background shell started", shell_id="1"),
        crush.call("job_output", {}, f"Status: completed\n\n{BROKEN}\nExit code 2", shell_id="1", done=True),
    ),
    "deepseek": (
        deepseek,
        deepseek.call("bash", MAKE, "started background job b-1"),
        deepseek.call("job_output", {"job_id": "b-1"}, f"{BROKEN}\n[status: completed, exit code: 2]"),
    ),
    "grok": (
        grok,
        [
            grok.update("tool_call", toolCallId="c", title="run_terminal_command", rawInput=MAKE),
            grok.update("task_backgrounded", tool_call_id="c", task_id="t"),
            grok.update("tool_call_update", toolCallId="c", status="completed"),
        ],
        [grok.update("task_completed", task_snapshot={"task_id": "t", "output": BROKEN, "exit_code": 2})],
    ),
    "kimi": (
        kimi,
        kimi.call("Bash", MAKE, "task_id: b"),
        [{"type": "task.terminated", "info": {"taskId": "b", "status": "failed", "exitCode": 2}, "outputTail": BROKEN}],
    ),
    "vibe": (
        vibe,
        [vibe.effect("process.start", MAKE, {"processId": "p"})],
        [vibe.effect("process.output", {}, {"processId": "p", "output": BROKEN, "exitCode": 2})],
    ),
    "vscode": (
        vscode,
        [vscode_turn([("run_in_terminal", MAKE, "Command is running in terminal with ID=ab-1")])],
        [("user", f"[Terminal ab-1 notification: command completed with exit code 2.]\nTerminal output:\n{BROKEN}")],
    ),
}


@pytest.mark.parametrize(("agent", "start", "end"), IN_BACKGROUND.values(), ids=IN_BACKGROUND)
def test_a_background_command_has_no_outcome_until_its_end_is_recorded(home, agent, start, end):
    assert runs(home, agent.write_session(home, ID, start)) == []
    locator = agent.write_session(home, ID, start + end)
    assert runs(home, locator) == FAILED
    assert rows(home, locator, "failures", "command", "error") == [("make", BROKEN)]
    assert speech(read(home, locator)) in ([], [("user", "Go")])


@pytest.mark.parametrize("is_awaited", [False, True])
def test_omp_delivers_a_jobs_end_or_is_asked_for_it(home, is_awaited):
    log = pi_call(Omp(home), "bash", MAKE, details={"async": {"state": "running", "jobId": "bg_1"}})
    assert runs(home, str(log.path)) == []
    output = f"{BROKEN}\n\nCommand exited with code 2"
    if is_awaited:
        pi_call(log, "hub", {}, details={"jobs": [{"id": "bg_1", "status": "failed", "errorText": output}]})
    else:
        notice = f"<system-notice>\n── Job bg_0 ──\nfine\n── Job bg_1 (make) ──\n{output}\n</system-notice>"
        log.row("custom_message", customType="async-result", content=notice)
    assert runs(home, str(log.path)) == FAILED


def test_openclaw_polls_for_an_end_and_marks_a_timeout(home):
    def exchange(name, arguments, **details):
        call = {
            "role": "assistant",
            "content": [{"type": "toolCall", "id": name, "name": name, "arguments": arguments}],
        }
        result = {"role": "toolResult", "toolCallId": name, "toolName": name, "content": "", "details": details}
        return [{"type": "message", "message": message} for message in (call, result)]

    turns = [
        *exchange("exec", MAKE, status="running", sessionId="calm-reef"),
        *exchange("process", {}, status="failed", sessionId="calm-reef", exitCode=2, aggregated=BROKEN),
        *exchange("exec", {"command": "sleep 99"}, status="failed", exitCode=None),
    ]
    assert runs(home, openclaw.write_session(home, ID, turns)) == [*FAILED, ("sleep 99", None, True, "")]


def test_opencode_notifies_of_an_end_and_marks_a_timeout(home):
    def shell(command, **metadata):
        state = {"status": "completed", "input": {"command": command}, "metadata": metadata}
        return {"type": "assistant", "content": [{"type": "tool", "id": command, "name": "shell", "state": state}]}

    turns = [shell("make", status="running", shellID="sh_1"), shell("sleep 99", timeout=True)]
    timed_out = ("sleep 99", None, True, "")
    assert runs(home, opencode.write_v2_session(home, "ses_a", turns)) == [timed_out]
    ended = {"source": "shell", "shellID": "sh_1", "state": "completed", "exit": 2}
    turns.append({"type": "synthetic", "text": f'<shell id="1" command="make">\n{BROKEN}\n</shell>', "metadata": ended})
    assert runs(home, opencode.write_v2_session(home, "ses_b", turns)) == [*FAILED, timed_out]


def test_a_command_whose_end_is_never_recorded_did_not_pass(home):
    shell = {"name": "run_terminal_cmd", "status": "completed", "rawArgs": '{"command": "make", "is_background": true}'}
    detached = [{"result": "[Command is still running. Output will continue in a.log]", "success": True}]
    locators = [
        droid.write_session(home, ID, droid_call("Execute", MAKE, "Background process started (PID: 71)")),
        cline.write_session(home, "a", cline_call("run_commands", {"commands": ["make"]}, detached)),
        cline.write_task(home, cline_call("execute_command", MAKE, "Command is still running in the user's terminal.")),
        cursor.write_editor_chat(home, ID, [{"type": 2, "toolFormerData": shell}]),
    ]
    assert [runs(home, locator) for locator in locators] == [[]] * 4


def test_the_archives_events_keep_that_a_command_went_on(home):
    locator = droid.write_session(home, ID, droid_call("Execute", MAKE, "Background process started (PID: 71)"))
    session = read(home, locator).session
    with (home / "events").open("wb") as file:
        read_into(EventWriter(Session(session.store, session.locator), file))
    replay(str(home / "events"), collector := EventCollector(session))
    assert collector.finish()[0].runs == []


def test_an_end_is_not_given_to_a_later_call_with_the_same_id(home):
    _, start, end = IN_BACKGROUND["hermes, notified"]
    turns = start + hermes_call("terminal", {"command": "ls"}, output="a.py", exit_code=0) + end
    assert [run[:3] for run in runs(home, hermes.write_session(home, ID, turns))] == [("ls", 0, False)]


@pytest.mark.parametrize(
    ("agent", "call", "ending"),
    [
        (gemini, gemini_call, "Process Group PGID: 7\n\n<hook_context>{}</hook_context>"),
        (qwen, qwen_call, "Signal: (none)\nProcess Group PGID: 7\n\n{}"),
    ],
)
def test_a_hooks_text_after_the_output_hides_no_failure(home, agent, call, ending):
    output = f"Output: {BROKEN}\nExit Code: 2\n" + ending.format("error: an old one. " * 40)
    locator = agent.write_session(home, ID, call("run_shell_command", MAKE, output))
    assert rows(home, locator, "failures", "command", "error") == [("make", BROKEN)]


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ("Output: Exit Code: 2\n\nfine\nProcess Group PGID: 7", False),
        ("Output: fine\nProcess Group PGID: 7\n\n<hook_context>\nExit Code: 2\n</hook_context>", False),
        ("Output: (empty)\nSignal: 11\nProcess Group PGID: 7", True),
        ("Command was automatically cancelled because it exceeded the timeout", True),
    ],
)
def test_only_geminis_own_lines_decide(home, output, failed):
    [run] = runs(home, gemini.write_session(home, ID, gemini_call("run_shell_command", MAKE, output)))
    assert run[2] is failed


def test_an_exit_code_that_is_only_in_the_text(home):
    older = copilot_call("bash", MAKE, f"{BROKEN}\n<exited with exit code 2>")
    turn = vscode_turn([("run_in_terminal", MAKE, f"{BROKEN}\n\nCommand exited with code 2")])
    assert runs(home, copilot.write_session(home, ID, older)) == FAILED
    assert runs(home, vscode.write_session(home, ID, [turn])) == FAILED


def test_each_of_clines_commands_has_its_own_outcome(home):
    reports = [
        {"result": "a.py", "success": True},
        {"result": BROKEN, "error": "Command exited with code 2", "success": False},
    ]
    locator = cline.write_session(home, "a", cline_call("run_commands", {"commands": ["ls", "make"]}, reports))
    assert runs(home, locator) == [("ls", 0, False, "a.py"), *FAILED]


def test_a_file_that_mentions_an_exit_code_is_no_failure_of_clines(home):
    turns = cline_call("execute_command", {"command": "cat log"}, "Command executed.\nOutput:\nexit code 3 is fine")
    assert [run[2] for run in runs(home, cline.write_task(home, turns))] == [False]
