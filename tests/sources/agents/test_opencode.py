import os
import sqlite3
from contextlib import closing

import pytest

from dejavu._base.errors import UnreadableError
from dejavu._sessions.locate import locate
from dejavu._sources.agents.opencode.changes import WATCHED_SESSIONS
from sources.reading import (
    CHAT,
    abandoned,
    children,
    environment,
    find,
    injected,
    quoted,
    read,
    results,
    resume,
    search,
    speech,
    stamps,
    usage,
)
from stores import opencode
from stores.opencode import message_id, part_id, tool, write_session, write_stored_session, write_v2_session
from stores.writing import START, database, execute, write_json, write_text

version_1 = pytest.mark.parametrize("write", [write_session, write_stored_session])
any_version = pytest.mark.parametrize("write", [write_session, write_stored_session, write_v2_session])
TOKENS = {"input": 100, "output": 20, "reasoning": 5, "cache": {"read": 7, "write": 3}}


def text(words, **flags):
    return {"type": "text", "text": words, **flags}


@version_1
def test_each_part_is_an_event_with_its_own_ref(home, write):
    prompt = [text("Look"), text("contents of notes", synthetic=True), {"type": "file", "filename": "notes.txt"}]
    reply = [{"type": "step-start"}, {"type": "reasoning", "text": "Hm"}, tool("read", "c1", {"filePath": "a"}, "x")]
    turns = [
        {"role": "user", "summary": {"diffs": []}, "parts": prompt},
        {"role": "assistant", "parts": reply},
        {"role": "user", "parts": [{"type": "subtask", "command": "review", "prompt": "Check it"}]},
        {"role": "user", "parts": [{"type": "compaction"}]},
        {"role": "assistant", "summary": True, "parts": [text("So far")]},
        {"role": "assistant", "error": {"name": "APIError", "data": {"message": "Overloaded"}}},
    ]
    transcript = read(home, write(home, "ses_a", turns))
    assert [(event.kind, event.text, event.injected, event.note) for event in transcript.events] == [
        ("user", "Look", False, ""),
        ("user", "contents of notes", True, ""),
        ("user", "[file: notes.txt]", False, "attachment"),
        ("thinking", "Hm", False, ""),
        ("tool_call", "", False, ""),
        ("tool_result", "x", False, ""),
        ("user", "[subtask /review]", False, ""),
        ("user", "Check it", True, ""),
        ("user", "So far", True, "compaction"),
        ("assistant", "Overloaded", True, ""),
    ]
    assert transcript.events[5].ref == {"partId": part_id("ses_a", 1, 2), "messageId": message_id("ses_a", 1)}


@version_1
def test_tools_report_their_true_outcome(home, write):
    parts = [
        tool("bash", "c1", {}, "boom", exit=2),
        tool("bash", "c2", {}, "killed", exit=None),
        tool("read", "c3", {}, "No such file", "error"),
        tool("task", "c4", {}, "done", sessionId="ses_child"),
        tool("bash", "c5", {}, "", "running"),
    ]
    transcript = read(home, write(home, "ses_a", [{"role": "assistant", "parts": parts}]))
    assert results(transcript) == [
        ("bash", "boom", True, 2),
        ("bash", "killed", True, None),
        ("read", "No such file", True, None),
        ("task", "done", False, None),
    ]
    assert children(transcript) == ["ses_child"]


def test_version_2_rows(home):
    state = {"status": "completed", "input": {"command": "make"}, "content": [text("no")], "metadata": {"exit": 1}}
    turns = [
        {"type": "user", "text": "Build", "files": [{"name": "log.txt", "data": "c2VjcmV0"}]},
        {"type": "assistant", "content": [text("Yes"), {"type": "tool", "id": "c1", "name": "shell", "state": state}]},
        {"type": "shell", "command": "uptime", "output": {"output": "nine days"}},
        {"type": "synthetic", "text": "A notice"},
        {"type": "system", "text": "Rules"},
        {"type": "compaction", "status": "completed", "summary": "So far"},
        {"type": "assistant", "content": [], "parts": [text("From a row of its own")]},
    ]
    locator = write_v2_session(home, "ses_a", turns, fork_session_id="ses_first")
    transcript = read(home, locator)
    assert speech(transcript) == [("user", "Build"), ("assistant", "Yes"), ("assistant", "From a row of its own")]
    assert injected(transcript) == ["A notice", "So far"]
    assert results(transcript) == [("shell", "no", True, 1)]
    assert transcript.events[0].ref == {"sessionMessageId": message_id("ses_a", 0)}
    assert transcript.events[3].ref == {"sessionMessageId": message_id("ses_a", 1), "item": 1}
    assert transcript.session.origin == "ses_first"
    assert search(home, "nine days", "output") == [locator]
    assert search(home, "c2VjcmV0", "dialogue,commands,output") == []


