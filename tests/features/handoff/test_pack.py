import random
import sqlite3
from contextlib import closing

import pytest

from dejavu._base.errors import UnreadableError
from dejavu._base.text.units import length
from dejavu._facts import extract
from dejavu._sessions import transcript
from stores.claude import Claude
from stores.codex import Codex


def numbers(view):
    return [event["index"] for event in view["events"]]


def test_neighbours_are_dialogue_and_keep_their_numbers(home, cli):
    log = Claude(home).talk("far", "before").prompt("<system-reminder>lock</system-reminder>").think("lock")
    log.shell("lock", "lock").prompt("the lock is stale").shell("ls").reply("after").talk("far", "farther")
    ran = cli("pack", "lock", "--context", "1", "--json")
    (view,) = ran.json["sessions"]
    assert numbers(view) == [1, 6, 9]
    assert view["window"] == {
        "availableEvents": 3,
        "returnedEvents": 3,
        "usedChars": 28,
        "nextEvent": None,
        "clipped": [],
    }
    assert (view["address"], view["counts"]["toolCalls"]) == (f"dejavu://claude/{log.id}", 2)
    assert ran.out.count("\n") == 1
    assert numbers(cli("pack", "lock", "--context", "0", "--json").json["sessions"][0]) == [6]


def test_the_densest_passage_and_the_last_word_are_kept_and_what_is_left_out_is_announced(home, cli):
    Claude(home).talk(
        "q", "use redis " + "." * 900, "a", "b", "c", "d", "redis or redis?", "e", "f", "g", "h", "not redis"
    )
    result = cli("pack", "redis", "--context", "1", "--budget-chars", "800", "--json").json
    (view,) = result["sessions"]
    assert numbers(view) == [6, 11]
    assert (view["window"]["availableEvents"], view["window"]["nextEvent"]) == (8, 0)
    assert result["omitted"] == [{"path": view["path"], "neighborhoods": 1, "events": 6, "nextEvent": 0}]
    assert (
        "Omitted: 1 match neighborhoods, 6 events. They may revise"
        in cli("pack", "redis", "--context", "1", "--budget-chars", "800").out
    )


def test_a_long_body_is_cut_around_its_match(home, cli):
    Claude(home).talk("a" * 500 + "needle" + "b" * 500, "c" * 500)
    (view,) = cli("pack", "needle", "--max-chars", "20", "--json").json["sessions"]
    assert [event["text"] for event in view["events"]] == ["…aaaaaaneedlebbbbbb…", "c" * 19 + "…"]
    assert [clip["startChar"] for clip in view["window"]["clipped"]] == [494, 0]


def test_no_budget_is_ever_exceeded_and_every_event_is_accounted_for(home, cli):
    chance = random.Random(3)
    for number in range(1, 5):
        Claude(home, number).talk(*(chance.choice(("key ", "")) + "😀" * chance.randrange(1, 400) for _ in range(15)))
    for budget in (1, 2, 3, *(chance.randrange(4, 9000) for _ in range(25))):
        cap = chance.randrange(1, 900)
        result = cli("pack", "key", "--budget-chars", budget, "--max-chars", cap, "--json").json
        sizes = [length(event["text"]) for view in result["sessions"] for event in view["events"]]
        assert sum(sizes) == result["usedChars"] <= budget
        assert max(sizes) <= cap
        omitted = {entry["path"]: entry["events"] for entry in result["omitted"]}
        assert len(omitted.keys() | {view["path"] for view in result["sessions"]}) == 3
        for view in result["sessions"]:
            assert len(view["events"]) + omitted.get(view["path"], 0) == view["window"]["availableEvents"]


def test_a_session_without_budget_is_still_named(home, cli):
    Claude(home, 1).talk("key", "key")
    second = Claude(home, 2).talk("x", "key")
    assert cli("pack", "key", "--budget-chars", "1").out.endswith(f"\nTranscript: {second} · --from-event 0\n")


def test_the_caller_is_counted_and_left_out(home, cli):
    answer, caller = Codex(home, 1).talk("add oauth", "done"), Claude(home, 2).prompt("oauth from yesterday")
    for terms in (["oauth"], ["oauth", "yesterday"]):
        result = cli("pack", *terms, "--json", CLAUDE_CODE_SESSION_ID=caller.id).json
        assert [view["id"] for view in result["sessions"]] == [answer.id]
        assert (result["candidateCount"], result["excludedCount"], result["requiredTerms"]) == (2, 1, ["oauth"])
    assert "\nMatched subset: oauth\n" in cli("pack", "oauth", "absent").out


