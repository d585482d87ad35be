"""The facts are a cache: read once, kept fresh, and purged."""

import sqlite3
from contextlib import closing

import pytest

from dejavu._facts import store
from dejavu._facts.queries import read_all
from dejavu._sessions import transcript
from features.mentor.helpers import mended
from stores.claude import Claude
from stores.pi import Pi

READERS = [("stats",), ("journal", "--since", "2026-03-01"), ("mentor", "lessons", "--anywhere")]


@pytest.fixture
def cache(home):
    return home / ".cache/dejavu/index.sqlite.derived"


@pytest.fixture
def opened(monkeypatch):
    """The transcripts that were read other than for the index."""
    paths, read = [], transcript.read_into
    monkeypatch.setattr(transcript, "read_into", lambda sink: paths.append(sink.session.locator) or read(sink))
    return paths


def prompts(cli, *words):
    return cli("stats", *words, "--json").json["prompts"]


@pytest.mark.parametrize("first", [*READERS, ("index", "update", "--facts"), ("hook", "catch-up")])
def test_after_any_reading_no_other_opens_a_transcript(home, cli, opened, monkeypatch, first):
    monkeypatch.setattr("os.nice", lambda _: 0, raising=False)
    logs = [mended(Claude(home, 1)), mended(Pi(home, 2))]
    assert cli(*first).code == 0
    assert sorted(opened) == sorted(map(str, logs))
    for words in (*READERS, ("overview", logs[0].id), ("last", logs[1].id), ("pack", "green")):
        assert cli(*words).code == 0
    assert len(opened) == 2
    logs[0].prompt("more")
    assert (prompts(cli), opened[2:]) == (3, [str(logs[0])])


def test_no_search_makes_or_waits_for_facts(home, cli, cache, opened):
    mended(Claude(home))
    for words in (("index", "update"), ("search", "green"), ("find", "green"), ("recall", "--local", "green")):
        assert cli(*words).code == 0
    assert (cache.exists(), opened) == (False, [])


def test_progress_is_reported(home, env, monkeypatch):
    monkeypatch.setattr("dejavu._base.batches.BATCH_BYTES", 1)
    for number in (1, 2):
        mended(Claude(home, number))
    told = []
    env.progress = lambda *step: told.append(step)
    assert read_all(env, ["claude"]) == []
    assert told[-2:] == [(store.READING, 1, 2), (store.READING, 2, 2)]


def garble(path):
    path.write_bytes(b"garbage" * 1000)


def garble_its_end(path):
    data = path.read_bytes()
    path.write_bytes(data[:16384] + b"\xff" * (len(data) - 16384))


def outdate(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE older AS SELECT 'leftover'")
        connection.execute("PRAGMA user_version = 0")


@pytest.mark.parametrize("spoil", [garble, garble_its_end, outdate])
def test_a_damaged_or_older_file_is_made_anew(home, cli, cache, opened, spoil):
    mended(Claude(home))
    cli("stats")
    spoil(cache)
    assert [prompts(cli), prompts(cli), len(opened)] == [1, 1, 2]
    assert b"leftover" not in cache.read_bytes()


def test_a_file_that_cannot_be_used_costs_only_time(home, cli, cache, monkeypatch):
    monkeypatch.setattr("dejavu._index.derived._BUSY_SECONDS", 0)
    log = mended(Claude(home))
    cli("stats")
    log.prompt("more")
    with closing(sqlite3.connect(cache, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert prompts(cli) == 2
    cache.unlink()
    cache.mkdir()
    assert prompts(cli) == 2


def test_a_fault_in_a_rule_costs_one_session(home, cli, monkeypatch, reader_faults):
    odd, _ = Claude(home, 1).talk("odd", "a"), Claude(home, 2).talk("plain", "b")
    monkeypatch.setattr("dejavu._facts.prose.assents", lambda text: {"plain": False}[text])
    result = cli("stats", "--json").json
    assert (result["prompts"], [problem["path"] for problem in result["skippedStores"]]) == (1, [str(odd)])
    assert len(reader_faults) == 1
    reader_faults.clear()


def test_a_count_beyond_any_request_is_left_out(home, cli):
    message = {"id": "a", "model": "m", "usage": {"input_tokens": 10**30, "output_tokens": 7}, "content": "b"}
    Claude(home).prompt("a").row("assistant", message=message)
    assert cli("stats", "--json").json["tokens"]["total"] == 7


@pytest.mark.parametrize("how", ["deleted", "excluded", "scrubbed"])
def test_what_is_gone_leaves_the_file(home, cli, cache, configure, how):
    log = Claude(home, 1, "/work/diary").talk("my walrus", "noted")
    Claude(home, 2).talk("a heron", "noted")
    cli("stats")
    assert b"walrus" in cache.read_bytes()
    if how == "deleted":
        log.path.unlink()
    elif how == "excluded":
        configure(excludedProjects=["diary"])
    else:
        assert cli("scrub", log.id, "--pattern", "walrus").code == 0
    cli("search", "heron")
    assert not cache.exists() or b"walrus" not in cache.read_bytes()
    cli("overview", log)
    cli("stats")
    assert (b"heron" in cache.read_bytes(), b"walrus" in cache.read_bytes()) == (True, False)


def test_without_the_index_nothing_is_kept(home, cli):
    log = mended(Claude(home))
    for words in (("stats",), ("overview", log.id), ("last", log.id), ("pack", "green"), READERS[1]):
        assert cli(*words, "--no-index").code == 0
    assert not (home / ".cache").exists()
