"""What a row says of its session, and the orders of the list."""

import threading

import pytest

from dejavu._base.text.amounts import dollars
from dejavu._features.browser import outcome_feed, outcomes, reading_process
from stores.claude import Claude
from ui.driving import browse


def spend(log, tokens):
    usage = {"input_tokens": tokens, "output_tokens": 0}
    message = {"id": f"spent{log.path.stem}", "role": "assistant", "model": "claude-sonnet-4-5", "usage": usage}
    return log.row("assistant", message={**message, "content": [{"type": "text", "text": "done"}]})


@pytest.fixture
def dear(home):
    log = Claude(home, 1, start="2026-03-01T09:00:00").prompt("the dear kettle").reply("On it.", gitBranch="fix/lid")
    log.shell('git commit -m "Fit the lid"', "[fix/lid 1a2b3c4] Fit the lid")
    log.shell('gh pr create --title "Fit the lid"', "https://github.com/acme/shop/pull/41")
    spend(log, 150_000)
    spend(Claude(home, 1, subagent="a1").prompt("look at the lid"), 100_000)
    spend(Claude(home, 2, start="2026-03-02T09:00:00").talk("the long kettle", "words " * 5000), 50_000)
    spend(Claude(home, 3, start="2026-03-03T09:00:00").prompt("the new kettle"), 10_000)
    return log


def titles(ui):
    return [entry.session.opening.split()[1] for entry in ui.app.sessions.list.rows]


@pytest.mark.parametrize("in_thread_bytes", [0, 1 << 30])
async def test_a_row_agrees_with_the_overview_in_either_process(env, cli, dear, monkeypatch, in_thread_bytes):
    monkeypatch.setattr(reading_process, "IN_THREAD_BYTES", in_thread_bytes)
    async with browse(env, size=(80, 24)) as ui:
        [line] = [line for line in ui.lines() if "fix/lid" in line]
    overview = cli("overview", dear.id, "--json").json
    assert overview["subagents"]
    assert line.split()[-4:] == ["#41", "1", "commit", dollars(overview["costUsd"]) + "+"]  # One model has no price.


async def test_rows_and_searches_do_not_wait_for_the_facts(env, dear, monkeypatch):
    released, read = threading.Event(), outcomes.outcomes_of
    monkeypatch.setattr(outcomes, "outcomes_of", lambda job: released.wait() and read(job))
    monkeypatch.setattr(outcome_feed.OutcomeFeed, "is_busy", False)
    async with browse(env, size=(80, 30)) as ui:
        await ui.type("kettle")
        await ui.act("sessions.by_cost")
        await ui.sees("the dear kettle", "by cost: 0 of 3 read")
        assert "#41" not in ui.text()
        released.set()
        await ui.sees("#41")


async def test_one_key_steps_through_the_orders(env, dear):
    async with browse(env) as ui:
        for note, order in [
            ("newest first", ["new", "long", "dear"]),
            ("by cost", ["dear", "long", "new"]),
            ("by size", ["long", "dear", "new"]),
        ]:
            await ui.press("ctrl+s")
            await ui.sees(note)
            assert titles(ui) == order
            assert order[0] in ui.app.selection.session.opening


async def test_only_the_selected_row_says_what_it_lacks(env, dear):
    async with browse(env, "where did the kettle lose its zebra") as ui:
        assert len(titles(ui)) > 1
        assert ui.text().count("lacks") == 1


async def test_empty_dates_make_way_for_a_busy_month(home, env):
    for number, month in enumerate([1, 1, *range(2, 13)], 1):
        Claude(home, number, start=f"2020-{month:02}-10T09:00:00").talk(f"task {number}")
    async with browse(env) as ui:
        await ui.sees("Dec 2020", "Jan 2020")
        assert "past week" not in ui.text()
