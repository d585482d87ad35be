"""Edits as the agent recorded them, and work that is only inside another call."""

import json

import pytest

from sources.done import (
    BROKEN,
    ID,
    agy_call,
    cline_call,
    copilot_call,
    droid_call,
    edits,
    gemini_call,
    hermes_call,
    pi_call,
    qwen_call,
    rows,
    runs,
    vscode_turn,
)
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
    openclaw,
    opencode,
    qwen,
    vibe,
    vscode,
)
from stores.pi import Omp, Pi
from stores.writing import CWD

WRITE = {"file_path": "a.py", "content": "one\nTWO\nthree\n"}
HUNK = "@@ -1,3 +1,3 @@\n one\n-two\n+TWO\n three\n"
DIFF = f"--- a.py\n+++ a.py\n{HUNK}"
ONE_LINE = [("a.py", "edit", 1, 1)]
_LISTED = [{"type": kind, "content": "x"} for kind in ("unchanged", "removed", "added")]
_OLD, _NEW = "one\ntwo\nthree\n", WRITE["content"]
WITH_DIFF = {
    "crush": (crush, crush.call("write", WRITE, "Done", diff=DIFF)),
    "deepseek": (deepseek, deepseek.call("write", WRITE, "Done", diffs=[{"oldText": _OLD, "newText": _NEW}])),
    "grok": (grok, grok.call("c", "write", WRITE, {"EditsApplied": {"old_string": _OLD, "new_string": _NEW}})),
    "vibe": (
        vibe,
        [
            vibe.effect(
                "file_system.write_file", WRITE, {}, {"mistralai.vibe.sdk.write_file": {"previous_content": _OLD}}
            )
        ],
    ),
    "agy": (agy, agy_call("write_to_file", WRITE, f"Done.\n[diff_block_start]\n{HUNK}[diff_block_end]")),
    "copilot": (copilot, copilot_call("create", WRITE, "Done", DIFF)),
    "droid": (droid, droid_call("Create", WRITE, json.dumps({"diffLines": _LISTED}))),
    "gemini": (gemini, gemini_call("write_file", WRITE, "Done", {"fileDiff": DIFF})),
    "hermes": (hermes, hermes_call("patch", WRITE, diff=DIFF)),
    "opencode": (opencode, [{"role": "assistant", "parts": [opencode.tool("write", "c", WRITE, "Done", diff=DIFF)]}]),
    "qwen": (qwen, qwen_call("write_file", WRITE, "Done", {"fileDiff": DIFF})),
}


@pytest.mark.parametrize(("agent", "turns"), WITH_DIFF.values(), ids=WITH_DIFF)
def test_the_stored_diff_counts_in_place_of_the_call(home, agent, turns):
    assert edits(home, agent.write_session(home, ID, turns)) == ONE_LINE


@pytest.mark.parametrize(
    "shown", [{"fileDiff": DIFF, "fileDiffTruncated": True}, {"fileDiff": "@@ -0,0 +1,3 @@\n+one\n+TWO\n+three\n"}]
)
def test_a_new_file_or_one_whose_diff_was_cut_is_written_whole(home, shown):
    locator = qwen.write_session(home, ID, qwen_call("write_file", WRITE, "Done", shown))
    assert edits(home, locator) == [("a.py", "write", 3, 0)]


def test_pi_stores_a_patch(home):
    log = pi_call(Pi(home, cwd=CWD), "write", WRITE, details={"patch": DIFF})
    assert edits(home, str(log.path)) == ONE_LINE


def test_omp_stores_each_files_change_even_if_another_failed(home):
    files = [
        {"path": "a.py", "diff": " 9|one\n-10|two\n+10|TWO"},
        {"path": "b.py", "diff": "", "isError": True},
        {"path": "c.py", "diff": "-1|gone", "op": "delete"},
    ]
    log = pi_call(Omp(home, cwd=CWD), "edit", {"input": "2#ab"}, isError=True, details={"perFileResults": files})
    assert edits(home, str(log.path)) == [*ONE_LINE, ("c.py", "delete", 0, 1)]


