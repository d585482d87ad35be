"""The index never gives an answer that reading the stores would not."""

import os
import random
import sqlite3
import unicodedata
from contextlib import closing

import pytest

from dejavu._index import bloom, ingest, refresh, sink
from dejavu._sources import SOURCES, lines
from sources.reading import search
from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Omp, Pi

WORDS = ["alpha", "ALPHA", "Straße", "strasse", "café", "cafe\u0301", "数据库", "a-b", "ΟΔΟΣ", "😀", "aaa", "Ünï"]
PHRASES = ["alpha", "STRASSE", "Café", "数据", "aa", "οδος", "a a", "😀", "üN"]


def folded(text):
    return unicodedata.normalize("NFC", text).casefold()


class History:
    """Sessions on disk, beside a plain record of what was put in them."""

    def __init__(self, home, chance):
        self.home, self.chance, self.said, self.made = home, chance, {}, 0

    def text(self):
        words = self.chance.choice([WORDS, WORDS[:2] + WORDS[6:8]])
        return " ".join(self.chance.choices(words, k=self.chance.choice([1, 3, 40, 900])))

    def create(self):
        self.made += 1
        self.rewrite(self.chance.choice([Claude, Codex, Pi, Omp]), self.made)

    def rewrite(self, agent, number):
        log = agent(self.home, number)
        log.number, log.tips = number, []
        self.said[str(log)] = (log, [])
        self.append(log)

    def append(self, log):
        for _ in range(self.chance.randrange(1, 4)):
            prompt, thought, command, output, reply = (self.text() for _ in range(5))
            log.prompt(prompt).think(thought).tool("run", {"command": command}, output).reply(reply)
            places = ("dialogue", "thinking", "commands", "output", "dialogue")
            self.said[str(log)][1].extend(zip(places, (prompt, thought, command, output, reply), strict=True))
            log.tips.append(getattr(log, "tip", None))

    def edit_in_place(self, log):
        """The same size and the same time, so only the content tells."""
        before = log.path.stat()
        data = log.path.read_bytes()
        with log.path.open("r+b") as file:
            file.write(data.replace(b"alpha", b"omega"))
        os.utime(log, ns=(before.st_atime_ns, before.st_mtime_ns))
        said = self.said[str(log)][1]
        said[:] = [(place, text.replace("alpha", "omega")) for place, text in said]

    def change(self):
        steps = ["create", "append", "append", "rewind", "rewrite", "delete", "edit and append"]
        step = self.chance.choice(steps + ["edit"] * (os.name != "nt")) if self.said else "create"
        if step == "create":
            return self.create()
        log = self.said[self.chance.choice(sorted(self.said))][0]
        if step == "delete":
            log.path.unlink()
            del self.said[str(log)]
        elif step == "rewrite":
            self.rewrite(type(log), log.number)
        elif step == "rewind":
            log.tip = self.chance.choice(log.tips)
        if "edit" in step:
            self.edit_in_place(log)
        return self.append(log) if "append" in step or step == "rewind" else None

    def counts(self, phrase, place):
        totals = {
            path: sum(folded(text).count(folded(phrase)) for where, text in said if where == place)
            for path, (_, said) in self.said.items()
        }
        return {path: count for path, count in totals.items() if count}


@pytest.mark.parametrize("seed", range(4))
def test_search_equals_a_naive_scan_after_any_changes(home, cli, monkeypatch, seed):
    monkeypatch.setattr(sink, "BLOCK_BYTES", 6000)
    monkeypatch.setattr(sink, "_HELD_BYTES", 9000)
    monkeypatch.setattr(bloom, "WORTH_FILTERING_BLOCKS", 60)
    monkeypatch.setattr(bloom, "WORTH_FILTERING_BYTES", 0)
    history = History(home, chance := random.Random(seed))
    for step in range(30):
        for _ in range(chance.randrange(1, 3)):
            history.change()
        phrase = chance.choice(PHRASES)
        place = chance.choice(["dialogue", "commands", *["output", "thinking"] * (step > 12)])
        words = ("search", phrase, "--in", place, "-n", 99, "--json")
        found = cli(*words).json
        assert {match["path"]: match["count"] for match in found["matches"]} == history.counts(phrase, place)
        if step % 6 == 5:
            assert found["matches"] == cli(*words, "--no-index").json["matches"]


@pytest.mark.parametrize("seed", range(3))
def test_matches_do_not_depend_on_where_blocks_end(home, cli, monkeypatch, seed):
    history = History(home, random.Random(seed))
    for _ in range(25):
        history.change()
    asked = [
        ("search", phrase, "--in", "dialogue,commands,output", "--snippets", 1, "--json", "--no-index")
        for phrase in PHRASES[:4]
    ]
    whole = [cli(*words).json["matches"] for words in asked]
    monkeypatch.setattr(sink, "BLOCK_BYTES", 1)
    assert [cli(*words).json["matches"] for words in asked] == whole
    assert any(match["count"] > 2 for matches in whole for match in matches)


