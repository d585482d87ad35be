from pathlib import Path

import pytest

from dejavu._base.errors import UnreadableError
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
    search,
    speech,
    stamps,
)
from stores.openclaw import database_path, message, move_to_cold_storage, write_older_session, write_session
from stores.writing import START, database, execute, write_text

MAIN = "agent:main:main"
any_layout = pytest.mark.parametrize("write", [write_session, write_older_session])


def call(name):
    return message("assistant", [{"type": "toolCall", "id": "c", "name": name, "arguments": {}}])


def test_compressed_rows_are_read_and_a_damaged_one_costs_itself(home):
    long = "tea " * 500
    locator = write_session(home, "a", [("user", long), ("assistant", long), ("user", "Thanks")])
    execute(database_path(home), "UPDATE transcript_events SET event_zstd = substr(event_zstd, 1, 20) WHERE seq = 2")
    transcript = read(home, locator)
    assert (speech(transcript), transcript.session.broken) == ([("user", long), ("user", "Thanks")], 1)


@any_layout
def test_what_nobody_said_is_flagged(home, write):
    turns = [
        ("user", "/think low"),
        {"type": "thinking_level_change"},
        message("assistant", "Thinking is low.", model="gateway-injected"),
        message("user", "From another session", provenance={"kind": "inter_session"}),
        ("assistant", [{"type": "text", "text": "NO_REPLY"}]),
        ("user", "/etc/hosts is odd"),
        ("assistant", "It is."),
        message("assistant", "It is.", model="delivery-mirror"),
        ("user", "/tmp too"),
    ]
    transcript = read(home, write(home, "a", turns))
    assert injected(transcript) == ["/think low", "Thinking is low.", "From another session", "NO_REPLY", "It is."]
    assert speech(transcript) == [("user", "/etc/hosts is odd"), ("assistant", "It is."), ("user", "/tmp too")]


@pytest.mark.parametrize(
    "stored",
    [
        "[Subagent Context] You are one.\n\n[Subagent Task]\n\nCount cups\n\nBegin. Go on.",
        "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nx\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>\nCount cups",
        'Conversation info:\n```json\n{"a": 1}\n```\n\nSender (untrusted metadata):\n```json\n{}\n```\n\nCount cups',
    ],
)
def test_wrappers_are_taken_off_a_prompt(home, stored):
    assert speech(read(home, write_session(home, "a", [("user", stored)]))) == [("user", "Count cups")]


def test_a_failed_command_shows_only_in_the_details(home):
    turns = [call("exec"), message("toolResult", "no", toolCallId="c", isError=False, details={"exitCode": 3})]
    assert results(read(home, write_session(home, "a", turns))) == [("exec", "no", True, 3)]


@pytest.mark.parametrize("after", [[], [{**message("user", "Instead"), "parentId": "e1"}]])
def test_a_rewind_supersedes_the_session_that_it_copied(home, after):
    turns = [*CHAT, ("user", "Detour")]
    old = write_session(home, "a", turns, key=MAIN)
    before = stamps(home)[old]
    turns += [{"type": "leaf", "targetId": "e1"}, *after]
    new = read(home, write_session(home, "b", turns, key=MAIN, previous_session_id="a"))
    assert (speech(new), abandoned(new)) == (CHAT + [("user", "Instead")] * len(after), ["Detour"])
    assert (new.session.origin, resume(new)) == ("a", f"openclaw resume {MAIN}")
    assert stamps(home)[old] != before
    assert (read(home, old).session.superseded, resume(read(home, old))) == (True, None)


def test_a_session_before_a_reset_stays_listed_but_cannot_be_resumed(home):
    old = write_session(home, "a", CHAT, key=MAIN)
    write_session(home, "b", [("user", "Something new")], key=MAIN, previous_session_id="a")
    [hit] = find(home, "kettle")
    assert (hit["path"], hit.get("resume")) == (old, None)


def test_a_reset_inside_a_session_abandons_nothing(home):
    locator = write_session(home, "a", [*CHAT, {"type": "reset", "parentId": None}, ("user", "Next")])
    assert speech(read(home, locator)) == [*CHAT, ("user", "Next")]


def test_a_subagents_parent_is_the_session_that_held_the_key_then(home):
    key = "agent:main:subagent:1"
    turns = [call("sessions_spawn"), message("toolResult", "", toolCallId="c", toolName="sessions_spawn")]
    turns[1]["message"]["details"] = {"childSessionKey": key}
    write_session(home, "earlier", CHAT, key=MAIN, start=START - 100)
    parent = write_session(home, "parent", turns, key=MAIN)
    write_session(home, "later", CHAT, key=MAIN, start=START + 100)
    child = read(home, write_session(home, "child", CHAT, key=key, spawned_by=MAIN, start=START + 1)).session
    assert (child.subagent, child.parent, children(read(home, parent))) == (True, "parent", ["child"])


@pytest.mark.parametrize("storage", ["file", "sqlite"])
def test_cold_storage_stays_searchable(home, storage):
    locator = write_session(home, "a", CHAT)
    move_to_cold_storage(home, "a", storage)
    assert (search(home, "kettle"), speech(read(home, locator))) == ([locator], CHAT)


def test_a_lost_cold_archive_is_reported(home):
    locator = write_session(home, "a", CHAT)
    move_to_cold_storage(home, "a").unlink()
    with pytest.raises(UnreadableError, match="cold archive"):
        read(home, locator)


def test_older_files_give_way_to_the_database(home):
    write_older_session(home, "a", CHAT)
    only_file = write_older_session(home, "b", CHAT, key=MAIN)
    child = write_older_session(home, "c", [("user", "Count cups")], key="agent:main:subagent:1", spawnedBy=MAIN)
    write_text(only_file.replace(".jsonl", ".trajectory.jsonl"), Path(only_file).read_text())
    imported = write_session(home, "a", CHAT)
    assert search(home, "kettle") == sorted([imported, only_file])
    assert resume(read(home, only_file)) == f"openclaw resume {MAIN}"
    assert (read(home, child).session.parent, find(home, "cups")) == ("b", [])


def test_events_alone_are_enough(home):
    schema = """CREATE TABLE transcript_events (session_id, seq, event_json); INSERT INTO transcript_events
        VALUES ('a', 0, '{"type": "message", "message": {"role": "user", "content": "Hello"}}')"""
    with database(database_path(home), schema):
        [locator] = stamps(home)
    transcript = read(home, locator)
    assert (speech(transcript), resume(transcript)) == ([("user", "Hello")], None)


def test_profiles_and_variables(home):
    usual = write_session(home, "a", CHAT, path=database_path(home, agent="ops"))
    work = write_session(home, "b", CHAT, path=database_path(home, state=".openclaw-work"))
    moved = write_session(home / "other", "c", CHAT)
    assert list(stamps(home)) == [usual, work]
    assert resume(read(home, work)) == "openclaw --profile work resume agent:main:b"
    for variable in ({"OPENCLAW_HOME": "other"}, {"OPENCLAW_STATE_DIR": "other/.openclaw"}):
        assert list(stamps(home, **variable)) == [moved]
        command = resume(read(home, moved, **variable))
        assert command == f"OPENCLAW_STATE_DIR={quoted(home / 'other/.openclaw')} openclaw resume agent:main:c"
