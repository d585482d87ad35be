"""The Sessions tab: searching, facets, layouts, refreshing, copying and resuming."""

import json
import os
import threading
from pathlib import Path

import pytest
from textual.events import Key

from _dejavu_ui.actions import ActionScope
from _dejavu_ui.launch import crash_report
from _dejavu_ui.sessions.row import RowPainter
from dejavu._base.environment import Environment
from dejavu._features.browser import watching
from dejavu._features.browser.report import browse as report
from dejavu._index import refresh
from stores.claude import Claude
from stores.codex import Codex
from ui.driving import browse


@pytest.fixture
def logs(home):
    return (
        Claude(home, 1, "/work/api", "2026-03-06T09:00:00").talk("fix the deploy timeout", "raised it"),
        Codex(home, 2, "/work/shop", "2026-03-05T09:00:00").talk("style the cart", "deploy later").shell("kubectl get"),
        Claude(home, 3, "/work/api", "2026-03-04T09:00:00").talk("deploy the docs", "done"),
    )


def listed(ui):
    return [entry.session.id for entry in ui.app.sessions.list.rows]


def selected(ui):
    return ui.app.selection.session.id


async def click_on(ui, text, **options):
    y, line = next((y, line) for y, line in enumerate(ui.lines()) if text in line)
    await ui.pilot.click(offset=(line.index(text), y), **options)
    await ui.settle()


async def test_typing_searches_while_arrows_move_and_json_agrees(env, logs):
    async with browse(env) as ui:
        assert listed(ui) == [log.id for log in logs]
        await ui.press("d", "e", "p", "down")
        assert listed(ui) == [hit["id"] for hit in report(env, "dep", 9)["hits"]]
        assert (selected(ui), ui.app.focused) == (listed(ui)[1], ui.app.sessions.box)
        await ui.press("ctrl+s")
        await ui.sees("3 of 3 sessions", "newest first")
        assert listed(ui) == [log.id for log in logs]
        await ui.press("escape")
        assert ui.app.sessions.box.value == ""


async def test_hints_say_what_happened_and_tab_takes_them(env, logs):
    async with browse(env, "timeuot") as ui:
        box = ui.app.sessions.box
        await ui.sees("No exact match: showing “timeout”", "1 of 3 sessions")
        for typed, hint, completed in [
            ("kubectl", "Commands match in 1 session", ["kubectl in:commands "]),
            ("sou", "tab  source:", ["source:", "source:claude", "source:codex", "source:claude"]),
            ("project:sh", "tab  shop", ["project:shop "]),
            ("since:2026-13 ", "since:2026-13 is ignored", []),
        ]:
            ui.app.search(typed)
            await ui.sees(hint)
            for text in completed:
                await ui.press("tab")
                assert box.value == text


async def test_facets_edit_the_query_by_key_and_by_click(env, logs):
    async with browse(env, "deploy") as ui:
        box = ui.app.sessions.box
        await ui.press("ctrl+f", "down", "down", "enter")  # Past `unfinished` and `claude`.
        assert (box.value, listed(ui)) == ("deploy source:codex ", [logs[1].id])
        await ui.press("up", "enter", "d")
        assert (box.value, ui.app.focused) == ("deploy source:claude d", box)
        await click_on(ui, "✓ claude")
        assert box.value == "deploy d "
        await click_on(ui, "style the cart", times=2)
        assert (selected(ui), ui.app.offers(ActionScope.READER)) == (logs[1].id, True)


async def test_a_configured_key_wins_over_the_search_box(home, logs):
    env = Environment(config={"ui": {"keys": {"search.next": "ctrl+e"}}})
    async with browse(env) as ui:
        await ui.press("ctrl+e", "down")
        assert selected(ui) == logs[1].id


async def test_forks_unfold(home, env):
    first, fork = Claude(home, 1).talk("walrus", "yes"), Claude(home, 2).talk("walrus", "yes", "more")
    async with browse(env) as ui:
        await ui.sees("+1 fork")
        assert listed(ui) == [fork.id]
        await ui.press("ctrl+o", "down")
        assert selected(ui) == first.id


async def test_narrow_panes_take_turns_or_stack(env, logs):
    async with browse(env, "cart", size=(80, 24)) as ui:
        await ui.sees("codex 1  │ shop 1", "style the cart", "^p actions")
        assert "kubectl get" not in ui.text()
        await ui.press("enter")
        await ui.sees("kubectl get", "match 1 of 1")
        await ui.press("escape")
        await ui.pilot.resize_terminal(80, 40)
        await ui.sees("codex 1", "kubectl get")
        await click_on(ui, "shop 1")
        assert ui.app.sessions.box.value == "cart project:shop "


