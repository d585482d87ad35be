import json
import sys

import pytest

from sources.reading import (
    CHAT,
    abandoned,
    children,
    find,
    injected,
    quoted,
    read,
    results,
    resume,
    speech,
    stamps,
    usage,
)
from stores.hermes import call, database_path, result, write_session
from stores.writing import CWD, START, database, execute, write_json

SUMMARY = "[CONTEXT COMPACTION] So far"
COMPACTED, UNDONE = {"active": 0, "compacted": 1}, {"active": 0, "compacted": 0}


def row(role, content, at, **flags):
    return {"role": role, "content": content, "timestamp": START + at, **flags}


def test_a_compaction_loses_nothing_and_repeats_nothing(home):
    turns = [
        row("user", "Start", 0, **COMPACTED),
        {**call("terminal", "c", command="make"), "timestamp": START + 1, **COMPACTED},
        {**result("c", output="long"), "timestamp": START + 2, **COMPACTED},
        row("user", "continue", 3, **COMPACTED),
        row("user", "continue", 4, **COMPACTED),
        row("user", "Start", 0),
        {**call("terminal", "c", command="make"), "timestamp": START + 1},
        {**result("c", output="[pruned]"), "timestamp": START + 2},
        row("user", SUMMARY, 9),
        row("user", "continue", 9.000001),
        row("user", "continue", 20),
    ]
    transcript = read(home, write_session(home, "a", turns))
    assert [text for _, text in speech(transcript)] == ["Start", "continue", "continue", "continue"]
    assert (injected(transcript), len(results(transcript))) == ([SUMMARY], 1)


def test_copies_of_copies_are_dropped_but_a_childs_own_are_kept(home):
    turns = [
        row("user", SUMMARY, 0, **COMPACTED),
        row("user", "continue", 0.000001, **COMPACTED),
        row("user", "continue", 0.000002, **COMPACTED),
        row("user", SUMMARY + " and since", 9, **COMPACTED),
        row("user", "continue", 9.000001, **COMPACTED),
        row("user", "continue", 9.000001),
    ]
    assert speech(read(home, write_session(home, "a", turns))) == [("user", "continue")] * 2


def test_undone_turns_are_abandoned_even_through_a_copy(home):
    turns = [
        row("user", "Kept", 0, **COMPACTED),
        row("user", "Regretted", 1, **COMPACTED),
        row("user", SUMMARY, 9),
        row("user", "Regretted", 9.000001, **UNDONE),
        row("assistant", "Gone too", 10, **UNDONE),
    ]
    transcript = read(home, write_session(home, "a", turns))
    assert (speech(transcript), abandoned(transcript)) == ([("user", "Kept")], ["Regretted", "Gone too"])


@pytest.mark.parametrize(
    "stored",
    [
        f"[PRIOR CONTEXT: old]\nCount cups\n\n[END OF PRIOR CONTEXT: summary below]\n\n{SUMMARY}",
        f"{SUMMARY}\n\n--- END OF CONTEXT SUMMARY ---\n\nCount cups",
        '[IMPORTANT: The user has invoked the "tea" skill]\nBoil.\nSaid alongside the skill invocation: Count cups',
        "[System note: the gateway restarted [twice]]\n\nCount cups",
        "Count cups\n\n--- Attached Context ---\nthe file",
        "Count cups\n\n[Image attached at: /tmp/a.png]\n[screenshot]",
        "\0json:" + json.dumps([{"type": "text", "text": "Count cups"}, {"type": "image_url", "image_url": "data:"}]),
    ],
)
def test_wrappers_are_taken_off_a_prompt(home, stored):
    assert speech(read(home, write_session(home, "a", [("user", stored)]))) == [("user", "Count cups")]


def test_notices_are_flagged_and_other_roles_skipped(home):
    notices = ["[ASYNC DELEGATION done]\nFour", "[System: go on]", '[IMPORTANT: The user has invoked the "tea" skill]']
    transcript = read(home, write_session(home, "a", [("system", "Rules"), *(("user", it) for it in notices)]))
    assert [(event.text, event.injected) for event in transcript.events] == [(notice, True) for notice in notices]


