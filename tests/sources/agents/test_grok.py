"""Grok Build's sessions."""

import json
import shutil
from pathlib import Path

import pytest

import dejavu
from dejavu._sources import SOURCES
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
    usage,
)
from stores.grok import call, chunk, command, tokens, turn_end, update, write_session
from stores.writing import write_json, write_text

ID, CHILD = "aaaaaaaa-0000-7000-8000-000000000000", "bbbbbbbb-0000-7000-8000-000000000000"
TOKEN = "ghp_" + "Zq7Lm2Xc9Vb4Nn8Kk1Jj5Hh3Gg6Ff0DdSsAa"


def test_a_streamed_reply_is_one_message_also_if_it_was_indexed_half_way(home):
    turns = [CHAT[0], ("thinking", "H"), ("thinking", "m"), ("assistant", "It is un")]
    write_session(home, ID, turns)
    assert search(home, "unplugged") == []
    locator = write_session(home, ID, [*turns, ("assistant", "plugged.")])
    assert search(home, "unplugged") == [locator]
    assert [it.text for it in read(home, locator).events] == [CHAT[0][1], "Hm", CHAT[1][1]]


def answered(text):
    shown = f"User has answered your questions: {text}. You can now continue with the user's answers in mind."
    return call("q", "ask_user_question", {}, {"type": "AskUserQuestion", "UserAnswered": {"message": shown}}, shown)


STEERED = "The user sent a message while you were working:\n<user_query>\nTeal\n</user_query>\nGo on."


@pytest.mark.parametrize(
    ("turns", "said"),
    [
        ([("user", STEERED)], ["Teal"]),
        ([chunk("user", "A long template", {"displayText": "/loop paint"})], ["/loop paint"]),
        ([chunk("user", "A task ended", hideFromScrollback=True)], []),
        ([chunk("user", "/compact", hostTurn=True), chunk("user", "/goal Teal", hostTurn=True)], ["/goal Teal"]),
        ([chunk("user", "ls", {"bash_command": "ls"}), *command("bash-mode-1", "ls", "a.py")], []),
        (answered('"Colour?"="Teal, Red", "Size?"="Other" user notes: "Big", please'), ['Teal, Red\n"Big", please']),
        (answered('"Colour?"="Teal" selected preview:\nA swatch'), ["Teal"]),
    ],
)
def test_only_the_users_own_words_are_prompts(home, turns, said):
    transcript = read(home, write_session(home, ID, [*CHAT, *turns]))
    assert [text for _, text in speech(transcript)[2:]] == said
    assert "ls" not in [it.body for it in transcript.events]


def test_a_rewind_abandons_its_turns_also_in_the_index(home):
    def turn(number, text):
        return [chunk("user", text, promptIndex=number), ("assistant", f"{text} done"), turn_end(text, 1)]

    turns = [*turn(0, "Dig"), *turn(1, "Sow"), *turn(2, "Hoe")]
    write_session(home, ID, turns)
    assert search(home, "Sow")
    rewind = update("rewind_marker", target_prompt_index=1)
    locator = write_session(home, ID, [*turns, rewind, *turn(1, "Mow"), rewind, *turn(1, "Rake")])
    transcript = read(home, locator)
    assert abandoned(transcript) == ["Sow", "Sow done", "Hoe", "Hoe done", "Mow", "Mow done"]
    assert [it["event"] for it in find(home, "Rake")[0]["matches"]] == [2]


def test_results_have_their_text_and_exit_code(home):
    found = {"type": "GrepSearch", "stdout": list("a.py:1:é".encode()), "stderr": []}
    turns = [
        *command("c", "make", "No rule", 2),
        *call("g", "grep", {"pattern": "é"}, found, "found 1 matches"),
        *call("l", "list_dir", {}, {"type": "ListDir", "Content": {"content": "a.py"}}),
        *call("e", "search_replace", {"file_path": "a.py"}, {}, "Not found", "failed"),
    ]
    assert results(read(home, write_session(home, ID, turns))) == [
        ("run_terminal_command", "No rule", True, 2),
        ("grep", "a.py:1:é", False, None),
        ("list_dir", "a.py", False, None),
        ("search_replace", "Not found", True, None),
    ]


@pytest.mark.parametrize(("killed", "runs"), [(False, [("make", "No rule", 2)]), (True, [])])
def test_a_background_command_ends_when_its_task_does(home, killed, runs):
    started = call("c", "run_terminal_command", {"command": "make"}, {"type": "BackgroundTaskStarted"}, "Started")
    started.insert(1, update("task_backgrounded", tool_call_id="c", task_id="t"))
    task = {"task_id": "t", "output": "No rule", "exit_code": 2, "explicitly_killed": killed}
    made = read(home, write_session(home, ID, [*started, update("task_completed", task_snapshot=task)])).events[0]
    assert [(it.input, it.text, it.exit_code) for it in made.runs] == runs


def test_a_file_is_known_from_a_whole_read_and_from_what_a_write_replaced(home, cli):
    def reading(path, text, total):
        raw = {"type": "ReadFile", "FileContent": {"content": f"1→{text}", "raw_output": text, "total_lines": total}}
        return call(path, "read_file", {"target_file": path}, raw, f"1→{text}")

    applied = {"EditsApplied": {"old_string": "one\ntwo\n", "new_string": "one\n2\n"}}
    write = call("w", "write", {"file_path": "b.txt", "content": "one\n2\n"}, applied)
    write_session(home, ID, [CHAT[0], *reading("a.txt", "x\n2. y\n", 3), *reading("part.txt", "x\n", 90), *write])
    assert cli("recover", "/work/app/a.txt").out == "x\n2. y\n"
    assert cli("recover", "/work/app/part.txt").code
    [file] = cli("overview", ID, "--json").json["files"]
    assert (file["added"], file["removed"]) == (1, 1)
    assert "\n one\n-two\n+2\n" in cli("diff", ID).out


