import json

import pytest

from dejavu._facts.extract import rows_of
from sources.reading import find, read, results, search, speech
from stores.codex import Codex


def folded(kind, label, body):
    return f"[external_agent_tool_{kind}{label}]\n{body}\n[/external_agent_tool_{kind}]"


def test_an_imported_sessions_calls_are_neither_speech_nor_work(home):
    calls = [folded("call", ": Bash", "command: git commit -m x"), folded("call", ": Edit", "file: a.py")]
    log = Codex(home).prompt("Commit it").reply("\n\n".join(["On it.", *calls]))
    log.reply(folded("result", "", "[main abc1234] x")).reply(folded("result", ": error", "No such text"))
    log.reply("Done.").event("agent_message", message="<EXTERNAL SESSION IMPORTED>")
    estimate = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 900}
    log.event("token_count", info={"last_token_usage": estimate, "total_token_usage": estimate})
    transcript = read(home, str(log))
    assert speech(transcript) == [("user", "Commit it"), ("assistant", "On it."), ("assistant", "Done.")]
    assert results(transcript) == [("Bash", "[main abc1234] x", False, None), ("Edit", "No such text", True, None)]
    rows = rows_of(transcript, False)
    assert [rows[table] for table in ("commands", "commits", "edits", "failures", "usage")] == [[]] * 5


def test_a_reply_may_quote_the_tags_of_an_import(home):
    text = f"It writes:\n```\n{folded('call', ': Bash', 'command: ls')}\n```"
    assert speech(read(home, str(Codex(home).reply(text)))) == [("assistant", text)]


@pytest.mark.parametrize("has_event", [True, False])
def test_a_late_answer_is_speech_without_its_question(home, has_event):
    tag = "send_user_message_question_reply"
    text = f"<{tag}>\n{json.dumps([{'question': 'Which port?', 'answer': 'The second'}])}\n</{tag}>"
    log = Codex(home).prompt(text) if has_event else Codex(home).message("user", text)
    assert speech(read(home, str(log))) == [("user", "The second")]


@pytest.mark.parametrize("has_event", [True, False])
def test_a_message_sent_by_a_tool_is_said_once(home, has_event):
    log = Codex(home).prompt("Go").tool("send_user_message_async", {"message": "Half done"})
    if has_event:
        log.event("agent_message", message="Half done")
    assert speech(read(home, str(log))) == [("user", "Go"), ("assistant", "Half done")]


def test_what_programs_say_in_the_users_role_is_not_speech(home):
    log = Codex(home).prompt("Go").message("user", "Warning: apply_patch was requested via shell. Use the tool.")
    log.prompt("<heartbeat>\n  <automation_id>nightly</automation_id>\n</heartbeat>")
    log.prompt('<hook_prompt hook_run_id="1">Run the tests</hook_prompt>')
    log.event("thread_goal_updated", goal={"objective": "Read the Codex goal objective file at /g before continuing."})
    assert speech(read(home, str(log))) == [("user", "Go")]
    assert search(home, "nightly") == [str(log)]


def test_a_goal_that_a_script_sets_is_not_the_users(home):
    log = Codex(home).prompt("Go").script("await tools.create_goal({objective})")
    log.event("thread_goal_updated", goal={"objective": "Its own"}).printed("")
    log.event("thread_goal_updated", goal={"objective": "Mine"})
    assert speech(read(home, str(log))) == [("user", "Go"), ("user", "Mine")]


@pytest.mark.parametrize("start", [b"", b'{"type":"not_known_yet","payload":{}}\n'])
def test_a_rollout_that_held_nothing_known_is_read_once_it_does(home, cli, start):
    log = Codex(home).prompt("Hello")
    whole = log.path.read_bytes()
    log.path.write_bytes(start)
    cli("index", "update")
    log.raw(whole)
    assert cli("search", "hello", "--json").json["skippedStores"] == []
    assert [hit["project"] for hit in find(home, "hello")] == ["/work/shop"]
