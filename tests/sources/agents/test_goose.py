import sys

import pytest

from dejavu._sources import SOURCES
from sources.done import BROKEN, ID, edits, runs
from sources.reading import (
    CHAT,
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
    usage,
)
from stores.goose import CONFIG, STATE, call, database_path, message, write_session
from stores.writing import START, execute, iso, write_text

FIRST = "20260101_1"
WRITE = call("write", {"path": "a.py", "content": "one\ntwo\n"}, "Created", "call_4f9c1e7ab2d05836aa01")


def test_what_goose_adds_is_not_speech(home):
    answer = {"type": "actionRequired", "data": {"actionType": "elicitationResponse", "user_data": {"shade": "Teal"}}}
    turns = [
        *CHAT,
        message("user", "<turn-context>noon</turn-context>", userVisible=False, turnContext=True),
        message("user", "Kettle was cold", userVisible=False),
        message("assistant", "Your context was compacted. Go on.", userVisible=False),
        message("user", CHAT[0][1], userVisible=False),
        ("user", "/compact"),
        ("assistant", "Compaction complete"),
        ("user", "/goal boil it"),
        ("assistant", "Goal set."),
        message("assistant", {"type": "actionRequired", "data": {"actionType": "elicitation", "message": "Shade?"}}),
        message("user", answer, userVisible=False),
    ]
    transcript = read(home, write_session(home, ID, turns))
    assert speech(transcript) == [*CHAT, ("user", "/goal boil it"), ("assistant", "Shade?"), ("user", "Teal")]
    assert injected(transcript)[0] == "[Compaction summary]\n\nKettle was cold"
    assert (transcript.session.title, len(injected(transcript))) == ("", 6)


def test_edits_and_commands_count_as_they_ended(home, cli):
    turns = [
        *WRITE,
        *call("edit", {"path": "a.py", "before": "two", "after": "2"}, "Edited", "c1"),
        *call("edit", {"path": "a.py", "before": "six", "after": "6"}, "No match", "c2", isError=True),
        *call(
            "shell", {"command": "make"}, f"{BROKEN}\n\nCommand exited with code 2", structuredContent={"exit_code": 2}
        ),
        *call("shell", {"command": "rm a.py"}, "The user has declined to run this tool.", "c3", isError=True),
    ]
    locator = write_session(home, ID, turns)
    assert [edit[:2] for edit in edits(home, locator)] == [("a.py", "write"), ("a.py", "edit")]
    assert runs(home, locator) == [("make", 2, True, BROKEN)]
    assert cli("recover", "/work/app/a.py").out == "one\n2\n"


def test_an_older_result_is_a_list_that_repeats_the_output_for_the_screen(home):
    parts = [{"type": "text", "text": "a.py", "annotations": {"audience": [who]}} for who in ("assistant", "user")]
    locator = write_session(home, ID, call("developer__shell", {"command": "ls"}, parts))
    assert results(read(home, locator)) == [("developer__shell", "a.py", False, None)]


def test_tokens_are_the_ledgers_and_what_the_totals_have_beyond_it(home):
    ledger = [
        {"cost_source": "carried_forward", "input_tokens": 70},
        {"model": "big", "input_tokens": 100, "output_tokens": 5, "cache_read_tokens": 30, "cache_write_tokens": 20},
    ]
    totals = {"accumulated_input_tokens": 170, "model_config_json": {"model_name": "small"}}
    locator = write_session(home, ID, CHAT, ledger=ledger, **totals)
    assert usage(read(home, locator)) == [("big", 50, 5, 30, 20), ("small", 70, 0, 0, 0)]
    execute(database_path(home), "DROP TABLE usage_ledger")
    assert usage(read(home, locator)) == [("small", 170, 0, 0, 0)]


