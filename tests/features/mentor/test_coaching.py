"""start, chat, feedback, memify, forget and seed."""

import sqlite3
import time
from collections import Counter
from contextlib import closing

import pytest

from dejavu._base.environment import Environment
from dejavu._features.mentor.access import GRAPH
from dejavu._features.mentor.forget import forget
from dejavu._features.mentor.opening import start
from features.mentor.helpers import TOKEN, learned, mended, mentor, nodes, size, skills, weights
from stores.claude import Claude

ASYNC, DEFAULTS, PYTHON_2 = "async error handling", "mutable default arguments", "python 2 print statement"
SEEDED = {"recursion": 0.9, DEFAULTS: 0.3, ASYNC: 0.45, PYTHON_2: 0.6}


@pytest.fixture
def seeded(cli):
    mentor(cli, "seed", USER="dev")


def change(env, statement):
    with GRAPH.write(env) as connection:
        connection.execute(statement)


def later(hours):
    return Environment(clock=lambda: time.time() + hours * 3600)


def test_the_steps_from_the_seed(cli, seeded):
    assert (size(cli), weights(cli)) == ((14, 14), SEEDED)
    first, _ = nodes(cli, "Mistake")

    answer = mentor(cli, "chat", "--topic", ASYNC, "--question", "why is my list wrong?", "--feedback", "up")
    (session,) = [node for node in nodes(cli, "Session") if node["origin"] == "chat"]
    assert answer["used_node_ids"] == [skills(cli)[ASYNC]["id"], first["id"], session["id"]]
    assert all(fact in answer["answer"] for fact in (DEFAULTS, first["description"], "shared-mutable-state"))
    assert (size(cli), weights(cli)) == ((15, 16), SEEDED | {ASYNC: 0.55})
    assert (skills(cli)[ASYNC]["confidence"], session["feedback"], session["outcome"]) == (0.6, "up", "mixed")
    assert [mistake["confidence"] for mistake in nodes(cli, "Mistake")] == [0.6, None]

    assert [edge["kind"] for edge in mentor(cli, "memify")["edges"]] == ["SAME_FAMILY_AS", "RELATED_TO"]
    assert (size(cli), weights(cli)) == ((15, 18), SEEDED | {ASYNC: 0.6, DEFAULTS: 0.35})

    forgotten = mentor(cli, "forget")
    assert forgotten["skills"] == [{"concept": "recursion", "old": 0.9, "new": 0.54, "status": "decaying"}]
    assert forgotten["removed"] == [{"concept": PYTHON_2, "mistakes": 0}]
    assert (size(cli), weights(cli)) == ((13, 16), {"recursion": 0.54, ASYNC: 0.6, DEFAULTS: 0.35})

    before = mentor(cli, "graph")
    assert cli("mentor", "memify").out == cli("mentor", "forget").out == "Nothing changed.\n"
    assert mentor(cli, "graph") == before


def test_the_seed_has_recorded_edges_only_and_stable_ids(cli, seeded):
    graph = mentor(cli, "graph")
    kinds = {"HAS_SKILL": 4, "OF_CONCEPT": 4, "TOUCHED": 2, "REVEALED": 2, "INDICATES_GAP_IN": 2}
    assert Counter(edge["kind"] for edge in graph["edges"]) == kinds
    assert len({node["id"] for node in graph["nodes"]}) == 14
    assert skills(cli)[ASYNC]["id"] == "skill-455ffc46509e5855"
    mentor(cli, "seed", USER="dev")
    assert mentor(cli, "graph")["edges"] == graph["edges"]


def test_the_opening_lines(cli, seeded):
    assert cli("mentor", "start").out.splitlines() == [
        "Hello, dev.",
        "Last session (1 day ago): Gathering results and errors from parallel tasks",
        "Strength: recursion (0.90).",
        f"Weak spot: {DEFAULTS} (0.30). Still open: a default list kept its items between calls",
        f"Current focus: {ASYNC}.",
        f"Shall we revisit {DEFAULTS}, or continue with {ASYNC}?",
    ]


