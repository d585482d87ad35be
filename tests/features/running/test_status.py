"""What is running, as cards and the poll tell it."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from dejavu._base.times import from_epoch_ms
from dejavu._sessions.running import running_sessions
from dejavu._sources import processes as known
from stores import opencode
from stores.claude import Claude
from stores.codex import Codex
from stores.processes import write_claude_status
from stores.writing import database


@pytest.fixture
def status(cli):
    def ask(log):
        [card] = cli("last", log.id, "--list", "--json").json["sessions"]
        return ": ".join(card[key] for key in ("status", "waitingFor") if key in card)

    return ask


def thread(home, number=1):
    """Its later records bear the time at which they are written."""
    log = Codex(home, number, cwd=home).talk("a needle", "noted")
    log.tick = lambda: from_epoch_ms(time.time() * 1000)
    return log


def test_claude_code_has_each_status_until_it_is_killed(home, cli, processes, status):
    log, other = Claude(home).talk("a needle", "noted"), Claude(home, 2).talk("hi", "ho")
    process = processes.claude(home, log)
    assert (status(log), status(other)) == ("working", "")
    write_claude_status(home, log, process.pid, status="idle", waitingFor="input needed")
    assert status(log) == cli("find", "needle", "--json").json["hits"][0]["status"] == "idle"
    write_claude_status(home, log, process.pid, status="waiting", waitingFor="permission\x1b[2J prompt")
    listed = cli("last", log.id, "--list").out
    assert "waiting: permission" in listed and "\x1b" not in listed
    assert f"Resume: dejavu resume dejavu://claude/{log.id} --exec" in listed and "claude --resume" not in listed
    process.kill()
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    assert status(log) == ""  # It is a zombie.
    process.wait()
    assert status(log) == ""


@pytest.mark.parametrize(
    "fields",
    [
        {"procStart": "7"},
        {"procStart": None, "startedAt": 1772614800000},
        {"procStart": None, "startedAt": "soon"},
        {"status": "dancing"},
        {"status": ["busy"]},
        {"sessionId": 7},
    ],
)
def test_a_reused_pid_or_a_strange_record_is_not_running(home, env, processes, fields):
    log = Claude(home).talk("hi", "ho")
    process = processes.claude(home, log, procStart=None)
    assert [it["pid"] for it in running_sessions(env).values()] == [process.pid]
    write_claude_status(home, log, process.pid, **fields)
    assert running_sessions(env) == {}


@pytest.mark.parametrize("data", [b"", b"[]", b'"x"', b"\xff{", b"[" * 60_000, None])
def test_a_malformed_status_file_is_not_running(home, env, processes, data):
    path = write_claude_status(home, Claude(home), processes.start("claude").pid)
    for name in ("0", "9" * 30, "x", "²"):
        shutil.copy(path, path.with_name(f"{name}.json"))
    path.unlink()
    os.mkfifo(path) if data is None else path.write_bytes(data)
    assert running_sessions(env) == {}


def test_codex_alone_is_read_from_its_rollout(home, processes, status):
    log, other = thread(home), thread(home, 2)
    process = processes.codex(log)
    assert status(log) == "idle"
    log.event("task_started").shell("cat log", '"task_complete" ' * 20_000)
    assert (status(log), status(other)) == ("working", "")
    log.item("function_call", name="request_user_input", arguments="{}", call_id="ask")
    assert status(log) == "waiting: input needed"
    log.item("function_call_output", call_id="ask", output="{}")
    end = json.dumps({"timestamp": log.tick(), "type": "event_msg", "payload": {"type": "turn_aborted"}}).encode()
    assert status(log.raw(end[:-9])) == "working"
    assert status(log.raw(end[-9:] + b"\n")) == "idle"
    log.event("task_started")
    process.kill()
    process.wait()
    assert status(log) == ""


def test_a_turn_that_was_killed_does_not_work_once_it_is_resumed(home, processes, status):
    log = Codex(home).talk("hi").event("task_started")
    processes.codex(log)
    assert status(log) == "idle"


def test_the_daemon_says_what_a_thread_waits_for(home, env, processes, daemon, status):
    busy, asking, done = logs = [thread(home, number) for number in (1, 2, 3)]
    processes.codex(*logs, daemon=True)
    for log, flags in ((busy, []), (asking, ["waitingOnApproval"])):
        log.event("task_started")
        daemon.statuses[log.id] = {"type": "active", "activeFlags": flags}
    assert list(map(status, logs)) == ["working", "waiting: permission prompt", "idle"]
    assert [(it["id"], it["shared"]) for it in running_sessions(env).values()] == [
        (log.id, True) for log in (asking, busy, done)
    ]
    assert {message["method"] for message in daemon.heard} == {"initialize", "initialized", "thread/read"}
    daemon.statuses[asking.id] = "a later protocol"
    assert status(asking) == "working"


def test_a_hung_daemon_is_waited_for_once(home, cli, processes, daemon):
    logs = [thread(home, number) for number in (1, 2, 3)]
    processes.codex(*logs, daemon=True)
    daemon.statuses = None
    for log in logs:
        log.event("task_started")
    assert [card["status"] for card in cli("last", "--list", "--json").json["sessions"]] == ["working"] * 3
    assert len(daemon.connections) == 1


def test_a_pane_is_known_only_for_a_process_that_runs_in_it(home, env, processes, tmux, in_pane, monkeypatch):
    inside, outside = Claude(home), Claude(home, 2)
    pane, pid = in_pane("claude")
    write_claude_status(home, inside, pid)
    monkeypatch.setenv("TMUX", f"{tmux.socket},1,0")
    monkeypatch.setenv("TMUX_PANE", pane)
    processes.claude(home, outside)
    panes = {it["id"]: it.get("pane") for it in running_sessions(env).values()}
    assert panes == {inside.id: {"socket": tmux.socket, "id": pane}, outside.id: None}


def test_codex_alone_shows_an_approval_in_its_title(home, tmux, in_pane, status):
    log = thread(home)
    (locks := home / ".codex/thread-writer-locks").mkdir()
    pane, _ = in_pane("codex", locks / f"{log.id}.lock", log.path)
    assert status(log.event("task_started")) == "working"
    tmux("select-pane", "-t", pane, "-T", "[ ! ] Action Required | a needle | shop")
    known._kept.clear()
    assert status(log) == "waiting: permission prompt"


def test_the_daemons_terminals_are_told_apart_by_their_titles(home, env, processes, tmux, in_pane):
    names = ("Fix the rounding of refunds", "Fix", "Twin", "Twin")
    logs = [thread(home, number).title(name) for number, name in enumerate(names)]
    panes = []
    for title in ("⠋ Fix the roun... | shop", "Fix | shop", "Twin | shop"):
        panes.append(in_pane("codex")[0])
        tmux("select-pane", "-t", panes[-1], "-T", title)
    processes.codex(*logs, daemon=True)
    found = {it["id"]: it["pane"]["id"] for it in running_sessions(env).values() if "pane" in it}
    assert found == {logs[0].id: panes[0], logs[1].id: panes[1]}


def test_opencode_works_only_while_its_service_lives(home, env, processes):
    question = {"type": "tool", "name": "question", "state": {"status": "running"}}
    ends = {"ses_busy": ("user", "go"), "ses_asks": {"type": "assistant", "content": [question]}}
    for name, end in {**ends, "ses_done": {"type": "idle"}}.items():
        opencode.write_v2_session(home, name, [("user", "hi"), end])
    path = opencode.database_path(home)
    with database(path, "ALTER TABLE session_v2 ADD time_busy DEFAULT 9; ALTER TABLE session_v2 ADD time_idle"):
        pass
    with closing(sqlite3.connect(path)) as held:
        held.execute("PRAGMA journal_mode = WAL")
        held.execute("SELECT * FROM session_v2").fetchall()
        assert running_sessions(env) == {}
        known._kept.clear()
        processes.start("opencode", "serve", "--service", path)
        found = {it["id"]: it["status"] for it in running_sessions(env).values()}
    assert found == {"ses_busy": "working", "ses_asks": "waiting"}


def test_psutil_is_imported_only_for_a_listed_session_that_may_run(home, cli, processes):
    script = "import sys; from dejavu._cli.main import main; from dejavu._base.environment import Environment; "
    script += "main(sys.argv[1:], Environment()); sys.exit(3 + ('psutil' in sys.modules))"

    def imports(*words):
        return subprocess.run([sys.executable, "-c", script, *words], capture_output=True).returncode - 3

    dead = processes.claude(home, Claude(home).talk("a needle", "noted"))
    dead.kill()
    dead.wait()
    processes.claude(home, Claude(home, 2).talk("a thimble", "noted"))
    processes.codex(Codex(home, 3).talk("a thimble", "noted"))
    Codex(home, 4).talk("a needle", "noted")
    assert [imports("find", "needle"), imports("search", "thimble"), imports("find", "thimble")] == [0, 0, 1]


def test_the_start_note_says_that_a_session_is_still_running(home, hook, processes):
    log = Claude(home).prompt("Round the refunds to whole cents").shell("ls").reply("The refunds are rounded now.")
    assert "Its last reply" in hook(hook_event_name="SessionStart")
    process = processes.claude(home, log)
    note = hook(hook_event_name="SessionStart")
    assert "still open here, and working" in note and "Round the refunds" in note
    assert "Last session" not in note and "Its last reply" not in note
    process.kill()
    process.wait()
    write_claude_status(home, log, os.getpid())  # The agent that asks has cleared its screen.
    assert "Last session" in hook(hook_event_name="SessionStart")


@pytest.mark.parametrize("is_daemon", [False, True])
def test_scrub_asks_to_quit_only_a_codex_that_is_open(home, cli, processes, is_daemon):
    processes.codex(log := thread(home), daemon=is_daemon)
    ran = cli("scrub", log.id, "--pattern", "needle")
    assert ran.code == 1 and "a needle" in log.path.read_text()
    assert ("quit it" in ran.err, "background service" in ran.err) == (not is_daemon, is_daemon)
