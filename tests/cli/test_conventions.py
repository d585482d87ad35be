"""What holds for every command: dispatch, flags, streams and inert text."""

import os
import subprocess
import sys

import pytest

import dejavu
from stores.claude import Claude

HOSTILE = "fig \x1b[2J\x1b]52;c;eA==\x07 \x9b31m \r \u202e \x08 [bold]x[/b"


@pytest.fixture
def log(home):
    return Claude(home).prompt("search failed, so find x --help")


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        (["search failed"], "search failed"),
        (["-s", "claude", "find", "x"], "find x"),
        (["--", "search"], "search"),
        (["search", "search"], "search"),
        (["-q", "search", "--limit=10", "--", "--help"], "--help"),
    ],
)
def test_what_is_not_a_command_is_a_phrase(log, cli, words, phrase):
    found = cli("--json", *words).json
    assert (found["query"], len(found["matches"])) == (phrase, 1)


@pytest.mark.parametrize(
    "words",
    [
        "search", "find", "show", "show a b", "search x --nope", "search x -n", "search x -n 0", "search x -n 5.5",
        "search x -s nobody", "search x --in nowhere", "search x -p -n", "index dance", "help nothing",
    ],
)  # fmt: skip
def test_a_usage_error_is_one_line_on_stderr_even_under_json(log, cli, words):
    ran = cli(*words.split(), "--json", "--quiet")
    assert (ran.code, ran.out, ran.err[:2], ran.err.count("\n")) == (1, "", "✗ ", 1)


def test_version_and_overview(cli):
    assert cli("--version").out == dejavu.__version__ + "\n"
    assert "transcript" in cli().out == cli("--help").out


def test_the_status_line_goes_to_stderr_in_text_mode_only(log, cli):
    assert cli("failed").err.startswith("claude · ")
    assert cli("failed", "--json").err == cli("failed", "-q").err == ""


def test_json_leaves_letters_unescaped_and_is_never_coloured(home, cli):
    Claude(home).prompt("数据库")
    out = cli("数据", "--json", "--color").out
    assert '\n  "query": "数据",' in out and "\x1b" not in out
    assert "\x1b[" in cli("数据", "--color", NO_COLOR=1).out


@pytest.mark.parametrize("form", ["--no-color", "--color", "--json"])
@pytest.mark.parametrize("words", ["search fig --in dialogue,commands,output", "find fig", "show", "transcript --full"])
def test_history_never_acts_on_the_terminal(home, cli, words, form):
    log = Claude(home, cwd="/work/" + HOSTILE).title(HOSTILE).talk(HOSTILE, f"# {HOSTILE}\n```\n{HOSTILE}\n```")
    log.tool(HOSTILE, {"command": HOSTILE}, HOSTILE)
    ran = cli(*words.split(), form, *([] if "fig" in words else [log]))
    assert "[bold]x[/b" in ran.out
    for active in ("\x1b[2J", "\x1b]", "\x07", "\x9b", "\r", "\u202e", "\x08"):
        assert active not in ran.out + ran.err


def test_a_closed_pipe_ends_quietly(home):
    log = Claude(home).prompt("x" * 300_000)
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "dejavu", "show", "--full", "-q", log]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_output_is_utf8_whatever_the_locale(home, program):
    Claude(home).prompt("fig 数据库")
    assert "数据库" in program("fig", LC_ALL="C", PYTHONIOENCODING="ascii", PYTHONCOERCECLOCALE=0).out


def test_an_unforeseen_error_shows_no_traceback_and_no_text(log, cli, monkeypatch):
    monkeypatch.setattr("dejavu._search.phrase._Scan", lambda *_: {}["private words"])
    ran = cli("failed", DEJAVU_TRACEBACK="")
    assert (ran.code, ran.err.count("\n")) == (1, 1) and "private" not in ran.err


def test_index_status_update_and_rebuild(log, cli):
    assert cli("index", "--json").json["exists"] is False
    assert [cli("index", verb, "--json").json["indexed"] for verb in ("update", "update", "rebuild")] == [1, 0, 1]
    assert cli("index", "update", "--force", "--json").json["indexed"] == 1
    log.path.unlink()
    assert cli("index", "status", "--json").json["files"] == cli("index", "update", "--json").json["removed"] == 1


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no device that is always full")
@pytest.mark.parametrize("command", ["export", "show"])
def test_a_full_disk_is_one_line_of_ours(home, command):
    log = Claude(home).talk("fig", "ok")
    with open("/dev/full", "wb") as full:
        done = subprocess.run([sys.executable, "-m", "dejavu", command, log.id], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr.decode().lower() == "✗ cannot write the output: no space left on device\n"
