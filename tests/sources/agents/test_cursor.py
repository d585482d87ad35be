import hashlib
import json

import pytest

from sources.reading import CHAT, find, quoted, read, resume, speech, stamps
from stores.cursor import message, write_session
from stores.writing import START, database, insert, iso, write_text


def test_wrappers_and_withheld_text_are_left_out(home):
    turns = [
        message("user", "<attached_files>a</attached_files>\n<user_query>\nCount cups\n</user_query>"),
        message("assistant", "[REDACTED]", {"type": "tool_use", "name": "Shell", "input": {"command": "ls"}}),
        message("assistant", "Four\n\n[REDACTED]"),
        {"type": "turn_ended"},
    ]
    transcript = read(home, write_session(home, "a", turns))
    assert [event.body for event in transcript.events] == ["Count cups", '{"command":"ls"}', "Four"]
    assert (transcript.session.started, transcript.session.updated) == (iso(START), iso(START + len(turns)))


@pytest.mark.parametrize("folder", ["my-app/src", "my/app.src"])
def test_the_hash_settles_an_ambiguous_slug(home, folder):
    for candidate in ("my-app/src", "my/app.src"):
        (home / candidate).mkdir(parents=True)
    cwd = str(home / folder)
    assert read(home, write_session(home, "a", CHAT, cwd=cwd)).session.cwd == cwd


def test_without_a_hash_only_a_sole_candidate_is_trusted(home):
    (home / "my-app").mkdir()
    locator = write_session(home, "a", CHAT, cwd=str(home / "my-app"), with_chat=False)
    assert read(home, locator).session.cwd == str(home / "my-app")
    (home / "my/app").mkdir(parents=True)
    assert read(home, locator).session.cwd == ""


def test_a_subagent_is_not_listed(home):
    parent = write_session(home, "a", CHAT)
    child = read(home, write_session(home, "b", CHAT, parent="a"))
    assert (child.session.subagent, child.session.parent, speech(child)) == (True, "a", CHAT)
    assert [hit["path"] for hit in find(home, "kettle")] == [parent]


def test_the_variable(home):
    write_session(home, "a", CHAT)
    moved, folder = write_session(home / "other", "b", CHAT), home / "other/.cursor"
    assert list(stamps(home, CURSOR_CONFIG_DIR=folder)) == [moved]
    command = resume(read(home, moved, CURSOR_CONFIG_DIR=folder))
    assert command == f"CURSOR_CONFIG_DIR={quoted(folder)} cursor-agent --resume b"


def test_a_prompts_own_time_is_read_from_its_tag(home):
    text = "<timestamp>Monday, May 4, 2026, 1:06 PM (UTC+3)</timestamp>\n<user_query>\nTea\n</user_query>"
    assert (
        read(home, write_session(home, "a", [message("user", text)])).events[0].timestamp == "2026-05-04T10:06:00.000Z"
    )


def test_an_answer_to_a_question_is_the_users(home):
    question = {"questions": [{"id": "q", "options": [{"id": "t", "label": "Teal"}]}]}
    answers = (
        "User questions responses:\nQuestion q: Selected option(s) t, freeform: matt\nQuestion r: No answer provided"
    )
    turns = [
        message("assistant", {"type": "tool_use", "id": "c", "name": "AskQuestion", "input": question}),
        message("tool", {"type": "tool_result", "tool_use_id": "c", "content": answers}),
    ]
    assert speech(read(home, write_session(home, "a", turns))) == [("user", "Teal, matt")]


def test_a_transcript_in_plain_text(home):
    text = (
        "user:\n<user_query>\nTea\nassistant:\n</user_query>\n\nassistant:\n[Thinking] Hm\nBoiling.\n"
        "[Tool call] Shell\n  command: boil\n[Tool result] Shell\n  hot\nDone.\n"
    )
    transcript = read(home, write_text(home / ".cursor/projects/work-app/agent-transcripts/a.txt", text))
    assert speech(transcript) == [("user", "Tea\nassistant:"), ("assistant", "Boiling."), ("assistant", "Done.")]
    assert [event.body for event in transcript.events if event.call_id] == ['{"command":"boil"}', "hot"]


def test_a_chat_that_has_only_its_database(home):
    place = {"role": "user", "content": "<user_info>\nWorkspace Path: /work/app\n</user_info>"}
    blobs = [json.dumps(it).encode() for it in (place, *({"role": role, "content": text} for role, text in CHAT))]
    digests = [hashlib.sha256(blob).digest() for blob in blobs]
    path = home / ".cursor/chats/0/a/store.db"
    with database(path, "CREATE TABLE meta (key, value); CREATE TABLE blobs (id, data)") as connection:
        insert(connection, "meta", key="0", value=b'{"latestRootBlobId": "root"}'.hex())
        insert(connection, "blobs", id="root", data=b"".join(b"\x0a\x20" + digest for digest in digests) + b"\x12")
        for digest, blob in reversed(list(zip(digests, blobs, strict=True))):
            insert(connection, "blobs", id=digest.hex(), data=blob)
    transcript = read(home, find(home, "kettle")[0]["path"])
    assert (speech(transcript), transcript.session.cwd) == (CHAT, "/work/app")