def delegate(home, ends_in_time):
    """The subagent uses 30 tokens, and its parent 100."""
    spawned = update("subagent_spawned", child_session_id=CHILD, parent_prompt_id="p", description="Count")
    finished = update("subagent_finished", child_session_id=CHILD)
    ending = [finished, turn_end("p", 130, 0, 0, 2)] if ends_in_time else [turn_end("p", 100), finished]
    asked = call("s", "spawn_subagent", {"prompt": "Count them", "description": "Count"}, {}, "Started")
    parent = write_session(home, ID, [*CHAT, *asked, spawned, *ending])
    write_json(Path(parent).parent / "subagents" / CHILD / "meta.json", {})
    turns = [("user", "Count them"), turn_end("c", 30)]
    child = write_session(home, CHILD, turns, cwd="/work/tree", session_kind="subagent")
    write_json(Path(child).with_name("usage.json"), {"session": {"modelUsage": tokens(30)}})
    return parent, child


@pytest.mark.parametrize("ends_in_time", [True, False])
def test_a_subagent_has_its_parent_and_its_tokens_count_once(home, cli, ends_in_time):
    parent, child = (read(home, it) for it in delegate(home, ends_in_time))
    assert (children(parent), child.session.parent, child.session.subagent) == ([CHILD], ID, True)
    assert usage(parent, child) == [("one", 100, 0, 0, 0), ("one", 30, 0, 0, 0)]
    assert cli("archive", "save").code == 0
    shutil.rmtree(home / ".grok")
    assert cli("overview", ID, "--json").json["tokens"]["total"] == 130


def test_cached_tokens_are_not_fresh_and_a_forks_copy_counts_once(home, cli):
    turns = [*CHAT, turn_end("p", 100, 7, 40)]
    assert usage(read(home, write_session(home, ID, turns))) == [("one", 60, 7, 40, 0)]
    fork = write_session(home, CHILD, [*turns, ("user", "And now?"), turn_end("q", 200)], parent_session_id=ID)
    stats = cli("stats", "--json").json
    assert (stats["tokens"]["total"], stats["prompts"], read(home, fork).session.origin) == (307, 2, ID)


def test_a_compactions_summary_comes_from_its_checkpoint(home):
    locator = write_session(home, ID, [*CHAT, update("compaction_checkpoint", checkpoint_file="anywhere/1.json")])
    summary = "This session is being continued from a previous conversation. Tea."
    history = [{"content": "Rules"}, {"content": [{"type": "text", "text": summary}]}]
    write_json(Path(locator).parent / "compaction_checkpoints/1.json", {"compacted_history": history})
    assert injected(read(home, locator)) == [f"[Compaction summary]\n\n{summary}"]


def test_a_rename_is_seen_and_a_damaged_summary_is_reported(home):
    locator = write_session(home, ID, CHAT, title="Before")
    assert find(home, "kettle")[0]["title"] == "Before"
    write_json(summary := Path(locator).with_name("summary.json"), {"generated_title": "Descaling advice"})
    assert find(home, "kettle")[0]["title"] == "Descaling advice"
    write_text(summary, "{")
    found = dejavu.search("kettle", environ={"HOME": str(home)})
    assert [[it["path"] for it in found[key]] for key in ("matches", "skippedStores")] == [[locator], [locator]]


def test_side_files_are_searched_for_secrets_and_the_login_is_not(home, cli):
    locator = write_session(home, ID, CHAT)
    write_json(home / ".grok/auth.json", {"key": TOKEN})
    assert cli("secrets", "--json").json["findings"] == []
    log = write_text(Path(locator).parent / "terminal/1.log", TOKEN)
    assert [it["path"] for it in cli("secrets", "--json").json["findings"][0]["locations"]] == [log]


def test_another_home_is_resumed_there(home):
    write_session(home / "other", ID, CHAT)
    folder = home / "other/.grok"
    assert resume(read(home, ID, GROK_HOME=folder)) == f"GROK_HOME={quoted(folder)} grok --resume {ID}"


def test_another_programs_folder_of_that_name_is_not_grok_build(home):
    write_json(home / ".grok/user-settings.json", {})
    assert not SOURCES["grok"].is_set_up(environment(home))
    write_text(home / ".grok/config.toml", "")
    assert SOURCES["grok"].is_set_up(environment(home))


@pytest.mark.parametrize("lines_before", [0, 60_000])
def test_output_that_is_kept_only_as_a_list_of_bytes_is_searched(home, cli, lines_before):
    token = "ghp_" + "Zq7Lm2Xc9Vb4Nn8Kk1Jj5Hh3Gg6Ff0DdSsAa"
    path = Path(write_session(home, ID, [*CHAT, *command("c", "env", "A=1\n" * lines_before + f"KEY={token}\n")]))
    records = map(json.loads, path.read_text().splitlines())
    path.write_text("".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records))  # As Grok does.
    assert len(cli("secrets", "--json").json["findings"]) == 1
    assert [it["path"] for it in cli("scrub", "--all", "--pattern", token, "--yes", "--json").json["remaining"]] == [
        str(path)
    ]
