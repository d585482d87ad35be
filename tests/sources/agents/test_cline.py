import json

import pytest

from sources.reading import CHAT, find, injected, read, results, resume, search, speech, usage
from stores.cline import message, write_session, write_task


def call(name, **arguments):
    return {"type": "tool_use", "id": name, "name": name, "input": arguments}


def result(name, content, **fields):
    return {"type": "tool_result", "tool_use_id": name, "name": name, "content": content, **fields}


def test_the_dialogue_is_told_from_what_cline_adds(home):
    attached = [{"type": "file", "path": "a.txt", "content": "Its text"}, {"type": "image"}]
    turns = [
        message("user", '<mode_notice>Now act</mode_notice>\n<user_input mode="act">Paint it</user_input>', *attached),
        message("user", "[SYSTEM] Go on"),
        message("user", "So far", metadata={"kind": "compaction_summary"}),
        message("assistant", {"type": "thinking", "thinking": "Hm"}, call("ask_question", question="Colour?")),
        message("user", result("ask_question", "Teal")),
        message("assistant", call("submit_and_exit", summary="Painted")),
    ]
    transcript = read(home, write_session(home, "17_a", turns))
    assert speech(transcript) == [("user", "Paint it"), ("user", "Teal"), ("assistant", "Painted")]
    assert injected(transcript) == ["[SYSTEM] Go on", "[Compaction summary]\n\nSo far"]
    assert resume(transcript) == "cline --id 17_a"


def test_commands_edits_and_tokens(home, cli):
    failed = [{"result": "no rule", "error": "Command exited with code 2", "success": False}]
    metrics = {"inputTokens": 100, "outputTokens": 5, "cacheReadTokens": 70}
    calls = call("run_commands", commands=["make"]), call("editor", path="/work/app/a.py", new_text="x\ny")
    turns = [
        CHAT[0],
        message("assistant", *calls, modelInfo={"id": "one"}, metrics=metrics),
        message("user", result("run_commands", failed), result("editor", '{"result": "Made", "success": true}')),
    ]
    path = write_session(home, "17_a", turns)
    transcript = read(home, path)
    assert results(transcript) == [("run_commands", "no rule", True, 2), ("editor", "Made", False, None)]
    assert usage(transcript) == [("one", 30, 5, 70, 0)]
    overview = cli("overview", path, "--json").json
    assert ([it["added"] for it in overview["files"]], [it["command"] for it in overview["failures"]]) == (
        [2],
        ["make"],
    )


def test_a_subagent_belongs_to_the_session_in_whose_folder_it_lies(home):
    session = read(home, write_session(home, "17_a", CHAT, name="agent_1")).session
    assert (session.subagent, session.parent, session.address) == (True, "17_a", "dejavu://cline/17_a/agent_1")


def test_an_older_task_has_its_tools_as_tags(home):
    details = "<environment_details>\n# Current Working Directory (/work/app) Files\na.py</environment_details>"
    write = "<write_to_file>\n<path>a.py</path>\n<content>\n<b>x</b>\n</content>\n</write_to_file>"
    refusal = (
        "The user denied this operation.\nThe user provided the following feedback:\n<feedback>\nUse b.py\n</feedback>"
    )
    messages = [
        message("user", "<task>\nPaint it\n</task>", details, {"type": "image"}),
        message("assistant", f"<thinking>Hm</thinking>\nWriting.\n{write}"),
        message("user", "[write_to_file for 'a.py'] Result:", refusal),
        message("assistant", "<execute_command><command>make</command></execute_command>"),
        message("user", "[execute_command for 'make'] Result:\nCommand failed with exit code 2.\nno rule"),
        message("assistant", {"type": "thinking", "thinking": "So"}, call("read_file", path="b.py")),
        message("user", result("read_file", "<task>Not typed</task>")),
        message("assistant", "<attempt_completion><result>Painted"),
    ]
    request = {"say": "api_req_started", "text": json.dumps({"tokensIn": 9, "tokensOut": 4, "cacheReads": 2})}
    path = write_task(home, messages, [request])
    transcript = read(home, path)
    said = [("user", "Paint it"), ("assistant", "Writing."), ("user", "Use b.py"), ("assistant", "Painted")]
    assert speech(transcript) == said
    assert next(it.input for it in transcript.events if it.kind == "tool_call") == {
        "path": "a.py",
        "content": "<b>x</b>",
    }
    assert [it[2:] for it in results(transcript)] == [(True, None), (True, 2), (False, None)]
    assert usage(transcript) == [("", 9, 4, 2, 0)]
    assert search(home, "Working Directory") == [path]
    [hit] = find(home, "paint")
    assert ("resume" in hit, hit["openCommand"].endswith("code .")) == (False, True)


def test_a_task_that_is_no_list_is_reported(home, cli):
    path = write_task(home, {})
    assert [it["path"] for it in cli("search", "paint", "--json").json["skippedStores"]] == [path]


@pytest.mark.parametrize(("primary", "folder"), [("shop", "/work/my shop (old)"), ("unlisted", "")])
def test_a_task_in_several_folders_belongs_to_the_primary_one(home, primary, folder):
    roots = "# Workspace Roots\n- barn: /work/barn (none)\n- shop: /work/my shop (old) (git)"
    details = f"<environment_details>\n{roots}\n\n# Current Working Directory (Primary: {primary}) Files\n"
    assert read(home, write_task(home, [message("user", "<task>Go</task>", details)])).session.cwd == folder
