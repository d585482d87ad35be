import json
import time
from datetime import date

import pytest
from rich.cells import cell_len

from dejavu._features.stats import charts
from dejavu._features.stats.totals import day_of_hour
from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Pi

#: What the builders report for each reply.
REPLY_TOKENS = 115


def counts(row):
    return row["sessions"], row["messages"], row["tokens"]["total"] / REPLY_TOKENS


def test_totals_by_source_project_model_and_day(home, cli):
    claude = Claude(home, 1, home / "shop").talk("a", "b").at("2026-03-05T23:30:00").talk("c", "d")
    claude.prompt("<system-reminder>nobody said this</system-reminder>")
    child = Claude(home, 1, home / "shop", subagent="x").talk("task", "done")
    pi = Pi(home, 2, "/work/blog").talk("e", "f")
    Claude(home, 3)
    result = cli("stats", "--json").json
    assert (*counts(result), result["subagents"], result["prompts"]) == (2, 8, 4, 1, 4)
    assert result["tokens"] == {"input": 40, "output": 20, "cacheRead": 400, "cacheWrite": 0, "total": 460}
    assert result["bytes"] == sum(log.path.stat().st_size for log in (claude, child, pi))
    assert [(row["source"], *counts(row)) for row in result["sources"]] == [("claude", 1, 6, 3), ("pi", 1, 2, 1)]
    assert [row["project"] for row in result["projects"]] == ["shop", "/work/blog"]
    assert [row["model"] for row in result["models"]] == ["model-a", "model-c"]
    assert [(row["date"], *counts(row)) for row in result["days"]] == [("2026-03-04", 2, 6, 3), ("2026-03-05", 1, 2, 1)]
    assert counts(cli("stats", "--since", "2026-03-05", "--json").json) == (1, 2, 1)
    assert counts(cli("stats", "-p", "blog", "--json").json) == counts(cli("stats", "-s", "pi", "--json").json)
    assert cli("stats", "--no-index", "--json").json == result
    assert cli("stats").out.startswith("2 sessions · 8 messages · 460 tokens · ")


def test_a_reply_of_several_rows_counts_once(home, cli):
    Claude(home).prompt("a").reply("b", reply_id="one").blocks({"type": "thinking", "thinking": "c"}, reply_id="one")
    assert counts(cli("stats", "--json").json) == (1, 2, 1)


@pytest.mark.parametrize("builder", [Claude, Pi])
def test_a_forks_copied_history_does_not_count(home, cli, builder):
    origin = builder(home, 1).talk("a", "b", "go on", "c")
    fork = builder(home, 2, "/work/fork", "2026-03-06T09:00:00")
    fork.raw(b"".join(line for line in origin.path.read_bytes().splitlines(True) if b'"session"' not in line))
    fork.tip = origin.tip
    fork.talk("new", "c")
    result = cli("stats", "--json").json
    assert counts(result) == (2, 6, 3)
    assert [counts(day) for day in result["days"]] == [(1, 4, 2), (1, 2, 1)]
    origin.path.unlink()
    assert counts(cli("stats", "--json").json) == (1, 6, 3)


def test_a_copy_with_new_timestamps_is_not_recent_work(home, cli):
    def turn(log, text, total):
        usage = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": REPLY_TOKENS}}
        return log.talk(text, f"{text} done").event("token_count", info=usage)

    origin = turn(Codex(home, 1), "a", 1)
    fork = turn(Codex(home, 2, start="2026-03-06T09:00:00", forked_from_id=origin.id), "a", 1)
    assert counts(cli("stats", "--json").json) == (2, 2, 1)
    turn(fork, "b", 2)
    assert [counts(day) for day in cli("stats", "--json").json["days"]] == [(1, 2, 1), (1, 2, 1)]


def test_a_copy_that_keeps_only_its_replies_ids_is_recognised(home, cli):
    origin = Claude(home, 1).prompt("a").reply("b", reply_id="one")
    fork = Claude(home, 2, start="2026-03-06T09:00:00").prompt("a").reply("b", reply_id="one").talk("c", "d")
    assert [counts(day) for day in cli("stats", "--json").json["days"]] == [(1, 2, 1), (1, 2, 1)]
    (card,) = cli("related", fork.id, "--json").json["sessions"]
    assert (card["id"], card["reasons"][0]) == (origin.id, "opens with the same history")


def test_unrelated_sessions_that_say_the_same_both_count(home, cli):
    for at in (1, 2):
        Claude(home, at, start=f"2026-03-0{at}T09:00:00").talk("run the tests", "done")
    assert counts(cli("stats", "--json").json) == (2, 4, 2)


def test_workers_count_the_same(home, cli, monkeypatch):
    for at in (1, 2, 3):
        Claude(home, at).talk(f"a{at}", "b")
    expected = cli("stats", "--no-index", "--json").json
    monkeypatch.setattr("dejavu._base.batches.BATCH_BYTES", 1)
    assert cli("stats", "--json").json == expected


@pytest.mark.parametrize("width", [80, 100, 200])
def test_the_drawing_fits_and_keeps_its_columns(home, cli, width):
    Claude(home, 1, "/work/" + "数据库" * 20).talk("a", "b")
    Claude(home, 2, "/work/\x1b[2J[/x]", "2026-03-02T09:00:00").talk("c", "d", "e", "f")
    result = cli("stats", "--json").json
    lines = ["".join(text for text, _ in line) for line in charts.draw(result, width, date(2026, 3, 5), "messages", 9)]
    assert max(map(cell_len, lines)) <= width
    assert len({cell_len(line) for line in lines if "━" in line}) == 1
    assert "\\u001b" not in json.dumps(lines)
    monday, tuesday, wednesday = (line.rstrip()[-1] for line in lines[4:7])
    assert (monday, tuesday, wednesday) == ("█", "·", "░")


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed")
def test_the_command_counts_utc_days_and_the_browser_local_ones(home, cli, monkeypatch):
    Claude(home, start="2026-03-04T23:30:00").talk("a", "b")
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "JST-9")
        time.tzset()
        days = cli("stats", "--json").json["days"][0]["date"], day_of_hour("2026-03-04T23")
    time.tzset()
    assert days == ("2026-03-04", "2026-03-05")


def test_no_history(cli):
    assert cli("stats").out == "No sessions to count.\n"
    assert cli("stats", "--json").json["sessions"] == 0
    assert cli("stats", "--by", "luck").code == 1
