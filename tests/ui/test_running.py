"""Sessions that are running or unfinished: in the list, in the reader, and going on with them."""

import threading

import pytest

from dejavu._features.browser import ending_feed, status_feed
from dejavu._features.browser.history import History
from dejavu._features.browser.query import toggled
from dejavu._features.browser.watching import Watcher
from features.handoff.stand_ins import StandIns, posix_only
from features.running.conftest import in_pane, processes, sockets, tmux  # noqa: F401
from stores.claude import Claude
from stores.pi import Pi
from stores.processes import write_claude_status
from ui.driving import browse

# ruff: noqa: F811
TOKEN = "ghp_" + "r8Kq2LmZ4vXw9TbN6cYd1FhJ5sGa3PeU7oIk"
NOON = 1_772_625_600  # 2026-03-04


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(status_feed, "POLL_SECONDS", 0.05)


@pytest.fixture
def installed(env, tmp_path):
    env.variables["PATH"] = str(StandIns(tmp_path / "bin").add("claude").add("pi").add("gemini"))
    (tmp_path / "bin/claude.exe").touch()  # What Windows looks for. The browser only hands the command back.


def titles(ui):
    return [entry.session.opening for entry in ui.app.sessions.list.rows]


def started(ui):
    return ui.app.return_value.__self__.resume.arguments


async def test_waiting_comes_first_and_the_selection_stays(home, env, processes):
    old = Claude(home, 1, start="2026-03-01T09:00:00").talk("Prune", "Done.")
    new = Claude(home, 2).prompt("Graft")
    pid = processes.claude(home, old, status="idle").pid
    worker = processes.claude(home, new)
    env.clock = lambda: NOON
    async with browse(env) as ui:
        await ui.sees("○ Prune", "idle · claude", "● Graft", "working · claude", "2h ago")
        assert titles(ui) == ["Graft", "Prune"] and "unfinished" not in ui.text()
        write_claude_status(home, old, pid, status="waiting", waitingFor="permission prompt")
        await ui.sees("◆ Prune", "waiting: permission prompt")
        assert titles(ui) == ["Prune", "Graft"] and ui.app.selection.session.id == new.id
        await ui.type("is:waiting")
        assert titles(ui) == ["Prune"]
        await ui.press("escape")
        worker.kill()
        await ui.sees("interrupted · claude", "unfinished")


async def test_the_selection_starts_on_the_newest_even_if_the_index_lacked_it(home, env, cli, monkeypatch):
    Claude(home, 1, start="2026-03-01T09:00:00").talk("Prune", "Done.")
    cli("index", "update")
    new = Claude(home, 2).talk("Graft", "Done.")
    refresh, shown = History.refresh, threading.Event()
    monkeypatch.setattr(History, "refresh", lambda history: shown.wait() and refresh(history))
    monkeypatch.setattr(Watcher, "is_busy", False)
    async with browse(env) as ui:
        await ui.until(lambda: ui.app.sessions.list.results.is_complete)
        shown.set()
        await ui.until(lambda: titles(ui) == ["Graft", "Prune"])
        assert ui.app.selection.session.id == new.id


async def test_the_reader_shows_what_a_long_session_waits_for_and_its_status(home, env, processes):
    log = Claude(home).talk(*(f"Step {number}" for number in range(40))).shell("fell --walnut")
    pid = processes.claude(home, log, status="waiting", waitingFor="permission prompt").pid
    async with browse(env, "is:waiting", size=(80, 24)) as ui:
        await ui.press("enter")
        await ui.sees("fell --walnut", "waiting: permission prompt · claude")
        write_claude_status(home, log, pid, status="idle")
        await ui.until(lambda: "permission prompt" not in ui.text())


async def test_a_session_whose_folder_left_no_trace_is_offered_this_one(home, env, installed):
    log = Claude(home, cwd=home / "gone").talk("Prune", "Done.")
    async with browse(env) as ui:
        await ui.press("ctrl+r")
        await ui.sees("is gone", "Resume it here")
        await ui.press("right")
        await ui.pilot.press("enter")
    assert log.id in started(ui) and ui.app.return_value.__self__.folder == env.cwd


async def test_a_running_fork_is_not_folded_away(home, env, processes, cli, installed):
    log = Claude(home, cwd=home).talk("Prune", "Done.")
    cli("resume", log.id, "--fork", PATH=env.variables["PATH"])
    for path in home.glob(".claude/projects/*/*.jsonl"):
        processes.claude(home, log, sessionId=path.stem)
    async with browse(env) as ui:
        assert ui.text().count("● Prune") == 2


async def test_unfinished_rows_say_why_and_older_ones_are_read_when_asked(home, env, monkeypatch):
    monkeypatch.setattr(ending_feed, "_NEWEST_SESSIONS", 0)
    monkeypatch.setattr("_dejavu_ui.sessions.results.PREVIEW_BYTES", 0)
    Claude(home, 1).talk("Deploy", f"Is {TOKEN} for [/b] staging?")
    Claude(home, 2).talk("Prune", "Done.")
    async with browse(env, "is:unfinished", size=(200, 45)) as ui:
        await ui.sees("open question: Is [redacted")
        assert titles(ui) == ["Deploy"] and TOKEN not in ui.text() and "still being read" not in ui.text()


