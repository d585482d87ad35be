import json

import pytest

from dejavu._features.mentor.rewording import addition
from features.handoff.stand_ins import StandIns, posix_only
from features.mentor.helpers import mentor, size

CONCEPTS = ["recursion", "shared mutable state", "async error handling", "mutable default arguments", "go"]
FACTS = "topic: async error handling. Both are shared-mutable-state errors, as in mutable default arguments: one list."


@pytest.mark.parametrize(
    ("reply", "added"),
    [
        ("Good question! Let's go over it and make sure. This is shared mutable state, just as before.", ""),
        ("Think of RECURSION too.", "recursion"),
        ("A list like this is safer in rust.", "rust"),
        ("The list would be fine in Go.", "Go"),
        ("Keep the list in Redis.", "Redis"),
        ("Guard the list with `asyncio.Lock()`.", "asyncio.Lock()"),
        ("One list: see https://example.com/lists.", "https://example.com/lists"),
        ("One list. Next study monads plus dependency injection.", "Next study monads plus dependency injection"),
    ],
)
def test_the_guard_passes_ordinary_words_and_no_new_topic(reply, added):
    assert addition(reply, FACTS, CONCEPTS) == added


def ask(cli, *words, **variables):
    mentor(cli, "seed")
    draft = mentor(cli, "chat", "a private async question")
    mentor(cli, "seed")
    answer = mentor(cli, "chat", "a private async question", "--llm", *words, **variables)
    assert (answer["used_node_ids"][:-1], size(cli)) == (draft["used_node_ids"][:-1], (15, 16))
    return draft["answer"], answer


@posix_only
@pytest.mark.parametrize(
    ("reply", "fallback"), [("Your tasks share one list.", None), ("Try recursion.", "'recursion'"), (" ", "empty")]
)
def test_a_reply_is_shown_only_if_it_keeps_to_the_facts(cli, tmp_path, reply, fallback):
    body = f"""open(os.path.join(here, "prompt"), "w").write(sys.stdin.read())
open(args[args.index("--output-last-message") + 1], "w").write({reply!r})
print(json.dumps({{"type": "turn.completed"}}))"""
    draft, answer = ask(cli, PATH=StandIns(tmp_path / "bin").add("codex", body))
    assert answer["answer"] == (draft if fallback else reply)
    assert fallback in answer["fallback"] if fallback else answer["reworded"]
    prompt = (tmp_path / "bin/prompt").read_text()
    assert draft in prompt
    assert not any(word in prompt for word in ("private", "recursion", "python 2"))


def test_a_model_that_cannot_be_run_leaves_the_draft(cli, tmp_path):
    draft, answer = ask(cli, PATH=tmp_path)
    assert (answer["answer"], answer["reworded"]) == (draft, False)
    assert "codex" in answer["fallback"].lower()


def test_a_placeholder_key_makes_no_call(cli, home, monkeypatch):
    monkeypatch.setattr("dejavu._services.models.Model.ask", lambda *_: pytest.fail("a call was made"))
    (home / ".pi/agent").mkdir(parents=True)
    provider = {"baseUrl": "http://model.invalid/v1", "apiKey": "sk-dummy-1", "models": [{"id": "m"}]}
    (home / ".pi/agent/models.json").write_text(json.dumps({"providers": {"own": provider}}))
    draft, answer = ask(cli, "--model", "own/m")
    assert (answer["answer"], answer["fallback"]) == (draft, "the model's key is a placeholder")
