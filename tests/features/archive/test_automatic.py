"""Copies that are made unasked, and that go when the user deletes their session."""

import errno
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import dejavu
from dejavu._base import background
from dejavu._base.environment import Environment
from dejavu._cli.main import main
from dejavu._features.archive import automatic, copying
from dejavu._features.browser.history import History
from dejavu._features.browser.idle import IdleTimer
from dejavu._features.browser.watching import Watcher
from dejavu._features.scrub.drafts import Replacer
from dejavu._features.setup.daemon.job import Job
from dejavu._features.setup.demo import demo_environment
from dejavu._index import derived, session_vectors
from dejavu._sources.archive.access import ArchiveWriter
from features.archive.helpers import packs, unpacked
from stores import gemini
from stores.claude import Claude
from stores.codex import Codex
from stores.log import session_id
from stores.writing import iso, write_json, write_text

DAY = 86_400
NOTICE = "now archives"


@pytest.fixture(autouse=True)
def started(home, monkeypatch):
    """Turns it on, and lists the background commands in place of starting them."""
    commands = []
    monkeypatch.delenv("DEJAVU_NO_AUTO_ARCHIVE")
    monkeypatch.setattr(automatic, "start_in_background", lambda env, folder, *words: commands.append(words))
    return commands


@pytest.fixture
def later(capsys):
    """Runs a command so many days from now, and returns its output."""

    def run(days, *words):
        capsys.readouterr()
        assert main(list(words), Environment(clock=lambda: time.time() + days * DAY)) == 0
        return capsys.readouterr().out

    return run


@pytest.fixture
def found(later):
    return lambda word, days=0: json.loads(later(days, "search", word, "--json"))["matches"]


def age(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)
    return path


def session(home, days, word="walrus", number=1, **fields):
    return age(Claude(home, number, **fields).talk(f"the {word}", "ok").path, days)


@pytest.fixture
def copied(home, cli):
    """A session that has been idle for ten days, and has its automatic copy."""
    path = session(home, 10)
    cli("index", "update")
    assert len(packs(home)) == 1
    return path


def test_only_what_is_threatened_and_idle_is_copied(home, cli, configure, found):
    old = session(home, 31)
    session(home, 6, "fresh", 2)
    session(home, 20, "secret", 3, cwd=home / "diary")
    age(Codex(home, 4).talk("a", "b").path, 50)
    configure(excludedProjects=["diary"])
    cli("index", "update")
    assert [pack.name for pack in packs(home)] == [old.stem + ".tar.zst"]
    old.unlink()
    assert found("walrus")[0]["archived"]


@pytest.mark.parametrize("words", [("hook", "catch-up"), ("archive", "auto"), ("index", "update", "--facts")])
def test_who_copies(home, cli, monkeypatch, words):
    monkeypatch.setattr(os, "nice", lambda _: 0, raising=False)
    session(home, 8)
    assert (cli(*words).code, len(packs(home))) == (0, 1)


@pytest.mark.parametrize(
    ("settings", "is_copied"),
    [('{"cleanupPeriodDays": 30}', False), ('{"cleanupPeriodDays": "x"}', True), ("{broken", True)],
)
def test_claude_codes_own_retention(home, cli, settings, is_copied):
    session(home, 8)
    (home / ".claude/settings.json").write_text(settings)
    cli("index", "update")
    assert len(packs(home)) == is_copied


@pytest.mark.parametrize(
    ("updated", "modified", "rule", "is_copied"),
    [
        (8, 0, {}, True),
        (1, 20, {}, False),
        (8, 8, {"enabled": True}, True),
        (8, 8, {"enabled": False}, False),
        (8, 8, {"maxAge": "2m"}, False),
        (8, 8, {"maxCount": 5}, False),
    ],
)
def test_gemini_goes_by_what_it_wrote(home, cli, updated, modified, rule, is_copied):
    turns = [("user", "hi"), {"$set": {"lastUpdated": iso(time.time() - updated * DAY)}}]
    age(gemini.write_session(home, "a", turns), modified)
    settings = json.dumps({"url": "http://x", "general": {"sessionRetention": rule}})
    (home / ".gemini/settings.json").write_text(f"// mine\n{settings} /* too */")
    cli("index", "update")
    assert len(packs(home)) == is_copied