@pytest.mark.parametrize(
    ("statement", "strength", "weak_spot", "lines"),
    [
        ("UPDATE skills SET status = 'in_progress' WHERE concept = 'recursion'", None, DEFAULTS, 5),
        ("UPDATE mistakes SET resolved = 1 WHERE key = 'M1'", "recursion", ASYNC, 6),
        ("UPDATE skills SET mastery_weight = 0.3", "recursion", ASYNC, 6),
        ("UPDATE mistakes SET resolved = 1", "recursion", None, 4),
        ("DELETE FROM sessions", "recursion", DEFAULTS, 5),
    ],
)
def test_start_leaves_out_what_has_no_data(cli, env, seeded, statement, strength, weak_spot, lines):
    change(env, statement)
    result = mentor(cli, "start")
    assert (result["strength"], result["weak_spot"], len(result["lines"])) == (strength, weak_spot, lines)


@pytest.mark.parametrize(("hours", "age"), [(0.9, "just now"), (1.5, "1 hour ago"), (23.5, "23 hours"), (50, "2 days")])
def test_the_last_session_is_cut_and_dated(cli, seeded, hours, age):
    mentor(cli, "chat", "x" * 91, "--topic", ASYNC)
    line = start(later(hours))["lines"][1]
    assert age in line
    assert line.endswith(": " + "x" * 87 + "…")


@pytest.mark.parametrize(
    "words", [["start"], ["graph"], ["fix", "boom"], ["memify"], ["forget"], ["chat", "hi"], ["feedback", "up"]]
)
def test_an_empty_graph_stays_unwritten(cli, env, words):
    ran = cli("mentor", *words)
    assert ran.code == (words[0] in ("chat", "feedback"))
    assert "dejavu mentor" in ran.out + ran.err or ran.out in ("Nothing changed.\n", "Not seen before.\n")
    assert not GRAPH.exists(env)


@pytest.mark.parametrize(
    ("question", "topic"),
    [
        ("Why does asyncio.gather lose results?", ASYNC),
        ("my RECURSIVE function never ends", "recursion"),
        ("explain mutable-default arguments", DEFAULTS),
        ("two parallel tasks append to it", ASYNC),
        ("", ASYNC),
    ],
)
def test_the_topic_comes_from_the_question(cli, seeded, question, topic):
    assert mentor(cli, "chat", question)["topic"] == topic


@pytest.mark.parametrize("words", [["--topic", "knitting"], ["how do I go about making bread?"]])
def test_an_unknown_topic_writes_nothing(cli, seeded, words):
    ran = cli("mentor", "chat", *words)
    assert (ran.code, size(cli)) == (1, (14, 14))
    assert "Known topics: " in ran.err


def test_without_evidence_it_asks_for_the_error(cli, seeded):
    answer = mentor(cli, "chat", "--topic", "recursion")
    assert (answer["evidence"], len(answer["used_node_ids"])) == ([], 2)
    assert answer["answer"].endswith("What is the exact error?")


def test_feedback_comes_after_the_answer_and_counts_once(cli, seeded):
    mentor(cli, "chat", "--topic", ASYNC)
    assert "not 'meh'" in cli("mentor", "chat", "--topic", DEFAULTS, "--feedback", "meh").err
    assert (weights(cli), size(cli)[0]) == (SEEDED, 16)
    for _ in range(2):
        mentor(cli, "feedback", "down")
        assert weights(cli) == SEEDED | {DEFAULTS: 0.25}
    assert "rated down already" in cli("mentor", "feedback", "up").err
    assert [mistake["confidence"] for mistake in nodes(cli, "Mistake")] == [None, None]


def test_a_skill_is_promoted_clamped_and_revived(cli, seeded):
    for _ in range(7):
        mentor(cli, "chat", "--topic", ASYNC, "--feedback", "up")
    assert [skills(cli)[ASYNC][name] for name in ("mastery_weight", "confidence", "status")] == [1, 1, "mastered"]
    assert [skill["concept"] for skill in mentor(cli, "forget")["skills"]] == ["recursion"]
    assert mentor(cli, "chat", "--topic", "recursion", "--feedback", "up")["skills"][0] == {
        "concept": "recursion", "old": 0.54, "new": 1, "status": "mastered",
    }  # fmt: skip


def test_forget_can_be_forced_and_tried(cli, seeded):
    tried = mentor(cli, "forget", "--topic", ASYNC, "--deprecate", DEFAULTS, "--dry-run")
    assert (size(cli), weights(cli)) == ((14, 14), SEEDED)
    assert mentor(cli, "forget", "--topic", ASYNC, "--deprecate", DEFAULTS) == tried | {"dryRun": False}
    assert weights(cli) == {"recursion": 0.54, ASYNC: 0.27}
    assert [mistake["concept"] for mistake in nodes(cli, "Mistake")] == [ASYNC]
    assert mentor(cli, "forget", "--topic", ASYNC)["skills"] == []


