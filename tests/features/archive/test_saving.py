"""What a save copies, and how archived sessions are listed and read."""

import hashlib
import json
import os
import shutil
import sys

import pytest

from dejavu._base.errors import DejavuError
from dejavu._sessions.locate import locate
from dejavu._sessions.resume import require_launch
from features.archive.helpers import matches, packs, save, status, tree, unpacked
from sources.reading import CHAT
from sources.test_every_store import ID, LAYOUTS, each
from stores import opencode
from stores.claude import Claude
from stores.codex import Codex
from stores.log import session_id
from stores.pi import Pi
from stores.writing import execute


def delete_history(home):
    places = (".local/share/*", ".config/*", "AppData/*/*", "Library/Application Support/*")
    for folder in (*home.glob(".*"), *(found for place in places for found in home.glob(place))):
        if folder.name not in (".cache", ".config", ".local", "dejavu"):
            shutil.rmtree(folder)


def without(document, *keys):
    return {key: value for key, value in document.items() if key not in keys}


def test_nothing_is_archived_unasked(cli, env, home):
    Claude(home).talk("kettle")
    cli("search", "kettle")
    assert without(status(cli), "path", "formatVersion") == {
        "exists": False, "sessions": 0, "archivedOnly": 0, "bytes": 0, "originalBytes": 0,
        "stores": [], "kept": [], "damaged": [],
    }  # fmt: skip
    assert "Nothing is archived" in cli("archive").out
    assert cli("archive", "forget", session_id(1)).code == cli("archive", "restore", session_id(1)).code == 1
    assert not os.path.exists(env.data_folder)


def worked(agent):
    def write(home, _, chat, title):
        builder = agent(home, 1).talk(*(text for _, text in chat)).think("hm").shell("ls", "a.py", 2).title(title)
        return str(builder.path)

    return write


@each({**LAYOUTS, "claude": worked(Claude), "codex": worked(Codex), "pi": worked(Pi)})
def test_a_deleted_session_reads_the_same_at_the_same_address(cli, home, write):
    locator = write(home, ID, CHAT, title="Cold kettle")
    [live] = cli("find", "unplugged", "--json").json["hits"]
    before = cli("transcript", live["address"], "--thinking", "--json").json
    assert save(cli)["saved"] == 1
    assert cli("find", "unplugged", "--json").json["hits"] == [live]
    assert cli("index", "status", "--json").json["files"] == 1

    delete_history(home)
    [pack] = packs(home)
    marks = {"path": str(pack), "archived": True}
    for flags in ((), ("--no-index",)):
        assert cli("find", "unplugged", "--json", *flags).json["hits"] == [
            without(live, "resume", "resumeCommand", "openCommand") | marks
        ]
    for name in (live["address"], pack, locator):
        assert cli("transcript", name, "--thinking", "--json").json == before | marks
    assert "· archived ·" in cli("search", "unplugged").out and "· archived ·" in cli("show", live["id"]).err
    assert (status(cli)["sessions"], status(cli)["archivedOnly"]) == (1, 1)


def test_an_aider_chat_outlives_its_history_file(cli, home):
    (home / ".aider.chat.history.md").write_text("# aider chat started at 2026-03-04 09:00:00\n\n#### kettle\n\ncold\n")
    [live] = matches(cli, "kettle")
    save(cli)
    (home / ".aider.chat.history.md").unlink()
    assert matches(cli, "kettle") == [live | {"archived": True, "path": str(packs(home)[0])}]


def test_a_row_deleted_from_a_database_is_offered_but_not_restored(cli, env, home):
    opencode.write_session(home, "ses_kept", CHAT)
    opencode.write_session(home, "ses_gone", CHAT)
    save(cli)
    assert [match.get("archived") for match in matches(cli, "kettle")] == [None, None]
    execute(home / ".local/share/opencode/opencode.db", "DELETE FROM session WHERE id = 'ses_gone'")
    assert {it["address"][-8:]: "archived" in it for it in matches(cli, "kettle")} == {
        "ses_kept": False,
        "ses_gone": True,
    }
    refused = cli("archive", "restore", "ses_gone")
    assert refused.code == 1 and "restoring is not offered for OpenCode" in refused.err
    assert "restoring is not offered" in cli("archive", "status").out
    with pytest.raises(DejavuError, match=r"only a readable copy.*--in AGENT"):
        require_launch(env, locate(env, "ses_gone").session)


def test_only_what_changed_is_copied_again(cli, home):
    first, second = Claude(home, 1).talk("one"), Codex(home, 2).talk("two")
    save(cli)
    stamps = [pack.stat().st_mtime_ns for pack in packs(home)]
    os.utime(first.path, (1, 1))
    for _ in range(2):
        assert without(save(cli), "path", "bytes", "elapsedMs") == {
            "saved": 0,
            "unchanged": 2,
            "kept": [],
            "skipped": [],
        }
    assert [pack.stat().st_mtime_ns for pack in packs(home)] == stamps

    first.talk("three")
    second.title("Renamed")
    assert save(cli)["saved"] == len(packs(home)) == 2
    delete_history(home)
    assert len(matches(cli, "three")) == 1
    assert cli("find", "two", "--json").json["hits"][0]["title"] == "Renamed"


