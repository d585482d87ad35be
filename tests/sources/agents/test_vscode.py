import json

import pytest

from sources.reading import CHAT, abandoned, find, injected, read, results, speech, stamps, usage
from stores.vscode import request, write_log, write_session
from stores.writing import write_json


def terminal(command, status):
    data = {"commandLine": {"original": command}, "terminalCommandState": {"exitCode": status}}
    return {
        "kind": "toolInvocationSerialized",
        "toolId": "run_in_terminal",
        "toolCallId": "t",
        "toolSpecificData": data,
    }


def test_calls_come_from_the_models_side_and_exit_codes_from_the_panel(home):
    calls = [
        {"id": "one", "name": "run_in_terminal", "arguments": json.dumps({"command": "make"})},
        {"id": "two", "name": "create_file", "arguments": json.dumps({"filePath": "a.py", "content": "x"})},
    ]
    tree = {"node": {"children": [{"text": "no"}, {"text": "rule", "lineBreakBefore": True}]}}
    outputs = {
        "one": {"content": [{"value": tree}]},
        "two": {"content": [{"value": "The user cancelled the tool call."}]},
    }
    rounds = [{"response": "Trying.", "toolCalls": calls}, {"response": "It fails."}]
    metadata = {"toolCallRounds": rounds, "toolCallResults": outputs}
    result = {"metadata": metadata, "usage": {"promptTokens": 9, "completionTokens": 4}}
    turn = request("Build it", "Trying.", terminal("make", 2), result=result, modelId="copilot/one")
    transcript = read(home, write_session(home, "a", [turn]))
    assert speech(transcript) == [("user", "Build it"), ("assistant", "Trying."), ("assistant", "It fails.")]
    assert [it[1:] for it in results(transcript)] == [
        ("no\nrule", True, 2),
        ("The user cancelled the tool call.", True, None),
    ]
    assert usage(transcript) == [("one", 9, 4, 0, 0)]


def test_a_stopped_reply_is_read_from_the_panel(home, cli):
    parts = [
        {"kind": "thinking", "value": "Hm"},
        "See ",
        {"kind": "inlineReference", "inlineReference": {"path": "/work/app/a.py"}},
        {"kind": "textEditGroup", "uri": {"path": "/work/app/a.py"}, "edits": [[{"text": "x\ny"}]]},
        {"kind": "toolInvocationSerialized", "toolId": "search", "invocationMessage": "Searching"},
        terminal("make", 0),
    ]
    turns = [
        request("Fix it", *parts, result={"errorDetails": {"message": "Canceled"}}),
        request("Go", confirmation="Yes"),
    ]
    path = write_session(home, "a", turns)
    transcript = read(home, path)
    assert (speech(transcript), injected(transcript)) == (
        [("user", "Fix it"), ("assistant", "See `a.py`")],
        ["Canceled", "Go"],
    )
    assert [it["added"] for it in cli("overview", path, "--json").json["files"]] == [2]


def test_a_log_is_replayed_and_keeps_what_was_undone(home):
    changes = [
        {"kind": 1, "k": ["customTitle"], "v": "Kettle"},
        {"kind": 2, "k": ["requests"], "v": [request("Teal", "Tea")], "i": 1},
        {"kind": 2, "k": ["requests", 1, "response"], "v": [{"value": "Teal it is"}], "i": 0},
        {"kind": 3, "k": ["requests", 1, "result"]},
        {"kind": 1, "k": ["requests", 7, "result"], "v": {}},
    ]
    write_session(home, "a", CHAT)
    path = write_log(home, "a", [*CHAT, ("user", "Mauve")], changes=changes)
    transcript = read(home, path)
    assert speech(transcript) == [*CHAT, ("user", "Teal"), ("assistant", "Teal it is")]
    assert (abandoned(transcript), transcript.session.title, transcript.session.broken) == (["Mauve"], "Kettle", 1)
    assert list(stamps(home)) == [path]


@pytest.mark.parametrize(
    ("uri", "folder"),
    [
        ("file:///c%3A/my%20app", "C:\\my app"),
        ("file://host/share/app", "\\\\host\\share\\app"),
        ("vscode-remote://ssh-remote%2Bbox/srv/app", "/srv/app"),
    ],
)
def test_the_workspaces_folder_is_the_project(home, uri, folder):
    write_session(home, "a", CHAT, workspace={"folder": uri})
    assert find(home, "kettle")[0]["project"] == folder


def test_a_workspace_of_several_folders_counts_with_its_first_and_reopens_whole(home, cli):
    write_json(home / "all.code-workspace", {"folders": [{"path": "shop"}]})
    write_session(home, "a", CHAT, workspace={"workspace": (home / "all.code-workspace").as_uri()})
    [hit] = find(home, "kettle")
    assert (hit["project"], "--file-uri=file://" in hit["openCommand"]) == ("shop", True)
    refusal = cli("resume", "kettle", "--anywhere").err
    assert hit["openCommand"] in refusal and "--in AGENT" in refusal