def test_turning_it_off(home, cli, configure, started):
    session(home, 8)
    for words in (("index", "update"), ("walrus",)):
        cli(*words, DEJAVU_NO_AUTO_ARCHIVE=1)
    config = configure(autoArchive=False)
    for text in (config.read_text(), '{"autoArchive": false,}'):
        config.write_text(text)
        assert cli("index", "update").code == cli("walrus").code == 0
    assert (packs(home), started) == ([], [])
    assert cli("doctor", "--json").json["autoArchive"] == {"enabled": False, "sessions": 0}
    assert Job(Environment({**os.environ, "DEJAVU_NO_AUTO_ARCHIVE": "1"}), 30, False).variables[
        "DEJAVU_NO_AUTO_ARCHIVE"
    ]
    configure(autoArchive="never")
    assert "must be true or false" in cli("index", "update").err


def test_it_is_said_once_to_someone_who_hears_it_and_doctor_shows_it(home, cli, later):
    session(home, 8)
    runs = [cli("index", "update", "-q"), cli("walrus", "--json"), cli("walrus"), cli("walrus")]
    session(home, 9, number=2)
    runs.append(cli("index", "update"))
    assert [NOTICE in ran.err for ran in runs] == [False, False, True, False, False]
    shown = cli("doctor").out
    assert "on · 2 sessions copied" in shown
    assert "deletes" not in shown


def test_a_deleted_session_leaves_everything_at_the_next_search(home, cli, env, found):
    path = session(home, 10)
    session(home, 1, "helper", subagent="a")
    (home / ".claude/history.jsonl").write_text(json.dumps({"display": "the walrus", "sessionId": path.stem}) + "\n")
    cli("index", "update", "--facts")
    assert len(packs(home)) == 2
    with session_vectors.STORE.write(env) as vectors:
        session_vectors.save(vectors, session_vectors.SessionVectors(str(path), 1, True, [], [], b""))
    path.unlink()
    assert found("walrus") == packs(home) == []
    with session_vectors.STORE.read(env) as vectors:
        assert session_vectors.load(vectors) == []
    with closing(derived.connect(env.index_path + ".derived")) as facts:
        assert (derived.session_key(str(path)),) not in facts.execute("SELECT session FROM readings").fetchall()
    assert b"walrus" not in (home / ".cache/dejavu/index.sqlite").read_bytes()
    main(["index", "update"], Environment(clock=lambda: time.time() + 60 * DAY))
    assert found("walrus", 60) == packs(home) == []


def test_subagents_and_side_files_outlive_the_clean_up_with_their_session(home, cli, found):
    path = session(home, 31)
    session(home, 2, "helper", subagent="a")
    (path.with_suffix("") / "out.txt").write_text("long output")
    cli("index", "update")
    shutil.rmtree(path.with_suffix(""))
    path.unlink()
    assert found("walrus")
    assert any(name.endswith("out.txt") for pack in packs(home) for name in unpacked(pack))
    assert len(packs(home)) == 2


@pytest.mark.parametrize("days", [21, -3])
def test_a_loss_seen_late_or_with_a_wrong_clock_stays(copied, found, days):
    copied.unlink()
    assert found("walrus", days)


def test_a_shorter_retention_set_later_is_no_deletion(home, copied, found):
    (home / ".claude/settings.json").write_text('{"cleanupPeriodDays": 5}')
    copied.unlink()
    assert found("walrus")
    (home / ".claude/settings.json").unlink()
    session(home, 0, "other", 2)
    assert found("walrus")


def test_a_resumed_session_is_copied_again_and_is_due_later(home, cli, later, found):
    log = Claude(home).talk("the walrus", "ok")
    age(log.path, 31)
    cli("index", "update")
    log.talk("the tapir", "ok")
    cli("index", "update")
    assert b"tapir" not in b"".join(unpacked(packs(home)[0]).values())
    later(8, "index", "update")
    assert b"tapir" in b"".join(unpacked(packs(home)[0]).values())
    log.path.unlink()
    assert found("walrus", 9) == []


