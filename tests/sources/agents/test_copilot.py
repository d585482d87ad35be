from pathlib import Path

import pytest

import dejavu
from sources.reading import CHAT, find, injected, quoted, read, results, resume, search, speech, stamps, usage
from stores.copilot import event, write_session
from stores.writing import write_text

REQUESTS = [{"toolCallId": key, "name": "bash", "arguments": {"command": f"make {key}"}} for key in ("one", "two")]
ASKS = event("assistant.message", content="", reasoningText="Hm", toolRequests=REQUESTS)
STARTS = event("tool.execution_start", toolCallId="one", toolName="bash", arguments={"command": "make one"})


def completes(call_id, **data):
    return event("tool.execution_complete", toolCallId=call_id, **data)


def test_calls_appear_once_with_their_true_outcome(home):
    turns = [
        ASKS,
        STARTS,
        completes("two", success=False, error={"message": "Denied"}),
        completes("one", success=True, result={"content": "no"}, shellExecution={"exitCode": 3}),
        event("tool.execution_start", toolCallId="unasked", toolName="view"),
    ]
    transcript = read(home, write_session(home, "a", turns))
    assert [it.call_id for it in transcript.events if it.kind == "tool_call"] == ["one", "two", "unasked"]
    assert results(transcript) == [("bash", "Denied", True, None), ("bash", "no", True, 3)]


def test_a_call_is_indexed_once_when_its_start_comes_in_a_later_read(home):
    for turns in ([*CHAT, ASKS], [*CHAT, ASKS, STARTS]):
        write_session(home, "a", turns)
        [match] = dejavu.search("make one", within="commands", environ={"HOME": str(home)})["matches"]
        assert match["count"] == 1


def test_only_what_was_typed_is_dialogue(home):
    turns = [
        event("user.message", content=CHAT[0][1], transformedContent="unseen"),
        event("system.message", content="unseen"),
        event("model.messages_snapshot", content="unseen"),
        event("user.message", content="Sent by an agent", source="agent-1"),
        event("session.compaction_complete", summaryContent="So far"),
        CHAT[1],
    ]
    transcript = read(home, write_session(home, "a", turns))
    assert (speech(transcript), injected(transcript)) == (CHAT, ["Sent by an agent", "So far"])
    assert search(home, "unseen") == []


def test_an_inline_subagent_is_searchable_but_not_in_the_dialogue(home):
    locator = write_session(home, "a", [*CHAT, {**event("assistant.message", content="Four cups"), "agentId": "b"}])
    assert speech(read(home, locator)) == CHAT
    assert (search(home, "cups"), find(home, "cups")) == ([locator], [])


@pytest.mark.parametrize(
    ("stored", "title"),
    [
        ("Plain words", "Plain words"),
        ("'tea: it''s'", "tea: it's"),
        (r'"caf\u00e9: \"x\""', 'café: "x"'),
        ("|-\n  First\n\n  name: second", "First name: second"),
        ("Folded over\n  two lines", "Folded over two lines"),
    ],
)
def test_a_title_is_noticed_without_a_new_event(home, stored, title):
    locator = write_session(home, "a", CHAT, title="Before")
    assert find(home, "kettle")[0]["title"] == "Before"
    write_text(Path(locator).with_name("workspace.yaml"), f"id: a\nname: {stored}\nuser_named: true\n")
    assert find(home, "kettle")[0]["title"] == title


def test_cached_tokens_are_not_fresh(home):
    counted = {"model": "small", "inputTokens": 100, "outputTokens": 5, "cacheReadTokens": 60, "cacheWriteTokens": 10}
    locator = write_session(home, "a", [event("session.usage_record", usage=counted)])
    assert usage(read(home, locator)) == [("small", 30, 5, 60, 10)]


def test_the_older_layout_gives_way_to_the_newer(home):
    write_session(home, "a", CHAT, older=True)
    newer, older = write_session(home, "a", CHAT), write_session(home, "b", CHAT, older=True)
    assert set(stamps(home)) == {newer, older}
    assert resume(read(home, older)) == "copilot --resume=b"


def test_the_variable(home):
    write_session(home, "a", CHAT)
    moved, folder = write_session(home / "other", "b", CHAT), home / "other/.copilot"
    assert list(stamps(home, COPILOT_HOME=folder)) == [moved]
    assert resume(read(home, moved, COPILOT_HOME=folder)) == f"COPILOT_HOME={quoted(folder)} copilot --resume=b"


def test_a_prompt_that_is_only_stored_transformed_and_a_skills_text(home):
    turns = [
        event("user.message", content='<skill-context name="tea">Steep.</skill-context>'),
        event("user.message", content="", transformedContent="<current_datetime>Noon</current_datetime>\n\nTea?"),
    ]
    assert speech(read(home, write_session(home, "a", turns))) == [("user", "Tea?")]


def test_totals_at_shutdown_count_only_without_records_of_each_reply(home):
    counts = {"inputTokens": 100, "outputTokens": 5, "cacheReadTokens": 80}
    shutdown = event("session.shutdown", modelMetrics={"one": {"usage": counts}})
    turns = [*CHAT, event("session.usage_record", usage={**counts, "model": "two"}), shutdown, shutdown]
    assert usage(read(home, write_session(home, "a", turns))) == [("two", 20, 5, 80, 0)]
