"""The daily notice of a newer release."""

import json
import subprocess
import sys
import time

import pytest

import dejavu
from dejavu._features.setup.updates import notice
from stores.claude import Claude

DAY_MS = 86_400_000


@pytest.fixture(autouse=True)
def terminal(home, feed, monkeypatch):
    Claude(home).talk("kettle")
    feed.publish("99.0.0")
    monkeypatch.setattr("dejavu._cli.main.is_terminal", lambda stream: True)


@pytest.fixture
def record(home):
    path = home / ".local/state/dejavu/update-check.json"
    path.parent.mkdir(parents=True)
    return path


def checked(record, age=0, latest="50.0.0", current=dejavu.__version__):
    record.write_text(json.dumps({"checkedAt": round(time.time() * 1000) - age, "latest": latest, "current": current}))


def test_it_is_shown_last_on_every_run_and_looked_up_once(cli, feed):
    for _ in range(2):
        ran = cli("search", "kettle")
        last = ran.err.splitlines()[-1]
        assert all(part in last for part in ("99.0.0", dejavu.__version__, "dejavu self-update", notice.OPT_OUT))
        assert ran.code == 0 and "99.0.0" not in ran.out
    assert len(feed.requests) == 1


@pytest.mark.parametrize(
    "words",
    ["kettle --json", "kettle -q", "kettle --paths", "help", "--version", "search --help", "show nothing"],
)
def test_programs_help_and_errors_get_neither_notice_nor_request(cli, feed, words):
    assert "99.0.0" not in cli(*words.split()).err and feed.requests == []


@pytest.mark.parametrize("piped", ["stdout", "stderr"])
def test_a_pipe_gets_neither(cli, feed, monkeypatch, piped):
    monkeypatch.setattr("dejavu._cli.main.is_terminal", lambda stream: stream is not getattr(sys, piped))
    assert "99.0.0" not in cli("kettle").err and feed.requests == []


def test_opting_out_or_having_no_feed_makes_no_request_and_no_file(cli, home, feed, configure):
    assert "99.0.0" not in cli("kettle", DEJAVU_NO_UPDATE_CHECK=1).err
    configure()
    assert "99.0.0" not in cli("kettle").err
    assert feed.requests == [] and not (home / ".local/state").exists()


@pytest.mark.parametrize(
    ("write", "shown"),
    [
        (lambda path: checked(path, DAY_MS - 60_000), "50.0.0"),
        (lambda path: checked(path, DAY_MS + 60_000), "99.0.0"),
        (lambda path: checked(path, -60_000), "99.0.0"),
        (lambda path: checked(path, current="0.0.1"), "99.0.0"),
        (lambda path: checked(path, latest=None), "99.0.0"),
        (lambda path: path.write_text("{"), "99.0.0"),
    ],
    ids=["fresh", "old", "future", "other version", "wrong type", "corrupt"],
)
def test_only_a_sound_record_of_today_spares_the_lookup(cli, record, write, shown):
    write(record)
    assert f"dejavu {shown} is out" in cli("kettle").err


@pytest.mark.parametrize("page", [500, None], ids=["error", "silence"])
def test_a_failed_lookup_is_silent_keeps_what_was_known_and_counts(cli, feed, record, monkeypatch, page):
    monkeypatch.setattr(notice, "_LOOKUP_SECONDS", 0.2 if page is None else 2)
    feed.pages["/latest"] = page
    checked(record, 2 * DAY_MS)
    for _ in range(2):
        ran = cli("kettle")
        assert ran.code == 0 and len(ran.err.splitlines()) == 2 and "dejavu 50.0.0 is out" in ran.err
    assert len(feed.requests) <= 1 and time.time() * 1000 - json.loads(record.read_text())["checkedAt"] < DAY_MS


def test_a_lookup_that_cannot_be_recorded_is_not_made(cli, feed, record):
    record.mkdir()
    assert cli("kettle").code == 0 and feed.requests == []


def test_a_remembered_notice_imports_nothing_heavy(cli, record):
    checked(record)
    cli("index", "update")
    script = """
import sys
before = set(sys.modules)
from dejavu._cli import main
main.is_terminal = lambda stream: True
main.main(["search", "teapot"], main.Environment())
sys.exit(" ".join({"httpx", "threading", "typing"} & set(sys.modules) - before) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "dejavu 50.0.0 is out" in done.stderr, done.stderr
