import json

from sources.reading import CHAT, children, find, quoted, read, results, resume, search, speech, stamps, usage
from stores.droid import message, write_session

FIRST, SECOND = (f"{digit * 8}-0000-4000-8000-000000000000" for digit in "ab")
EVERYWHERE = "dialogue,commands,output,thinking"


def use(call_id, name="Execute"):
    return {"type": "tool_use", "id": call_id, "name": name, "input": {"command": "make"}}


def answer(call_id, text, failed=False):
    return {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": failed}


def test_reminders_and_text_for_the_model_are_never_visible(home):
    turns = [
        message("user", "unseen context", visibility="llm_only"),
        message("user", "unseen", hiddenFromUserViews=True),
        message("assistant", "unseen", isUserVisible=False),
        message("user", "<system-notification>unseen"),
        message("user", "<system-reminder>a </system-reminder> tag, unseen</system-reminder>", "Typed beside it"),
        message("user", "<system-reminder>unseen</system-reminder>\nTyped after it"),
        ("user", "What is a <system-reminder>?"),
    ]
    transcript = read(home, write_session(home, FIRST, turns))
    assert [it.text for it in transcript.events] == [
        "Typed beside it",
        "Typed after it",
        "What is a <system-reminder>?",
    ]
    assert transcript.events[0].ref == {"line": 6, "block": 1}
    assert search(home, "unseen", EVERYWHERE) == []


def test_other_injected_text_is_searchable_but_no_event(home):
    run = json.dumps({"type": "bash_result", "command": "uptime", "stdout": "nine days"})
    locator = write_session(home, FIRST, [("user", "# AGENTS.md instructions: be brief"), message("user", run, "Hi")])
    assert [event.text for event in read(home, locator).events] == ["Hi"]
    assert search(home, "be brief") == search(home, "nine days", "output") == [locator]
    assert find(home, "brief") == []


def test_exit_status(home):
    failed, passed = "Error: Command failed (exit code: 3)\nno", "ok\n\n[Process exited with code 0]"
    turns = [message("assistant", use("a"), use("b")), message("user", answer("a", failed, True), answer("b", passed))]
    transcript = read(home, write_session(home, FIRST, turns))
    assert results(transcript) == [("Execute", failed, True, 3), ("Execute", passed, False, 0)]


def test_a_compaction_continues_a_session_and_counts_only_its_own_tokens(home):
    first = write_session(home, FIRST, CHAT, tokens={"inputTokens": 100, "outputTokens": 10})
    turns = [{"type": "compaction_state", "summaryText": "So far", "removedCount": 2}, *CHAT]
    second = write_session(home, SECOND, turns, parent=FIRST, tokens={"inputTokens": 130, "outputTokens": 14})
    transcript = read(home, second)
    summary, session = transcript.events[0], transcript.session
    assert (summary.text, summary.ref) == ("[Compaction summary of 2 earlier messages]\n\nSo far", None)
    assert (session.origin, session.subagent, session.title) == (FIRST, False, "")
    assert usage(read(home, first), transcript) == [("small", 100, 10, 0, 0), ("small", 30, 4, 0, 0)]


def test_a_subagent_is_linked_both_ways(home):
    task = "# Task Tool Invocation\n---BEGIN TASK FROM PARENT AGENT---\nCount cups\n---END TASK FROM PARENT AGENT---"
    parent = write_session(home, FIRST, [message("assistant", use("t", "Task"))])
    child = read(home, write_session(home, SECOND, [("user", task)], callingSessionId=FIRST, callingToolUseId="t"))
    assert children(read(home, parent)) == [SECOND]
    assert (child.session.subagent, child.session.parent, speech(child)) == (True, FIRST, [("user", "Count cups")])


def test_the_older_layout(home):
    locator = write_session(home, FIRST, CHAT, cwd=None, title="Why is", sessionTitle="Cold kettle")
    [hit] = find(home, "kettle")
    assert (hit["path"], hit["project"], hit["title"]) == (locator, "~", "Cold kettle")


def test_the_variable_stands_for_home(home):
    write_session(home, FIRST, CHAT)
    moved = write_session(home / "other", SECOND, CHAT)
    assert list(stamps(home, FACTORY_HOME_OVERRIDE="other")) == [moved]
    command = resume(read(home, moved, FACTORY_HOME_OVERRIDE="other"))
    assert command == f"FACTORY_HOME_OVERRIDE={quoted(home / 'other')} droid --resume {SECOND}"


def test_a_copy_outside_any_store_is_not_taken_for_pi(home):
    locator = write_session(home, FIRST, [message("user", "unseen", visibility="llm_only"), *CHAT])
    with open(locator, "rb") as file:
        (home / "copy.jsonl").write_bytes(file.read())
    assert read(home, str(home / "copy.jsonl")).session.source == "droid"
