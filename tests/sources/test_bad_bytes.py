"""Damage to a JSONL transcript costs as little as it can, and is never passed off as "no results"."""

import json
import os
import random
import tracemalloc

import pytest
import zstandard

from dejavu._sources import chunks, lines
from dejavu._sources.sink import Sink
from sources.reading import find, read, search, speech
from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Omp, Pi

every_agent = pytest.mark.parametrize("agent", [Claude, Codex, Pi, Omp])


def texts(home, log):
    return [text for _, text in speech(read(home, str(log)))]


def replace(log, old, new):
    log.path.write_bytes(log.path.read_bytes().replace(old, new))


@every_agent
@pytest.mark.parametrize("bad", [b"\\udcb2", b"\\ud83d", b"\xff", b"\\u0000"])
def test_a_bad_character_costs_that_character(home, cli, agent, bad):
    log = agent(home).talk("before @ after", "Fine")
    replace(log, b"@", bad)
    assert cli("search", "after", "--json").json["matches"][0]["snippets"][0]["text"] == "before \ufffd after"
    assert "after" in cli("show", log).out


@every_agent
def test_only_a_line_feed_ends_a_record(home, agent):
    log = agent(home).prompt("one\u2028two\u2029three\x85four")
    assert texts(home, log) == ["one\u2028two\u2029three\x85four"]


@every_agent
def test_a_byte_order_mark_and_carriage_returns(home, agent):
    log = agent(home).talk("Hello", "Hi")
    log.path.write_bytes(b"\xef\xbb\xbf" + log.path.read_bytes().replace(b"\n", b"\r\n"))
    assert (texts(home, log), find(home, "hello")[0]["project"]) == (["Hello", "Hi"], "/work/shop")


@every_agent
def test_a_broken_line_does_not_cut_off_what_came_before(home, cli, agent):
    log = agent(home).talk("One", "Two", "Three")
    replace(log, b'"Two"', b'"Two')
    assert texts(home, log) == ["One", "Three"]
    assert "unreadable record" in cli("show", log).err


@every_agent
def test_unknown_records_and_blocks_are_skipped(home, agent):
    log = agent(home).prompt("One").write({"type": "hologram", "payload": {"x": 1}}).reply("Two")
    replace(log, b'"content": [{', b'"content": [{"type": "smell"}, {')
    assert (texts(home, log), read(home, str(log)).session.broken) == (["One", "Two"], 0)


@every_agent
def test_a_session_without_dialogue_is_not_listed(home, cli, agent):
    agent(home)
    Claude(home, 2).raw(b"\n\n")
    spoken = Claude(home, 3).talk("hello")
    for words, key in (("find e", "hits"), ("ui", "hits"), ("last --anywhere --list", "sessions")):
        assert [card["path"] for card in cli(*words.split(), "--json").json[key]] == [str(spoken)]


@every_agent
def test_a_half_written_line_is_indexed_once_when_it_is_whole(home, cli, agent):
    log = agent(home).prompt("Hello").think("x").reply("quokka")
    whole = log.path.read_bytes()
    cut = whole.index(b"quokka") + 6
    log.path.write_bytes(whole[:cut])
    assert search(home, "quokka") == []
    log.raw(whole[cut:])
    assert cli("search", "quokka", "--json").json["matches"][0]["count"] == 1


@pytest.mark.parametrize("depth", [500, 200_000])
@pytest.mark.parametrize("field", [b'"NEST"', b'"main"'])
def test_deep_nesting_costs_at_most_its_line(home, program, depth, field):
    log = Claude(home).prompt("One").tool("X", {"value": "NEST"}).reply("Two " * 800_000)
    data = log.path.read_bytes().split(b"\n")
    data[1] = data[1].replace(field, b"[" * depth + b"]" * depth)
    log.path.write_bytes(b"\n".join(data))
    assert program("search", "two", "--json").json["matches"][0]["count"] == 800_000
    assert program("transcript", log, "--json", "--max-chars", 9).json["counts"]["assistant"] == 1


def test_a_line_beyond_the_limit_is_skipped_and_named(home, cli, monkeypatch):
    monkeypatch.setattr(chunks, "MAX_LINE_BYTES", 1 << 20)
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 1 << 20)
    log = Claude(home).talk("One", "x" * (3 << 20), "Three")
    found = cli("search", "three", "--json").json
    assert [match["path"] for match in found["matches"]] == [str(log)]
    assert found["skippedStores"][0]["error"] == "a line longer than 1 MB was skipped"


