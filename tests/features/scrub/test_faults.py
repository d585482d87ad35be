"""A kill or a full disk at any step leaves each file whole, old or new."""

import errno
import itertools
import json
import os
import re
import shutil
import sqlite3
import sys
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest

from dejavu._base.errors import DejavuError
from dejavu._features.scrub import drafts
from dejavu._features.scrub.apply import apply_plan
from dejavu._features.scrub.plan import ScrubRequest, make_plan
from dejavu._features.scrub.restore import restore
from dejavu._sessions.locate import locate
from features.scrub.planted import token
from features.scrub.traces import SECRET, agents_files, events, files, holding, leaky
from stores import opencode
from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Pi
from stores.writing import database, execute, insert, write_lines

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="a child that can be killed at a chosen step needs fork")
#: The calls of the system and of SQLite after which something may be different on disk.
STEPS = {"mkdir", "write", "fstat", "rename", "replace", "remove", "chmod", "backup", "execute"}
KILLED, FAILED, FINISHED = 9, 1, 0


def plan_for(env, name, **request):
    return make_plan(env, ScrubRequest(locate(env, str(name)).session, **(request or {"patterns": [SECRET]})))


def contents(paths):
    def read(path):
        if path.suffix != ".sqlite":
            return path.read_bytes()
        with closing(sqlite3.connect(path)) as connection:
            return list(connection.iterdump()), connection.execute("PRAGMA integrity_check").fetchall()

    return {path: read(path) for path in paths}


def in_child(work):
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    code = 2
    try:
        work()
        code = FINISHED
    except DejavuError:
        code = FAILED
    finally:
        os._exit(code)


def with_fault(step, fault, work):
    """Runs `work` with a fault just before its step of that number. Ends as FINISHED only if it has fewer steps."""
    steps = itertools.count()

    def watch(frame, event, function):
        if event != "c_call" or function.__name__ not in STEPS or isinstance(function.__self__, (str, bytes)):
            return
        writes = function.__name__ != "execute" or frame.f_code.co_name in ("_write", "write_cells", "clear_leftovers")
        if writes and next(steps) == step:
            fault(function)

    def run():
        sys.setprofile(watch)
        work()
        os._exit(FINISHED if next(steps) <= step else FAILED)

    return in_child(run)


def kill(function):
    os._exit(KILLED)


def fill_disk(function):
    if isinstance(function.__self__, sqlite3.Connection):
        raise sqlite3.OperationalError("database or disk is full")
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


class Scene:
    """A session in a transcript, a log and a database, which can be put back as it was."""

    def __init__(self, home, env):
        self.home, self.env, self.log = home, env, Codex(home).prompt(f"use {SECRET}").reply("kept")
        write_lines(home / ".codex/history.jsonl", [{"session_id": self.log.id, "text": SECRET}])
        with database(home / ".codex/state_5.sqlite", "CREATE TABLE threads (id PRIMARY KEY, title)") as connection:
            insert(connection, "threads", id=self.log.id, title=SECRET)
        self.bytes = agents_files(home)
        self.old = contents(self.bytes)
        self.scrub()
        self.new = contents(self.bytes)
        assert all(self.old[path] != self.new[path] for path in self.bytes)

    def scrub(self):
        return apply_plan(self.env, plan_for(self.env, self.log))

    def reset(self):
        for folder in filter(os.path.exists, (self.env.data_folder, self.env.state_folder)):
            shutil.rmtree(folder)
        for path in agents_files(self.home):
            path.unlink()
        for path, data in self.bytes.items():
            path.write_bytes(data)

    def state(self):
        """All that is on disk, less the second in backups' names. Many steps leave the same, and need one recovery."""
        return tuple(re.sub(rb"\d{10}", b"", os.fsencode(path) + data) for path, data in files(self.home).items())

    def check_whole(self):
        now = contents(self.bytes)
        assert all(now[path] in (self.old[path], self.new[path]) for path in now)
        assert all(it.read_bytes() == self.bytes[self.log.path] for it in self.home.rglob("*.bak-*[0-9]"))
        return now


