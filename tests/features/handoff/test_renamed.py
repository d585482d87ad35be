"""A folder that is gone: whose history it is now, and where its sessions go on."""

import shutil
import subprocess
import sys
import time

import pytest

from dejavu._base.times import from_epoch_ms
from features.hooks.test_own_project import repository
from stores.claude import Claude
from stores.codex import Codex

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(folder, *words):
    command = ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@example.com", *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def plain(folder):
    folder.mkdir(parents=True)
    (folder / "notes.txt").touch()
    return folder


def session(home, folder, number=1, kind=Claude):
    time.sleep(0.03)  # A file's time is coarser than the clock.
    log = kind(home, number, cwd=folder)
    log.tick = lambda: from_epoch_ms(time.time() * 1000)
    return log.talk("Round the refunds", "Rounded.")


@pytest.fixture
def history(cli, monkeypatch):
    def of(folder):
        with monkeypatch.context() as patch:
            patch.chdir(folder)
            return {card["id"] for card in cli("last", "--list", "--json").json["sessions"]}

    return of


@pytest.mark.parametrize("make", [repository, plain])
def test_a_renamed_folder_keeps_its_history(home, cli, history, make):
    log = session(home, shop := make(home / "code/shop"))
    other = make(home / "code/other")
    cli("index", "update")
    store = shop.rename(home / "code/store")
    assert cli("resume", log.id, "--json").json["folder"] == str(store)
    later = session(home, store, 2)
    log.talk("Go on", "Gone on.")
    assert (history(store), history(other)) == ({log.id, later.id}, set())
    (home / "code").rename(home / "src")
    assert history(home / "src/store") == {log.id, later.id}
    card = cli("last", later.id, "--list", "--json").json["sessions"][0]
    assert "src" in card["resumeCommand"].partition("&&")[0]


def test_a_subfolder_moves_along_but_an_inner_repository_stays_apart(home, cli, history):
    shop = repository(home / "shop")
    api = session(home, plain(shop / "api"), kind=Codex)
    client = session(home, repository(shop / "client"), 2)
    session(home, repository(shop / "vendor"), 3)
    cli("index", "update")
    shutil.rmtree(shop / "vendor")
    store = shop.rename(home / "store")
    assert (history(store), history(store / "client")) == ({api.id}, {client.id})
    result = cli("resume", api.id, "--json").json
    assert result["folder"] == str(store / "api") and "--cd" in result["resume"] and "folderMissing" not in result


@pytest.mark.parametrize("make", [repository, plain])
def test_a_new_folder_or_a_copy_gets_no_history(home, cli, history, make):
    log = session(home, shop := make(home / "shop"))
    assert history(shop) == {log.id}
    copy = shutil.copytree(shop, home / "copy")
    shutil.rmtree(shop)
    fresh = make(home / "fresh")  # It is likely to get the same inode.
    assert history(fresh) == history(copy) == set()
    assert cli("resume", log.id, "--json").json["folderMissing"]


@pytest.mark.parametrize("was_seen", [True, False])
def test_what_had_the_old_name_before_or_after_is_another_project(home, history, was_seen):
    if sys.platform == "win32" and not was_seen:
        pytest.skip("on Windows, no time of a folder shows when it was renamed")
    session(home, shop := repository(home / "shop"))
    shutil.rmtree(shop)
    time.sleep(0.03)
    own = session(home, repository(shop), 2)
    assert history(shop) == {own.id}
    store = shop.rename(home / "store")
    later = session(home, repository(shop), 3)
    if was_seen:
        assert history(shop) == {later.id}
    shutil.rmtree(shop)
    assert history(store) == (set() if was_seen else {own.id})


@pytest.mark.parametrize("sign", ["commit", "files", "one file"])
def test_a_folder_that_was_never_seen_is_known_by_the_work_in_it(home, history, sign):
    log = session(home, shop := repository(home / "shop"))
    if sign == "commit":
        log.shell("git commit -m Round", git(shop, "commit", "--allow-empty", "-m", "Round"))
        git(home, "clone", "-q", shop, "other")
    for name in {"files": "ab", "one file": "a"}.get(sign, ""):
        (shop / name).write_text("x")
        log.tool("Write", {"file_path": str(shop / name), "content": "x"}, "done")
    store = shop.rename(home / "store")
    assert history(repository(home / "other")) == set()
    assert history(store) == (set() if sign == "one file" else {log.id})


def test_a_removed_worktree_is_resumed_in_its_repository(home, cli):
    git(shop := repository(home / "shop"), "commit", "--allow-empty", "-m", "Start")
    git(shop, "worktree", "add", "-q", tree := home / "elsewhere/fix")
    logs = session(home, tree), session(home, shop / ".claude/worktrees/gone", 2)
    inner = session(home, repository(shop / "client"), 3)
    cli("index", "update")
    git(shop, "worktree", "remove", tree)
    shutil.rmtree(shop / "client")
    assert [cli("resume", log.id, "--json").json["folder"] for log in logs] == [str(shop)] * 2
    assert cli("resume", inner.id, "--json").json["folderMissing"]


@pytest.mark.parametrize("is_new_one_seen", [True, False])
def test_a_session_follows_its_folder_when_another_repository_takes_the_path(home, cli, is_new_one_seen):
    top = session(home, shop := repository(home / "shop"))
    api = session(home, plain(shop / "api"), 2, Codex)
    cli("index", "update")
    store = shop.rename(home / "store")
    time.sleep(0.03)
    repository(shop)
    if is_new_one_seen:
        later = session(home, shop, 3)
        ran = cli("resume", later.id, "--json")
        assert (ran.json["folder"], ran.err) == (str(shop), "")
    assert [cli("resume", log.id, "--json").json["folder"] for log in (top, api)] == [str(store), str(store / "api")]
    shutil.rmtree(store)
    assert "is not known to be the one" in cli("resume", top.id).err


def test_a_new_clone_at_the_same_path_takes_the_sessions_over(home, cli):
    git(origin := repository(home / "origin"), "commit", "--allow-empty", "-m", "Start")
    git(home, "clone", "-q", origin, shop := home / "shop")
    log = session(home, shop)
    cli("index", "update")
    shop.rename(home / "shop.old")
    time.sleep(0.03)
    git(home, "clone", "-q", origin, shop)
    assert cli("resume", log.id, "--json").json["folder"] == str(shop)
