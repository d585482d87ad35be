"""Kills, full disks, damage and originals that shrink lose nothing that was archived."""

import errno
import json
import os
import random
import shutil
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dejavu._base.errors import UnreadableError
from dejavu._sources.archive.packs import write_pack
from features.archive.helpers import matches, packs, repack, save, status, unpacked
from sources.reading import CHAT
from stores import opencode
from stores.claude import Claude
from stores.log import session_id

ID = session_id(1)
KILLED_SAVE = """
import os, sys
from dejavu._cli.main import main
from dejavu._base.environment import Environment
left, real = int(sys.argv[2]), getattr(os, sys.argv[1])
def dying(*arguments):
    global left
    left -= 1
    return real(*arguments) if left else os._exit(9)
setattr(os, sys.argv[1], dying)
main(["archive", "save", "--max-parallel", "1"], Environment())
"""


def said(cli, name):
    return [message["text"] for message in cli("show", name, "--json").json["messages"]]


@pytest.mark.parametrize("keep", [0, 0.3, 0.999])
def test_a_truncated_original_never_replaces_the_copy(cli, home, keep):
    session = Claude(home).talk("one", "two", "three", "four")
    whole = session.path.read_bytes()
    save(cli)
    session.path.write_bytes(whole[: int(len(whole) * keep)])
    saved = save(cli)
    assert (saved["saved"], saved["kept"]) == (0, [{"original": str(session), "path": str(packs(home)[0])}])
    assert [copy["path"] for copy in status(cli)["kept"]] == [str(packs(home)[0])]
    assert len(matches(cli, "one")) == 1
    cli("archive", "restore", ID)
    assert session.path.read_bytes() == whole
    assert save(cli)["kept"] == status(cli)["kept"] == []


def test_an_original_that_lost_text_and_went_on_is_kept_beside_its_copy(cli, home):
    Claude(home).talk("one", "two", "three", "four")
    save(cli)
    [earlier] = packs(home)
    session = Claude(home).talk("one", "five")
    assert save(cli)["kept"] == [{"original": str(session), "path": str(earlier)}]
    session.talk("six")
    assert save(cli)["saved"] == 1
    [later] = set(packs(home)) - {earlier}
    assert (said(cli, earlier), said(cli, later)) == (["one", "two", "three", "four"], ["one", "five", "six"])
    assert [match["path"] for match in matches(cli, "one")] == [str(session)]
    session.path.unlink()
    assert [match["path"] for match in matches(cli, "one")] == [str(earlier)]
    assert {str(earlier), str(later)} == {copy["path"] for copy in status(cli)["kept"]}
    assert len(cli("archive", "forget", ID, "--json").json["forgotten"]) == 2


def test_a_rewrite_that_loses_no_text_replaces_the_copy(cli, home):
    session = Claude(home).title("A long first title").talk("one", "two")
    save(cli)
    Claude(home).title("Short").talk("one", "two")
    assert (save(cli)["saved"], len(packs(home))) == (1, 1)
    assert session.path.read_bytes() in unpacked(packs(home)[0]).values()


def test_a_reply_that_was_still_streaming_is_not_lost_text(cli, home):
    opencode.write_session(home, "ses_a", [CHAT[0], ("assistant", "It is unp")])
    save(cli)
    opencode.write_session(home, "ses_a", [*CHAT, ("user", "Thanks")])
    assert (save(cli)["saved"], len(packs(home))) == (1, 1)


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: flip(data, len(data) // 2),
        lambda _: b"x" * 99,
    ],
    ids=["emptied", "cut", "flipped", "replaced"],
)
def test_a_damaged_copy_is_named_and_the_rest_opens(cli, home, damage):
    for number in (1, 2, 3):
        Claude(home, number).talk("kettle")
    save(cli)
    gone, sound, mendable = packs(home)
    for pack in (gone, mendable):
        pack.write_bytes(damage(pack.read_bytes()))
    for number in (1, 2):
        (home / f".claude/projects/-work-shop/{session_id(number)}.jsonl").unlink()

    found = cli("search", "kettle", "--json")
    assert len(found.json["matches"]) == 2 and str(sound) in [match["path"] for match in found.json["matches"]]
    assert f"{gone}: the archived copy is damaged" in found.err
    assert sorted(copy["path"] for copy in status(cli)["damaged"]) == [str(gone), str(mendable)]
    assert f"{gone}: the archived copy is damaged" in cli("archive", "restore", ID).err
    assert [problem["path"] for problem in save(cli)["skipped"]] == [str(gone)]
    assert said(cli, mendable) == ["kettle"]
    cli("archive", "forget", gone)
    assert status(cli, "--verify")["damaged"] == cli("search", "kettle", "--json").json["skippedStores"] == []


def test_no_changed_byte_gives_wrong_text(cli, home):
    Claude(home).talk("kettle", "cold")
    save(cli)
    [pack] = packs(home)
    data, outcomes = pack.read_bytes(), set()
    for at in random.Random(1).sample(range(len(data)), 40):
        pack.write_bytes(flip(data, at))
        shown = cli("show", pack)
        outcomes.add(shown.out or "is damaged" in shown.err)
    assert True in outcomes and outcomes <= {True, "[user]\nkettle\n\n[assistant]\ncold\n"}


def test_verify_finds_damage_that_leaves_no_other_trace(cli, home, monkeypatch):
    monkeypatch.setattr("dejavu._sources.files.hash", lambda facts: 1, raising=False)  # No file ever seems changed.
    Claude(home).talk("kettle")
    save(cli)
    [pack] = packs(home)
    assert "Every checksum matches" in cli("archive", "status", "--verify").out
    repack(pack, {name: data.replace(b"kettle", b"teapot") for name, data in unpacked(pack).items()})
    assert status(cli)["damaged"] == []
    assert "does not match its checksum" in status(cli, "--verify")["damaged"][0]["error"]


