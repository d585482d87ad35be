import json

import pytest

from sources.reading import read
from stores.claude import Claude


def spend(log, reply, **usage):
    return log.row("assistant", message={"id": reply, "model": "model-a", "content": "Done", "usage": usage})


def requests(home, log):
    """(model, tier, is a sum, counts) for each request."""
    return [request[2:] for request in read(home, str(log)).requests.values()]


def test_cache_writes_that_last_an_hour_are_told_apart(home):
    kept = {"ephemeral_1h_input_tokens": 70, "ephemeral_5m_input_tokens": 20}
    log = spend(Claude(home).prompt("Go"), "m1", cache_creation_input_tokens=90, cache_creation=kept)
    assert requests(home, log) == [("model-a", "", False, (0, 0, 0, 90, 70))]


@pytest.mark.parametrize(
    ("speed", "service", "tier"),
    [("fast", "standard", "fast"), ("standard", "priority", "priority"), (None, "batch", "batch"), (None, None, "")],
)
def test_a_request_has_the_tier_that_served_it(home, speed, service, tier):
    log = spend(Claude(home).prompt("Go"), "m1", input_tokens=3, speed=speed, service_tier=service)
    assert requests(home, log) == [("model-a", tier, False, (3, 0, 0, 0, 0))]


def test_requests_within_a_reply_have_their_own_tier_and_cache(home):
    advice = {"type": "advisor_message", "model": "model-b", "cache_creation_input_tokens": 8}
    advice["cache_creation"] = {"ephemeral_1h_input_tokens": 8}
    steps = [{"type": "compaction", "input_tokens": 50}, {"type": "message"}, advice, {"type": "message"}]
    log = spend(Claude(home).prompt("Go"), "m1", input_tokens=4, speed="fast", iterations=steps)
    assert requests(home, log) == [
        ("model-a", "fast", True, (4, 0, 0, 0, 0)),
        ("model-a", "fast", False, (50, 0, 0, 0, 0)),
        ("model-b", "", False, (0, 0, 0, 8, 8)),
    ]


def test_a_copy_of_a_reply_without_counts_does_not_erase_them(home):
    log = spend(spend(Claude(home).prompt("Go"), "m1", input_tokens=6), "m1", input_tokens=0)
    assert requests(home, log) == [("model-a", "", False, (6, 0, 0, 0, 0))]


def test_the_request_that_compacted_a_session_counts(home):
    log = spend(Claude(home).prompt("Go"), "m1", input_tokens=6)
    folder = log.path.with_suffix("") / "subagents" / "model-calls"
    folder.mkdir(parents=True)
    sent = {"sent": {"model": "model-b"}}
    came = {"came": {"requestId": "r1", "usage": {"input_tokens": 900, "output_tokens": 40}}}
    rows = [{"uuid": str(at), "attachment": {"source": "compact", **it}} for at, it in enumerate((sent, came))]
    (folder / "calls.jsonl.record").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert requests(home, log)[1:] == [("model-b", "", False, (900, 40, 0, 0, 0))]
