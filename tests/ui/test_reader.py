"""The transcript reader."""

import random

import pytest
from rich.cells import cell_len
from textual.events import MouseMove

from _dejavu_ui.lines import plain
from _dejavu_ui.palette import Palette
from _dejavu_ui.reader import pane
from _dejavu_ui.reader.look import Look, ShownKinds
from _dejavu_ui.reader.sheet import Sheet
from _dejavu_ui.themes import DARK
from dejavu._features.browser.excerpts import Sought
from dejavu._features.browser.passages import Reading
from dejavu._sessions.locate import locate
from dejavu._sessions.transcript import load_transcript
from stores.claude import Claude
from ui.driving import browse

INKS = Palette(DARK)


def sheet_of(env, log, *terms, size=(60, 20)):
    reading = Reading(load_transcript(locate(env, str(log)).session), Sought(terms))
    return Sheet(reading, Look(INKS, size, ShownKinds(), 0))


def rows_of(sheet):
    return [sheet.layout.row(place) for place in sheet.in_view()]


def under_cursor(ui):
    return ui.app.selection.event.text


async def test_it_opens_at_the_best_match_and_steps_through_the_others(home, env):
    filler = [f"turn {number}" for number in range(40)]
    Claude(home).talk("hello", "one walrus", *filler, "the walrus tusk", "ok", *filler, "last tusk")
    async with browse(env, "walrus tusk") as ui:
        await ui.sees("#42", "match 2 of 3")
        await ui.press("enter")
        for key, text in zip(
            "nnNgjkG",
            ["last tusk", "one walrus", "last tusk", "hello", "one walrus", "hello", "last tusk"],
            strict=True,
        ):
            await ui.press(key)
            assert under_cursor(ui) == text
        await ui.press("z")
        assert "SOURCE" not in ui.text()
        await ui.press("escape")
        await ui.sees("SOURCE")


async def test_tools_reasoning_and_injected_text_fold_and_toggle(home, env):
    log = Claude(home).prompt("first line\nhidden rules", isMeta=True).prompt("go **on**").think("pondering")
    log.shell("make test", "3 failed", 2).tool(
        "Edit", {"file_path": "/work/shop/a.py", "old_string": "x = 1", "new_string": "x = 2"}
    )
    log.prompt("what went before", isCompactSummary=True).reply("**Done** with `Vec<String>`")
    async with browse(env) as ui:
        await ui.sees(
            "▸ injected", "go **on**", "make test", "✗ 2", "edit   a.py", "+1 −1", "compacted", "Done with Vec<String>"
        )
        assert not any(text in ui.text() for text in ("pondering", "3 failed", "x = 2", "what went before"))
        await ui.press("enter", "j", "j", "enter", "j", "enter", "j", "enter", "r")
        await ui.sees("pondering", "3 failed", "- x = 1", "+ x = 2", "what went before")
        await ui.press("t")
        assert "make test" not in ui.text()


async def test_searching_inside_reaches_tools_and_escape_undoes_it(home, env):
    Claude(home).talk("hello", "hi").shell("make", "one\nsegfault here").talk("more", "a segfault, it seems")
    async with browse(env) as ui:
        await ui.press("enter", "/", "s", "e", "g")
        await ui.sees("segfault here", "match 1 of 2")
        await ui.press("escape")
        assert (under_cursor(ui), "segfault here" in ui.text()) == ("hello", False)
        await ui.press("/", "s", "e", "g", "enter", "n")
        assert under_cursor(ui) == "a segfault, it seems"


async def test_a_subagent_is_stepped_into_and_out_of(home, env):
    log = (
        Claude(home)
        .prompt("delegate")
        .blocks({"type": "tool_use", "id": "c", "name": "Task", "input": {"description": "Look"}})
    )
    log.result("c", "seen", toolUseResult={"agentId": "a1"})
    Claude(home, subagent="a1").talk("the brief", "the finding")
    async with browse(env) as ui:
        await ui.press("enter", "j", "enter")
        await ui.sees("the finding")
        await ui.press("escape")
        assert (ui.app.selection.session.subagent, ui.app.selection.event.name) == (False, "Task")


async def test_a_hit_on_an_abandoned_branch_opens_on_that_branch(home, env):
    log = Claude(home).talk("start", "ok")
    tip = log.tip
    log.talk("try a walrus", "no").tip = tip
    log.talk("try a seal", "yes")
    async with browse(env, "walrus") as ui:
        await ui.sees("abandoned try a walrus", "abandoned branch")
        assert (under_cursor(ui), "seal" in ui.text()) == ("try a walrus", False)


