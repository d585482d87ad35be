import pytest

from sources.reading import read, usage
from stores.codex import Codex
from stores.log import session_id

SPAWNED = {"subagent": {"thread_spawn": {"parent_thread_id": session_id(1)}}}


def started(home, *number, **header):
    return Codex(home, *number, **header).record("turn_context", model="m").prompt("Go")


def sizes(home, log):
    return [(fresh, output) for _, fresh, output, _, _ in usage(read(home, str(log)))]


def test_a_repeated_total_neither_erases_nor_moves_its_request(home):
    log = started(home).count((900, 20, 600), (900, 20, 600))
    log.at("2026-03-05T09:00:00").count((900, 20, 600), (900, 20, 600)).count((0, 0), (900, 20, 600))
    [(_, time, model, _, _, counts)] = read(home, str(log)).requests.values()
    assert (time[:10], model, counts) == ("2026-03-04", "m", (300, 20, 600, 0, 0))


def test_a_subagent_does_not_pay_for_the_total_that_it_inherits(home):
    log = Codex(home, 2, source=SPAWNED, subagent_history_start_ordinal=2).count((500, 5), (800, 9))
    log.prompt("Own task").count((500, 5), (800, 9)).count((70, 1), (990, 12))
    assert sizes(home, log) == [(70, 1)]


def test_a_fork_does_not_pay_for_its_origins_total(home):
    origin = started(home).count((500, 5), (500, 5))
    fork = Codex(home, 2, base=origin.cut()).prompt("On").count((500, 5), (500, 5)).count((70, 1), (570, 6))
    assert sizes(home, fork) == [(70, 1)]


def test_requests_that_only_the_total_shows_are_a_sum(home):
    log = started(home).count((100, 1), (100, 1)).count((300, 3), (600, 6)).count(None, (1000, 10))
    requests = read(home, str(log)).requests.values()
    assert [(counts[0], is_sum) for *_, is_sum, counts in requests] == [
        (100, False),
        (300, False),
        (200, True),
        (400, True),
    ]


def test_a_total_that_starts_again_loses_nothing(home):
    log = started(home).count((500, 5), (500, 5)).count((0, 0), (0, 0)).count((70, 1), (70, 1))
    assert sizes(home, log) == [(500, 5), (70, 1)]


def test_a_usage_record_names_its_model_and_replaces_the_count(home):
    counts = {"input_tokens": 90, "cached_input_tokens": 50, "cache_write_input_tokens": 10, "output_tokens": 7}
    log = started(home).record("token_usage_record", response_id="r", model="other", usage=counts)
    assert usage(read(home, str(log.count((90, 7), (90, 7))))) == [("other", 30, 7, 50, 10)]


@pytest.mark.parametrize(("name", "tier"), [("priority", "priority"), ("fast", "priority"), ("flex", "flex")])
@pytest.mark.parametrize("reset", [{"service_tier": "default"}, {}])
def test_a_service_tier_holds_until_it_is_changed(home, name, tier, reset):
    log = started(home).event("thread_settings_applied", thread_settings={"service_tier": name})
    log.count((1, 1), (1, 1)).record("turn_context", model="m").count((1, 1), (2, 2))
    log.event("thread_settings_applied", thread_settings=reset).count((1, 1), (3, 3))
    assert [request[3] for request in read(home, str(log)).requests.values()] == [tier, tier, ""]