def test_opencode_stores_what_a_patch_moved_and_deleted(home):
    files = [
        {"filePath": "old.py", "movePath": "a.py", "type": "move", "diff": DIFF},
        {"filePath": "b.py", "type": "delete", "patch": "@@ -1,2 +0,0 @@\n-x\n-y\n"},
    ]
    turn = {"role": "assistant", "parts": [opencode.tool("apply_patch", "c", {"patchText": ""}, "Done", files=files)]}
    assert edits(home, opencode.write_session(home, ID, [turn])) == [*ONE_LINE, ("b.py", "delete", 0, 2)]


def test_cursor_stores_the_file_before_and_after(home):
    ids = {"beforeContentId": "composer.content.1", "afterContentId": "composer.content.2"}
    call = {"name": "write", "status": "completed", "rawArgs": json.dumps(WRITE), "result": json.dumps(ids)}
    locator = cursor.write_editor_chat(home, ID, [{"type": 2, "toolFormerData": call}])
    contents = {"composer.content.1": "one\ntwo\nthree\n", "composer.content.2": WRITE["content"]}
    cursor.put(cursor.editor_database(home), **contents)
    assert edits(home, locator) == ONE_LINE


def test_a_copilot_subagents_work_counts_under_the_call_that_started_it(home):
    start, end = copilot_call("task", {"prompt": "Mend it"}, "Mended")
    inner = [
        *copilot_call("create", WRITE, "Done", DIFF, parentToolCallId="task"),
        *copilot_call("edit", {**WRITE, "file_path": "b.py"}, "No match", success=False, parentToolCallId="task"),
        *copilot_call("bash", {"command": "make"}, f"{BROKEN}\n<exited with exit code 2>", parentToolCallId="task"),
    ]
    locator = copilot.write_session(home, ID, [start, *inner, end])
    assert (edits(home, locator), runs(home, locator)) == (ONE_LINE, [("make", 2, True, BROKEN)])


def test_pi_keeps_a_scripts_calls_in_its_result(home):
    calls = [
        {"name": "write", "arguments": WRITE, "status": "ok"},
        {"name": "write", "arguments": WRITE, "status": "unfinished"},
        {
            "name": "bash",
            "arguments": {"command": "make"},
            "status": "error",
            "error": f"{BROKEN}\nCommand exited with code 2",
        },
    ]
    locator = str(pi_call(Pi(home, cwd=CWD), "codemode", {"code": "go()"}, nestedCalls={"calls": calls}).path)
    assert (edits(home, locator), runs(home, locator)) == ([("a.py", "write", 3, 0)], [("make", 2, True, BROKEN)])


def test_pi_keeps_a_subagents_work_and_tokens_in_its_result(home):
    call = {"type": "toolCall", "id": "c", "name": "edit", "arguments": WRITE}
    messages = [
        {"role": "assistant", "content": [call], "model": "small", "usage": {"input": 7}},
        {"role": "toolResult", "toolCallId": "c", "details": {"patch": DIFF}},
    ]
    details = {"results": [{"messages": messages}]}
    locator = str(pi_call(Pi(home, cwd=CWD), "subagent", {}, details=details, usage={"input": 7}).path)
    assert (edits(home, locator), rows(home, locator, "usage", "model", "fresh")) == (ONE_LINE, [("small", 7)])


def test_a_vscode_subagents_work_is_read_from_the_panel_and_the_parents_only_once(home):
    def shown(call_id, **fields):
        return {"kind": "toolInvocationSerialized", "toolCallId": call_id, "toolId": call_id, **fields}

    def group(name):
        return {"kind": "textEditGroup", "uri": {"path": f"{CWD}/{name}"}, "edits": [[{"text": "x\n"}]]}

    def terminal(code):
        return {
            "command": "make",
            "terminalCommandState": {"exitCode": code},
            "terminalCommandOutput": {"text": BROKEN},
        }

    calls = [
        ("runSubagent", {"prompt": "Mend it"}, "Mended"),
        ("create_file", {"filePath": f"{CWD}/own.py", "content": "x"}, "Done"),
        ("run_in_terminal", {"command": "make"}, "fine"),
    ]
    parts = [
        shown("runSubagent", toolSpecificData={"kind": "subagent"}),
        group("a.py"),
        shown("inner", subAgentInvocationId="runSubagent", toolSpecificData=terminal(2)),
        group("own.py"),
        shown("run_in_terminal", toolSpecificData=terminal(0)),
    ]
    locator = vscode.write_session(home, ID, [vscode_turn(calls, *parts)])
    assert edits(home, locator) == [("a.py", "edit", 1, 0), ("own.py", "write", 1, 0)]
    assert runs(home, locator) == [("make", 2, True, BROKEN), ("make", 0, False, "fine")]