async def test_copying_an_event_its_address_and_dragged_text(home, env):
    log = Claude(home).talk("alpha beta\n数据 gamma delta").shell("ls -l", "total 0")
    async with browse(env) as ui:
        await ui.press("enter", "j", "c")
        assert ui.app.clipboard == "ls -l"
        await ui.press("a", "x")
        assert ui.app.clipboard == f"dejavu://claude/{log.id}#event-1"
        assert [event.index for event in ui.app.selection.marked] == [1, 2]
        view = ui.app.sessions.reader.view
        await ui.pilot.mouse_down(view, (8, 4))
        await ui.pilot._post_mouse_events([MouseMove], view, (11, 5))
        await ui.pilot.mouse_up(view, (11, 5))
        assert ui.app.clipboard == "beta\n数据 gamma"


async def test_a_huge_session_waits_for_enter_and_a_vanished_one_says_so(home, env, monkeypatch):
    monkeypatch.setattr(pane, "PREVIEW_BYTES", 0)
    Claude(home, 1, start="2026-03-05T09:00:00").talk("hello", "the answer")
    gone = Claude(home, 2).talk("other")
    async with browse(env) as ui:
        await ui.sees("Press Enter to read it")
        await ui.press("enter")
        await ui.sees("the answer")
        await ui.press("escape", "down")
        ui.app.sessions.feed.watcher.stop()
        gone.path.unlink()
        await ui.press("enter")
        await ui.sees("cannot read")


HOSTILE = "[/bold] [@click=app.quit]x \x1b]0;title\x07 \x1b[2J \ud800 \u202e \r\x00 👩‍👩‍👧 数\tz"


async def test_any_text_is_shown_inertly(home, env):
    log = Claude(home, cwd="/work/[/x]\x1b[1A").talk(
        f"walrus {HOSTILE}", f"```python\n{HOSTILE}\n```\n{'> ' * 300}{HOSTILE}"
    )
    log.tool(HOSTILE, {HOSTILE: HOSTILE}, HOSTILE, True).title(HOSTILE).reply("x" * 5_000_000 + " walrus")
    async with browse(env, "walrus", notifications=True) as ui:
        for keys in (["enter"], ["j", "j", "enter"], ["n"], ["ctrl+y"], ["escape", *"[/b]"]):
            await ui.press(*keys)
            assert all(line.isprintable() for line in ui.lines())
            strips = ui.app.screen._compositor.render_strips()
            assert {cell_len(strip.text) for strip in strips} == {160}
            if keys == ["n"]:
                await ui.sees("match 2 of 2", "[/bold] [@click=app.quit]x", "▌  walrus")


def test_code_is_coloured_and_a_match_is_lit_across_a_wrap(home, env):
    log = Claude(home).talk("x" * 50 + " timed out here", "```python\nimport os\n```")
    sheet = sheet_of(env, log, "timed out", size=(58, 20))
    rows = rows_of(sheet)
    assert [plain(row.pieces)[start:end] for row in rows for start, end in row.spans] == ["timed", "out"]
    styles = {text: style for row in rows for text, style in row.pieces}
    assert styles["import"].color == INKS.secondary.color != styles["os"].color


@pytest.mark.parametrize("way", [1, -1])
def test_paging_and_arrows_skip_no_line_and_n_reaches_every_match(home, env, way):
    chance, log, count = random.Random(way), Claude(home), 0
    for turn in range(8):
        size = chance.choice([1, 3, 30, 400])
        lines = [f"line{count + at}." + " walrus" * (chance.random() < 0.03) for at in range(size)]
        # A long prompt is folded.
        (log.reply if turn % 2 or size > 3 else log.prompt)(chance.choice(["\n", "\n\n"]).join(lines))
        count += size
    lines = {line for event in load_transcript(locate(env, str(log)).session).events for line in event.text.split("\n")}
    for step, wanted in [(Sheet.turn_page, "line"), (Sheet.read_on, "line"), (Sheet.next_match, "walrus")]:
        sheet, seen, places = sheet_of(env, log, "walrus"), set(), []
        sheet.go_to_start() if way > 0 else sheet.go_to_end()
        while (place := (sheet.top, sheet.cursor, sheet.match)) not in places:
            places.append(place)
            seen |= {plain(row.pieces).strip() for row in rows_of(sheet)}
            step(sheet, way)
        assert {line for line in lines if wanted in line} - seen == set()


@pytest.mark.parametrize(
    "text",
    [
        f"| file | why |\n|---|---|\n| {'long/' * 30}walrus | no |",
        "|a" * 90 + "|\n" + "|-" * 90 + "|\n" + "|b" * 89 + "|walrus|",
        "".join(f"{'  ' * depth}- deeper\n" for depth in range(12)) + "  " * 12 + "- walrus",
        "![a picture](walrus.png)",
        "<system-reminder>walrus</system-reminder>",
    ],
)
def test_markdown_hides_no_text(home, env, text):
    sheet = sheet_of(env, Claude(home).talk("hello", text), size=(60, 200))
    assert "walrus" in "".join(plain(row.pieces).strip() for row in rows_of(sheet)).replace("no", "").replace(" ", "")
