import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from dejavu._sessions.marks import change_marks, read_marks
from stores.claude import Claude
from stores.codex import Codex


@pytest.fixture
def store(env):
    return Path(env.data_folder, "marks.sqlite")


def labels(ran):
    return ran.json["pinned"], ran.json["tags"], ran.json.get("title")


def test_each_mark_can_be_set_and_removed_and_the_history_is_untouched(home, cli, store):
    log = Claude(home).talk("oauth", "ok").title("Agent's title")
    before = log.path.read_bytes()
    assert labels(cli("mark", log.id, "--json")) == (False, [], "Agent's title")
    assert not store.exists()
    ran = cli("mark", log, "--pin", "--tag", "#Auth,wip", "--tag", "é", "--name", " My\n[/b] \x1b[2Jname", "--json")
    assert labels(ran) == (True, ["auth", "wip", "é"], "My [/b] ␛[2Jname")
    (hit,) = cli("find", "oauth", "--json").json["hits"]
    assert (hit["pinned"], hit["tags"], hit["title"]) == labels(ran)
    assert labels(cli("mark", log.id, "--untag", "WIP", "--unname", "--json")) == (True, ["auth", "é"], "Agent's title")
    assert "Marks: #auth · #é\n" in cli("mark", log.id, "--unpin").out
    assert labels(cli("mark", log.id, "--clear", "--json"))[:2] == (False, [])
    assert log.path.read_bytes() == before
    assert os.name == "nt" or (store.stat().st_mode & 0o777, store.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_marks_survive_a_rebuild_and_a_move(home, cli):
    log = Codex(home).talk("hi", "ho")
    cli("mark", log.id, "--pin", "--name", "kept")
    (home / ".codex/archived_sessions").mkdir()
    log.path.rename(home / ".codex/archived_sessions" / log.path.name)
    cli("index", "rebuild")
    assert labels(cli("mark", log.id, "--json")) == (True, [], "kept")


def test_listing_and_clearing_the_marks_of_a_deleted_session(home, cli):
    pinned, tagged, gone = (Claude(home, at, start=f"2026-03-0{at}T09:00:00").talk("a", "b") for at in (1, 2, 3))
    cli("mark", pinned.id, "--pin")
    for log in (tagged, gone):
        cli("mark", log.id, "--tag", "x")
    gone.path.unlink()
    listed, address = cli("mark", "--list", "--json").json, f"dejavu://claude/{gone.id}"
    assert ([card["id"] for card in listed["sessions"]], listed["missing"]) == ([pinned.id, tagged.id], [address])
    assert [card["id"] for card in cli("mark", "--list", "--tag", "X", "--json").json["sessions"]] == [tagged.id]
    assert cli("mark", address, "--pin").code == 1
    assert address in cli("mark", address, "--clear").out
    assert cli("mark", "--list", "--json").json["missing"] == []


@pytest.mark.parametrize("words", [("--tag", "two words"), ("--tag", ""), ("--name", "x" * 201), ("--unpin",)])
def test_bad_input_changes_nothing(home, cli, env, words):
    ran = cli("mark", Claude(home).talk("a", "b").id, "--pin", *words)
    assert (ran.code, read_marks(env)) == (1, {})


def test_format_1_opens(home, cli, store):
    log = Claude(home).talk("a", "b")
    store.parent.mkdir(parents=True)
    with closing(sqlite3.connect(store)) as database:
        database.executescript(f"""
            PRAGMA application_id = 1145722445; PRAGMA user_version = 1;
            CREATE TABLE marks (session TEXT PRIMARY KEY, pinned INTEGER NOT NULL, name TEXT NOT NULL);
            CREATE TABLE tags (session TEXT NOT NULL REFERENCES marks ON DELETE CASCADE, tag TEXT NOT NULL,
                PRIMARY KEY (session, tag));
            INSERT INTO marks VALUES ('dejavu://claude/{log.id}', 1, 'old');
            INSERT INTO tags VALUES ('dejavu://claude/{log.id}', 'x');""")
    assert labels(cli("mark", log.id, "--json")) == (True, ["x"], "old")


@pytest.mark.parametrize("damage", ["PRAGMA user_version = 99", "PRAGMA application_id = 7", None])
def test_a_newer_foreign_or_damaged_store_is_left_alone_and_search_goes_on(home, cli, store, damage):
    log = Claude(home).talk("a", "b")
    cli("mark", log.id, "--pin")
    if damage:
        with closing(sqlite3.connect(store)) as database:
            database.execute(damage)
    else:
        store.write_bytes(b"garbage" * 100)
    before = store.read_bytes()
    assert cli("mark", log.id, "--tag", "x").code == 1
    ran = cli("find", "a")
    assert (ran.code, "not shown" in ran.err, store.read_bytes()) == (0, True, before)
    assert str(store) in cli("doctor", "--json").json["problems"][0]


def test_writers_at_once_lose_nothing(env):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda at: change_marks(env, "key", add_tags=[f"t{at}"]), range(8)))
    assert len(read_marks(env)["key"].tags) == 8