def test_droid_stores_each_files_part_of_a_patch_even_if_another_failed(home):
    files = [
        {"file_path": "a.py", "display_operation": "update", "diff": DIFF, "moved_to": "b.py"},
        {"file_path": "c.py", "display_operation": "update", "error": "No such text"},
        {"file_path": "d.py", "display_operation": "create", "content": "x\ny\n"},
        {"file_path": "e.py", "display_operation": "delete"},
    ]
    asked = {"input": "*** Begin Patch\n*** Update File: c.py\n-x\n*** End Patch"}
    turns = droid_call("ApplyPatch", asked, json.dumps({"success": True, "files": files}))
    made = [("b.py", "edit", 1, 1), ("d.py", "write", 2, 0), ("e.py", "delete", 0, 0)]
    assert edits(home, droid.write_session(home, ID, turns)) == made


def test_a_droid_script_counts_only_by_the_calls_that_it_made(home):
    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch"
    start, end = droid_call("Script", {"input": f"{{}}\nawait tools.ApplyPatch(`{patch}\n`)"}, "Done")
    inner = droid_call("ApplyPatch", {"input": patch}, "Done") + droid_call("Execute", {"command": "ls"}, "a.py")
    for record in inner:
        record["message"]["visibility"] = "user_only"
    locator = droid.write_session(home, ID, [start, *inner, end])
    assert (edits(home, locator), runs(home, locator)) == ([("a.py", "write", 1, 0)], [("ls", None, False, "a.py")])


def test_cline_creates_a_missing_file_whatever_it_was_asked_to_replace(home):
    report = json.dumps({"result": "File created successfully at: a.py", "success": True})
    turns = cline_call("editor", {"path": "a.py", "old_text": "x", "new_text": "x\ny"}, report)
    assert edits(home, cline.write_session(home, ID, turns)) == [("a.py", "write", 2, 0)]


def openclaw_call(name, arguments, details, *nested):
    return [
        openclaw.message("assistant", [{"type": "toolCall", "id": "c", "name": name, "arguments": arguments}]),
        *nested,
        openclaw.message("toolResult", "Done", toolCallId="c", toolName=name, details=details),
    ]


@pytest.mark.parametrize(
    ("name", "arguments", "details", "made"),
    [
        ("write", WRITE, {"changed": True, "patch": DIFF}, ONE_LINE),
        ("write", WRITE, {"changed": False}, []),
        ("apply_patch", {"input": "*** Begin Patch\n*** Update File: a.py\n x"}, {"summary": {"modified": []}}, []),
    ],
)
def test_openclaw_says_whether_a_file_changed(home, name, arguments, details, made):
    assert edits(home, openclaw.write_session(home, ID, openclaw_call(name, arguments, details))) == made


def test_openclaw_stores_the_calls_of_a_script_beside_it(home):
    def nested(name, arguments, output="", failed=False, **details):
        result = {"content": [{"type": "text", "text": output}], "details": details}
        call = {"toolCallId": name, "toolName": name, "input": arguments, "result": result, "isError": failed}
        kind = "openclaw.nested-tool.v1"
        return openclaw.message("custom", "", customType=kind, details={**call, "parentToolCallId": "c"})

    calls = [
        nested("write", WRITE, patch=DIFF),
        nested("write", WRITE, changed=False),
        nested("write", WRITE, failed=True),
        nested("exec", {"command": "make"}, BROKEN, exitCode=2),
        nested("exec", {"command": "make all"}, "Output omitted"),
        nested("exec", {"command": "make test"}, status="running", sessionId="p"),
        nested("process", {}, "Fine", status="completed", sessionId="p", exitCode=0),
    ]
    locator = openclaw.write_session(home, ID, openclaw_call("exec", {"code": "go()"}, {}, *calls))
    assert edits(home, locator) == ONE_LINE
    assert runs(home, locator) == [("make", 2, True, BROKEN), ("make test", 0, False, "Fine")]