def test_a_search_notices_that_a_session_was_resumed(home, cli, found):
    log = Claude(home).talk("the walrus", "ok")
    age(log.path, 31)
    cli("index", "update")
    found("walrus")
    log.talk("the tapir", "ok")
    assert found("tapir")
    log.path.unlink()
    assert found("walrus") == []


@pytest.mark.parametrize("how", ["save", "restore", "save before", "no ledger", "damaged ledger", "newer ledger"])
def test_what_counts_as_saved_by_hand_stays(home, cli, found, how):
    log = Claude(home).talk("the walrus", "ok")
    if how == "save before":
        cli("archive", "save")
    age(log.talk("more", "ok").path, 10)
    cli("index", "update")
    ledger = packs(home)[0].parent.parent / "automatic.json"
    if how == "save":
        cli("archive", "save")
    elif how == "restore":
        log.path.unlink()
        assert cli("archive", "restore", log.id).code == 0
    elif how == "no ledger":
        ledger.unlink()
    elif how != "save before":
        ledger.write_text("{" if how == "damaged ledger" else ledger.read_text().replace('"format": 1', '"format": 2'))
    cli("index", "update")
    log.path.unlink()
    assert found("walrus")


def test_forgetting_lasts_until_a_save(home, cli, copied, later):
    assert cli("archive", "forget", copied.stem).code == 0
    session(home, 9, "helper", subagent="a")
    later(9, "index", "update")
    assert packs(home) == []
    cli("archive", "save")
    assert len(packs(home)) == 2


@pytest.mark.parametrize("how", ["missing", "empty", "replaced", "made again", "dead link", "truncated"])
def test_what_is_no_deletion(home, cli, copied, found, how):
    store = copied.parent.parent
    if how == "truncated":
        copied.write_text("")
    elif how == "dead link":
        shutil.rmtree(copied.parent)
        try:
            copied.parent.symlink_to(home / "unmounted")
        except OSError:
            pytest.skip("no links")
    elif how == "replaced":
        store.rename(home / "elsewhere")
    else:
        shutil.rmtree(copied.parent if how == "empty" else store)
    if how == "made again":
        assert found("walrus")
    if how in ("replaced", "made again"):
        session(home, 0, "other", 2)
    cli("index", "update")
    assert found("walrus")


@pytest.mark.parametrize(
    "target", [".claude/projects/b/{}.jsonl", ".claude/projects/b/x.old", "other/.claude/projects/b/{}.jsonl"]
)
def test_a_move_is_no_deletion_but_a_deletion_after_it_is(home, copied, configure, found, target):
    configure(homes=[{"label": "other", "path": "~/other"}])
    session(home / "other", 0, "tapir", 2)
    moved = home / target.format(copied.stem)
    moved.parent.mkdir(parents=True)
    copied.rename(moved)
    assert len(found("walrus")) == len(packs(home)) == 1
    if moved.suffix == ".jsonl":
        moved.unlink()
        assert found("walrus") == packs(home) == []


def test_an_extra_home_is_copied_and_may_be_absent(home, cli, configure, found):
    path = session(home / "other", 10)
    configure(homes=[{"label": "other", "path": "~/other"}])
    cli("index", "update")
    (home / "other").rename(home / "away")
    cli("index", "update")
    assert len(packs(home)) == 1
    (home / "away").rename(home / "other")
    cli("index", "update")
    path.unlink()
    assert found("walrus") == []


def test_a_busy_archive_hides_the_deleted_and_fails_nothing(home, cli, env, copied, found, monkeypatch):
    monkeypatch.setattr(automatic, "_WAIT_SECONDS", 0.01)
    copied.unlink()
    other = session(home, 9, "tapir", 2)
    with ArchiveWriter(env):
        assert found("walrus") == []
        assert cli("index", "update").code == 0
    cli("index", "update")
    assert [pack.name for pack in packs(home)] == [other.stem + ".tar.zst"]