@any_version
def test_a_subagent_knows_its_parent_and_loses_its_lead_in(home, write):
    turns = [("user", "You are a subagent spawned by another session.\nCount the cups")]
    session = read(home, write(home, "ses_b", turns, parent_id="ses_a")).session
    assert (session.subagent, session.parent, session.opening) == (True, "ses_a", "Count the cups")


@any_version
def test_reverted_turns_are_abandoned(home, write):
    turns = [*CHAT, ("user", "Never mind"), ("assistant", "Fine")]
    transcript = read(home, write(home, "ses_a", turns, revert={"messageID": message_id("ses_a", 2)}))
    assert (speech(transcript), abandoned(transcript)) == (CHAT, ["Never mind", "Fine"])


def test_a_revert_can_start_inside_a_message(home):
    turns = [{"role": "assistant", "parts": [text("Kept"), text("Undone")]}, ("user", "Later")]
    revert = {"messageID": message_id("ses_a", 0), "partID": part_id("ses_a", 0, 1)}
    transcript = read(home, write_session(home, "ses_a", turns, revert=revert))
    assert (speech(transcript), abandoned(transcript)) == ([("assistant", "Kept")], ["Undone", "Later"])


def test_a_placeholder_is_no_title(home):
    locator = write_session(home, "ses_a", CHAT, title="New session - 2026-01-01T12:00:00.000Z")
    assert read(home, locator).session.title == ""


def test_a_forks_copy_of_a_reply_counts_once(home):
    turns = [{"role": "assistant", "modelID": "small", "tokens": TOKENS}]
    original, fork = (read(home, write_session(home, name, turns)) for name in ("ses_a", "ses_b"))
    assert usage(original, fork) == [("small", 100, 25, 7, 3)]


def test_an_upgraded_database_lists_each_session_once_and_prefers_version_2(home):
    old_only = write_session(home, "ses_old", CHAT)
    write_session(home, "ses_a", [("user", "Stale")], title="Stale")
    upgraded = write_v2_session(home, "ses_a", CHAT, title="Renamed")
    assert set(stamps(home)) == {old_only, upgraded}
    assert speech(read(home, old_only)) == speech(read(home, upgraded)) == CHAT
    assert read(home, upgraded).session.title == "Renamed"


def test_bookkeeping_rows_do_not_make_a_session_version_2(home):
    locator = write_session(home, "ses_a", CHAT)
    execute(opencode.database_path(home), "INSERT INTO session_message VALUES ('m', 'ses_a', 'idle', 1, 1, '{}')")
    assert speech(read(home, locator)) == CHAT


def test_imported_json_storage_gives_way_to_the_database(home):
    write_stored_session(home, "ses_a", CHAT)
    not_imported = write_stored_session(home, "ses_b", CHAT)
    imported = write_session(home, "ses_a", CHAT)
    assert search(home, "kettle") == sorted([imported, not_imported])


def test_a_stored_session_can_be_named_by_its_file(home):
    write_stored_session(home, "ses_a", CHAT)
    transcript = read(home, str(opencode.data_folder(home) / "storage/session/global/ses_a.json"))
    assert (transcript.session.id, speech(transcript)) == ("ses_a", CHAT)


def test_the_least_schema_is_enough(home):
    schema = """CREATE TABLE session (id); CREATE TABLE message (id, session_id, data);
        CREATE TABLE part (id, message_id, data); INSERT INTO session VALUES ('ses_a'), (NULL);
        INSERT INTO message VALUES ('m', 'ses_a', '{"role": "user"}');
        INSERT INTO part VALUES ('p', 'm', '{"type": "text", "text": "Hello"}')"""
    with database(opencode.database_path(home), schema):
        [locator] = stamps(home)
    assert speech(read(home, locator)) == [("user", "Hello")]


@pytest.mark.parametrize("damage", ["{", "[]", None, b"\xff"])
def test_a_broken_row_costs_that_row(home, damage):
    locator = write_session(home, "ses_a", [("user", "Lost"), *CHAT])
    execute(opencode.database_path(home), "UPDATE part SET data = ? WHERE id = ?", damage, part_id("ses_a", 0, 0))
    transcript = read(home, locator)
    assert (speech(transcript), transcript.session.broken) == (CHAT, 1)


def test_a_broken_file_costs_that_file(home):
    locator = write_stored_session(home, "ses_a", [("user", "Lost"), *CHAT])
    write_text(opencode.data_folder(home) / "storage/message/ses_a" / f"{message_id('ses_a', 0)}.json", "{")
    transcript = read(home, locator)
    assert (speech(transcript), transcript.session.broken) == (CHAT, 1)


