"""Output is indexed ahead in steps, and a search gives the same answer wherever those stop."""

import threading
from contextlib import closing

import pytest

from dejavu._features.browser import output_feed
from dejavu._features.browser.history import History
from dejavu._features.browser.idle import IdleTimer
from dejavu._features.browser.reading_process import ReadingProcess
from dejavu._features.hooks import catching_up
from dejavu._index import deepening, ingest
from dejavu._index.database import open_index
from dejavu._index.deepening import prepare_output
from dejavu._index.lock import WriterLock
from stores.claude import Claude


@pytest.fixture
def logs(home, cli, monkeypatch):
    monkeypatch.setattr(deepening, "WORTH_PREPARING_BYTES", 0)
    monkeypatch.setattr(deepening, "STEP_BYTES", 1)
    made = [Claude(home, number).talk("build it").shell("make", f"walrus {number}") for number in (1, 2, 3)]
    cli("index", "update")
    return made


@pytest.fixture
def reread(logs, monkeypatch):
    """The sessions that a refresh reads whole from now on."""
    locators, read = [], ingest._read_whole
    monkeypatch.setattr(ingest, "_read_whole", lambda *args: locators.append(args[2].locator) or read(*args))
    return locators


def prepared(env):
    with closing(open_index(env.index_path)) as connection:
        return connection.execute("SELECT count(DISTINCT session) FROM output").fetchone()[0]


def found(cli, *flags):
    return cli("search", "walrus", "--in", "output", "--json", *flags).json["matches"]


@pytest.mark.parametrize("steps", [0, 1, 3, 4])
def test_a_search_reads_only_what_is_left(env, cli, reread, steps):
    after = 0
    for _ in range(steps):
        after = prepare_output(env, after)
    assert cli("search", "build", "--json").json["total"] == 3
    assert reread == []
    matches = found(cli)
    assert len(reread) == max(0, 3 - steps)
    assert len(matches) == 3
    assert matches == found(cli, "--no-index")


@pytest.mark.parametrize("steps_before", [0, 3])
def test_a_session_that_grows_meanwhile_is_counted_once(env, cli, logs, steps_before):
    after = 0
    for _ in range(steps_before):
        after = prepare_output(env, after)
    logs[0].shell("make", "walrus again")
    if steps_before:
        cli("index", "update")
    while after is not None:
        after = prepare_output(env, after)
    assert [match["count"] for match in found(cli)] == [2, 1, 1]


def test_a_step_needs_no_writers_lock(env, logs):
    with WriterLock(env.index_path):
        prepare_output(env)
    assert prepared(env) == 1


def test_a_call_into_an_excluded_folder_stays_out(home, env, cli, logs, configure):
    configure(excludedProjects=[str(home / "diary")])
    logs[0].tool("Read", {"file_path": str(home / "diary/today.md")}, "walrus in private")
    cli("index", "update")
    cli("hook", "catch-up")
    assert [match["count"] for match in found(cli)] == [1, 1, 1]


@pytest.mark.parametrize("limit", ["WORTH_PREPARING_BYTES", "_ROOM"])
def test_a_small_history_and_a_full_disk_are_left_alone(env, logs, monkeypatch, limit):
    monkeypatch.setattr(deepening, limit, 1 << 50)
    assert prepare_output(env) is None
    assert prepared(env) == 0


def test_the_catch_up_does_it_after_the_notes(env, cli, reread, monkeypatch):
    at_notes = []
    monkeypatch.setattr(catching_up, "prepare", lambda _: at_notes.append(prepared(env)))
    cli("hook", "catch-up")
    assert (at_notes, prepared(env), len(found(cli)), reread) == ([0], 3, 3, [])


def test_the_browser_does_it_only_while_idle(env, logs, monkeypatch):
    history, idle, crashes = History(env), IdleTimer(), []
    history.refresh()
    asked_again, ended = threading.Event(), threading.Event()
    has_lasted = idle.has_lasted

    def step(_, function, job):
        idle.is_held_off = prepared(env) == 0
        return function(job)

    def ask(seconds):
        if idle.is_held_off:
            asked_again.set()
        return has_lasted(seconds)

    monkeypatch.setattr(output_feed, "AWAY_SECONDS", 0)
    monkeypatch.setattr(output_feed, "_RECHECK_SECONDS", 0.01)
    monkeypatch.setattr(idle, "has_lasted", ask)
    monkeypatch.setattr(ReadingProcess, "run_apart", step)
    monkeypatch.setattr(ReadingProcess, "end", lambda _: ended.set())
    output_feed.OutputFeed(history, idle, crashes.append).start()
    assert asked_again.wait(30)
    assert prepared(env) == 1
    idle.is_held_off = False
    assert ended.wait(30)
    history.refresh()
    assert (prepared(env), history.catalog.has_output, crashes) == (3, True, [])
