"""What gives a credential away in one place masks it in every text that is made for another reader."""

import pytest

from services.programs import codex_answering, needs_scripts
from services.servers import Jev
from stores.claude import Claude

PASSWORD = "hV9x2Lq8Zr4Tw7Kd"
MATCH = "\x1b[01;31m\x1b[K{}\x1b[m\x1b[K"


@pytest.fixture(params=["DB_PASSWORD", "DB_" + MATCH.format("PASSWORD")], ids=["plain", "coloured"])
def log(home, request):
    log = Claude(home).prompt("deploy it").shell("cat .env", f"{request.param}={PASSWORD}")
    return log.reply(f"I will deploy with {PASSWORD}.")


@pytest.mark.parametrize("words", ["export", "export --format html", "export --format json", "resume --in pi --json"])
def test_documents_and_briefs(cli, log, words):
    text = cli(*words.split(), log).out
    assert ("deploy with [redacted" in text, PASSWORD in text) == (True, False)


@needs_scripts
def test_a_question_to_a_model(home, cli, log):
    codex = codex_answering(home, "No.")
    cli("query", log, f"is {PASSWORD} safe?", **codex.variables)
    (call,) = codex.calls
    assert ("deploy with [redacted" in call["prompt"], PASSWORD in call["prompt"]) == (True, False)


def test_excerpts_for_jev(home, cli):
    Claude(home).prompt(f"deploy with {PASSWORD}").shell(f"DB_PASSWORD={PASSWORD} make")
    with Jev() as jev:
        cli("recall", "deploy", **jev.variables)
    assert ("deploy with [redacted" in jev.received, PASSWORD in jev.received) == (True, False)