async def test_a_history_that_changes_keeps_the_selection_and_the_place(home, env, logs, monkeypatch):
    monkeypatch.setattr(watching, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(watching, "_POLL_REST", 0)
    logs[2].talk(*(f"turn {number}" for number in range(60)))
    async with browse(env) as ui:
        await ui.press("down", "down", "enter", "v", "pagedown", "x")
        reader = ui.app.sessions.reader
        place = (reader.sheet.top, ui.app.selection.event.text)
        newer = Codex(home, 9, start="2026-03-08T09:00:00").talk("brand new")
        logs[2].at("2026-03-07T09:00:00").talk("appended")
        await ui.until(lambda: listed(ui)[:2] == [newer.id, logs[2].id] and len(reader.sheet.reading.passages) == 63)
        assert (selected(ui), reader.sheet.top, ui.app.selection.marked[0].text) == (logs[2].id, *place)
        await ui.press("escape", "escape", "up")
        newer.title("Renamed elsewhere")
        await ui.until(lambda: ui.text().count("Renamed elsewhere") == 2)


async def test_the_first_run_shows_rows_behind_a_progress_bar(home, env, monkeypatch):
    async with browse(env) as ui:
        await ui.sees("No agent history found", os.path.join("~", ".claude", "projects"), "demo")
        for day in (1, 2):
            os.utime(Claude(home, day, start=f"2026-03-0{day}T09:00:00").talk(f"day {day}"), (day, day))
        go_on, ingest = threading.Event(), refresh._ingest

        def slowly(*arguments):
            for batch in ingest(*arguments):
                yield batch
                go_on.wait(30)

        monkeypatch.setattr(refresh, "BATCH_BYTES", 0)
        monkeypatch.setattr(refresh, "_ingest", slowly)
        ui.app.reload()
        await ui.sees("Indexing", "1/2", "day 2")
        assert "day 1" not in ui.text()
        go_on.set()
        await ui.sees("day 1", "2 sessions")


async def test_a_skipped_store_is_shown(home, env, logs):
    (home / ".hermes").mkdir()
    (home / ".hermes/state.db").write_text("not a database, whatever its name says")
    async with browse(env) as ui:
        await ui.sees("1 store skipped")
        await ui.press("ctrl+l")
        await ui.sees("hermes", "not a database")


async def test_keys_that_outrun_the_search_act_on_its_results(env, logs):
    async with browse(env) as ui:
        for key in ("c", "a", "x", "backspace", "r", "t", "ctrl+y"):
            ui.app.post_message(Key(key, key if len(key) == 1 else None))
        line = f"cd /work/shop && codex resume {logs[1].id}"
        await ui.sees(line, "/work/shop is gone")
        assert ui.app.clipboard == line
        await ui.act("session.copy_slash")
        assert ui.app.clipboard == f"/resume {logs[1].id}"


async def test_a_long_command_is_shown_whole(home, env):
    log = Claude(home, cwd=home / ("deep/" * 20)).talk("hello")
    Path(log.cwd).mkdir(parents=True)
    async with browse(env, size=(80, 24), notifications=True) as ui:
        await ui.press("ctrl+y")
        assert ui.app.clipboard.endswith(log.id)
        await ui.until(lambda: "".join(ui.app.clipboard.split()) in "".join(ui.text().replace("▌", "").split()))


async def test_resuming_says_what_is_missing_and_otherwise_leaves_to_start_the_agent(home, env):
    log = Claude(home, cwd=home / "app").talk("hello")
    Path(env.config_path).parent.mkdir(parents=True)
    Path(env.config_path).write_text(json.dumps({"resumeFlags": {"claude": ["--verbose"]}}))
    env.variables["PATH"] = str(home)
    async with browse(env) as ui:
        await ui.press("ctrl+r")
        await ui.sees("Its folder is gone")
        await ui.press("escape")
        (home / "app").mkdir()
        await ui.press("ctrl+r")
        await ui.sees("`claude` is not installed")
        (home / ("claude.exe" if os.name == "nt" else "claude")).touch(0o700)
        await ui.press("ctrl+r")
    assert ui.app.return_value.__self__.resume.arguments == ["claude", "--resume", log.id, "--verbose"]


async def test_the_help_and_the_manual_name_every_action_and_no_keys_clash(env):
    async with browse(env, size=(100, 150)) as ui:
        await ui.press("f1")
        actions = list(ui.app.actions)
        await ui.sees("since:2w", *(action.help[:60] for action in actions if action.key))
    manual = (Path(__file__).parents[2] / "docs/browser.md").read_text("utf-8")
    assert [it.id for it in actions if f"`{it.id}`" not in manual and not it.id.startswith("tab.")] == []
    for focus in (ActionScope.SEARCH, ActionScope.FACETS, ActionScope.READER):
        keys = [
            key
            for it in actions
            if it.scope in (focus, ActionScope.SESSION, ActionScope.SESSIONS, ActionScope.APP)
            for key in it.keys
        ]
        assert sorted(keys) == sorted(set(keys))


async def test_a_crash_report_holds_no_transcript_text(env, logs, monkeypatch):
    monkeypatch.setattr(RowPainter, "lines", lambda _, entry, state: {}[entry.session.opening])
    with pytest.raises(KeyError, match="deploy timeout") as crash:
        async with browse(env):
            pass
    text = crash_report(crash.value)
    assert ("KeyError" in text, "results.py" in text, "deploy" in text) == (True, True, False)


async def test_commands_are_found_in_an_index_that_a_search_built(home, env, cli):
    Claude(home).prompt("Tidy up").shell("make walrus")
    cli("search", "tidy")
    async with browse(env, "walrus in:commands") as ui:
        await ui.sees("Tidy up", "1 of 1 session")
