"""Each way of asking about "this repository" tells of no other."""

import shutil
import subprocess
import time

import pytest

from dejavu._base.times import from_epoch_ms
from features.mentor.helpers import NO_MODULE, mended, mentor
from stores.claude import Claude

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
ALL = {"note", "fix", "last", "overview", "lessons"}


def repository(folder, remote=""):
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["git", "init", "-q", folder], check=True)
    if remote:
        subprocess.run(["git", "-C", folder, "remote", "add", "origin", remote], check=True)
    return folder


def work_in(home, folder, number=1):
    """Two sessions that end now, since a lesson takes two."""
    time.sleep(0.02)  # A file's time is coarser than the clock.
    for log in (Claude(home, number, cwd=folder), Claude(home, number + 50, cwd=folder)):
        log.tick = lambda: from_epoch_ms(time.time() * 1000)
        mended(log.prompt("Draft the walrus settlement. From now on, always feed the walrus first."))
        time.sleep(0.02)
    return log


@pytest.fixture
def told(cli, hook, monkeypatch, home):
    def ask(folder):
        mentor(cli, "learn")
        failure = {"hook_event_name": "PostToolUseFailure", "tool_input": {"command": "pytest"}, "error": NO_MODULE}
        with monkeypatch.context() as patch:
            patch.chdir(folder)
            texts = {
                "note": hook(hook_event_name="SessionStart", cwd=str(folder)),
                "fix": hook(**failure, cwd=str(folder), session_id=str(time.time())),
                "last": cli("last").out,
                "overview": cli("overview").out,
                "lessons": cli("mentor", "lessons").out,
            }
        return {name for name, text in texts.items() if "walrus" in text or "pyyaml" in text}

    return ask


def test_a_home_under_git_joins_no_folders(home, told):
    repository(home)
    for name in ("letters", "scratch"):
        (home / name).mkdir()
    work_in(home, home / "letters")
    assert (told(home / "letters"), told(home / "scratch"), told(home)) == (ALL, set(), set())


@pytest.mark.parametrize(("deleted", "was_seen"), [("", True), ("", False), (".git", True)])
def test_an_inner_repository_stays_apart_once_deleted(home, told, deleted, was_seen):
    shop = repository(home / "shop")
    work_in(home, repository(shop / "client"))
    if was_seen:
        assert (told(shop), told(shop / "client")) == (set(), ALL)
    shutil.rmtree(shop / "client" / deleted)
    assert told(shop) == set()


def test_a_deleted_subfolder_still_counts(home, told):
    (folder := repository(home / "shop") / "old").mkdir()
    work_in(home, folder)
    assert told(home / "shop") == ALL
    folder.rmdir()
    assert told(home / "shop") == ALL


@pytest.mark.parametrize("was_seen", [True, False])
def test_a_reused_path_starts_afresh(home, told, was_seen):
    shop = repository(home / "shop", "https://example.com/one/shop")
    log = work_in(home, shop)
    if was_seen:
        assert told(shop) == ALL
    shutil.rmtree(shop)
    repository(shop, "https://example.com/two/shop")
    if was_seen:
        for path in log.path.parent.iterdir():
            path.touch()
    assert told(shop) == set()
    work_in(home, shop, 2)
    assert told(shop) == ALL


def test_an_older_repository_that_is_moved_to_the_path_starts_afresh(home, told):
    other = repository(home / "other")
    time.sleep(0.02)
    work_in(home, shop := repository(home / "shop", "https://example.com/shop"))
    assert told(shop) == ALL
    shutil.rmtree(shop)
    assert told(other.rename(shop)) == set()


def test_a_new_clone_keeps_its_history(home, told):
    work_in(home, shop := repository(home / "shop", "https://example.com/one/shop.git"))
    assert told(shop) == ALL
    shutil.rmtree(shop)
    assert told(repository(shop, "git@example.com:one/shop")) == ALL


def test_work_from_before_git_init_counts(home, told):
    (shop := home / "shop").mkdir()
    (shop / "app.py").touch()
    work_in(home, shop)
    assert told(repository(shop)) == ALL