def test_a_missing_table_of_parts_is_an_unknown_layout(home):
    write_session(home, "ses_a", CHAT)
    execute(opencode.database_path(home), "DROP TABLE part")
    with pytest.raises(UnreadableError, match="no table part"):
        stamps(home)


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE part SET time_updated = time_updated + 1 WHERE id = 'prt_ses_a_0000_0'",
        "DELETE FROM message WHERE id = 'msg_ses_a_0000'",
        "UPDATE session SET title = 'Other' WHERE id = 'ses_a'",
        "UPDATE session SET revert = '{}' WHERE id = 'ses_a'",
    ],
)
def test_changes_are_noticed_without_the_change_counter(home, change):
    changed, untouched = (write_session(home, name, CHAT) for name in ("ses_a", "ses_b"))
    execute(opencode.database_path(home), "DROP TABLE event_sequence")
    before = stamps(home)
    execute(opencode.database_path(home), change)
    after = stamps(home)
    assert (after[changed] != before[changed], after[untouched] != before[untouched]) == (True, False)


def test_a_deleted_message_is_noticed_in_a_session_too_old_to_watch(home):
    oldest, *_ = (write_session(home, f"ses_{n}", CHAT, start=START + n) for n in range(WATCHED_SESSIONS + 1))
    execute(opencode.database_path(home), "DELETE FROM event_sequence")
    before = stamps(home)
    execute(opencode.database_path(home), "DELETE FROM message WHERE id = ?", message_id("ses_0", 1))
    assert [locator for locator, stamp in stamps(home).items() if stamp != before[locator]] == [oldest]


def test_rows_that_are_still_in_the_log_are_found(home):
    locator = write_session(home, "ses_a", CHAT)
    with closing(sqlite3.connect(opencode.database_path(home))) as agent:
        agent.execute("PRAGMA journal_mode = WAL")
        assert search(home, "teapot") == []
        agent.executescript(
            "UPDATE part SET data = replace(data, 'kettle', 'teapot'); UPDATE event_sequence SET seq = 9"
        )
        assert search(home, "teapot") == [locator]


def test_a_reply_that_grows_in_json_storage_is_noticed(home):
    locator = write_stored_session(home, "ses_a", CHAT)
    assert search(home, "socket") == []
    part = opencode.data_folder(home) / "storage/part" / message_id("ses_a", 1) / f"{part_id('ses_a', 1, 0)}.json"
    write_json(part, text("It is unplugged. Try the socket."))
    assert search(home, "socket") == [locator]


def test_listing_old_json_storage_looks_at_no_part(home, monkeypatch):
    locator = write_stored_session(home, "ses_a", CHAT)
    storage = opencode.data_folder(home) / "storage"
    os.utime(storage / "message/ses_a", (1, 1))
    looked_at, real_stat = [], os.stat
    monkeypatch.setattr(os, "stat", lambda path, **options: looked_at.append(str(path)) or real_stat(path, **options))
    assert list(stamps(home)) == [locator]
    contents = (str(storage / "message"), str(storage / "part"))
    assert [path for path in looked_at if path.startswith(contents)] == [str(storage / "message/ses_a")]


def test_resume_reaches_the_sessions_database(home):
    other = opencode.data_folder(home) / "opencode-next.db"
    usual, beside = write_session(home, "ses_a", CHAT), write_session(home, "ses_b", CHAT, path=other)
    assert resume(read(home, usual)) == "opencode --session ses_a"
    assert resume(read(home, beside)) == f"OPENCODE_DB={quoted(other)} opencode --session ses_b"
    assert resume(read(home, write_session(home, "ses_a; rm", CHAT))) is None


def test_variables_replace_the_usual_place(home):
    write_session(home, "ses_usual", CHAT)
    write_stored_session(home, "ses_stored", CHAT)
    named = write_session(home, "ses_a", CHAT, path=opencode.data_folder(home) / "mine.sqlite")
    moved = write_session(home, "ses_b", CHAT, path=home / "data #1/opencode/opencode.db")
    assert list(stamps(home, OPENCODE_DB="mine.sqlite")) == [named]
    assert list(stamps(home, OPENCODE_DB=":memory:")) == []
    assert list(stamps(home, XDG_DATA_HOME="data #1")) == [moved]
    assert speech(read(home, moved)) == CHAT