def test_a_full_disk_fails_nothing(home, cli, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    session(home, 9)
    monkeypatch.setattr(copying, "write_pack", refuse)
    ran = cli("index", "update")
    assert (ran.code, "were not archived" in ran.err, NOTICE in ran.err) == (0, True, False)


def test_scrub_reaches_the_copy_and_it_stays_automatic(env, cli, copied, found):
    assert cli("scrub", copied.stem, "--pattern", "walrus", "--yes").code == 0
    archive = Path(env.archive_folder)
    assert b"walrus" not in b"".join(unpacked(packs(archive)[0]).values())
    copied.unlink()
    assert found("the") == packs(archive) == []


def test_a_quick_command_sets_it_off_when_due_and_once_a_day(home, later, started):
    session(home, 4)
    counts = []
    for days in (0, 2, 3.1, 3.5, 4.2):
        later(days, "find", "walrus")
        counts.append(len(started))
    assert (counts, started[0], packs(home)) == ([0, 0, 1, 1, 2], ("archive", "auto"), [])


def test_a_quick_command_notices_an_old_session_that_is_new_to_it(home, cli, started):
    session(home, 0)
    cli("walrus")
    session(home, 20, number=2)
    assert (NOTICE in cli("walrus").err, len(started)) == (True, 1)


def test_who_starts_nothing(home, cli, env, started):
    session(home, 9)
    assert cli("walrus", "--no-index").code == cli("ui", "--demo", "--json").code == cli("doctor").code == 0
    assert dejavu.search("walrus")["matches"]
    with demo_environment(env) as demo:
        assert not automatic.is_on(demo)
    assert (started, packs(home)) == ([], [])
    (home / ".local").write_text("so that nothing can be recorded")
    assert (cli("walrus").code, started) == (0, [])


def test_the_browser_sets_it_off(home, env, started):
    session(home, 9)
    with closing(History(env)) as history:
        Watcher(history, IdleTimer(), lambda: None, pytest.fail)._refresh()
    assert (len(started), NOTICE in env.warnings[0]) == (1, True)


def test_the_background_process_copies_and_has_none_of_our_streams(home, cli, monkeypatch):
    launched = []
    popen = subprocess.Popen
    monkeypatch.setattr(automatic, "start_in_background", background.start_in_background)
    monkeypatch.setattr(subprocess, "Popen", lambda *words, **how: launched.append((popen(*words, **how), how)))
    session(home, 9)
    cli("walrus")
    ((process, how),) = launched
    assert (process.wait(60), len(packs(home))) == (0, 1)
    assert {how["stdin"], how["stdout"], how["stderr"]} == {subprocess.DEVNULL}


def test_with_nothing_due_a_search_imports_nothing_more(home, cli):
    session(home, 1)
    cli("walrus")
    script = "import sys, dejavu._cli.main as it; it.main(['walrus'], it.Environment()); print(*sorted(sys.modules))"
    on, off = (
        subprocess.run([sys.executable, "-c", script], env=os.environ | more, capture_output=True).stdout.splitlines()
        for more in ({}, {"DEJAVU_NO_AUTO_ARCHIVE": "1"})
    )
    assert on[-1] == off[-1]
    assert b"archive" not in on[-1]


def test_a_store_with_none_of_its_old_files_may_be_a_new_one(home, copied, found):
    session(home, 0, "tapir", 3)
    assert found("tapir")
    shutil.rmtree(copied.parent)
    session(home, 0, "other", 2)
    assert found("walrus")


def test_a_deletion_among_sessions_that_came_later(home, copied, found):
    log = Claude(home, 2).talk("other", "ok")
    assert found("other")
    log.talk("more", "ok")
    copied.unlink()
    assert found("walrus") == []


def test_a_project_folder_that_is_unmounted_is_no_deletion(home, cli, found):
    session(home, 0, "other", 2, cwd="/work/other")
    folder = session(home, 10).parent
    cli("index", "update")
    folder.rename(home / "disk")
    folder.mkdir()
    assert found("walrus")


def test_a_clean_up_under_a_clock_that_ran_ahead_is_no_deletion(copied, found):
    copied.unlink()
    age(copied.parent, -40)
    assert found("walrus")


@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
@pytest.mark.parametrize(("days", "stays"), [(9, True), (20, False)])
def test_another_projects_retention_cleans_up_the_whole_store(home, cli, found, name, days, stays):
    path = session(home, 10)
    session(home, 0, "other", 2, cwd=home / "shop")
    write_json(home / "shop/.claude" / name, {"cleanupPeriodDays": days})
    cli("index", "update")
    path.unlink()
    assert bool(found("walrus")) == stays


def gemini_session(home, *turns):
    turns = [*turns, {"$set": {"lastUpdated": iso(time.time() - 10 * DAY)}}]
    return Path(gemini.write_session(home, session_id(1), turns))


@pytest.mark.parametrize(("age_limit", "stays"), [("9d", True), ("20d", False)])
def test_the_retention_of_a_gemini_project(home, cli, found, age_limit, stays):
    path = gemini_session(home, ("user", "the walrus"))
    (path.parent.parent / ".project_root").write_text(str(home / "shop"))
    write_json(home / "shop/.gemini/settings.json", {"general": {"sessionRetention": {"maxAge": age_limit}}})
    cli("index", "update")
    path.unlink()
    assert bool(found("walrus")) == stays


@pytest.mark.parametrize("words", [("--all", "--pattern", "walrus"), (session_id(1), "--drop", "0")])
def test_scrub_reaches_a_gemini_copy(home, cli, found, words):
    path = gemini_session(home, ("user", "the walrus is here"), ("assistant", "a tapir"))
    cli("index", "update")
    (home / ".gemini/settings.json").write_text('{"general": {"sessionRetention": {"maxAge": "8d"}}}')
    path.unlink()
    assert found("walrus")
    assert cli("scrub", *words, "--yes", "--no-backup", "--json").json["remaining"] == []
    assert b"walrus" not in b"".join(unpacked(packs(home)[0]).values())
    assert (found("walrus"), len(found("tapir"))) == ([], 1)


def test_the_first_copy_cannot_slip_into_a_scrub(home, cli, env, monkeypatch):
    path = session(home, 10)
    replace = Replacer.replace

    def copy_meanwhile(*given):
        automatic.archive_in_passing(env)
        replace(*given)

    monkeypatch.setattr(automatic, "_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(Replacer, "replace", copy_meanwhile)
    assert cli("scrub", path, "--pattern", "walrus", "--yes").code == 0
    cli("index", "update")
    assert [b"walrus" in b"".join(unpacked(pack).values()) for pack in packs(home)] == [False]


def test_copies_outlast_an_exclusion_and_a_rebuilt_index(home, cli, configure, found):
    path = session(home, 31, cwd="/work/client")
    cli("index", "update")
    configure(excludedProjects=["client"])
    path.unlink()
    cli("index", "rebuild")
    assert (found("walrus"), len(packs(home))) == ([], 1)
    configure()
    assert found("walrus")


async def test_the_mcp_server_sets_it_off(home, env, started):
    mcp = pytest.importorskip("mcp")
    from dejavu._mcp.server import build_server

    session(home, 9)
    async with mcp.Client(build_server(env)) as client:
        await client.call_tool("search_history", {"phrase": "walrus"})
    assert started == [("archive", "auto")]


def test_scrub_takes_an_undo_file_out_of_the_copy_once_the_agents_own_is_gone(home, cli, found):
    path = session(home, 10, "tapir")
    undo = Path(write_text(home / ".claude/file-history" / path.stem / "a1@v1", "the walrus"))
    cli("index", "update")
    words = ("scrub", "--all", "--pattern", "walrus", "--yes", "--no-backup", "--json")
    assert len(cli(*words).json["remaining"]) == 2
    undo.unlink()
    assert cli(*words).json["remaining"] == []
    assert b"walrus" not in b"".join(unpacked(packs(home)[0]).values()) and found("tapir")
    assert cli("archive", "status", "--verify", "--json").json["damaged"] == []


def test_scrub_reaches_the_copy_of_an_excluded_project(home, cli, configure):
    path = session(home, 31, cwd="/work/client")
    cli("index", "update")
    path.unlink()
    configure(excludedProjects=["client"])
    assert cli("scrub", "--all", "--pattern", "walrus", "--yes", "--no-backup").code == 0
    assert b"walrus" not in b"".join(unpacked(packs(home)[0]).values())