def test_memory_does_not_follow_the_size_of_a_file(home, cli):
    log = Claude(home).prompt("Hello " * 600_000)
    cli("index", "update")
    log = Claude(home).prompt("Hello")
    for _ in range(200):
        log.prompt([{"type": "image", "source": {"data": "A" * 200_000}}])
    tracemalloc.start()
    try:
        assert search(home, "hello") == [str(log)]
        assert tracemalloc.get_traced_memory()[1] < log.path.stat().st_size / 10
    finally:
        tracemalloc.stop()


def test_a_compressed_file_that_was_cut_short_is_named(home, cli):
    log = Codex(home).prompt("Hello")
    packed = log.path.with_suffix(".jsonl.zst")
    packed.write_bytes(zstandard.compress(log.path.read_bytes())[:-9])
    log.path.unlink()
    assert [it["path"] for it in cli("search", "hello", "--json").json["skippedStores"]] == [str(packed)]


@pytest.mark.skipif(os.name == "nt", reason="POSIX file kinds")
def test_special_files_among_transcripts(home, cli):
    log = Claude(home).prompt("Hello")
    folder = log.path.parent
    os.mkfifo(folder / "pipe.jsonl")
    (folder / "endless.jsonl").symlink_to("/dev/zero")
    (folder / "dangling.jsonl").symlink_to("nowhere")
    (folder / "folder.jsonl").mkdir()
    (folder / "loop").symlink_to(folder.parent)
    assert search(home, "hello") == [str(log)]
    for name in ("pipe", "endless", "dangling", "folder"):
        ran = cli("show", folder / f"{name}.jsonl")
        assert (ran.code, ran.out, ran.err[0]) == (1, "", "✗")


_ODD = [None, 7, -1.5, 1e308, 10**30, True, "", "x", [], [None], [[]], ["x"], {}, {"type": []}, {"text": 1}]


def _mangled(value, chance):
    if chance.random() < 0.06:
        return chance.choice(_ODD)
    if isinstance(value, dict):
        return {key: _mangled(item, chance) for key, item in value.items() if chance.random() > 0.03}
    return [_mangled(item, chance) for item in value] if isinstance(value, list) else value


@every_agent
@pytest.mark.parametrize("seed", range(int(os.environ.get("DEJAVU_FUZZ_SEEDS", 2))))
def test_fuzzed_records_never_cost_the_session(home, cli, reader_faults, agent, seed):
    log, chance = agent(home), random.Random(seed)
    for _ in range(25):
        log.prompt("Hello").think("Hm").shell("make", "boom", code=1).tool("edit", {"path": "a"}).reply("Hi")
    records = [json.loads(line) for line in log.path.read_bytes().splitlines()]
    log.path.write_bytes(b"")
    for at, record in enumerate(records):
        line = bytearray(json.dumps(_mangled(record, chance)).encode())
        if chance.random() < 0.05:
            line[chance.randrange(len(line))] = chance.randrange(256)
        log.raw(line + b"\n")
        if at % 60 == 0:
            assert cli("search", "hello", "--in", "dialogue,output").code == 0
    log.reply("Between").prompt("Still here")
    assert [hit["path"] for hit in cli("find", "still here", "--subagents", "--json").json["hits"]] == [str(log)]
    for words in (["transcript", "--thinking", "--color"], ["transcript", "--json"], ["show"], ["profile"], ["last"]):
        assert cli(*words, log).code == 0
    reader_faults.clear()


@every_agent
def test_a_reader_that_raises_on_good_json_is_reported_as_our_fault(home, cli, monkeypatch, reader_faults, agent):
    log = agent(home).talk("One", "Two", "Three")
    note_message = Sink.note_message

    def fail_on_two(sink, role, text, injected):
        if text == "Two":
            raise KeyError("private words")
        note_message(sink, role, text, injected)

    monkeypatch.setattr(Sink, "note_message", fail_on_two)
    found = cli("search", "three", "--json").json
    assert [match["path"] for match in found["matches"]] == [str(log)]
    error = found["skippedStores"][0]["error"]
    assert error.startswith("a fault in dejavu") and "KeyError" in error and "private" not in error
    assert not cli("doctor", "--json").json["ok"]
    assert reader_faults
    reader_faults.clear()
