import json

import pytest

from services.programs import codex_answering, needs_scripts
from stores.claude import Claude

pytestmark = needs_scripts
FINE = {"summary": "One command ran twice.", "evidence": ["S1#3"]}


@pytest.fixture
def log(home):
    log = Claude(home, cwd="/work/hushProject").prompt("hushPrompt")
    return log.shell("hushCommand", "hushOutput").shell("hushCommand", "hushOutput")


def test_only_numbers_and_tool_names_are_sent(home, cli, log):
    codex = codex_answering(home, f"```json\n{json.dumps({'observations': [FINE]})}\n```")
    assert cli("profile", log, "--explain", "--json", **codex.variables).json["explanation"] == {
        "model": "gpt-6-luna", "reasoningEffort": "medium", "observations": [FINE],
        "usage": {"inputTokens": 9120, "outputTokens": 210},
    }  # fmt: skip
    prompt = codex.calls[0]["prompt"]
    call = {"ref": "S1#3", "tool": "Bash", "outputCharacters": 10, "repeat": True, "errorFlagged": False}
    assert json.loads(prompt.rpartition("\n")[2])["calls"] == [call]
    assert ("hush" in prompt, log.id in prompt) == (False, False)
    assert cli("profile", log, "--explain", **codex.variables).out.endswith("\n- One command ran twice. [S1#3]\n")


def test_what_is_sent_is_bounded(home, cli):
    for number in range(11):
        log = Claude(home, number).prompt("go")
        for size in range(14):
            log.shell(f"step {size}", "x" * (size + 20 * (number == 0)), code=1)
    codex = codex_answering(home, '{"observations": []}')
    assert cli("profile", "--project", "shop", "--limit", "11", "--explain", **codex.variables).code == 0
    facts = json.loads(codex.calls[0]["prompt"].rpartition("\n")[2])
    labels = [call["ref"].partition("#")[0] for call in facts["calls"]]
    assert (len(facts["sessions"]), len(labels), max(map(labels.count, labels))) == (10, 40, 12)


@pytest.mark.parametrize(
    "observations",
    [
        None, [FINE] * 5, [FINE, "text"], [FINE | {"summary": " "}], [FINE | {"summary": "x" * 2001}],
        [FINE | {"evidence": []}], [FINE | {"evidence": ["S1#1"]}], [FINE | {"evidence": [["S1#3"]]}],
    ],
)  # fmt: skip
def test_one_violation_rejects_the_reply_but_the_report_prints(home, cli, log, observations):
    codex = codex_answering(home, json.dumps({"observations": observations}))
    ran = cli("profile", log, "--explain", "--json", **codex.variables)
    assert (ran.code, len(ran.json["sessions"]), set(ran.json["explanation"])) == (
        1,
        1,
        {"model", "reasoningEffort", "error"},
    )


def test_a_missing_program_is_reported_below_the_measurements(home, cli, log):
    ran = cli("profile", log, "--explain", PATH=home)
    assert (ran.code, "2 calls" in ran.out, "Analysis unavailable: codex is not on" in ran.out) == (1, True, True)


def test_no_model_runs_unasked_or_without_a_session(home, cli, log):
    codex = codex_answering(home, "x")
    assert cli("profile", log, "--model", "", **codex.variables).code == 0
    assert "explanation" not in cli("profile", "--project", "none", "--explain", "--json", **codex.variables).json
    assert (cli("profile", log, "--explain", "--model", "", **codex.variables).out, codex.calls) == ("", [])
