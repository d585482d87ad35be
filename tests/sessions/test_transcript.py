import random

import pytest

from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Pi


@pytest.fixture
def log(home):
    return Claude(home).prompt("Why?").think("Hm").shell("make -n", "cc main.c").reply("Because")


def units(text):
    return len(text.encode("utf-16-le")) // 2


def test_hidden_events_keep_their_numbers(log, cli):
    def numbers(*words):
        return [event["index"] for event in cli("transcript", log, "--json", *words).json["events"]]

    assert (numbers(), numbers("--thinking"), numbers("--no-tools")) == ([0, 2, 3, 4], [0, 1, 2, 3, 4], [0, 4])


def test_a_call_and_its_result(log, cli):
    view = cli("view", log, "--json").json
    assert "window" not in view
    assert view["counts"] == {"user": 1, "assistant": 1, "thinking": 1, "toolCalls": 1, "toolResults": 1}
    call, result = view["events"][1:3]
    assert (call["name"], call["input"], call["ref"]) == ("Bash", {"command": "make -n"}, {"line": 3, "block": 0})
    assert (result["name"], result["callId"], result["isError"]) == ("Bash", call["callId"], False)


def test_a_clipped_input_turns_into_a_string(log, cli):
    view = cli("transcript", log, "--json", "--from-event", 2, "--limit", 1, "--tool-chars", 6).json
    assert view["events"][0]["input"] == '{"com…'
    assert view["window"] == {
        "availableEvents": 3,
        "returnedEvents": 1,
        "usedChars": 6,
        "nextEvent": 3,
        "clipped": [{"index": 2, "field": "input", "originalChars": 21, "returnedChars": 6, "startChar": 0}],
    }


def test_an_address_can_name_the_first_event(log, cli):
    assert cli("transcript", f"dejavu://claude/{log.id}#event-4", "--json").json["events"][0]["text"] == "Because"
    assert cli("transcript", log, "--from-event", 99, "--json").json["events"] == []


@pytest.mark.parametrize("agent", [Claude, Codex, Pi])
def test_paging_loses_nothing_and_keeps_to_its_budget(home, cli, agent):
    chance, log = random.Random(2), agent(home)
    for _ in range(10):
        texts = ["x" + "".join(chance.choices("ab😀é \n", k=chance.choice([0, 5, 90]))) for _ in range(4)]
        log.prompt(texts[0]).think(texts[1]).shell(texts[2], texts[3]).reply(texts[0])
    whole = cli("transcript", log, "--json").json["events"]
    paged, start = [], 0
    while start is not None:
        budget = chance.choice([1, 2, 30, 300])
        words = ("--from-event", start, "--budget-chars", budget, "--limit", chance.randrange(1, 6))
        page = cli("transcript", log, "--json", *words).json
        assert sum(units(event.get("text", event.get("output", ""))) for event in page["events"]) <= budget
        events = {event["index"]: event for event in page["events"]}
        for clip in page["window"]["clipped"]:
            again = cli("transcript", log, "--json", "--full", "--from-event", clip["index"], "--limit", 1)
            events[clip["index"]] = again.json["events"][0]
        paged += events.values()
        start = page["window"]["nextEvent"]
    assert paged == whole


def test_the_text_form(log, cli):
    rule = "─" * 40
    assert cli("transcript", log, "--limit", 3).out == (
        "claude · /work/shop · 1 user · 1 assistant · 1 tool calls\n\n"
        f"─── #0 USER 2026-03-04 09:00:01 {rule}\nWhy?\n\n"
        f"─── #2 ASSISTANT 2026-03-04 09:00:03 {rule}\n#2 ▶ Bash make -n\n\n"
        "#3 ◀ Bash result\n    cc main.c\n\n[3/4 events; 34 body chars; continue with --from-event 4]\n"
    )


def test_show_sums_up_calls_and_shortens_messages(log, cli):
    def texts(*words):
        return [message["text"] for message in cli("show", log, "--json", *words).json["messages"]]

    assert texts() == ["Why?", "[tool: Bash] make -n", "Because"]
    assert texts("--no-tools", "--max-chars", 4) == ["Why?", "Beca [...]"]
    assert cli("show", log, "--full", "--max-chars", 4).code == 1


def test_show_around_marks_what_it_skips(home, cli):
    log = Claude(home).talk(*"abcde", "needle", *"fghij")
    texts = [message["text"] for message in cli("show", log, "--around", "NEEDLE", "--json").json["messages"]]
    assert texts == ["[messages omitted]", *"cde", "needle", *"fgh", "[messages omitted]"]
    assert cli("show", log, "--around", "absent").code == 1


def test_output_that_is_not_held_in_memory_reads_the_same(home, cli, monkeypatch):
    log = Claude(home).shell("a", "first é").shell("b", "second 😀", code=2).shell("c", "")
    whole = cli("transcript", log, "--json").json
    monkeypatch.setattr("dejavu._sessions.transcript.HELD_OUTPUT_CHARS", 8)
    assert cli("transcript", log, "--json").json == whole


def test_show_says_on_one_line_what_a_call_did(home, cli):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    log = Claude(home, cwd=home).talk("go").tool("Write", {"file_path": str(home / "a.py"), "content": "x = 1"})
    log.shell("make\nmake check").shell(f"{'x' * 80} {token} {'y' * 80}")
    *_, wrote, made, long = [message["text"] for message in cli("show", log.id, "--json").json["messages"]]
    assert (wrote, made) == ("[tool: Write] a.py", "[tool: Bash] make make check")
    assert "[redacted" in long
    assert token[:10] not in long
    assert len(long) < 120


def test_show_takes_as_many_neighbours_as_asked(home, cli):
    log = Claude(home).talk("one", "two").talk("three", "four")

    def texts(*words):
        return [it["text"] for it in cli("show", *words, "--json").json["messages"] if "event" in it]

    assert texts(f"{log.id}#event-2", "--context", "0") == ["three"]
    assert texts(log.id, "--around", "one", "--context", "1") == ["one", "two"]
