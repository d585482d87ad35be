"""Mistral Vibe's snapshots, and its older logs."""

import shutil
from pathlib import Path

import pytest

import dejavu
from sources.reading import CHAT, children, injected, quoted, read, results, resume, search, speech, stamps, usage
from stores.vibe import JOURNAL, STORE, command, effect, message, older_call, write_older_session, write_session
from stores.writing import START, write_json, write_text

ID, OTHER = "aaaaaaaa-0000-4000-8000-000000000000", "bbbbbbbb-0000-4000-8000-000000000000"
TOKEN = "ghp_" + "Zq7Lm2Xc9Vb4Nn8Kk1Jj5Hh3Gg6Ff0DdSsAa"
CONTINUING = "You are continuing a trajectory after a context compaction."
SUMMARY = "<compaction_summary>\nTea\n</compaction_summary>"


def test_the_journal_goes_on_from_the_snapshot_and_may_end_torn(home):
    changes = [
        {"op": "append_entry", "entry": message("user", "Use the tea", id="1")},
        {"op": "append_entry", "entry": message("assistant", "A draft", id="2")},
        {"op": "replace_entry", "id": "1", "entry": message("user", "Use the teapot", id="1")},
        {"op": "remove_entry", "id": "2"},
        {"op": "set_envelope", "state": {"session": {"tokenUsage": {"inputTokens": 9, "cachedInputTokens": 4}}}},
    ]
    journal = Path(write_session(home, ID, CHAT, changes=changes)).parent / JOURNAL
    whole = journal.read_text()
    write_text(journal, whole[:20])
    assert search(home, "teapot") == []
    write_text(journal, whole + '{"type": "proj')
    [locator] = search(home, "teapot")
    transcript = read(home, locator)
    assert (speech(transcript), usage(transcript)) == ([*CHAT, ("user", "Use the teapot")], [("one", 5, 0, 4, 0)])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("CURRENT", '{"store_format": "mistral.vibe.unified-session-store/v2"}'),
        ("chunks/b.json", '[{"cut'),
        ("chunks/b.json", None),
        ("generations/0000000000000001/manifest.json", "[]"),
    ],
)
def test_a_damaged_or_newer_snapshot_costs_itself_and_is_reported(home, name, text):
    good, bad = write_session(home, ID, CHAT), write_session(home, OTHER, CHAT)
    path = Path(bad).parent / name
    path.unlink() if text is None else write_text(path, text)
    found = dejavu.search("kettle", environ={"HOME": str(home)})
    assert [[it["path"] for it in found[key]] for key in ("matches", "skippedStores")] == [[good], [bad]]


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        (message("user", "/prune it", '<skill_content name="prune">Cut</skill_content>'), ["/prune it"]),
        (message("user", "Check", userDisplayContent={"content": [{"type": "vibe.scheduled_loop"}]}), []),
        (message("user", 'Runtime notification:\n{"id": 1}'), []),
        (message("user", "See a.txt\n\nfile:///work/app/a.txt\n```\nIts text\n```"), ["See a.txt"]),
        (effect("ui.ask_user_question", {}, {"answers": [{"question": "Colour?", "answer": "Teal"}]}), ["Teal"]),
    ],
)
def test_only_the_users_own_words_are_prompts(home, entry, said):
    assert [text for _, text in speech(read(home, write_session(home, ID, [*CHAT, entry])))[2:]] == said


def test_commands_end_as_recorded_and_the_users_own_are_no_calls(home):
    turns = [
        command("make", "No rule", 2),
        effect("process.start", {"command": "serve"}, {"processId": "p"}),
        effect("process.output", {"processId": "p"}, {"processId": "p", "output": "Port taken", "exitCode": 4}),
        effect("shell", {"command": "ls"}, detail={"kind": "shell"}, outputText="a.py"),
        effect("file_system.bash", {"command": "sleep 9"}, status="cancelled", reason="client interrupt"),
        effect("file_system.bash", {"command": "sleep 8"}, status="running"),
    ]
    transcript = read(home, write_session(home, ID, turns))
    assert results(transcript) == [
        ("bash", "No rule", True, 2),
        ("process.start", "p", False, None),
        ("process.output", "Port taken", False, None),
        ("bash", "Tool call cancelled: client interrupt", True, None),
    ]
    assert [(it.input, it.exit_code) for it in transcript.events[2].runs] == [("serve", 4)]


