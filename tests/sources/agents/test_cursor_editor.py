import json
import sqlite3
from contextlib import closing

import pytest

from sources.reading import CHAT, abandoned, find, injected, read, results, speech, stamps, usage
from stores.cursor import editor_database, put, write_editor_chat, write_session
from stores.writing import CWD, iso, write_json

TOKEN = "ghp_" + "Zq7Lm2Xc9Vb4Nn8Kk1Jj5Hh3Gg6Ff0DdSsAa"


def tool(name, result=None, **fields):
    return {"type": 2, "toolFormerData": {"name": name, "status": "completed", "result": json.dumps(result), **fields}}


def test_tools_answers_and_tokens(home, cli):
    question = {"questions": [{"id": "q", "options": [{"id": "t", "label": "Teal"}]}]}
    old = "".join(f"line {number}\n" for number in range(20))
    put(editor_database(home), **{"composer.content.a": old, "composer.content.b": old.replace("line 9", "nine")})
    versions = {"beforeContentId": "composer.content.a", "afterContentId": "composer.content.b"}
    turns = [
        {"type": 1, "text": "Paint it", "images": [{}]},
        {"type": 1, "text": "A task ended", "isSimulatedMsg": True},
        {"type": 2, "modelInfo": {"modelName": "one"}, "tokenCount": {"inputTokens": 9, "outputTokens": 4}},
        tool("run_terminal_cmd", {"output": "no rule", "exitCodeV2": 2}, rawArgs='{"command": "make"}'),
        tool("edit_file_v2", versions, params='{"relativeWorkspacePath": "a.py"}'),
        tool("edit_file_v2", {"afterContentId": "composer.content.a"}, params='{"targetFile": "b.py"}'),
        tool("write", userDecision="rejected", rawArgs='{"path": "c.py", "contents": "x"}'),
        tool("todo_write", {"finalTodos": [{"content": "Dry it", "status": "pending"}]}),
        tool(
            "ask_question", {"answers": [{"questionId": "q", "selectedOptionIds": ["t"]}]}, rawArgs=json.dumps(question)
        ),
        tool("create_plan", rawArgs='{"plan": "Two coats"}'),
    ]
    locator = write_editor_chat(home, "a", turns, trackedGitRepos=[{"branches": [{"branchName": "paint"}]}])
    transcript = read(home, locator)
    assert speech(transcript) == [("user", "Paint it"), ("user", "Teal"), ("assistant", "Two coats")]
    assert (injected(transcript), usage(transcript)) == (["A task ended"], [("one", 9, 4, 0, 0)])
    assert results(transcript)[0] == ("run_terminal_cmd", "no rule", True, 2)
    overview = cli("overview", locator, "--json").json
    assert sorted((it["path"], it["added"], it["removed"]) for it in overview["files"]) == [
        ("a.py", 1, 1),
        ("b.py", 20, 0),
    ]
    assert (overview["todos"][0]["text"], overview["session"]["branch"]) == ("Dry it", "paint")


def test_a_bubble_that_the_chat_no_longer_lists_was_rewound(home):
    locator = write_editor_chat(home, "a", CHAT)
    put(editor_database(home), **{"bubbleId:a:x": {"type": 1, "text": "Mauve", "createdAt": iso(2e9)}})
    transcript = read(home, locator)
    assert (speech(transcript), abandoned(transcript)) == (CHAT, ["Mauve"])


def test_a_chat_that_the_cli_also_holds_is_listed_once(home):
    write_session(home, "a", CHAT)
    locator = write_editor_chat(home, "a", CHAT)
    assert [hit["path"] for hit in find(home, "kettle")] == [locator]


def test_an_older_chat_is_placed_by_the_workspace_that_lists_it(home):
    workspace = editor_database(home, "workspaceStorage/w")
    put(workspace, "ItemTable", **{"composer.composerData": {"allComposers": [{"composerId": "a"}]}})
    write_json(workspace.with_name("workspace.json"), {"folder": f"file://{CWD}"})
    assert read(home, write_editor_chat(home, "a", CHAT, cwd=None)).session.cwd == CWD
    turns = [{"type": 1, "text": "Hello", "workspaceUris": ["file:///work/other"]}]
    assert read(home, write_editor_chat(home, "b", turns, cwd=None)).session.cwd == "/work/other"


def test_the_oldest_chats_are_tabs_of_a_workspace(home):
    workspace = editor_database(home, "workspaceStorage/w")
    tab = {"tabId": "a", "chatTitle": "Kettle", "bubbles": [{"type": role, "text": text} for role, text in CHAT]}
    put(workspace, "ItemTable", **{"workbench.panel.aichat.view.aichat.chatdata": {"tabs": [tab]}})
    [locator] = stamps(home)
    assert speech(read(home, locator)) == CHAT


@pytest.mark.parametrize("key", ["composerData:b", "bubbleId:b:b900"])
def test_a_malformed_value_costs_its_chat_and_is_reported(home, cli, key):
    good, bad = write_editor_chat(home, "a", CHAT), write_editor_chat(home, "b", [("user", "Tea")])
    put(editor_database(home), **{key: "{torn"})
    found = cli("search", "kettle", "--json").json
    assert [[it["path"] for it in found[name]] for name in ("matches", "skippedStores")] == [[good], [bad]]


def test_a_locked_database_is_reported(home, cli, monkeypatch):
    monkeypatch.setattr("dejavu._base.readonly._BUSY_SECONDS", 0)
    write_editor_chat(home, "a", CHAT)
    with closing(sqlite3.connect(editor_database(home))) as editor:
        editor.execute("BEGIN EXCLUSIVE")
        assert "locked" in cli("search", "kettle").err


def test_the_editors_own_credentials_are_never_read(home, cli):
    write_editor_chat(home, "a", CHAT)
    put(editor_database(home), "ItemTable", **{"cursorAuth/accessToken": TOKEN})
    assert cli("secrets", "--json").json["findings"] == []
    assert cli("scrub", "--all", "--pattern", TOKEN, "--dry-run", "--json").json["remaining"] == []