def test_a_skill_goes_stale_after_six_days(cli, seeded):
    mentor(cli, "chat", "--topic", "recursion", "--feedback", "up")
    assert forget(later(143))["skills"] == []
    assert [skill["new"] for skill in forget(later(145))["skills"]] == [0.6]


def test_the_seed_never_replaces_a_learned_graph_unasked(home, cli, seeded):
    mended(Claude(home))
    assert "demo graph has given way" in cli("mentor", "learn").err
    assert list(skills(cli)) == ["python"]
    assert "--force" in cli("mentor", "seed").err
    assert list(skills(cli)) == ["python"]
    mentor(cli, "seed", "--force")
    assert size(cli) == (14, 14)
    assert len(learned(cli)) == 1


def test_chat_answers_from_the_class_and_the_real_fix(home, cli):
    mended(Claude(home, 1))
    mended(Claude(home, 2), "Error: Cannot find module 'chalk'", "npm install chalk", "node app.js")
    mended(Claude(home, 3), "main.go:3:2: undefined: strings", "go get x", "go build")
    mistakes = {mistake["concept"]: mistake for mistake in learned(cli)}
    answer = mentor(cli, "chat", f"I get ModuleNotFoundError: No module named 'yaml' with {TOKEN}")
    assert answer["topic"] == "python"
    assert answer["used_node_ids"][1:3] == [mistakes["python"]["id"], mistakes["javascript"]["id"]]
    assert all(text in answer["answer"] for text in ("pip install pyyaml", "#event-2"))
    assert "chalk" not in answer["answer"]
    assert TOKEN not in cli("mentor", "graph", "--json").out
    assert "npm install chalk" in mentor(cli, "chat", "why does node fail to start app.js?")["answer"]
    assert mentor(cli, "chat", "what goes wrong in my go code?")["evidence"] == []


def missing(home, number, names):
    log = Claude(home, number).prompt("set it up")
    for name in names:
        log.shell(f"python {name}.py", f"ModuleNotFoundError: No module named '{name}'", 1)
        log.shell(f"node {name}.js", f"Error: Cannot find module '{name}'", 1)
    return log


def family(cli):
    graph = mentor(cli, "graph")
    found = {node["id"]: node for node in graph["nodes"]}
    return [(found[it["source"]], found[it["target"]]) for it in graph["edges"] if it["kind"] == "SAME_FAMILY_AS"]


def test_a_small_family_gets_every_pair_across_concepts_and_within_its_class(home, cli):
    log = missing(home, 1, ["aa", "bb"]).shell("go build", "a.go:1:1: undefined: x", 1)
    log.shell("./one", "the moon is wrong", 2).shell("make", "the sun is wrong", 2)
    learned(cli)
    mentor(cli, "memify")
    assert [{one["concept"], other["concept"]} for one, other in family(cli)] == [{"python", "javascript"}] * 4


def test_a_large_family_grows_linearly_and_links_the_most_alike(home, cli):
    names = [f"lib{a}{b}" for a in "abcdefgh" for b in "abcde"]
    missing(home, 1, names)
    learned(cli)
    mentor(cli, "memify")
    links = family(cli)
    assert 40 <= len(links) <= 3 * 80
    assert sum(one["description"][-7:] == other["description"][-7:] for one, other in links) > 25
    assert mentor(cli, "memify") == {"edges": [], "skills": []}


def test_repeating_a_mistake_never_raises_mastery(home, cli):
    missing(home, 1, ["aa"])
    Claude(home, 2, start="2026-03-05T09:00:00").shell("python aa.py", "ModuleNotFoundError: No module named 'aa'", 1)
    learned(cli)
    assert [skill["concept"] for skill in mentor(cli, "memify")["skills"]] == ["javascript"]
    missing(home, 3, ["bb"])
    learned(cli)
    again = mentor(cli, "memify")
    assert again["edges"]
    assert again["skills"] == []


def test_a_graph_from_a_newer_release_is_left_alone(cli, env, seeded):
    with closing(sqlite3.connect(GRAPH.path(env))) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "newer dejavu" in cli("mentor", "seed", "--force").err


def test_a_bare_verb_is_a_search_with_a_hint(home, cli):
    Claude(home).talk("memify it", "done")
    assert "dejavu mentor memify" in cli("memify").err
    assert "mentor" not in cli("search", "memify").err + cli("memify", "it").err