@pytest.mark.parametrize(("is_kept", "runs"), [(True, [("No rule", 2)]), (False, [])])
def test_a_large_outputs_exit_code_is_in_its_side_file(home, is_kept, runs):
    notice = "<system>The tool output is large. It was saved under /elsewhere/tool-results/bash-1.json.\n</system>"
    locator = write_session(home, ID, [effect("file_system.bash", {"command": "make"}, outputText=notice)])
    if is_kept:
        write_json(Path(locator).parent / "tool-results/bash-1.json", {"stdout": "No rule", "returncode": 2})
    assert [(it.text, it.exit_code) for it in read(home, locator).events[0].runs] == runs


def test_edits_are_those_recorded_and_notes_to_itself_are_none(home, cli):
    blocks = [{"old_lines": [f"{it} = 1\n"], "new_lines": [f"{it} = 2\n"]} for it in "xy"]
    replaced = {"mistralai.vibe.sdk.search_replace": {"blocks": blocks, "previous_content": "x = 1\ny = 1\n"}}
    wrote = {"mistralai.vibe.sdk.write_file": {"previous_content": "one\ntwo\n"}}
    everywhere = {"file_path": "a.py", "old_string": "1", "new_string": "2", "replace_all": True}
    turns = [
        CHAT[0],
        effect("file_system.edit", everywhere, {}, replaced),
        effect("file_system.write_file", {"path": "b.txt", "content": "one\n2\n"}, {}, wrote),
        effect("vibe.unified_harness_scratchpad", {"action": "write", "path": "notes.md", "content": "Hm"}),
    ]
    write_session(home, ID, turns)
    files = cli("overview", ID, "--json").json["files"]
    assert [(it["path"], it["added"], it["removed"]) for it in files] == [("a.py", 2, 2), ("b.txt", 1, 1)]
    assert cli("recover", "/work/app/a.py").out == "x = 2\ny = 2\n"


def test_a_subagent_is_tied_to_its_call(home):
    spawn = effect("agents.spawn", {"task": "Count"}, detail={"childSessionId": "child-1"})
    parent = read(home, write_session(home, ID, [*CHAT, spawn]))
    identity = {"kind": "subagent", "parent_session_id": ID, "root_session_id": ID}
    child = read(home, write_session(home, "child-1", CHAT, identity=identity, tokens={"inputTokens": 3}))
    assert (children(parent), child.session.parent, usage(child)) == (["child-1"], ID, [("one", 3, 0, 0, 0)])


def copied(turns):
    return [message(*turn, id=f"imported-{at}") for at, turn in enumerate(turns, 1)]


@pytest.mark.parametrize(
    ("write_origin", "tie"),
    [
        (write_session, {"identity": {"kind": "fork", "parent_session_id": ID}}),
        (write_older_session, {"import_provenance": {"source": {"session_id": ID}}}),
    ],
)
def test_what_a_fork_or_an_upgrade_copied_counts_once(home, cli, write_origin, tie):
    write_origin(home, ID, CHAT)
    history = copied([("user", CONTINUING), CHAT[0], ("user", f"</previous_user_messages>\n{SUMMARY}"), CHAT[1]])
    fork = read(home, write_session(home, OTHER, [*history, ("user", "And now?")], start=START + 99, **tie))
    assert (fork.session.origin, injected(fork)[1]) == (ID, "[Compaction summary]\n\nTea")
    assert cli("stats", "--json").json["prompts"] == 2


def test_what_it_imported_from_another_agent_is_not_its_own(home, cli):
    facts = {"cwd": "/work/app", "external_import": {"harness": "claude", "session_id": OTHER}}
    write_session(home, ID, [*copied(CHAT), ("user", "And now?")], session_metadata=facts)
    assert cli("stats", "--json").json["prompts"] == 1


def test_a_secret_is_placed_in_its_session_and_settings_are_not_scanned(home, cli):
    write_text(home / ".vibe/.env", f"KEY={TOKEN}")
    write_json(home / STORE / "plugins/data/login.json", {"key": TOKEN})
    write_older_session(home, OTHER, CHAT, config={"token": TOKEN})
    assert cli("secrets", "--json").json["findings"] == []
    write_session(home, ID, [*CHAT, ("user", f"Use {TOKEN}")])
    [place] = cli("secrets", "--json").json["findings"][0]["locations"]
    assert (place["address"], place["event"]) == (f"dejavu://vibe/{ID}", 2)