@pytest.mark.parametrize("damage", [os.remove, lambda path: path.write_bytes(flip(path.read_bytes(), 40))])
def test_the_catalog_is_only_a_cache(cli, home, damage):
    session = Claude(home, 1).talk("kettle")
    Claude(home, 2).talk("teapot")
    save(cli)
    session.path.unlink()
    damage(next(home.rglob("catalog")))
    assert matches(cli, "kettle")[0]["archived"]
    assert (save(cli)["unchanged"], len(packs(home))) == (1, 2)


def test_a_newer_format_is_named_and_never_replaced(cli, home):
    Claude(home).talk("kettle")
    save(cli)
    [pack] = packs(home)
    members = unpacked(pack)
    members["dejavu-manifest.json"] = json.dumps({"format": 2}).encode()
    repack(pack, members)
    assert "newer dejavu (format 2)" in save(cli)["skipped"][0]["error"]
    assert unpacked(pack) == members


@pytest.mark.parametrize(("call", "nth"), [("fsync", 1), ("replace", 1), ("replace", 2), ("replace", 3)])
def test_a_kill_mid_save_loses_nothing(cli, env, home, call, nth):
    first = Claude(home, 1).talk("kettle")
    save(cli)
    first.talk("more")
    Claude(home, 2).talk("teapot")
    assert subprocess.run([sys.executable, "-c", KILLED_SAVE, call, str(nth)]).returncode == 9
    shutil.move(home / ".claude", home / "away")
    assert said(cli, ID)[0] == "kettle" and status(cli, "--verify")["damaged"] == []

    shutil.move(home / "away", home / ".claude")
    save(cli)
    assert [said(cli, pack) for pack in packs(home)] == [["kettle", "more"], ["teapot"]]
    assert os.listdir(os.path.join(env.archive_folder, "work")) == []


def test_a_full_disk_stops_the_save_and_loses_nothing(cli, env, home, monkeypatch):
    session = Claude(home).talk("kettle")
    save(cli)
    before = packs(home)[0].read_bytes()
    session.talk("more")

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        failed = cli("archive", "save")
    assert failed.code == 1 and "No space left on device. What it held is intact" in failed.err
    assert packs(home)[0].read_bytes() == before
    assert os.listdir(os.path.join(env.archive_folder, "work")) == []
    assert save(cli)["saved"] == 1


def test_saves_at_once_copy_each_session_once(program, home):
    for number in range(6):
        Claude(home, number).talk("kettle")
    with ThreadPoolExecutor() as threads:
        runs = list(threads.map(lambda _: program("archive", "save", "--json"), range(3)))
    assert sum(run.json["saved"] for run in runs) == len(packs(home)) == 6


def test_a_scrub_clears_what_a_killed_reader_left_unpacked(cli, env, home):
    session = Claude(home).talk("the word is plumword")
    save(cli)
    left = Path(env.archive_folder, "work/read-1/session.jsonl")
    left.parent.mkdir()
    shutil.copy(session, left)
    assert cli("scrub", ID, "--pattern", "plumword", "--no-backup", "--json").json["remaining"] == []
    assert not left.exists()
    save(cli)
    assert [b"plumword" in b"".join(unpacked(pack).values()) for pack in packs(home)] == [False]


def test_an_archive_on_a_full_disk_is_unpacked_elsewhere(cli, env, home, monkeypatch):
    session = Claude(home).talk("kettle")
    save(cli)
    session.path.unlink()
    usage, make = shutil.disk_usage, os.mkdir

    def mkdir(path, *arguments):
        if str(path).startswith(env.archive_folder):
            pytest.fail("there is no room in the archive")
        make(path, *arguments)

    monkeypatch.setattr(shutil, "disk_usage", lambda it: usage(it)._replace(free=not it.startswith(env.archive_folder)))
    monkeypatch.setattr(os, "mkdir", mkdir)
    assert said(cli, ID) == ["kettle"]


def test_an_original_that_cannot_be_read_is_named_and_the_others_are_saved(cli, home, monkeypatch):
    locked, _ = (Claude(home, number).talk("kettle") for number in (1, 2))

    def refusing(path, *arguments, **options):
        if path == str(locked):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return open(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr("dejavu._sources.archive.packs.open", refusing, raising=False)
        saved = save(cli)
    assert (saved["saved"], [problem["path"] for problem in saved["skipped"]]) == (1, [str(locked)])
    assert save(cli)["saved"] == 1


def test_a_store_that_cannot_be_read_has_not_lost_its_sessions(cli, home):
    opencode.write_session(home, "ses_a", CHAT)
    save(cli)
    (home / ".local/share/opencode/opencode.db").write_bytes(b"not a database" * 100)
    found = cli("search", "kettle", "--json").json
    assert ["archived" in match for match in found["matches"]] == [False] and found["skippedStores"]
    assert save(cli)["saved"] == status(cli)["archivedOnly"] == 0
    assert said(cli, packs(home)[0]) == [text for _, text in CHAT]


def test_a_file_that_shrinks_while_it_is_packed_is_named(home, monkeypatch):
    original = home / "session.jsonl"
    original.write_bytes(b"kettle\n" * 100)
    add_member = tarfile.TarFile.addfile

    def shrinking(*arguments):
        os.truncate(original, 7)
        add_member(*arguments)

    monkeypatch.setattr(tarfile.TarFile, "addfile", shrinking)
    with pytest.raises(UnreadableError, match=r"session\.jsonl shrank"):
        write_pack(str(home / "pack"), {}, {"session.jsonl": str(original)})