def test_a_subagent_is_tied_to_its_call(home):
    turns = call("delegate", {"instructions": "Dig"}, "Dug", _meta={"subagent_session_id": "20260101_2"})
    parent = write_session(home, FIRST, turns)
    task = [("user", "Subagent ID: 20260101_2\n\nDig")]
    child = read(home, write_session(home, "20260101_2", task, session_type="sub_agent", parent_session_id=FIRST))
    assert (speech(child), child.session.subagent) == ([("user", "Dig")], True)
    assert (children(read(home, parent)), child.session.parent) == ([child.session.id], f"{FIRST}-120000")


def test_a_fork_is_known_by_its_copies_and_they_count_once(home, cli):
    turns = [{**turn, "message_id": f"m{at}"} for at, turn in enumerate([message(*CHAT[0]), *WRITE])]
    write_session(home, FIRST, [*turns, *CHAT[1:] * 3], ledger=[{"input_tokens": 100}])
    fork = write_session(home, "20260101_2", [*turns, ("user", "Go on")], ledger=[{"input_tokens": 200}])
    assert read(home, fork).session.origin == f"{FIRST}-120000"
    stats = cli("stats", "--json").json
    assert (stats["tokens"]["total"], stats["prompts"]) == (300, 2)


def test_what_was_imported_is_another_agents_work(home):
    turns = [{**turn, "message_id": f"msg_{FIRST}_{ID}"} for turn in WRITE]
    locator = write_session(home, FIRST, turns, created_at=iso(START + 60), accumulated_input_tokens=9)
    assert (edits(home, locator), usage(read(home, locator))) == ([], [])


def test_two_machines_first_sessions_of_a_day_are_both_found(home, configure):
    write_session(home, FIRST, CHAT)
    write_session(home / "laptop", FIRST, CHAT, start=START + 3600)
    configure(homes=[{"label": "laptop", "path": "~/laptop"}])
    hits = find(home, "kettle")
    assert sorted(hit["id"] for hit in hits) == [f"{FIRST}-120000", f"{FIRST}-130000"]
    assert all(hit["resume"].endswith(f"goose session --resume --session-id {FIRST}") for hit in hits)


def test_a_home_from_linux_is_read_on_every_system(home, configure):
    locator = write_session(home, FIRST, CHAT, path=home / "wsl/.local/share/goose/sessions/sessions.db")
    configure(homes=[{"label": "wsl", "path": "~/wsl"}])
    assert search(home, "kettle") == [locator]


@pytest.mark.parametrize(("variable", "below"), [("GOOSE_PATH_ROOT", "data"), ("XDG_DATA_HOME", "goose")])
def test_a_moved_store_is_resumed_with_its_variable(home, variable, below):
    if variable == "XDG_DATA_HOME" and sys.platform == "win32":
        pytest.skip("Goose ignores this variable on Windows")
    locator = write_session(home, FIRST, CHAT, path=home / "moved" / below / "sessions/sessions.db")
    variables = {variable: home / "moved"}
    expected = f"{variable}={quoted(home / 'moved')} goose session --resume --session-id {FIRST}"
    assert resume(read(home, locator, **variables)) == expected
    assert SOURCES["goose"].calling(environment(home, AGENT_SESSION_ID=FIRST, **variables)) == [locator]


def test_a_malformed_message_costs_itself(home):
    bad = [{"role": "user", "content_json": value, "metadata_json": "{"} for value in ('[{"torn', "[7]", None)]
    locator = write_session(home, ID, [CHAT[0], *bad, CHAT[1]])
    assert (speech(transcript := read(home, locator)), transcript.session.broken) == (CHAT, 3)
    assert search(home, "unplugged") == [locator]


def test_its_logs_and_typed_history_are_searched_but_not_its_credentials(home, cli):
    write_session(home, ID, CHAT)
    names = (f"{STATE}/history.txt", f"{STATE}/logs/llm_request.0.jsonl")
    paths = [write_text(home / name, "hushed words") for name in (*names, f"{CONFIG}/secrets.yaml")]
    remaining = cli("scrub", "--all", "--pattern", "hushed words", "--yes", "--json").json["remaining"]
    assert sorted(file["path"] for file in remaining) == paths[:2]