def test_errors_are_read_from_the_result(home):
    hinted = {**result("d"), "content": '{"exit_code": 1}\n\n[A hint for the model]'}
    turns = [
        call("terminal", "a"),
        result("a", exit_code=3, error=None),
        call("read_file", "b"),
        result("b", error="No"),
    ]
    turns += [call("terminal", "c"), result("c", exit_code=0, error=None), call("terminal", "d"), hinted]
    outcomes = [outcome[2:] for outcome in results(read(home, write_session(home, "a", turns)))]
    assert outcomes == [(True, 3), (True, None), (False, 0), (True, 1)]


def test_only_a_delegate_is_a_subagent_and_children_inherit_the_folder(home):
    parent = write_session(home, "a", [call("delegate_task", "c", goal="Count cups")])
    compacted = write_session(home, "b", CHAT, cwd=None, parent_session_id="a")
    branch = write_session(home, "c", CHAT, cwd=None, parent_session_id="b", model_config={"_branched_from": "b"})
    delegate = write_session(home, "d", [("user", "Count cups")], cwd=None, parent_session_id="a", source="subagent")
    loop = write_session(home, "e", CHAT, cwd=None, parent_session_id="e")
    sessions = [read(home, locator).session for locator in (compacted, branch, delegate, loop)]
    assert [(it.subagent, it.parent, it.origin, it.cwd) for it in sessions] == [
        (False, "", "a", CWD),
        (False, "", "b", CWD),
        (True, "a", "", CWD),
        (False, "", "e", ""),
    ]
    assert children(read(home, parent)) == ["d"]


def test_tokens_by_model_replace_the_sessions_totals(home):
    transcript = read(home, write_session(home, "a", CHAT, model="small", input_tokens=9, output_tokens=2))
    assert usage(transcript) == [("small", 9, 2, 0, 0)]
    by_model = "SELECT 'a' AS session_id, 'small' AS model, 5 AS input_tokens UNION SELECT 'a', 'tall', 4"
    execute(database_path(home), f"CREATE TABLE session_model_usage AS {by_model}")
    assert usage(transcript) == [("small", 5, 0, 0, 0), ("tall", 4, 0, 0, 0)]


def test_an_undo_changes_the_stamp(home):
    locator = write_session(home, "a", CHAT)
    before = stamps(home)[locator]
    execute(database_path(home), "UPDATE messages SET active = 0")
    assert stamps(home)[locator] != before


def test_broken_rows_cost_only_what_is_broken(home):
    turns = [("user", "\0json:{"), CHAT[0], {"role": "assistant", "content": CHAT[1][1], "tool_calls": "["}]
    transcript = read(home, write_session(home, "a", turns))
    assert (speech(transcript), transcript.session.broken) == (CHAT, 2)


def test_the_least_schema_is_enough(home):
    schema = """CREATE TABLE sessions (id); CREATE TABLE messages (id, session_id, role, content);
        INSERT INTO sessions VALUES ('a b'); INSERT INTO messages VALUES (1, 'a b', 'user', 'Hello')"""
    with database(database_path(home), schema):
        [locator] = stamps(home)
    transcript = read(home, locator)
    assert (speech(transcript), resume(transcript)) == ([("user", "Hello")], None)
    assert (locator[-6:], transcript.session.address) == ("#a%20b", "dejavu://hermes/a%20b")


def test_profiles_and_the_variable(home):
    folder = home / ".hermes/profiles/work"
    usual, work = write_session(home, "a", CHAT), write_session(home, "b", CHAT, path=folder / "state.db")
    assert list(stamps(home)) == [usual, work]
    assert list(stamps(home, HERMES_HOME=folder)) == [work]
    elsewhere = f"HERMES_HOME={quoted(home / '.hermes')} " if sys.platform == "win32" else ""
    assert resume(read(home, usual)) == f"{elsewhere}hermes --resume a"
    assert resume(read(home, work)) == f"HERMES_HOME={quoted(folder)} hermes --resume b"


def test_a_session_that_is_only_a_json_file(home):
    call = {"id": "c", "function": {"name": "delegate_task", "arguments": "{}"}}
    messages = [*({"role": role, "content": text} for role, text in CHAT), {"role": "assistant", "tool_calls": [call]}]
    path = write_json(home / ".hermes/sessions/session_a.json", {"session_id": "a", "messages": messages})
    transcript = read(home, find(home, "kettle")[0]["address"])
    assert (speech(transcript), transcript.session.locator, resume(transcript)) == (CHAT, path, None)
    locator = write_session(home, "a", CHAT)
    assert [hit["path"] for hit in find(home, "kettle")] == [locator]
