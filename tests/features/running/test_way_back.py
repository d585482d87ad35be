"""`resume` does not split a session that is running."""

import shlex

from features.handoff.stand_ins import posix_only
from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Pi
from stores.processes import write_claude_status


def test_a_session_in_tmux_is_offered_its_pane(home, cli, tmux, in_pane):
    log = Claude(home, cwd=home).talk("hi", "ho")
    before = cli("resume", log.id, "--json").json
    pane, pid = in_pane("claude")
    write_claude_status(home, log, pid)
    result = cli("resume", log.id, "--json").json
    assert result["resumeCommand"] == before["resumeCommand"] and "forkCommand" not in before
    assert shlex.split(result["attachCommand"]) == ["tmux", "-S", tmux.socket, "attach-session", "-t", pane]
    printed = cli("resume", log.id, TMUX=f"{tmux.socket},1,0").out
    assert "switch-client" in printed and result["forkCommand"] in printed
    assert "claude --resume" not in printed and "/resume" not in printed


def test_one_that_runs_elsewhere_is_offered_a_fork(home, cli, processes):
    log = Claude(home, cwd=home).talk("hi", "ho")
    process = processes.claude(home, log, status="idle")
    fork = f"dejavu resume dejavu://claude/{log.id} --fork"
    ran = cli("resume", log.id)
    assert ran.code == 0 and fork in ran.out and "claude --resume" not in ran.out
    ran = cli("resume", log.id, "--exec", PATH=home)
    assert ran.code == 1 and f"process {process.pid}" in ran.err and fork in ran.err
    assert "forkCommand" not in cli("resume", log.id, "--in", "codex", "--json").json


def test_the_daemons_thread_is_joined(home, cli, processes):
    processes.codex(log := Codex(home, cwd=home).talk("hi", "ho"), daemon=True)
    ran = cli("resume", log.id)
    assert "idle" in ran.out and f"codex resume {log.id}" in ran.out and "--fork" not in ran.out


@posix_only
def test_an_agent_that_cannot_move_is_offered_a_fork_in_the_new_folder(home, cli):
    (shop := home / "shop").mkdir()
    (shop / "notes.txt").touch()
    log = Pi(home, cwd=shop).talk("hi", "ho")
    cli("index", "update")
    store = shop.rename(home / "store")
    ran = cli("resume", log, "--exec", PATH=home)
    assert ran.code == 1 and f"to go on in {store}" in ran.err and "--fork" in ran.err
    (home / "pi").touch(0o700)
    assert cli("resume", log, "--fork", "--json", PATH=home).json["folder"] == str(store)