def test_the_archive_keeps_none_of_the_settings_that_an_older_release_copied(home, cli):
    servers = {"mcp_servers": [{"headers": {"Authorization": TOKEN}}]}
    config = {"active_model": "mine", "models": [{"alias": "mine", "name": "one"}], **servers}
    facts = {"config": config, "agent_profile": {"name": "plan", "overrides": servers}}
    log = write_older_session(home, ID, CHAT, title="Cold kettle", **facts)
    write_json(Path(log).with_name("draft.json.tmp"), facts)
    cli("archive", "save")
    shutil.rmtree(home / ".vibe")
    assert cli("secrets", "--json").json["findings"] == []
    assert cli("archive", "restore", ID).code == 0
    assert not [path for path in (home / ".vibe").rglob("*.*") if TOKEN in path.read_text()]
    session = read(home, log).session
    assert (session.title, session.models) == ("Cold kettle", ["one"])


@pytest.mark.parametrize("write", [write_session, write_older_session])
def test_a_restored_session_has_all_its_files(home, cli, write):
    write(home, ID, CHAT)
    before = {path: path.read_bytes() for path in (home / ".vibe").rglob("*") if path.is_file()}
    cli("archive", "save")
    shutil.rmtree(home / ".vibe")
    assert cli("archive", "restore", ID).code == 0
    assert {path: path.read_bytes() for path in before} == before


def test_a_setting_or_a_variable_moves_the_store(home):
    write_session(home, ID, CHAT)
    moved = shutil.move(home / STORE, home / "kept")
    assert stamps(home) == {}
    assert list(stamps(home, VIBE_SESSION_LOGGING__SAVE_DIR=moved)) == [str(moved / "unified" / ID / "CURRENT")]
    write_text(home / ".vibe/config.toml", '[session_logging]\nsave_dir = "~/kept"')
    assert resume(read(home, ID)) == f"VIBE_SESSION_LOGGING__SAVE_DIR={quoted(moved)} vibe --resume {ID}"
    write_text(home / ".vibe/config.toml", "save_dir = [")
    assert stamps(home) == {}


def test_older_results_are_read_from_their_text(home, cli):
    failure = "<tool_error>bash failed: Command failed: 'make'\nReturn code: 2\nStderr: No rule</tool_error>"
    listing = "file_path: a.txt\ncontent:         1→x\n        2→y\nnum_lines: 2\ntotal_lines: 2\nwas_truncated: False"
    blocks = "<<<<<<< SEARCH\nx\n=======\nz\n>>>>>>> REPLACE"
    turns = [
        CHAT[0],
        *older_call("1", "bash", {"command": "make"}, failure),
        *older_call("2", "bash", {"command": "ls"}, "command: ls\nstdout: a.txt\nstderr: \nreturncode: 0"),
        *older_call("3", "ask_user_question", {}, "cancelled: False\nanswers: [{'answer': \"It's teal\"}]"),
        *older_call("4", "read_file", {"file_path": "a.txt"}, listing),
        *older_call("5", "search_replace", {"file_path": "b.txt", "content": blocks}, "blocks_applied: 1"),
        {"role": "user", "content": "A warning", "injected": True},
    ]
    transcript = read(home, write_older_session(home, ID, turns))
    assert results(transcript)[:2] == [("bash", "No rule", True, 2), ("bash", "a.txt\n", False, None)]
    assert speech(transcript) == [CHAT[0], ("user", "It's teal")]
    assert cli("recover", "/work/app/a.txt").out == "x\ny\n"
    assert [(it["added"], it["removed"]) for it in cli("overview", ID, "--json").json["files"]] == [(1, 1)]


def test_older_totals_leave_out_what_came_before_a_compaction(home):
    config = {"active_model": "fast", "models": [{"alias": "fast", "name": "devstral"}]}
    first = write_older_session(home, ID, CHAT, config=config, stats={"session_prompt_tokens": 100})
    facts = {"config": config, "parent_session_id": ID, "stats": {"session_prompt_tokens": 130}}
    later = write_older_session(home, OTHER, [("user", f"{CONTINUING}\n{SUMMARY}"), *CHAT], **facts)
    fork = write_older_session(home, "c" + ID[1:], CHAT, **facts)
    child = read(home, write_older_session(home, "d" + ID[1:], CHAT, below=first))
    counted = usage(*(read(home, it) for it in (first, later, fork)))
    assert [it[:2] for it in counted] == [("devstral", 100), ("devstral", 30), ("devstral", 130)]
    assert (child.session.subagent, child.session.parent) == (True, ID)
