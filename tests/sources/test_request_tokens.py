"""Each request's tokens count once, under its model, and a sum is known as one."""

import json
from pathlib import Path

import pytest

from sources.done import (
    ID,
    cline_call,
    edits,
    pi_call,
    rows,
    runs,
)
from sources.reading import CHAT
from stores import cline, copilot, cursor, droid, gemini, hermes, opencode, qwen, vscode
from stores.pi import Omp, Pi
from stores.writing import START, iso, write_json, write_lines


def tokens(home, locator):
    return rows(home, str(locator), "usage", "model", "fresh", "output", "is_sum")


def test_totals_are_sums(home):
    bubble = {"type": 2, "text": "Done", "tokenCount": {"inputTokens": 9, "outputTokens": 2}}
    locators = [
        droid.write_session(home, ID, CHAT, tokens={"inputTokens": 9, "outputTokens": 2}),
        hermes.write_session(home, "a", CHAT, model="small", input_tokens=9, output_tokens=2),
        cursor.write_editor_chat(home, ID, [bubble], modelConfig={"modelName": "small"}),
    ]
    assert [tokens(home, locator) for locator in locators] == [[("small", 9, 2, True)]] * 3


@pytest.mark.parametrize(("requests", "second"), [(2, 150), (1, 250)])
def test_copilots_totals_go_on_after_a_resume_or_start_again(home, requests, second):
    def shutdown(count, read):
        metrics = {"one": {"requests": {"count": count}, "usage": {"inputTokens": read}}}
        return copilot.event("session.shutdown", modelMetrics=metrics)

    turns = [*CHAT, shutdown(1, 100), *CHAT, shutdown(requests, 250), shutdown(requests, 250)]
    assert tokens(home, copilot.write_session(home, ID, turns)) == [("one", 100, 0, True), ("one", second, 0, True)]


def test_copilots_compaction_is_a_request(home):
    used = {"model": "one", "inputTokens": 9, "outputTokens": 2}
    turns = [copilot.event("session.compaction_complete", compactionTokensUsed=used)]
    assert tokens(home, copilot.write_session(home, ID, turns)) == [("one", 9, 2, False)]


def test_a_cline_task_takes_its_models_from_its_metadata_and_has_side_totals(home):
    def note(time, kind):
        return {"ts": time, "say": kind, "text": json.dumps({"tokensIn": time, "tokensOut": 1})}

    notes = [
        note(10, "api_req_started"),
        note(30, "api_req_started"),
        note(40, "subagent_usage"),
        note(50, "deleted_api_reqs"),
    ]
    locator = cline.write_task(home, [cline.message(*turn) for turn in CHAT * 2], notes)
    used = [{"ts": 11, "model_id": "one"}, {"ts": 29, "model_id": "two"}]
    write_json(Path(locator).with_name("task_metadata.json"), {"model_usage": used})
    assert tokens(home, locator) == [("one", 10, 1, False), ("two", 30, 1, False), ("", 40, 1, True), ("", 50, 1, True)]


def test_gemini_counts_the_prompts_of_its_own_tools(home):
    turn = gemini.message("assistant", "Done", model="one", tokens={"input": 9, "output": 2, "tool": 4})
    assert tokens(home, gemini.write_session(home, ID, [turn])) == [("one", 13, 2, False)]


def test_qwen_counts_side_requests_and_a_subagents_once(home):
    def telemetry(read, **more):
        event = {"event.name": "qwen-code.api_response", "model": "one", "input_token_count": read, **more}
        return {"type": "system", "subtype": "ui_telemetry", "systemPayload": {"uiEvent": event}}

    reply = qwen.record("assistant", "Done", model="one", usageMetadata={"promptTokenCount": 9})
    locator = qwen.write_session(home, ID, [telemetry(9), reply, telemetry(20), telemetry(5, subagent_name="scout")])
    assert [row[1] for row in tokens(home, locator)] == [9, 20, 5]
    folder = Path(locator).parent.parent / "subagents" / ID
    child = write_lines(
        folder / "agent-1.jsonl", [qwen.record("assistant", "Done", usageMetadata={"promptTokenCount": 5})]
    )
    write_json(folder / "agent-1.meta.json", {"persistedCliFlags": {"model": "two"}})
    assert ([row[1] for row in tokens(home, locator)], tokens(home, child)) == ([9, 20], [("two", 5, 0, False)])


