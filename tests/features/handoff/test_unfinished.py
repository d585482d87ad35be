import pytest

from dejavu._features.handoff.unfinished import verdicts_on
from dejavu._index.query import query_index
from dejavu._sources import SOURCES
from stores.claude import Claude
from stores.codex import Codex

FAILING = ("pytest", "FAILED tests/test_cents.py::test_half - AssertionError\n1 failed in 0.1s", 1)
TODOS = {"todos": [{"content": "Round", "status": "completed"}, {"content": "Document it", "status": "pending"}]}
STOP = "[Request interrupted by user for tool use]"


@pytest.fixture
def why(env):
    def ask(log, only_read=False):
        sessions, _ = query_index(env, list(SOURCES), lambda view: list(view.all()), needs_store=False)
        found = verdicts_on(env, sessions, only_read).get(str(log))
        return found and (found["reason"], found["text"])

    return ask


@pytest.fixture
def log(home):
    return Claude(home).prompt("Round the refunds")


@pytest.mark.parametrize(
    ("reply", "question"),
    [
        ("Done. Want me to push it?", ""),
        ("Done.\n\nWould you like me to open a pull request, or is there anything else?", ""),
        ("Hello! What would you like to do?", ""),
        ("Why did it fail? The cache was stale.\n\nI cleared it.\n\nAll pass now.", ""),
        ("Use this:\n```\nvalue = a ?\n```", ""),
        ("Done. I removed `model?` from the type.", ""),
        ("Released.\n\nEverything look correct?", ""),
        ("There are two. **Is the ledger in cents or in euros?**", "Is the ledger in cents or in euros?"),
        ("Which should I use?\n\n1. Half up\n2. Half even\n\nI lean to the first.", "Which should I use?"),
        ("That is the plan. Shall I proceed?", "Shall I proceed?"),
    ],
)
def test_an_offer_is_no_open_question(log, why, reply, question):
    assert why(log.reply(reply)) == (("question", question) if question else None)


def test_a_question_through_a_tool_is_open_until_it_is_answered(log, why):
    asked = {"questions": [{"question": "Half up or half even?"}]}
    log.blocks({"type": "tool_use", "id": "ask", "name": "AskUserQuestion", "input": asked})
    assert why(log) == ("question", "Half up or half even?")
    assert why(log.result("ask", "Half even").reply("Rounded.")) is None


def test_a_turn_that_was_cut_off_is_interrupted(home, log, why):
    assert why(log) == why(log.shell("ls")) == why(log.reply("Next:").prompt(STOP)) == ("interrupted", "")
    assert why(log.talk("go on", "Rounded.", "thanks").prompt("<command-name>/exit</command-name>")) is None
    aborted = Codex(home, 2).talk("Round them", "Looking.").event("turn_aborted")
    assert why(aborted) == ("interrupted", "")
    assert why(aborted.talk("go on", "Rounded.")) is None


def test_a_plan_waits_unless_it_went_to_a_fresh_session(log, why):
    log.blocks({"type": "tool_use", "id": "plan", "name": "ExitPlanMode", "input": {"plan": "# Round\n\nHalf even."}})
    assert why(log) == ("question", "Is the plan approved?")
    assert why(log.result("plan", "The user doesn't want to proceed with this tool use.", True).prompt(STOP)) is None


def test_only_the_last_piece_of_work_leaves_failures_and_todos(log, why):
    assert why(log.tool("TodoWrite", TODOS).reply("Rounded.")) == ("todos", "Document it")
    reason, text = why(log.shell(*FAILING).reply("One test fails.").talk("I see", "Yes."))
    assert (reason, text.partition(":")[0]) == ("failure", "pytest")
    assert why(log.prompt("Never mind, list the files").shell("ls").reply("There are two.")) is None


def test_a_failure_that_did_not_stop_the_work_is_not_what_it_ended_on(log, why):
    log.shell(*FAILING).tool("Write", {"file_path": "/work/shop/notes.md", "content": "Rounded"})
    assert why(log.reply("Rounded. That test needs a database.")) is None


def test_a_subagent_is_not_judged_and_nothing_need_be_read(home, log, why):
    assert why(log, only_read=True) is None
    assert why(log) == why(log, only_read=True) == ("interrupted", "")
    assert why(Claude(home, subagent="a1").prompt("Look for it")) is None