def test_only_needed_sessions_are_loaded_and_a_failure_costs_one(home, cli, monkeypatch):
    broken, rewound, good, _ = (
        Claude(home, at).talk("hello", "hi").talk("key " * (5 - at) + "pad " * (9 * at)) for at in range(1, 5)
    )
    rewound.tip = None
    rewound.talk("hello again", "fine")
    loaded, load = [], transcript.load_transcript

    def failing(session, **options):
        loaded.append(session.id)
        if session.id == broken.id:
            raise UnreadableError("disk error")
        return load(session)

    monkeypatch.setattr(extract, "load_transcript", failing)
    ran = cli("pack", "key", "-n", "1", "--json")
    assert [view["id"] for view in ran.json["sessions"]] == [good.id]
    assert ran.json["skippedSessions"] == [{"path": str(broken), "error": "disk error"}]
    assert ran.err == f"skipped {broken}: disk error\n"
    assert sorted(loaded) == [broken.id, rewound.id, good.id]


@pytest.mark.parametrize(("words", "code"), [((), 1), (("x", " "), 1), (("x", "--context=-1"), 1), (("absent",), 0)])
def test_exit_codes(home, cli, words, code):
    Claude(home).talk("x", "y")
    assert cli("pack", *words).code == code


def test_a_second_call_needs_no_transcript_and_says_the_same(home, cli, monkeypatch):
    image = {"type": "image", "source": {"data": "AAAA"}}
    log = Claude(home).prompt([{"type": "text", "text": "private key"}, image, {"type": "text", "text": "key two"}])
    log.shell("ls").think("hm").reply("a key 😀\nand more")
    parts = [{"type": "input_text", "text": "key one"}, {"type": "input_image"}, {"type": "input_text", "text": "two"}]
    Codex(home, 2).item("message", role="user", content=parts).reply("done")
    commands = [("pack", "key"), ("last", "--anywhere", "-s", "claude"), ("last", "one")]
    direct = [cli(*words, "--no-index", "--json").json for words in commands]
    assert not (home / ".cache").exists()
    assert cli(*commands[0], "--json").json == direct[0]
    assert [cli(*words, "--json").json for words in commands] == direct
    with monkeypatch.context() as patch:
        patch.setattr(transcript, "read_into", None)
        assert [cli(*words, "--json").json for words in commands] == direct
    log.prompt("a newer key")
    assert "a newer key" in cli("pack", "key").out


def test_an_outline_is_not_trusted_once_the_indexed_text_differs(home, cli):
    Claude(home).talk("the key is 12345", "ok")
    cli("pack", "key")
    with closing(sqlite3.connect(home / ".cache/dejavu/index.sqlite")) as index, index:
        index.execute("UPDATE dialogue SET text = ?", (b"key\0ok",))
    assert "the key is 12345" in cli("pack", "key").out


def test_the_counts_cover_the_sessions_beyond_the_limit(home, cli):
    logs = [Claude(home, at, start=f"2026-03-{at:02}T09:00:00").talk("key", "ok") for at in range(1, 13)]
    for words, total in (((), 11), (("--since", "2026-03-10"), 3), (("--until", "2026-03-12"), 11)):
        packed = cli("pack", "key", "-n", "1", "--exclude-session", logs[0].id, *words, "--json").json
        latest = cli("last", "key", "--exclude-session", logs[0].id, *words, "--json").json
        assert packed["candidateCount"] - packed["excludedCount"] == latest["total"] == total
        assert packed["sessions"][0]["id"] == latest["sessions"][0]["id"] == logs[-1].id


def test_a_template_or_fork_is_quoted_once_and_the_budget_goes_to_who_has_more_to_say(home, cli):
    template = "Review the redis settings of this repository with great care"
    for number in (1, 2):
        Claude(home, number).talk(template)
    Claude(home, 3).talk("redis " + "word " * 600, "ok")
    packed = cli("pack", "redis", "--budget-chars", "2000", "--max-chars", "5000", "--json").json
    assert [event["text"] for view in packed["sessions"] for event in view["events"]].count(template) == 1
    assert packed["usedChars"] == 2000


def test_the_newest_good_session_is_quoted_and_the_text_is_in_order_of_time(home, cli):
    for day in (1, 2, 3):
        Claude(home, day, start=f"2026-03-0{day}T09:00:00").talk(f"use redis, redis on day {day}", "redis it is")
    Claude(home, 9, start="2026-03-09T09:00:00").talk("drop redis after all", "Dropped")
    text = cli("pack", "redis", "-n", "2").out
    assert 0 < text.index("use redis") < text.index("drop redis")


def test_a_brief_pack_has_the_same_quotes_and_little_else(home, cli):
    log = Claude(home).talk("is the lock stale?", "The lock is fine")
    (session,) = cli("pack", "lock", "--brief", "--json").json["sessions"]
    assert list(session) == ["address", "project", "date", "title", "events", "nextEvent"]
    assert session["events"] == [
        {"index": 0, "kind": "user", "text": "is the lock stale?"},
        {"index": 1, "kind": "assistant", "text": "The lock is fine"},
    ]
    text = cli("pack", "lock", "walrus", "--brief", "--budget-chars", "100").out
    assert all(part in text for part in ("Matched subset: lock", log.id, "[user #0] is the lock", "from #1 on"))