@pytest.mark.parametrize(("total", "output"), [(14, 5), (17, 8)])
def test_qwen_adds_reasoning_only_where_the_output_lacks_it(home, total, output):
    counts = {"promptTokenCount": 9, "candidatesTokenCount": 5, "thoughtsTokenCount": 3, "totalTokenCount": total}
    locator = qwen.write_session(home, ID, [qwen.record("assistant", "Done", model="one", usageMetadata=counts)])
    assert tokens(home, locator) == [("one", 9, output, False)]


def test_each_step_of_an_opencode_message_is_a_request(home):
    steps = [{"type": "step-finish", "tokens": {"input": read, "output": 1}} for read in (9, 20)]
    turn = {"role": "assistant", "modelID": "one", "tokens": steps[-1]["tokens"], "parts": steps}
    assert tokens(home, opencode.write_session(home, ID, [turn])) == [("one", 9, 1, False), ("one", 20, 1, False)]


@pytest.mark.parametrize(("agent", "hour"), [(Pi, {"cacheWrite1h": 6}), (Omp, {"cttl": {"ephemeral1h": 6}})])
def test_writes_to_the_cache_for_an_hour_and_the_model_that_answered(home, agent, hour):
    log = agent(home).message("assistant", model="auto", responseModel="one", usage={"cacheWrite": 10, **hour})
    assert rows(home, str(log.path), "usage", "model", "cache_write", "hour_write") == [("one", 10, 6)]


def test_a_pi_tools_own_requests_are_a_sum_of_unknown_models(home):
    log = pi_call(Pi(home).reply("Hm"), "research", {}, usage={"input": 9})
    assert tokens(home, log.path)[1:] == [("", 9, 0, True)]


def test_omp_serves_each_family_at_its_chosen_tier(home):
    log = Omp(home).message("assistant", provider="openai", usage={"input": 1})
    log.row("service_tier_change", serviceTier={"openai": "flex", "anthropic": "priority"})
    for provider in ("openai", "anthropic", "google", "ollama"):
        log.message("assistant", provider=provider, usage={"input": 1})
    log.message("assistant", provider="anthropic", usage={"input": 1}, disabledFeatures=["priority"])
    assert [tier for (tier,) in rows(home, str(log.path), "usage", "tier")] == ["", "flex", "fast", "", "", ""]


def test_a_vscode_request_has_the_tokens_of_its_whole_turn(home):
    metadata = {"promptTokens": 9, "outputTokens": 2, "toolCallRounds": [{}, {}]}
    totals = [{"model": "two", "inputTokens": 50, "cachedTokens": 30, "outputTokens": 7}]
    turns = [
        vscode.request("One", modelId="one", completionTokens=7, result={"metadata": metadata}),
        vscode.request("Two", modelId="one", completionTokens=7, modelTotals=totals),
    ]
    assert tokens(home, vscode.write_session(home, ID, turns)) == [("one", 9, 7, True), ("two", 20, 7, True)]


def cline_reply(tokens):
    return cline.message("assistant", "Yes", modelInfo={"id": "m"}, metrics={"inputTokens": tokens})


def test_cline_gives_a_turns_total_to_its_last_reply_if_none_has_its_own(home):
    turns = [CHAT[0], *cline_call("read_files", {}, "x"), cline_reply(9), CHAT[0], cline_reply(4), cline_reply(5)]
    counted = [("m", 9, 0, True), ("m", 4, 0, False), ("m", 5, 0, False)]
    assert tokens(home, cline.write_session(home, ID, turns)) == counted


def test_what_cline_imported_from_another_agent_is_not_its_own(home):
    work = cline_call("Write", {"file_path": "a.py", "content": "x"}, "Done") + cline_call(
        "Bash", {"command": "ls"}, ""
    )
    turns = [CHAT[0], *work, cline_reply(9), CHAT[0], cline_reply(4)]
    locator = cline.write_session(home, ID, turns, importedFrom={"importedAt": iso(START + 5)})
    assert (tokens(home, locator), edits(home, locator), runs(home, locator)) == ([("m", 4, 0, False)], [], [])
