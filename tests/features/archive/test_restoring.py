"""Putting sessions back."""

import os
import shutil
import time
from pathlib import Path

import pytest

from dejavu._base.errors import DejavuError
from dejavu._sessions.locate import locate
from dejavu._sessions.resume import require_launch
from features.archive.helpers import matches, packs, repack, save, tree, unpacked
from sources.reading import CHAT
from stores import agy, copilot, cursor, droid, gemini
from stores.claude import Claude
from stores.codex import Codex
from stores.log import session_id
from stores.writing import write_text

ID = session_id(1)


@pytest.fixture
def session(home):
    """A Claude Code session with every kind of side file."""
    main = Claude(home).talk("kettle", "cold").raw(b'\xff not json\r\n{"half": ')
    subagent = Claude(home, subagent="a1").talk("look at the fuse")
    write_text(subagent.path.with_suffix(".meta.json"), '{"description": "Fuse"}')
    write_text(main.path.with_suffix("") / "tool-results/büro 1.txt", "long output")
    write_text(home / f".claude/file-history/{ID}/ab@v1", "before the edit")
    return main


def test_a_session_comes_back_byte_for_byte_with_its_side_files(cli, env, home, session):
    before = tree(home / ".claude")
    Claude(home, 2).talk("another")
    os.utime(session.path, (1e9, 1e9))
    live = matches(cli, "kettle")
    save(cli)
    shutil.rmtree(home / ".claude")
    with pytest.raises(DejavuError, match=f"`dejavu archive restore dejavu://claude/{ID}`"):
        require_launch(env, locate(env, ID).session)

    restored = cli("archive", "restore", ID[:8], "--json").json
    assert tree(home / ".claude") == before and len(restored["restored"]) == 5
    assert restored["resumeCommand"].endswith(f"claude --resume {ID}")
    assert time.time() - session.path.stat().st_mtime < 600, "or Claude Code would delete it again"
    assert matches(cli, "kettle") == live
    assert save(cli)["saved"] == 0
    assert "Its files are all in place" in cli("archive", "restore", session).out


@pytest.mark.parametrize("agent", [agy, copilot, cursor, droid, gemini])
def test_each_agents_own_files_come_back(cli, home, agent):
    agent.write_session(home, ID, CHAT, title="Cold kettle")
    [root] = home.iterdir()
    before = {path: data for path, data in tree(root).items() if ID[:8] in str(path) or path.name == ".project_root"}
    save(cli)
    shutil.rmtree(root)
    assert cli("archive", "restore", ID).code == 0
    assert tree(root) == before


def test_a_rewound_codex_thread_comes_back_with_all_its_rollouts_and_subagents(cli, home):
    first = Codex(home, 1).talk("kettle", "cold")
    cut = first.cut()
    first.talk("given up")
    save(cli)
    Codex(home, 1, start="2026-03-05T09:00:00", rollout=9, base=cut).talk("teapot")
    Codex(home, 2, parent_thread_id=ID).talk("helper")
    before = tree(home / ".codex")
    assert save(cli)["kept"] == [] and len(packs(home)) == 2
    shutil.rmtree(home / ".codex")
    cli("archive", "restore", f"dejavu://codex/{ID}")
    assert tree(home / ".codex") == before


def test_a_title_that_no_restore_brings_back_stays_in_the_archive(cli, home):
    Codex(home).talk("kettle").title("Cold kettle")
    save(cli)
    shutil.rmtree(home / ".codex")
    cli("archive", "restore", ID)
    save(cli)
    shutil.rmtree(home / ".codex")
    assert cli("find", "kettle", "--json").json["hits"][0]["title"] == "Cold kettle"


def test_side_files_that_the_agent_cleaned_up_or_cut_stay_archived(cli, home, session):
    before = tree(home / ".claude")
    save(cli)
    shutil.rmtree(home / ".claude/file-history")
    write_text(session.path.with_suffix("") / "tool-results/büro 1.txt", "long")
    session.raw(b"1}\n").talk("more")
    before[session.path.relative_to(home / ".claude")] = session.path.read_bytes()
    assert save(cli)["saved"] == 1
    shutil.rmtree(home / ".claude")
    cli("archive", "restore", ID)
    assert tree(home / ".claude") == before


def test_a_databases_journal_never_meets_another_state_of_it(cli, home):
    folder = Path(copilot.write_session(home, ID, CHAT)).parent
    write_text(database := folder / "session.db", "first")
    write_text(journal := folder / "session.db-wal", "of the first")
    save(cli)
    journal.unlink()
    write_text(database, "second")
    assert cli("archive", "restore", ID, "--json").json["restored"] == []

    copilot.write_session(home, ID, [*CHAT, ("user", "more")])
    save(cli)
    shutil.rmtree(folder)
    cli("archive", "restore", ID)
    assert (database.read_text(), journal.exists()) == ("second", False)


def test_a_transcript_that_has_grown_is_left_alone(cli, home, session):
    save(cli)
    grown = session.talk("more").path.read_bytes()
    write_text(side := home / f".claude/file-history/{ID}/ab@v1", "newer")
    shutil.rmtree(session.path.with_suffix(""))
    restored = cli("archive", "restore", ID, "--json").json
    assert (sorted(restored["kept"]), len(restored["restored"])) == ([str(side), str(session)], 3)
    assert session.path.read_bytes() == grown and side.read_text() == "newer"


def test_another_file_in_its_place_stops_the_restore(cli, home, session):
    save(cli)
    shutil.rmtree(home / ".claude")
    Claude(home).talk("something else")
    before = tree(home / ".claude")
    refused = cli("archive", "restore", ID)
    assert refused.code == 1 and f"{session} is newer" in refused.err
    assert tree(home / ".claude") == before


@pytest.mark.parametrize("name", ["../outside", "/outside", "projects/../../outside"])
def test_a_pack_cannot_write_outside_the_agents_folder(cli, home, name):
    Claude(home).talk("kettle")
    save(cli)
    shutil.rmtree(home / ".claude")
    [pack] = packs(home)
    repack(pack, {name: b"x", **unpacked(pack)})
    assert "which no pack does" in cli("archive", "restore", ID).err
    assert not (home / ".claude").exists() and not list(home.parent.rglob("outside"))


def test_an_ambiguous_prefix_is_refused(cli, home):
    for ending in "12":
        copilot.write_session(home, ID[:-1] + ending, CHAT)
    save(cli)
    assert "any of 2 archived sessions" in cli("archive", "forget", ID[:8]).err
    assert len(packs(home)) == 2


def test_an_older_copy_of_a_forks_base_does_not_hide_the_one_that_codex_has_moved(cli, home):
    base = Codex(home, 1).talk("kettle", "cold")
    fork = Codex(home, 2, start="2026-03-05T09:00:00", base=base.cut(), forked_from_id=base.id).talk("teapot")
    save(cli)
    moved = home / ".codex/archived_sessions" / base.path.name
    moved.parent.mkdir()
    base.talk("said later").path.rename(moved)
    fork.path.unlink()
    result = cli("archive", "restore", fork.id, "--json").json
    assert (result["restored"], result["kept"]) == ([str(fork)], [str(moved)])
    assert [it["path"] for it in matches(cli, "said later")] == [str(moved)]