def test_the_states_as_json(home, cli, processes):
    Claude(home, 1).talk("Deploy", "Which cluster?")
    Claude(home, 2).talk("Prune", "Done.")
    assert "state" not in cli("ui", "--json").json["facets"]
    processes.claude(home, Claude(home, 3).prompt("Graft"), status="waiting")
    found = cli("ui", "is:unfinished", "--json").json
    assert [hit["unfinished"]["text"] for hit in found["hits"]] == ["Which cluster?"]
    counts = {it["filter"]: it["count"] for it in found["facets"]["state"]}
    assert counts == {"is:waiting": 1, "is:running": 1, "is:unfinished": 1}
    assert [hit["status"] for hit in cli("ui", "is:running", "--json").json["hits"]] == ["waiting"]
    Claude(home, 4).prompt("Not read yet")
    assert cli("ui", "--json").json["facets"]["state"][-1]["partial"]


def test_choosing_a_state_keeps_the_other_kinds():
    assert toggled("is:pinned is:running", "is", "waiting") == "is:pinned is:waiting "


async def test_an_agent_without_status_is_not_called_interrupted_while_it_may_work(home, env):
    Pi(home, start="2026-03-04T11:59:00").prompt("Graft")
    Pi(home, 2, start="2026-03-04T11:00:00").prompt("Prune")
    env.clock = lambda: NOON
    async with browse(env, "is:unfinished") as ui:
        assert titles(ui) == ["Prune"]


async def test_the_reader_follows_the_end_or_counts_what_is_new(home, env, processes):
    log = Claude(home).talk("Prune", "\n\n".join(f"Tree {number}" for number in range(60)))
    processes.claude(home, log)
    async with browse(env) as ui:
        await ui.press("enter")
        log.reply("The pears are done")
        await ui.sees("The pears are done")
        await ui.press("g")
        log.reply("The plums too").shell("ls")
        await ui.sees("↓ 2 new", "Tree 0")
        await ui.press("G")
        assert "The plums too" in ui.text() and "↓ 2 new" not in ui.text()


async def test_a_running_session_is_forked_only_when_asked(home, env, processes, installed):
    log = Claude(home, cwd=home).talk("Prune", "Done.")
    processes.claude(home, log)
    async with browse(env) as ui:
        await ui.press("ctrl+y")
        assert ui.app.command_bar.command == f"dejavu resume dejavu://claude/{log.id} --fork"
        await ui.press("ctrl+r")
        await ui.sees("has this session open")
        await ui.press("enter")
        assert ui.app.return_value is None and list(home.glob(".claude/projects/*/*.jsonl")) == [log.path]
        await ui.press("ctrl+r", "right")
        await ui.pilot.press("enter")
        await ui.until(lambda: ui.app.return_value)
    [copy] = set(home.glob(".claude/projects/*/*.jsonl")) - {log.path}
    assert copy.stem in started(ui)


async def test_a_session_in_tmux_is_offered_its_pane(home, env, cli, tmux, in_pane):
    log = Claude(home, cwd=home).talk("Prune", "Done.")
    pane, pid = in_pane("claude")
    write_claude_status(home, log, pid)
    printed = cli("overview", log.id).out
    assert f"attach-session -t {pane}" in printed.replace("'", "") and "claude --resume" not in printed
    async with browse(env) as ui:
        await ui.press("ctrl+r")
        await ui.sees("Go to its tmux pane", "in a copy")
        await ui.pilot.press("enter")
    assert started(ui) == ["tmux", "-S", tmux.socket, "attach-session", "-t", pane]


@posix_only
async def test_forking_from_the_prompt_under_the_cursor(home, env, installed):
    log = Claude(home, cwd=home).talk("Prune", "Pruned.", "Fell the walnut", "Felled.")
    before = log.path.read_bytes()
    async with browse(env) as ui:
        await ui.press("enter", "K")
        await ui.sees("this is the first")
        await ui.press("G", "K")
        await ui.sees("#2  Fell the walnut", "not rolled back")
        await ui.press("enter")
        assert list(home.glob(".claude/projects/*/*.jsonl")) == [log.path]
        await ui.press("K", "right")
        await ui.pilot.press("enter")
        await ui.until(lambda: ui.app.return_value)
    [copy] = set(home.glob(".claude/projects/*/*.jsonl")) - {log.path}
    assert "Pruned." in copy.read_text() and "Felled." not in copy.read_text()
    assert copy.stem in started(ui) and log.path.read_bytes() == before


@posix_only
async def test_handing_over_the_whole_conversation(home, env, installed):
    Claude(home, cwd=home).talk("Prune", "Pruned.")
    async with browse(env) as ui:
        await ui.press("enter", "H")
        await ui.sees("Pi, from a brief", "Pi, with the whole conversation", "Gemini CLI, from a brief")
        assert "Gemini CLI, with" not in ui.text()
        await ui.type("pi whole")
        await ui.pilot.press("enter")
        await ui.until(lambda: ui.app.return_value)
    [copy] = (home / ".pi").rglob("*.jsonl")
    assert "Pruned." in copy.read_text() and started(ui)[0] == "pi"