@pytest.fixture
def scene(home, env, monkeypatch):
    monkeypatch.setattr(os, "fsync", os.fstat)  # Still a step, but no wait for the disk.
    monkeypatch.setattr(
        "dejavu._features.scrub.writers._written_files", list
    )  # Slow under a profiler, and beside the point.
    return Scene(home, env)


@forks
@pytest.mark.parametrize("fault", [kill, fill_disk])
def test_a_fault_at_any_step_of_a_scrub(scene, fault):
    mixed, recovered = 0, set()
    for step in itertools.count():
        scene.reset()
        plan = plan_for(scene.env, scene.log)
        code = with_fault(step, fault, lambda plan=plan: apply_plan(scene.env, plan))
        assert code in (KILLED, FAILED, FINISHED)
        if code == FINISHED:
            break
        now = scene.check_whole()
        if fault is fill_disk and now == scene.old:
            assert agents_files(scene.home) == scene.bytes and not list(scene.home.rglob("backups/*"))
            continue
        if (state := scene.state()) in recovered:
            continue
        recovered.add(state)
        if now not in (scene.old, scene.new):
            mixed += 1
            restore(scene.env, str(next(scene.home.rglob("*.bak-*"))))
            assert contents(scene.bytes) == scene.old
        remaining = scene.scrub().remaining
        assert contents(scene.bytes) == scene.new and not list(scene.home.rglob(f"*{drafts.DRAFT_ENDING}"))
        assert all(any(Path(path).is_relative_to(it) for it in remaining) for path in holding(scene.home))
    assert step > 20 and mixed > 1


@forks
def test_a_kill_at_any_step_of_a_restore(scene):
    for step in itertools.count():
        scene.reset()
        backup = scene.scrub().backup
        if with_fault(step, kill, lambda backup=backup: restore(scene.env, backup)) == FINISHED:
            break
        scene.check_whole()
        restore(scene.env, backup)
        assert contents(scene.bytes) == scene.old
    assert step > 8


@forks
@pytest.mark.parametrize("room", [0, 100, 4000])
def test_writes_that_the_system_cuts_short_change_nothing_and_leave_nothing(scene, room):
    import resource
    import signal

    def scrub():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        scene.scrub()

    scene.reset()
    assert in_child(scrub) == FAILED
    assert agents_files(scene.home) == scene.bytes and not list(scene.home.rglob("backups/*"))


def test_a_file_that_changed_since_the_plan_stops_the_scrub(home, env):
    log = Claude(home).prompt(SECRET)
    plan = plan_for(env, log)
    log.reply("a turn that must not be lost")
    before = agents_files(home)
    with pytest.raises(DejavuError, match=r"changed since the scrub was planned.*Nothing was changed"):
        apply_plan(env, plan)
    assert agents_files(home) == before


def test_a_row_that_changed_since_the_plan_stops_the_scrub_but_another_sessions_turn_does_not(home, env):
    locator = leaky(home, "opencode")
    plan = plan_for(env, locator)
    execute(opencode.database_path(home), "UPDATE event SET data = replace(data, 'Thanks', 'Edited')")
    with pytest.raises(DejavuError, match="changed since"):
        apply_plan(env, plan)
    assert SECRET in events(locator)[0].text and len(agents_files(home)) == 1

    plan = plan_for(env, locator)
    opencode.write_session(home, "ses_other", [("user", "meanwhile")])
    assert apply_plan(env, plan, makes_backup=False).remaining == {}


@pytest.mark.skipif(sys.platform == "win32", reason="the old file cannot stay open across the rename")
def test_a_turn_appended_in_the_instant_before_the_rename_is_kept(home, env, monkeypatch):
    log, rename = Claude(home).prompt(SECRET), os.replace
    monkeypatch.setattr(os, "replace", lambda *paths: (log.reply("just in time"), rename(*paths)))
    apply_plan(env, plan_for(env, log), makes_backup=False)
    assert [it.text for it in events(log)] == ["[redacted]", "just in time"]


