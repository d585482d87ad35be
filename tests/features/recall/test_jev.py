"""`recall` with a TypeSafe key, against a loopback server."""

import pytest

from dejavu._features.recall import jev as client
from dejavu._search.words import keywords
from services.programs import Program, needs_scripts
from services.servers import SILENCE, Reply, failure
from stores.claude import Claude

TOKEN = "ghp_" + "Zq7Lm2Xw9Rt4Vb8Nk3Hs6Jd1Fg5Pc0Ya2Ue7"


def test_keywords():
    description = "Remember the (src/app.py) WAF-403 fix, 2026: waf deploy... of stale nginx caches, größe?"
    assert keywords(description, [" WAF ", "waf"]) == [
        "WAF",
        "src/app.py",
        "waf-403",
        "deploy",
        "caches",
        "stale",
        "nginx",
    ]


def test_candidates_are_rated_ten_to_a_request_and_ranked_by_the_rating(home, cli, jev):
    for number in range(12):
        Claude(home, number).talk(f"deploy number{number}.", *["a timeout"] * (number in (3, 4)))
    jev.ratings = {"number3.": 0.2, "number7.": 0.9126, "number9.": 0.19}
    ran = cli("recall", "the deploy timeout", "--json", "--model", "jev-x", **jev.variables)
    assert [(hit["openingPrompt"], hit["relevance"], hit["keywords"]) for hit in ran.json["hits"]] == [
        ("deploy number7.", 0.913, ["deploy"]),
        ("deploy number3.", 0.2, ["timeout", "deploy"]),
    ]
    summary = [ran.json[key] for key in ("keywords", "model", "candidates", "inputTokens", "costUsd")]
    assert summary == [["timeout", "deploy"], "jev-1.13.0", 12, 10_000, 0.00042]
    second, first = sorted((request.body for request in jev.requests), key=lambda body: len(body["questions"]))
    assert (first["model"], first["state"]["search"], list(second["questions"])) == (
        "jev-x",
        "the deploy timeout",
        ["s00", "s01"],
    )
    assert first["state"]["sessions"]["s00"] == {
        "source": "claude", "project": "/work/shop", "date": "2026-03-04", "openingPrompt": "deploy number3.",
        "excerpts": [{"role": "assistant", "text": "a timeout"}, {"role": "user", "text": "deploy number3."}],
    }  # fmt: skip
    status = cli("recall", "deploy", "--candidates", "2", **jev.variables).err
    assert status.startswith("2 candidates · 5000 input tokens · $0.0002 · jev-1.13.0 · total ")


def test_secrets_are_masked_even_where_an_excerpt_cuts_them(home, cli, jev):
    for number, padding in enumerate(range(0, 41, 8)):
        Claude(home, number).talk("." * padding + f" {TOKEN}" * 9 + " deploy " + "." * padding + f" {TOKEN}" * 9)
    assert cli("recall", "deploy with", TOKEN, **jev.variables).code == 0
    assert "deploy" in jev.received
    assert [TOKEN[at : at + 5] for at in range(len(TOKEN) - 4) if TOKEN[at : at + 5] in jev.received] == []


def test_after_a_failure_no_more_is_paid_for(home, cli, jev):
    for number in range(11):
        Claude(home, number).talk("deploy")
    jev.script = [failure(400)]
    assert (cli("recall", "deploy", "--max-parallel", "1", **jev.variables).code, len(jev.requests)) == (1, 1)


def test_nothing_is_sent_with_local_or_without_candidates(home, cli, jev):
    Claude(home).talk("the deploy")
    assert cli("recall", "--local", "deploy", "--json", **jev.variables).json["model"] == "local"
    result = cli("recall", "zebra", "--json", **jev.variables).json
    assert (result["model"], result["candidates"], result["costUsd"], jev.requests) == ("jev-latest", 0, 0, [])


@needs_scripts
@pytest.mark.parametrize(("script", "model"), [("print('typesafe-key')", "jev-1.13.0"), ("sys.exit(1)", "local")])
def test_omp_is_asked_for_the_key_only_when_there_are_candidates(home, cli, jev, script, model):
    Claude(home).talk("the deploy")
    omp = Program(home, "omp", script)
    variables = {**omp.variables, "TYPESAFE_BASE_URL": jev.url}
    assert (cli("recall", "zebra", **variables).code, omp.calls) == (0, [])
    assert cli("recall", "deploy", "--json", **variables).json["model"] == model
    assert [call["words"] for call in omp.calls] == [["token", "typesafe"]]


@needs_scripts
def test_omp_without_a_key_is_not_asked_again_until_its_logins_change(home, cli, jev):
    Claude(home).talk("the deploy")
    logins = home / ".omp/agent/agent.db"
    logins.parent.mkdir(parents=True)
    logins.write_text("")
    omp = Program(home, "omp", f"print(open({str(logins)!r}).read() or sys.exit(1))")
    variables = {**omp.variables, "TYPESAFE_BASE_URL": jev.url}
    assert [cli("recall", "deploy", "--json", **variables).json["model"] for _ in range(2)] == ["local"] * 2
    assert len(omp.calls) == 1
    logins.write_text("typesafe-key")
    assert cli("recall", "deploy", "--json", **variables).json["model"] == "jev-1.13.0"


@pytest.mark.parametrize(
    ("reply", "words", "waits"),
    [
        (failure(503), "HTTP 503", [0.5, 1]),
        (failure(429, retry_after_ms=100), "HTTP 429", [0.1, 0.1]),
        (SILENCE, "no answer", [0.5, 1]),
        (Reply(401, {"detail": {"message": "unknown key"}}), "unknown key", []),
        (Reply(200, b"{"), "not a JSON object", []),
        (Reply(200, {"answers": {}}), "unrated", []),
        (Reply(200, {"answers": {"s00": {"noul": 7}}}), "unrated", []),
    ],
)
def test_a_bad_reply_fails_with_a_way_out(home, cli, jev, pauses, monkeypatch, reply, words, waits):
    Claude(home).talk("the deploy")
    monkeypatch.setattr(client, "_TIMEOUT_SECONDS", 0.03 if reply is SILENCE else 30)
    jev.script = [reply] * 9
    ran = cli("recall", "deploy", **jev.variables)
    assert (ran.code, ran.out, words in ran.err, "--local" in ran.err, pauses) == (1, "", True, True, waits)
