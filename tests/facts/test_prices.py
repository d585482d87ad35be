"""Each request at its own list price. The expected dollars are worked out from the providers' price lists."""

import pytest

from dejavu._services.price_table import rates_of
from stores.claude import Claude

OPUS = "claude-opus-4-8"
INPUT = {"input_tokens": 100_000}


def spending(home, cli, *requests, start="2026-12-01T09:00:00"):
    log = Claude(home, start=start).prompt("hello")
    for number, (model, usage) in enumerate(requests):
        log.row("assistant", message={"id": f"m{number}", "model": model, "usage": usage, "content": "ok"})
    stats, overview = cli("stats", "--json").json, cli("overview", log.id, "--json").json
    assert stats.get("costUsd") == overview.get("costUsd")
    return stats.get("costUsd"), stats.get("unpricedTokens", 0)


@pytest.mark.parametrize(
    ("model", "usage", "dollars"),
    [
        (OPUS, {"cache_creation_input_tokens": 50_000, "cache_creation": {"ephemeral_1h_input_tokens": 10_000}}, 0.35),
        (OPUS, {**INPUT, "speed": "fast"}, 1),
        (OPUS, {**INPUT, "service_tier": "batch"}, 0.25),
        (OPUS + "[1m]", INPUT, 0.5),
        ("claude-sonnet-4-5", {"input_tokens": 250_000}, 1.5),
        ("claude-opus-4-5@20251101", INPUT, 0.5),
        ("global.anthropic.claude-sonnet-4-5-20250929-v1:0", INPUT, 0.3),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", INPUT, 0.33),
        ("arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-opus-4-6-v1", INPUT, 0.5),
    ],
)
def test_a_request_has_its_own_price(home, cli, model, usage, dollars):
    assert spending(home, cli, (model, usage)) == (dollars, 0)


def test_requests_of_one_hour_are_not_taken_for_one_long_one(home, cli):
    assert spending(home, cli, *[("claude-sonnet-4-5", {"input_tokens": 150_000})] * 2) == (0.9, 0)


def test_a_tier_that_the_table_lacks_is_unpriced(home, cli):
    assert spending(home, cli, ("claude-3-haiku-20240307", {**INPUT, "speed": "fast"}), (OPUS, INPUT)) == (0.5, 100_000)


def test_openais_priority_and_flex_tiers():
    fresh = {tier: rates_of("openai/gpt-5", tier)[0][2][0] for tier in ("", "priority", "flex")}
    assert (fresh["priority"], fresh["flex"]) == pytest.approx((2 * fresh[""], fresh[""] / 2))
