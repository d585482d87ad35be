"""After any scrub the text is gone or named, every line parses, and event numbers stand."""

import base64
import json
import random

import pytest

from features.scrub.traces import AGENTS, agents_files, events, holding, records, unnamed, write

SECRETS = ["pw9", 'quo"te\\back/slash', "Straße-ключ-秘密🔑", "tab\there", "a" * 7 + "Zq" * 40, "<tag>&x"]
#: Each also names a field, a kind or an id of some agent.
STRUCTURE = ["text", "user", "id", "type", "call_", "a000", "message", "2026", "content", "system", "e"]
WORDS = ["deploy", "the", "héllo", "{}", '"x"', "a\\b", "\u2028", "日本語", "\r", "1e-7", "<b>", "user text"]
WRAPPERS = [
    "{}",
    "{}",
    "{}",
    "<system-reminder>{}</system-reminder>",
    "<environment_context>\n{}\n</environment_context>",
]


def random_text(dice, mark, secret):
    lines = [f"{mark}x{at} " + " ".join(dice.choices(WORDS, k=dice.randrange(3))) for at in range(dice.randrange(1, 4))]
    if dice.random() < 0.5:
        spelled = dice.choice([secret, secret.upper(), f"use {secret} now", json.dumps({"key": secret})])
        lines.insert(at := dice.randrange(len(lines) + 1), spelled)
        lines = dice.choice([lines, lines, lines[at : at + 1], [spelled, "<environment_context> was typed"]])
    return "\n".join(lines)


def random_turns(dice, secret):
    turns = [("prompt", f"first {secret}"), ("reply", "first reply")]
    for at in range(dice.randrange(3, 9)):
        kind = dice.choice(["prompt", "reply", "think", "shell"])
        texts = [random_text(dice, f"turn{at}part{part}", secret) for part in range(1 + (kind == "shell"))]
        turns.append((kind, dice.choice(WRAPPERS).format(texts[0])) if kind == "prompt" else (kind, *texts))
    return turns


def links(locator):
    names = ("uuid", "parentUuid", "id", "parentId", "type", "timestamp", "ordinal")
    return [[record.get(name) for name in names] for record in records(locator)] if "://" not in locator else None


def numbering(locator):
    """Signed thinking becomes text, under the same number."""
    return [(it.kind.replace("thinking", "assistant"), it.call_id, it.name, it.timestamp) for it in events(locator)]


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("seed", range(len(SECRETS)))
def test_a_pattern_is_gone_and_the_session_stands_and_a_restore_undoes_it(home, cli, agent, seed):
    dice, secret = random.Random(f"{agent}{seed}"), SECRETS[seed]
    locator = write(home, agent, random_turns(dice, secret))
    before, shape, tree, said = (
        agents_files(home),
        numbering(locator),
        links(locator),
        [it.body for it in events(locator)],
    )
    words = ["scrub", locator, "--pattern", secret, "--json"]

    foreseen = cli(*words, "--dry-run").json
    assert agents_files(home) == before
    result = cli(*words).json

    assert {**foreseen, "dryRun": False, "backup": result["backup"], "remaining": result["remaining"]} == result
    assert foreseen["remaining"] == []
    assert not unnamed(home, result, secret)
    assert all("backup" in entry["reason"] for entry in result["remaining"])
    assert (numbering(locator), links(locator)) == (shape, tree)
    assert cli(*words).json["changedRecords"] == 0
    assert cli("scrub", "--restore", result["backup"]).code == 0
    assert [it.body for it in events(locator)] == said
    assert all(path.read_bytes() == data for path, data in before.items() if path.suffix != ".db")


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("seed", range(2))
def test_a_pattern_that_also_matches_structure_leaves_that_intact(home, cli, agent, seed):
    dice = random.Random(f"{agent}{seed}")
    patterns = dice.sample(STRUCTURE, 3)
    locator = write(home, agent, random_turns(dice, patterns[0]))
    shape, tree = numbering(locator), links(locator)

    result = cli(
        "scrub", locator, *(f"--pattern={it}" for it in patterns), "--placeholder=#", "--no-backup", "--json"
    ).json

    assert (numbering(locator), links(locator)) == (shape, tree)
    assert not [it.text for it in events(locator) if patterns[0] in it.text.lower() and "<" not in it.text]
    assert not unnamed(home, result, patterns[0])


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("seed", range(3))
def test_dropped_events_are_gone_and_no_other_changes(home, cli, agent, seed):
    dice = random.Random(f"{agent}{seed}")
    locator = write(home, agent, random_turns(dice, "shared by many"))
    before, shape, tree = events(locator), numbering(locator), links(locator)
    chosen = dice.sample(range(len(before)), 2)

    result = cli("scrub", locator, "--drop", ",".join(map(str, chosen)), "--no-backup", "--json").json

    answers = {it.index + 1 for it in before if it.index in chosen and it.kind == "tool_call"}
    assert result["droppedEvents"] == sorted({*chosen, *answers})
    assert (numbering(locator), links(locator)) == (shape, tree)
    for old, new in zip(before, events(locator), strict=True):
        if old.index not in result["droppedEvents"]:
            assert new.body == old.body
            continue
        assert "[redacted]" in new.body
        for mark in (word.strip('"') for word in old.body.replace("\\n", " ").split() if word.startswith("turn")):
            assert not holding(home, mark)


@pytest.mark.parametrize("offset", range(3))
def test_base64_in_running_text_is_found_wherever_the_secret_starts(home, cli, offset):
    encoded = base64.b64encode(b"x" * offset + b"user:marmalade-7Qx9!").decode()
    locator = write(home, "pi", [("prompt", f"keep\nAuthorization: Basic {encoded}")])
    cli("scrub", locator, "--pattern", "marmalade-7Qx9")
    assert events(locator)[0].text == "keep"