def test_filters_and_exclusions_choose_what_is_saved(cli, home, configure):
    for number, cwd in enumerate(["/work/shop", "/work/blog", "/work/diary"]):
        Claude(home, number, cwd).talk("kettle")
    Codex(home, 5).talk("kettle")
    configure(excludedProjects=["diary"])
    assert save(cli, "-s", "claude", "-p", "shop")["saved"] == 1
    assert save(cli, "--since", "2026-03-05")["saved"] == 0
    assert save(cli)["saved"] == 2
    delete_history(home)
    configure(excludedProjects=["blog"])
    assert [match["project"] for match in matches(cli, "kettle")] == ["/work/shop"] * 2


def test_a_moved_rollout_keeps_its_one_copy(cli, home):
    rollout = Codex(home).talk("kettle").path
    save(cli)
    (home / ".codex/archived_sessions").mkdir()
    moved = rollout.rename(home / ".codex/archived_sessions" / rollout.name)
    assert [match["path"] for match in matches(cli, "kettle")] == [str(moved)]
    assert f"the session is at {moved}" in cli("archive", "restore", session_id(1)).err
    save(cli)
    [pack] = packs(home)
    assert list(unpacked(pack)) == [f".codex/archived_sessions/{rollout.name}", "dejavu-manifest.json"]


def test_a_fork_is_archived_with_the_rollout_that_holds_its_start(cli, home):
    parent = Codex(home, 1).talk("kettle", "cold")
    Codex(home, 2, start="2026-03-05T09:00:00", base=parent.cut(), forked_from_id=parent.id).talk("teapot")
    before = cli("transcript", session_id(2), "--json").json["events"]
    save(cli)
    delete_history(home)
    cli("archive", "forget", parent.id)
    after = cli("transcript", session_id(2), "--json").json["events"]
    assert [event["text"] for event in after] == ["kettle", "cold", "teapot"]
    assert after == before


def test_the_archive_wins_over_the_log_of_prompts(cli, home):
    session = Claude(home).talk("kettle", "cold")
    (home / ".claude/history.jsonl").write_text(json.dumps({"display": "kettle", "sessionId": session.id}) + "\n")
    save(cli)
    session.path.unlink()
    assert [("archived" in it, "promptsOnly" in it) for it in matches(cli, "kettle")] == [(True, False)]


def test_a_pack_is_a_private_tar_zst_with_checksums(cli, home):
    session = Claude(home).talk("kettle " * 1000)
    save(cli)
    [pack] = packs(home)
    members, name = unpacked(pack), f"projects/-work-shop/{session.id}.jsonl"
    manifest = json.loads(members["dejavu-manifest.json"])
    assert members[name] == session.path.read_bytes() and pack.stat().st_size < len(members[name]) / 3
    assert (manifest["format"], manifest["store"]) == (1, "~/.claude/projects")
    assert manifest["files"][0]["sha256"] == hashlib.sha256(members[name]).hexdigest()
    if sys.platform != "win32":
        modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in pack.parents[3].rglob("*")}
        assert modes == {(True, 0o700), (False, 0o600)}


def test_an_archive_moves_to_another_machine(cli, env, home):
    before = tree(Claude(home).talk("kettle").path.parents[2])
    save(cli)
    other = home.parent / "other"
    shutil.copytree(env.data_folder, other / "data/dejavu")
    there = {"HOME": other, "USERPROFILE": other, "XDG_DATA_HOME": other / "data"}
    assert cli("search", "kettle", "--json", **there).json["matches"][0]["archived"]
    assert cli("archive", "restore", session_id(1), **there).code == 0
    assert tree(other / ".claude") == before


def test_an_absent_homes_sessions_are_read_from_the_archive_but_not_taken_as_deleted(cli, home, configure):
    Claude(home / "wsl").talk("kettle")
    configure(homes=[{"label": "wsl", "path": "~/wsl"}])
    save(cli)
    (home / "wsl").rename(home / "away")
    assert [(it["home"], "absent" in it, "archived" in it) for it in matches(cli, "kettle")] == [("wsl", True, False)]
    assert cli("show", session_id(1)).out == "[user #0]\nkettle\n"
    assert status(cli)["archivedOnly"] == 0 and save(cli)["saved"] == 0
    assert "the home 'wsl' is absent" in cli("archive", "restore", session_id(1)).err
    assert not (home / "wsl").exists()
    cli("index", "rebuild")
    assert [(it["home"], it["archived"]) for it in matches(cli, "kettle")] == [("wsl", True)]


def test_forget_deletes_the_copies_of_a_session_and_its_subagents(cli, home):
    gone, alive = Claude(home, 1).talk("kettle plumword"), Claude(home, 2).talk("kettle")
    Claude(home, 1, subagent="a1").talk("kettle")
    save(cli)
    gone.path.unlink()
    shutil.rmtree(gone.path.with_suffix(""))
    assert len(matches(cli, "kettle")) == 3
    forgotten = cli("archive", "forget", gone.id[:8], "--json").json
    assert (len(forgotten["forgotten"]), forgotten["hasOriginal"]) == (2, False)
    assert not any(b"plumword" in data for data in tree(home).values())
    assert [match["path"] for match in matches(cli, "kettle")] == [str(alive)]

    assert "the next save copies it again" in cli("archive", "forget", alive).err
    assert packs(home) == [] and alive.path.exists()
    assert "the archive has no session named" in cli("archive", "forget", alive.id).err
