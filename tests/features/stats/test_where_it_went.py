"""Which session, prompt and pause the money went to. Dollars are worked out from the provider's price list."""

import time

import pytest

from stores.claude import Claude
from stores.codex import Codex


def spend(log, fresh=0, output=0, read=0, written=0, model="claude-opus-4-8", **more):
    usage = {"input_tokens": fresh, "output_tokens": output, "cache_read_input_tokens": read}
    usage |= {"cache_creation_input_tokens": written, **more}
    message = {"id": f"{log.id}{log.subagent}{log.rows}", "model": model, "usage": usage, "content": "ok"}
    return log.row("assistant", message=message)


def test_sessions_are_ranked_by_what_they_spent_in_the_period(home, cli):
    long = spend(Claude(home, 1, start="2026-06-30T09:00:00").prompt("long " * 999), output=400_000)
    spend(long.at("2026-07-01T09:00:00"), read=1_000_000)
    short = spend(Claude(home, 2, start="2026-07-02T09:00:00").prompt("short"), fresh=100_000)
    spend(Claude(home, 2, subagent="a", start="2026-07-02T09:01:00").prompt("look"), written=40_000)

    def ranked(*words):
        return [(it["id"], it["costUsd"]) for it in cli("stats", "--json", *words).json["topSessions"]]

    july = ("--since", "2026-07", "--until", "2026-07")
    assert ranked() == [(long.id, 10.5), (short.id, 0.75)]
    assert ranked(*july) == [(short.id, 0.75), (long.id, 0.5)]
    assert ranked(*july, "--by", "tokens", "-n", "1") == ranked(*july, "--by", "disk", "-n", "1") == [(long.id, 0.5)]
    assert cli("stats", "--json").json["costByKind"] == {
        "input": 0.5,
        "output": 10,
        "cacheRead": 0.5,
        "cacheWrite": 0.25,
    }
    assert "Of that: output $10.00" in cli("stats").out


def test_an_age_in_hours_is_exact(home, cli):
    def ago(seconds):
        return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(time.time() - seconds))

    log = spend(Claude(home, start=ago(5 * 3600 + 20)).prompt("hi"), fresh=7)
    spend(log.at(ago(5 * 3600 - 120)), fresh=100)
    assert cli("stats", "--since", "5h", "--json").json["topSessions"][0]["tokens"]["total"] == 100


def test_each_prompt_and_subagent_has_its_cost(home, cli):
    log = spend(Claude(home, start="2026-07-01T09:00:00").prompt("first"), fresh=100_000)
    tip = log.tip
    spend(log.prompt("a mistake"), fresh=20_000).tip = tip
    spend(log.prompt("second"), output=40_000)
    spend(Claude(home, subagent="a", start="2026-07-01T09:01:00").prompt("look around"), fresh=50_000)
    result = cli("overview", log.id, "--json").json
    assert [it["costUsd"] for it in (*result["turns"], *result["subagents"])] == [0.5, 1.25, 0.25]
    assert (result["rewoundCostUsd"], result["costUsd"]) == (0.1, 1.85)
    assert "$0.25  look around" in cli("overview", log.id).out


@pytest.mark.parametrize(
    ("first", "minute", "second", "reloads"),
    [
        ({}, 10, {"read": 20_000, "written": 90_000}, {"count": 1, "tokens": 80_000, "costUsd": 0.46}),
        ({}, 2, {"written": 110_000}, None),
        ({}, 10, {"read": 100_000, "written": 10_000}, None),
        ({}, 10, {"written": 30_000}, None),
        ({}, 10, {"written": 110_000, "model": "claude-sonnet-4-5"}, None),
        ({"cache_creation": {"ephemeral_1h_input_tokens": 100_000}}, 50, {"written": 110_000}, None),
    ],
)
def test_only_a_pause_that_lost_the_cache_is_a_reload(home, cli, first, minute, second, reloads):
    log = spend(Claude(home, start="2026-07-01T09:00:00").prompt("first"), written=100_000, **first)
    spend(log.at(f"2026-07-01T09:{minute:02}:00").prompt("second"), **second)
    assert cli("overview", log.id, "--json").json.get("cacheReloads") == reloads


def test_limits_are_as_codex_last_recorded_them_in_the_period(home, cli):
    log = Codex(home).prompt("hi")
    log.event(
        "token_count", rate_limits={"primary": {"used_percent": 4, "window_minutes": 299, "resets_in_seconds": 60}}
    )
    week = {"used_percent": 43.5, "window_minutes": 10080, "resets_at": 1773100800}
    log.at("2026-03-06T09:00:00").event("token_count", rate_limits={"primary": None, "secondary": week})
    log.event("token_count", rate_limits={"primary": {"used_percent": "much"}})
    assert cli("stats", "--json").json["limits"] == [
        {
            "source": "codex",
            "name": "codex",
            "windowMinutes": 10080,
            "usedPercent": 43.5,
            "recordedAt": "2026-03-06T09:00:01.000Z",
            "resetsAt": "2026-03-10T00:00:00.000Z",
        }
    ]
    assert "codex 4% of 5 hours used on 2026-03-04" in cli("stats", "--until", "2026-03-05").out


def test_a_fork_does_not_renew_the_limits_that_it_copied(home, cli):
    def turn(log):
        log.talk("hi", "hello").event("token_count", rate_limits={"primary": {"used_percent": 4}})
        return log.event("task_complete", turn_id="01900000-0000-7000-8000-000000000000")

    origin = turn(Codex(home, 1))
    turn(Codex(home, 2, start="2026-03-09T09:00:00", forked_from_id=origin.id))
    assert [limit["recordedAt"][:10] for limit in cli("stats", "--json").json["limits"]] == ["2026-03-04"]
