import json

import pytest
import zstandard

from sources.reading import abandoned, find, injected, read, results, resume, search, speech
from stores.codex import Codex
from stores.log import session_id
from stores.writing import write_lines

CHAT = [("user", "Hello"), ("assistant", "Hi"), ("user", "Hello"), ("assistant", "Hi")]


def say(log, form, role, text):
    if form == "item":
        log.message(role, text)
    elif form == "event":
        log.event("user_message" if role == "user" else "agent_message", message=text)
    else:
        kind = "UserMessage" if role == "user" else "AgentMessage"
        log.event("item_completed", item={"type": kind, "content": [{"type": "text", "text": text}]})


@pytest.mark.parametrize(
    "forms", ["item", "event", "completed", "item event", "completed item", "event item completed"]
)
def test_each_message_appears_once_in_whatever_forms_it_is_stored(home, forms):
    log = Codex(home)
    for role, text in CHAT:
        for form in forms.split():
            say(log, form, role, text)
    assert speech(read(home, str(log))) == CHAT


def test_the_first_layout_has_no_payloads_and_cannot_be_resumed(home):
    records = [{"id": session_id(1), "timestamp": "2025-05-01T10:00:00Z"}, {"record_type": "state"}]
    records += [{"type": "message", "role": role, "content": [{"text": text}]} for role, text in CHAT]
    path = write_lines(home / f".codex/sessions/rollout-2025-05-01-{session_id(1)}.jsonl", records)
    transcript = read(home, path)
    assert (speech(transcript), resume(transcript)) == (CHAT, None)


def test_instructions_are_searchable_but_are_no_events(home):
    log = Codex(home).message("developer", "Obey the narwhal")
    log.message("user", "<environment_context>walrus</environment_context>").prompt("Fix the login")
    assert [event.text for event in read(home, str(log)).events] == ["Fix the login"]
    assert (search(home, "walrus"), find(home, "walrus"), search(home, "narwhal")) == ([str(log)], [], [])


def test_failure_is_read_from_codexs_own_lines_only(home):
    log = Codex(home).shell("make", "boom", code=2).shell("cat log", "Process exited with code 9")
    log.tool("shell", {"command": ["ls"]}, json.dumps({"output": "denied", "metadata": {"exit_code": 13}}))
    assert [(failed, code) for _, _, failed, code in results(read(home, str(log)))] == [
        (True, 2),
        (False, 0),
        (True, 13),
    ]


def test_a_failure_inside_a_script_marks_its_call(home):
    log = Codex(home).item("custom_tool_call", name="exec", call_id="c", input='tools.exec_command({cmd: "make"})')
    log.event("item_completed", item={"type": "CommandExecution", "command": ["sh", "-c", "make"], "exit_code": 2})
    log.item("custom_tool_call_output", call_id="c", output="Script completed")
    assert results(read(home, str(log))) == [("exec", "Script completed", True, 2)]


