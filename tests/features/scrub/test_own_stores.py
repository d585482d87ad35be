"""dejavu's index, marks and archive hold the text too."""

import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
import zstandard

from dejavu._index import purge
from dejavu._index.database import DERIVED_ENDING
from dejavu._sources.database import split_locator
from features.scrub.traces import SECRET, events, files, holding, leaky, unnamed
from stores.claude import Claude
from stores.codex import Codex
from stores.writing import write_lines


def in_index(env):
    """In the file and its log, also inside any compressed block, live or deleted."""
    data = b"".join(files(Path(env.index_path).parent).values())
    for start in data.split(b"\x28\xb5\x2f\xfd")[1:]:
        try:
            data += zstandard.ZstdDecompressor().decompressobj().decompress(b"\x28\xb5\x2f\xfd" + start)
        except zstandard.ZstdError:
            pass
    return SECRET.lower().encode() in data.lower()


@pytest.mark.parametrize("words", [("--pattern", SECRET), ("--drop", "0-1")])
def test_the_index_loses_the_text_in_rows_compressed_blocks_free_pages_and_log(home, env, cli, words):
    log = Claude(home).prompt(f"use {SECRET}").shell("env", f"KEY={SECRET}\n" + "filler\n" * 2000)
    Claude(home, 2).prompt("an unrelated session")
    assert cli("search", SECRET, "--in", "output", "--json").json["matches"]
    with closing(sqlite3.connect(env.index_path)) as browser:
        (generation,) = browser.execute("SELECT generation FROM state").fetchone()
        cli("index", "update", "--force")
        # Some builds of SQLite blank every page that they free. This leaves pages as the others do.
        browser.execute("PRAGMA secure_delete = OFF")
        browser.executescript(f"CREATE TABLE old AS SELECT '{SECRET * 20_000}' AS text; DROP TABLE old")
        assert in_index(env)

        result = cli("scrub", log.id, *words, "--no-backup", "--json").json

        assert result["remaining"] == [] and not in_index(env)
        assert browser.execute("SELECT generation FROM state").fetchone()[0] > generation + 1
    assert not cli("search", SECRET, "--in", "dialogue,output", "--json").json["matches"]
    assert cli("index", "update", "--json").json["files"] == 2


def test_the_usual_index_is_purged_when_another_was_chosen(home, env, cli):
    log = Claude(home).prompt(SECRET)
    cli("index", "update")
    assert cli("scrub", log.id, "--pattern", SECRET, "--no-backup", "--db", home / "other.sqlite").code == 0
    assert not holding(home)


def test_search_follows_a_scrub_and_a_restore_of_rows_that_move_no_counter(home, cli):
    leaky(home, "opencode")
    assert cli("search", SECRET, "--json").json["matches"]
    backup = cli("scrub", "--all", "--pattern", SECRET, "--yes", "--json").json["backup"]
    assert not cli("search", SECRET, "--json").json["matches"]
    cli("scrub", "--restore", backup)
    assert cli("search", SECRET, "--json").json["matches"]


