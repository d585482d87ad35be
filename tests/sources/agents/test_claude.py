import json

import pytest

from sources.reading import abandoned, children, find, injected, read, results, resume, search, speech, usage
from stores.claude import Claude


def test_each_block_is_an_event_with_its_line(home):
    log = Claude(home).prompt("Run it").think("Perhaps make").shell("make", "no rule", code=2).reply("It fails")
    log.prompt([{"type": "text", "text": "See"}, {"type": "image", "source": {"data": "QkFTRTY0"}}])
    transcript = read(home, str(log))
    assert [(event.kind, event.ref["line"]) for event in transcript.events] == [
        ("user", 1), ("thinking", 2), ("tool_call", 3), ("tool_result", 4), ("assistant", 5), ("user", 6), ("user", 6),
    ]  # fmt: skip
    assert results(transcript) == [("Bash", "Exit code 2\nno rule", True, 2)]
    assert transcript.events[-1].text == "[image]"
    assert search(home, "QkFTRTY0", "dialogue,commands,output,thinking") == []


def test_a_rewind_leaves_a_branch_that_search_still_finds(home, cli):
    log = Claude(home).talk("Pick a colour", "Which?")
    fork = log.tip
    log.talk("Mauve", "Mauve it is")
    assert "abandoned" not in cli("search", "mauve", "--json").json["matches"][0]
    log.tip = fork
    log.talk("Teal", "Teal it is")
    assert abandoned(read(home, str(log))) == ["Mauve", "Mauve it is"]
    assert cli("search", "mauve", "--json").json["matches"][0]["abandoned"] is True


def test_parallel_results_all_stay_on_the_branch(home):
    log, calls = Claude(home).prompt("Both"), {}
    for name in "ab":
        log.blocks({"type": "tool_use", "id": name, "name": "Read", "input": {"file_path": name}}, reply_id="one")
        calls[name] = log.tip
    for name in "ba":
        log.tip = calls[name]
        log.result(name, f"text of {name}")
    transcript = read(home, str(log.reply("Read both")))
    assert (len(transcript.events), abandoned(transcript)) == (6, [])


def test_turns_before_a_compaction_stay_readable(home):
    log = Claude(home).talk("Early", "Noted")
    before, log.tip = log.tip, None
    log.row("system", subtype="compact_boundary", logicalParentUuid=before)
    transcript = read(home, str(log.prompt("What happened so far", isCompactSummary=True).prompt("Late")))
    assert speech(transcript) == [("user", "Early"), ("assistant", "Noted"), ("user", "Late")]
    assert injected(transcript) == ["What happened so far"]


def test_a_row_that_is_appended_again_is_one_event(home):
    log = Claude(home).talk("Once", "Only")
    log.raw(log.path.read_bytes())
    assert speech(read(home, str(log))) == [("user", "Once"), ("assistant", "Only")]


@pytest.mark.parametrize("forms", ["queue", "attachment", "queue attachment", "queue row"])
def test_a_prompt_typed_during_a_turn_is_said_once(home, forms):
    log = Claude(home).prompt("Start")
    if "queue" in forms:
        log.write({"type": "queue-operation", "operation": "enqueue", "content": "Also this", "timestamp": log.tick()})
        log.write({"type": "queue-operation", "operation": "dequeue" if "row" in forms else "remove"})
    if "attachment" in forms:
        log.row("attachment", attachment={"type": "queued_command", "prompt": "Also this"})
    if "row" in forms:
        log.prompt("Also this")
    log.reply("Done")
    assert speech(read(home, str(log))) == [("user", "Start"), ("user", "Also this"), ("assistant", "Done")]


@pytest.mark.parametrize(
    "stored",
    [
        "<system-reminder>Mind the walrus</system-reminder>\nFix the login",
        "<ide_opened_file>walrus.py</ide_opened_file>Fix the login",
        "Fix the login\n<system-reminder>Mind the walrus</system-reminder>",
        "<command-message>walrus</command-message><command-args>Fix the login</command-args>",
    ],
)
def test_typed_words_are_kept_apart_from_their_wrapper(home, stored):
    log = Claude(home).prompt("Caveat: walrus ahead", isMeta=True).prompt(stored)
    assert speech(read(home, str(log))) == [("user", "Fix the login")]
    assert find(home, "login")[0]["openingPrompt"] == "Fix the login"
    assert (find(home, "walrus"), search(home, "walrus")) == ([], [str(log)])


def test_an_api_error_is_not_a_reply(home):
    log = Claude(home).prompt("Hello").reply("Overloaded", isApiErrorMessage=True)
    assert injected(read(home, str(log))) == ["Overloaded"]


def test_the_users_title_beats_the_agents_whichever_comes_last(home):
    log = Claude(home).prompt("Hello").write({"type": "ai-title", "aiTitle": "Guessed"})
    assert find(home, "hello")[0]["title"] == "Guessed"
    log.title("Chosen")
    assert find(home, "hello")[0]["title"] == "Chosen"
    log.write({"type": "ai-title", "aiTitle": "Guessed again"})
    assert find(home, "hello")[0]["title"] == "Chosen"


def test_a_subagent_is_searched_but_not_listed_and_its_id_names_the_parent(home, cli):
    parent = Claude(home).prompt("Survey the code")
    parent.blocks({"type": "tool_use", "id": "t", "name": "Agent", "input": {}})
    parent.result("t", "Done", toolUseResult={"agentId": "a1"})
    helper = Claude(home, subagent="a1", start="2026-03-05T09:00:00").talk("Survey it", "Three modules")
    helper.path.with_suffix(".meta.json").write_text(json.dumps({"description": "Surveyor"}))
    assert search(home, "survey") == sorted([str(parent), str(helper)])
    assert [hit["path"] for hit in find(home, "survey")] == [str(parent)]
    assert cli("show", parent.id, "--json").json["path"] == str(parent)
    [child] = children(read(home, parent.id))
    assert read(home, f"dejavu://claude/{child}").session.title == "Surveyor"


def test_the_folder_is_the_first_one_recorded(home):
    log = Claude(home, cwd="/work/my_app.v2/it's here").write({"type": "permission-mode"}).prompt("Hello")
    log.cwd = "/elsewhere"
    [hit] = find(home, log.prompt("Hello again") and "hello")
    assert hit["project"] == "/work/my_app.v2/it's here"
    assert hit["resumeCommand"] == f"cd '/work/my_app.v2/it'\\''s here' && claude --resume {log.id}"


def test_a_moved_configuration_replaces_the_default_and_is_resumed_there(home, cli):
    Claude(home, 1).prompt("Hello")
    log = Claude(home, 2, root="work profile").prompt("Hello")
    moved = {"CLAUDE_CONFIG_DIR": home / "work profile"}
    assert [hit["id"] for hit in cli("find", "hello", "--json", **moved).json["hits"]] == [log.id]
    assert (
        resume(read(home, log.id, **moved)) == f"CLAUDE_CONFIG_DIR='{home / 'work profile'}' claude --resume {log.id}"
    )


def test_a_reply_in_several_rows_counts_its_tokens_once(home):
    log = Claude(home).prompt("Hello").reply("One", reply_id="same").reply("Two", reply_id="same")
    assert usage(read(home, str(log))) == [("model-a", 10, 5, 100, 0)]