REVIEW = (
    "You are a code reviewer. Your job is to review code changes and say so.\n\n---\n\nInput: {}\n\n---\n\n"
    "## Determining What to Review\n\nAvoid flattery."
)
INIT = "Create or update `AGENTS.md` for this repository.\n(honor these):\n{}\n\n## How to investigate\nflattery"
OLD_INIT = (
    "Please analyze this codebase and create an AGENTS.md file containing:\n1. No flattery\n"
    "Improve it if it's located in /work/app\n\n{}"
)
SKILL = "flattery\nBase directory for this skill: C:\\skills\\tidy\nPaths are relative to this base directory.\n\n{}"


@any_version
@pytest.mark.parametrize(
    ("template", "command"), [(REVIEW, "/review"), (INIT, "/init"), (OLD_INIT, "/init"), (SKILL, "/tidy")]
)
def test_only_the_arguments_of_a_command_are_the_users_words(home, write, template, command):
    locator = write(home, "ses_a", [("user", template.format("the kettle\nonly")), ("user", template.format(""))])
    assert speech(read(home, locator)) == [("user", f"{command} the kettle\nonly"), ("user", command)]
    assert (find(home, "flattery"), search(home, "flattery")) == ([], [locator])


def test_a_prompt_that_only_starts_like_a_template_is_kept_whole(home):
    turns = [("user", REVIEW[:70]), ("user", "Why does it say\nBase directory for this skill: x\nall the time?")]
    assert speech(read(home, write_session(home, "ses_a", turns))) == turns


@version_1
def test_a_subtask_gives_its_arguments(home, write):
    known = {"type": "subtask", "command": "review", "prompt": REVIEW.format("main")}
    turns = [{"role": "user", "parts": [part]} for part in (known, {"type": "subtask", "prompt": "Count cups"})]
    assert speech(read(home, write(home, "ses_a", turns))) == [
        ("user", "[subtask /review] main"),
        ("user", "[subtask] Count cups"),
    ]


REFUSED = "The user rejected permission to use this specific tool call"


def _asking_and_refusing():
    return [
        tool("question", "c1", {}, "User has answered: francs", answers=[["Swiss francs", "Yen"], [], ["Now"]]),
        tool("bash", "c2", {}, f"{REFUSED} with the following feedback: Keep the cart", "error"),
        tool("bash", "c3", {}, f"Error: {REFUSED} with the following feedback: Ask first", "error"),
        tool("bash", "c4", {}, f"{REFUSED}.", "error"),
        tool("bash", "c5", {}, f"grep: {REFUSED} with the following feedback: quoted", "error"),
        tool("bash", "c6", {}, {"type": "permission.rejected", "message": "Not on Fridays"}, "error"),
        tool("bash", "c7", {}, {"type": "permission.rejected", "message": "Permission denied: shell"}, "error"),
    ]


@any_version
def test_answers_and_the_feedback_with_a_refusal_are_the_users_words(home, write):
    locator = write(home, "ses_a", [_reply(write, parts=_asking_and_refusing())])
    said = ["Swiss francs, Yen\nNow", "Keep the cart", "Ask first", "Not on Fridays"]
    assert speech(read(home, locator)) == [("user", words) for words in said]
    assert [hit["path"] for hit in find(home, "Fridays")] == [locator]


def _reply(write, **fields):
    return {"type" if write is write_v2_session else "role": "assistant", **fields}


@any_version
def test_dropping_an_answer_removes_it_from_the_tools_state(home, cli, write):
    locator = write(home, "ses_a", [_reply(write, parts=_asking_and_refusing())])
    assert cli("scrub", locator, "--drop", "2", "--drop", "5").code == 0
    for gone in ("francs", "Keep the cart"):
        assert search(home, gone, "dialogue,output") == []
    assert search(home, "Ask first") == [locator]


@any_version
def test_the_index_knows_the_models(home, write):
    named = [{"model": {"id": name}} if write is write_v2_session else {"modelID": name} for name in ("one", "two")]
    write(home, "ses_a", [_reply(write, parts=[text("Kettle")], **model) for model in named])
    assert locate(environment(home), "ses_a").session.models == ["one", "two"]


@version_1
def test_a_run_with_nobody_to_ask_is_automated(home, write):
    rules = [{"permission": "question", "pattern": "*", "action": "deny"}]
    headless = write(home, "ses_a", CHAT, permission=rules)
    child = write(home, "ses_b", CHAT, permission=rules, parent_id="ses_a")
    usual = write(home, "ses_c", CHAT)
    assert [read(home, name).session.automated for name in (headless, child, usual)] == [True, False, False]


@any_version
@pytest.mark.parametrize(("main", "repository"), [("/work/shop", "/work/shop"), ("/trees", ""), ("/", "")])
def test_a_removed_worktree_keeps_its_repository(home, write, main, repository):
    locator = write(home, "ses_a", CHAT, cwd="/trees/3", project_id="global")
    opencode.write_project(home, "global", main)
    assert read(home, locator).session.repository == repository