def test_an_index_that_a_reader_pins_is_deleted(home, env, cli, monkeypatch):
    monkeypatch.setattr(purge, "_READERS_MILLISECONDS", 1)
    log = Claude(home).prompt(SECRET)
    cli("index", "update")
    with closing(sqlite3.connect(env.index_path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM sessions").fetchall()
        result = cli("scrub", log, "--pattern", SECRET, "--no-backup", "--json").json
        # Before the reader closes, which empties the log by itself. Windows deletes no open file, and only names it.
        assert sys.platform == "win32" or not holding(home)
    assert not unnamed(home, result)


def test_the_cached_excerpts_of_an_overview_are_purged(home, env, cli):
    log = Claude(home).talk(f"use {SECRET}", "ok")
    cli("overview", log)
    assert env.index_path + DERIVED_ENDING in holding(home)
    assert cli("scrub", log, "--pattern", SECRET, "--no-backup").code == 0
    assert not holding(home)


def test_a_name_that_the_user_gave_is_purged(home, cli):
    log = Claude(home).prompt(SECRET)
    assert cli("mark", log.id, "--name", f"the {SECRET} one", "--tag", "keep").code == 0
    assert cli("scrub", log.id, "--pattern", SECRET, "--no-backup", "--json").json["remaining"] == []
    assert not holding(home) and cli("mark", log.id, "--json").json["tags"] == ["keep"]


def test_a_session_of_which_only_prompts_are_left(home, cli):
    log = Claude(home).prompt("x")
    log.path.unlink()
    write_lines(home / ".claude/history.jsonl", [{"display": SECRET, "sessionId": log.id, "timestamp": 1}])
    assert cli("scrub", log.id, "--pattern", SECRET, "--no-backup", "--json").json["changedRecords"] == 1
    assert not holding(home)


@pytest.mark.parametrize("agent", ["claude", "codex", "omp", "opencode", "opencode2"])
@pytest.mark.parametrize(
    ("words", "is_gone"), [(("--pattern", SECRET), True), (("--drop", "0-4"), True), (("--drop", "0-4"), False)]
)
def test_the_archives_copy_is_scrubbed_and_restored(home, cli, agent, words, is_gone):
    locator = leaky(home, agent)
    address = cli("find", "deploy", "--json").json["hits"][0]["address"]
    cli("archive", "save")
    if is_gone:
        Path(split_locator(locator)[0] if "://" in locator else locator).unlink()

    result = cli("scrub", address, *words, "--json").json

    assert all("backup" in it["reason"] for it in result["remaining"]) and not unnamed(home, result)
    assert len(events(address)) == 7 and events(address)[6].text == "Nothing more."
    assert cli("archive", "status", "--verify", "--json").json["damaged"] == []
    assert cli("scrub", "--restore", result["backup"]).code == 0
    assert SECRET in events(address)[0].text


def test_another_sessions_archived_copy_is_only_named(home, cli):
    ours, other = leaky(home, "pi", 1), leaky(home, "pi", 2)
    cli("archive", "save")
    Path(other).unlink()
    result = cli("scrub", ours, "--pattern", SECRET, "--no-backup", "--json").json
    (pack,) = holding(home)
    assert [it["path"] for it in result["remaining"]] == [pack]
    assert cli("scrub", "--all", "--pattern", SECRET, "--yes", "--no-backup", "--json").json["changedFiles"] == [pack]
    assert not holding(home)


def test_an_archived_codex_base_still_fits_its_fork_and_a_compressed_rollout_is_searched(home, cli):
    base = Codex(home).prompt(f"a long line with {SECRET} in it")
    size = base.path.stat().st_size
    fork = Codex(home, 2, start="2026-03-05T09:00:00", base=base.cut(), forked_from_id=base.id).prompt("forked")
    packed = Codex(home, 3).prompt(f"packed {SECRET} " * 50)
    Path(f"{packed}.zst").write_bytes(zstandard.compress(packed.path.read_bytes()))
    packed.path.unlink()
    cli("archive", "save")
    shutil.rmtree(home / ".codex/sessions")
    assert cli("scrub", "--all", "--pattern", SECRET, "--yes", "--no-backup", "--json").json["remaining"] == []
    assert cli("archive", "restore", fork.id).code == 0
    assert base.path.stat().st_size == size and [it.text for it in events(fork)] == ["[redacted]", "forked"]
    assert [it.text for it in events(packed.id)] == ["[redacted]"]


def test_a_scrub_of_one_session_leaves_the_marks_of_others_and_names_them(home, env, cli):
    ours, other = Claude(home, 1).prompt("on staging"), Claude(home, 2).prompt("hello")
    cli("mark", other.id, "--name", "staging notes", "--tag", "staging")
    result = cli("scrub", ours.id, "--pattern", "staging", "--no-backup", "--json").json
    assert [Path(it["path"]).name for it in result["remaining"]] == ["marks.sqlite"]
    assert cli("mark", other.id, "--json").json["tags"] == ["staging"]
    cli("scrub", "--all", "--pattern", "staging", "--yes")
    assert not holding(home, "staging")


def test_a_save_between_a_scrub_and_its_undo_leaves_one_copy(home, cli):
    locator = leaky(home, "claude")
    cli("archive", "save")
    backup = cli("scrub", locator, "--pattern", SECRET, "--json").json["backup"]
    assert cli("archive", "save", "--json").json["saved"] == 0
    assert len(cli("scrub", "--restore", backup, "--json").json["changedFiles"]) == 2
    assert cli("archive", "save", "--json").json["kept"] == []


def test_a_later_save_does_not_stand_in_the_way_of_a_restore(home, cli):
    log = Claude(home).prompt(SECRET)
    cli("archive", "save")
    before = log.reply("not archived yet").path.read_bytes()
    backup = cli("scrub", log.id, "--pattern", SECRET, "--json").json["backup"]
    assert cli("archive", "save", "--json").json["saved"] == 1
    assert cli("scrub", "--restore", backup).code == 0 and log.path.read_bytes() == before


def test_a_live_codex_base_still_fits_a_fork_that_only_the_archive_has(home, cli):
    base = Codex(home).prompt(f"a long line with {SECRET} in it")
    fork = Codex(home, 2, start="2026-03-05T09:00:00", base=base.cut(), forked_from_id=base.id).prompt("forked")
    size = base.talk("after the fork").path.stat().st_size
    cli("archive", "save")
    fork.path.unlink()
    assert cli("scrub", "--all", "--pattern", SECRET, "--yes", "--no-backup", "--json").json["remaining"] == []
    assert cli("archive", "restore", fork.id, "--json").json["kept"] == []
    assert base.path.stat().st_size == size and [it.text for it in events(fork)] == ["[redacted]", "forked"]
