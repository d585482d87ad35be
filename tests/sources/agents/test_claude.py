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


def test_two_processes_keep_their_turns_and_a_rewind_hides_only_its_own(home):
    log = Claude(home).talk("Paint the shed", "Which colours?")
    tips = dict.fromkeys(("door", "roof"), log.tip)

    def turn(process, text):
        log.tip = tips[process]
        tips[process] = log.talk(text, f"{text} it is").tip

    turn("door", "Red")
    turn("roof", "Grey")
    fork = tips["door"]
    turn("door", "Gloss")
    turn("roof", "Slate")
    assert abandoned(read(home, str(log))) == []
    tips["door"] = fork
    turn("door", "Matt")
    assert abandoned(read(home, str(log))) == ["Gloss", "Gloss it is"]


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


REFUSED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


def answered(log, answers):
    log.blocks({"type": "tool_use", "id": "ask", "name": "AskUserQuestion", "input": {}})
    return log.result("ask", "User has answered", toolUseResult={"questions": [], "answers": answers})


def test_feedback_answers_and_plans_are_dialogue(home):
    log = Claude(home).prompt("Paint it").tool("ExitPlanMode", {"plan": "# Two coats"}, REFUSED + "One is enough", True)
    answered(log, {"Colour?": "Teal"})
    log.tool("ExitPlanMode", {}, "User has approved your plan.\n## Approved Plan:\nOne coat")
    log.tool("ExitPlanMode", {}, "User has approved your plan.\n## Approved Plan (edited by user):\nOne thin coat")
    log.tool("SendUserMessage", {"message": "Painted"}).tool("Bash", {"command": "cat log"}, "the user said:\nno", True)
    assert speech(read(home, str(log))) == [
        ("user", "Paint it"), ("assistant", "# Two coats"), ("user", "One is enough"), ("user", "Teal"),
        ("assistant", "One coat"), ("user", "One thin coat"), ("assistant", "Painted"),
    ]  # fmt: skip
    assert [hit["path"] for hit in find(home, "enough")] == [str(log)]


@pytest.mark.parametrize("kind", ["user", "tool_result"])
def test_dropping_feedback_removes_it_with_the_result_that_holds_it(home, cli, kind):
    log = Claude(home).prompt("Paint it").tool("Bash", {"command": "paint"}, REFUSED + "The code is walnut-9052", True)
    before = read(home, str(log)).events
    number = next(event.index for event in before if event.kind == kind and "walnut" in event.text)
    assert cli("scrub", log, "--drop", number, "--no-backup").code == 0
    assert b"walnut" not in log.path.read_bytes()
    assert [event.kind for event in read(home, str(log)).events] == [event.kind for event in before]


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [("/goal", "prune it", ["prune it"]), ("/model", "opus large", []), ("/goal", "clear", [])],
)
def test_a_commands_arguments_are_typed_if_they_ask_for_work(home, name, arguments, said):
    log = Claude(home).prompt(f"<command-name>{name}</command-name>\n<command-args>{arguments}</command-args>")
    assert [text for _, text in speech(read(home, str(log)))] == said


@pytest.mark.parametrize(
    "text",
    [
        "Operation stopped by hook: Never push on a Friday",
        "SubagentStop hook feedback:\nAlways run the tests",
        'A session-scoped Stop hook is now active with condition: "all green"',
        'Called the Read tool with the following input: {"file_path":"a.py"}',
        "Result of calling the Read tool: x = 1",
        "Unknown skill: comit",
        "Tool loaded.",
    ],
)
def test_claude_codes_own_words_are_no_prompt_unless_they_are_quoted(home, text):
    transcript = read(home, str(Claude(home).prompt(text).prompt(f"Why this? {text}")))
    assert (injected(transcript), speech(transcript)) == ([text], [("user", f"Why this? {text}")])


def test_a_tasks_entry_in_the_queue_is_no_prompt(home):
    log = Claude(home).prompt("Build it")
    for text in ('{"task_id":"b7","description":"Build","task_type":"local_bash"}', "And lint it"):
        log.write({"type": "queue-operation", "operation": "enqueue", "content": text})
    assert speech(read(home, str(log))) == [("user", "Build it"), ("user", "And lint it")]


def test_what_agents_and_hooks_send_is_not_the_users(home):
    log = Claude(home).prompt('<teammate-message teammate_id="a">Done</teammate-message>')
    log.prompt("A task ended", origin={"kind": "task-notification"})
    log.prompt("<dejavu-history>\nEarlier work\n</dejavu-history>\nGo on").prompt(
        "<dejavu-history>Only</dejavu-history>"
    )
    assert speech(read(home, str(log))) == [("user", "Go on")]


@pytest.mark.parametrize("parent", [None, "missing"])
def test_a_second_root_or_a_missing_parent_hides_nothing(home, parent):
    log = Claude(home).talk("Plan it", "Planned")
    log.tip = parent
    assert len(speech(read(home, str(log.talk("Build it", "Built"))))) == 4


def test_a_session_begun_from_a_plan_is_named_by_it_and_names_its_planner(home):
    planner = Claude(home, 1).talk("Think about frost", "Planned")
    pointer = f"If you need specific details from before exiting plan mode, read the full transcript at: {planner}"
    Claude(home, 2).prompt(f"Implement the following plan:\n\n# Plan: Frost covers\n\nBuy fleece.\n\n{pointer}")
    [hit] = find(home, "fleece")
    assert (hit["title"], hit["plannedIn"]) == ("Frost covers", planner.id)


def test_a_headless_run_is_marked_and_a_moved_one_resumes_where_it_went(home):
    Claude(home).prompt("Count the bees", entrypoint="sdk-cli").write(
        {"type": "relocated", "relocatedCwd": "/work/hive"}
    )
    [hit] = find(home, "bees")
    assert (hit["automated"], hit["project"]) == (True, "/work/hive")


def test_an_advisors_tokens_count_under_its_own_model(home):
    counts = {"input_tokens": 1, "iterations": [{"type": "advisor_message", "model": "wise", "output_tokens": 7}]}
    log = Claude(home).row("assistant", message={"id": "m", "model": "one", "content": "Hi", "usage": counts})
    assert usage(read(home, str(log))) == [("one", 1, 0, 0, 0), ("wise", 0, 7, 0, 0)]