def test_workers_give_the_same_index(home, cli, monkeypatch):
    history = History(home, random.Random(9))
    for _ in range(12):
        history.create()
    alone = cli("find", "alpha", "café", "-n", 99, "--json", "--no-index").json["hits"]
    monkeypatch.setattr(refresh, "WORKERS_FROM_BYTES", 0)
    monkeypatch.setattr(refresh, "BATCH_BYTES", 100_000)
    assert cli("find", "alpha", "café", "-n", 99, "--json").json["hits"] == alone != []


@pytest.fixture
def lines_read(monkeypatch):
    read, decode = [], lines.decode_lines

    def counted(shape, chunk, *rest):
        read.extend(bytes(chunk).splitlines())
        return decode(shape, chunk, *rest)

    monkeypatch.setattr(lines, "decode_lines", counted)
    return read


@pytest.mark.parametrize("agent", [Claude, Codex, Pi, Omp])
def test_a_refresh_reads_only_what_is_new(home, lines_read, agent):
    log = agent(home, 1).talk(*["Old"] * 60)
    agent(home, 2).prompt("Old")
    search(home, "old")
    lines_read.clear()
    assert (len(search(home, "old")), lines_read) == (2, [])
    log.prompt("Fresh")
    assert search(home, "fresh") == [str(log)]
    assert lines_read and all(b"Fresh" in line for line in lines_read)


def test_a_file_that_is_only_touched_keeps_its_date(home, cli):
    log = Claude(home).prompt("Hello")
    search(home, "hello")
    os.utime(log, (4_000_000_000, 4_000_000_000))
    assert cli("find", "hello", "--json").json["hits"][0]["date"] == "2026-03-04"


def test_a_failed_read_is_not_a_deletion(home, cli, monkeypatch):
    log = Claude(home).prompt("Hello")
    search(home, "hello")
    log.reply("Fresh")

    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    for owner, name in ((type(SOURCES["claude"]), "read"), (os, "scandir")):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, refuse)
            ran = cli("search", "hello", "--json")
        assert [match["path"] for match in ran.json["matches"]] == [str(log)]
        assert "Permission denied" in ran.json["skippedStores"][0]["error"]
        assert "skipped unreadable claude store" in ran.err
    assert search(home, "fresh") == [str(log)]


def test_a_file_that_vanishes_during_a_refresh(home, monkeypatch):
    going, staying = Claude(home, 1).prompt("Hello"), Claude(home, 2).prompt("Hello")
    original = ingest.ingest
    monkeypatch.setattr(ingest, "ingest", lambda *given: going.path.unlink() or original(*given))
    assert search(home, "hello") == [str(staying)]


def test_an_index_of_another_version_is_built_anew(home, env, lines_read):
    log = Claude(home).prompt("Hello")
    search(home, "hello")
    with closing(sqlite3.connect(env.index_path)) as connection:
        connection.execute("PRAGMA user_version = 999")
    assert (search(home, "hello"), len(lines_read)) == ([str(log)], 2)


def test_a_bloom_filter_rules_out_only_blocks_that_lack_the_phrase(home, cli, env, monkeypatch):
    monkeypatch.setattr(bloom, "WORTH_FILTERING_BLOCKS", 1)
    monkeypatch.setattr(bloom, "WORTH_FILTERING_BYTES", 0)
    monkeypatch.setattr(bloom, "_BLOCKS_PER_COMMIT", 7)
    chance = random.Random(4)
    texts = ["".join(chance.choices("abcdefgHIJ -é数", k=chance.choice([6, 7, 9, 3000]))).strip() for _ in range(30)]
    logs = [Pi(home, number).prompt(text).shell(text * 2) for number, text in enumerate(texts)]
    cli("index", "update")
    logs[0].reply("added later")
    for _ in range(60):
        text = chance.choice(texts)
        start = chance.choice([0, len(text) - 6, chance.randrange(max(1, len(text) - 6))])
        if len(phrase := text[start : start + chance.choice([4, 5, 7, 30])].strip()) > 2:
            holders = [str(log) for log, text in zip(logs, texts, strict=True) if folded(phrase) in folded(text)]
            assert search(home, phrase) == holders
            assert set(holders) <= set(search(home, phrase, "commands"))
            assert cli("search", "-p", "shop", "--paths", "--", phrase).out.split("\n")[0] in holders
    assert search(home, "added later") == [str(logs[0])]
    with closing(sqlite3.connect(env.index_path)) as connection:
        assert connection.execute("SELECT count(*) FROM dialogue_bloom_filters").fetchone() == (30,)
        assert bloom.candidate_blocks(connection, "dialogue", [b"a phrase that is in none of them"], 0) == []


@pytest.mark.parametrize("agent", [Claude, Codex, Pi])
def test_the_index_deepens_once_and_keeps_its_depth(home, cli, lines_read, agent):
    log = agent(home).prompt("Hello").shell("make early", "first output")
    search(home, "hello")
    log.shell("make later")
    search(home, "hello")
    assert cli("search", "make", "--in", "commands", "--json").json["matches"][0]["count"] == 2
    log.shell("make last")
    search(home, "hello")
    lines_read.clear()
    assert (search(home, "make last", "commands"), lines_read) == ([str(log)], [])
    assert search(home, "first output", "output") == [str(log)]