@pytest.mark.parametrize("request_", [{"patterns": [SECRET]}, {"drops": [range(1)]}])
def test_memory_does_not_follow_the_files_size(home, env, request_):
    def peak(number, turns):
        log = Claude(home, number).prompt(f"use {SECRET}")
        for _ in range(turns):
            log.reply("x" * 200_000)
        tracemalloc.start()
        apply_plan(env, plan_for(env, log, **request_))
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    small = peak(1, 20)
    assert peak(2, 60) < small + 2_000_000


def test_events_whose_numbers_have_moved_since_they_were_seen_are_not_dropped(home, env):
    log = Pi(home).prompt("first")
    branch_point = log.tip
    seen = events(log.reply("marked"))[1]
    log.tip = branch_point
    log.reply("another branch")
    with pytest.raises(DejavuError, match="changed since"):
        plan_for(env, log, drops=[range(1, 2)], seen=[seen])


@pytest.mark.parametrize("has_archive", [False, True])
def test_a_save_between_the_plan_and_the_write_stops_the_scrub(home, env, cli, has_archive):
    log = Claude(home).prompt("hello")
    if has_archive:
        cli("archive", "save")
    plan = plan_for(env, log.prompt(SECRET))
    cli("archive", "save")
    with pytest.raises(DejavuError, match=r"the archive changed.*Nothing was changed"):
        apply_plan(env, plan)
    apply_plan(env, plan_for(env, log), makes_backup=False)
    assert not holding(home)


def test_every_name_of_a_hard_linked_transcript_is_scrubbed_and_restored(home, env, cli):
    log = Claude(home).talk(f"use {SECRET}", "ok")
    moved = log.path.parents[1] / "-work-moved" / log.path.name
    moved.parent.mkdir()
    os.link(log, moved)
    result = cli("scrub", "--all", "--yes", "--pattern", SECRET, "--json").json
    assert sorted(result["changedFiles"]) == sorted([str(log), str(moved)])
    assert [left for left in result["remaining"] if "hard links" in left["reason"]] == []
    assert SECRET not in log.path.read_text() + moved.read_text()
    restore(env, result["backup"])
    assert SECRET in log.path.read_text() and SECRET in moved.read_text()


def test_a_draft_that_a_kill_left_in_the_archive_does_not_stop_the_next_scrub(home, env, cli):
    Claude(home).talk(f"use {SECRET}", "ok")
    cli("archive", "save")
    (pack,) = Path(env.archive_folder).glob("*/sessions/*.tar.zst")
    draft = Path(f"{pack}{drafts.DRAFT_ENDING}")
    draft.touch()
    os.utime(pack.parent, (1, 1))  # Or a coarse clock would hide that removing the draft changes its folder.
    assert cli("scrub", "--all", "--yes", "--no-backup", "--pattern", SECRET).code == 0
    assert not draft.exists()
    assert not holding(home)


@pytest.mark.parametrize("name", [".claude.json", ".claude.json.backup", ".claude/backups/.claude.json.backup.17"])
def test_text_among_claudes_settings_is_named_and_left_and_its_login_is_no_finding(home, cli, name):
    log = Claude(home).prompt(f"use {SECRET}")
    (home / name).parent.mkdir(exist_ok=True)
    content = json.dumps({"primaryApiKey": token("anthropic-key", 7), "history": [{"display": f"use {SECRET}"}]})
    (home / name).write_text(content)
    assert all(
        Path(place["path"]).name == log.path.name
        for finding in cli("secrets", "--json").json["findings"]
        for place in finding["locations"]
    )
    result = cli("scrub", log.id, "--no-backup", "--pattern", SECRET, "--json").json
    assert [left["path"] for left in result["remaining"]] == [str(home / name)]
    assert (home / name).read_text() == content


def test_the_dry_run_says_which_marks_would_go(home, cli):
    log = Claude(home).prompt("use walrus")
    cli("mark", log.id, "--name", "The walrus", "--tag", "walrus", "--tag", "keep")
    assert "Would remove 2 names or tags" in cli("scrub", log.id, "--pattern", "walrus", "--dry-run").out
    assert cli("scrub", log.id, "--pattern", "walrus", "--json").json["removedMarks"] == 2
    assert cli("mark", log.id, "--json").json["tags"] == ["keep"]