def test_a_compaction_does_not_repeat_the_history_that_it_embeds(home):
    log = Codex(home).talk("Early", "Noted")
    earlier = [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Early"}]}]
    transcript = read(home, str(log.record("compacted", message="So far", replacement_history=earlier)))
    assert speech(transcript) == [("user", "Early"), ("assistant", "Noted")]
    assert injected(transcript) == ["[Compaction summary]\n\nSo far"]


def test_rolled_back_turns_are_abandoned(home):
    log = Codex(home).talk("Keep", "Kept", "Drop", "Dropped")
    search(home, "drop")
    log.event("thread_rolled_back", num_turns=1).prompt("Instead")
    assert abandoned(read(home, str(log))) == ["Drop", "Dropped"]


def test_a_fork_reads_its_origin_up_to_the_cut(home):
    origin = Codex(home, 1).talk("Shared", "Yes")
    fork = Codex(home, 2, base=origin.cut(), forked_from_id=origin.id).prompt("Forked")
    origin.prompt("Later")
    assert [text for _, text in speech(read(home, fork.id))] == ["Shared", "Yes", "Forked"]
    assert find(home, "forked")[0]["forkOf"] == origin.id


def test_a_fork_whose_origin_is_gone_says_so(home, cli):
    origin = Codex(home, 1).prompt("Shared")
    fork = Codex(home, 2, base=origin.cut()).prompt("Forked")
    origin.path.unlink()
    found = cli("search", "forked", "--json").json
    assert [it["path"] for it in found["matches"]] == [it["path"] for it in found["skippedStores"]] == [str(fork)]


def test_a_rewound_thread_is_one_session_under_its_own_id(home):
    first = Codex(home, 1).talk("Shared", "Yes")
    cut = first.cut()
    first.prompt("Given up")
    second = Codex(home, 1, start="2026-03-04T10:00:00", rollout=9, base=cut).prompt("Instead")
    [hit] = find(home, "shared")
    assert (hit["path"], hit["address"]) == (str(second), f"dejavu://codex/{first.id}")
    assert abandoned(read(home, first.id)) == ["Given up"]


def test_the_first_header_names_the_session(home):
    log = Codex(home, 1).record("session_meta", id=session_id(2), cwd="/other").prompt("Hello")
    assert [(hit["id"], hit["project"]) for hit in find(home, "hello")] == [(log.id, "/work/shop")]


def test_a_subagent_leaves_out_the_history_that_it_inherited(home):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": session_id(1)}}}
    log = Codex(home, 2, source=source, subagent_history_start_ordinal=3).prompt("Inherited").prompt("Own task")
    assert speech(read(home, str(log))) == [("user", "Own task")]
    assert (find(home, "task"), search(home, "task")) == ([], [str(log)])


def test_a_compressed_copy_is_the_same_session(home):
    log = Codex(home).prompt("Hello")
    packed = log.path.with_suffix(".jsonl.zst")
    packed.write_bytes(zstandard.compress(log.path.read_bytes()))
    assert search(home, "hello") == [str(log)]
    log.path.unlink()
    assert [(hit["path"], hit["id"]) for hit in find(home, "hello")] == [(str(packed), log.id)]


def test_an_archived_thread_keeps_its_address_and_is_unarchived_to_resume(home):
    log = Codex(home).prompt("Hello")
    [before] = find(home, "hello")
    (home / ".codex/archived_sessions").mkdir()
    log.path.rename(home / ".codex/archived_sessions" / log.path.name)
    [after] = find(home, "hello")
    assert after["address"] == before["address"]
    assert after["resume"] == f"codex unarchive {log.id} && codex resume {log.id}"


def test_a_title_is_followed_although_the_rollout_is_unchanged(home):
    log = Codex(home).prompt("Hello").title("First")
    assert find(home, "hello")[0]["title"] == "First"
    log.title("Second")
    assert find(home, "hello")[0]["title"] == "Second"


@pytest.mark.parametrize(
    "context", ["# Context from my IDE setup:\n\n## Open tabs:\n- a.py", "# Files mentioned by the user:"]
)
def test_a_request_behind_an_editors_context_is_the_prompt(home, context):
    log = Codex(home).prompt(f"{context}\n\n## My request for Codex:\nLabel the quince.\n").reply("Done")
    transcript = read(home, str(log))
    assert (speech(transcript)[0], transcript.session.broken) == (("user", "Label the quince."), 0)


def test_goals_answers_and_plans_are_dialogue(home):
    log = Codex(home)
    for status in ("active", "complete"):
        log.event("thread_goal_updated", goal={"objective": "Prune it", "status": status})
    log.tool("request_user_input", {}, '{"answers":{"q":{"answers":["Hard","user_note: in March"]}}}')
    log.event("item_completed", item={"type": "Plan", "text": "Cut twice"})
    log.message("assistant", "<proposed_plan>\nCut twice\n</proposed_plan>")
    assert speech(read(home, str(log))) == [
        ("user", "Prune it"),
        ("user", "Hard\nin March"),
        ("assistant", "Cut twice"),
    ]
