import pytest

from _dejavu_ui.features.mentor.arcs import LANES, Arc, gutter
from features.mentor.helpers import learned, mended, mentor, on_day
from stores.claude import Claude
from ui.driving import browse


def row_of(ui, text):
    return next(line for line in ui.lines() if text in line and ("╰─" in line or "├─" in line))


@pytest.mark.parametrize("size", [(160, 45), (80, 24)])
async def test_it_follows_another_process_and_points_out_the_new_link(env, cli, program, size):
    mentor(cli, "seed", USER="dev")
    async with browse(env, size=size) as ui:
        await ui.tab("mentor")
        await ui.sees("Hello, dev.", "Strength: recursion (0.90).", "━━━━──────── 0.30")
        await ui.press("down", "down")
        assert "╭" not in row_of(ui, "a default list")
        assert program("mentor", "memify").code == 0
        await ui.sees("New family link: mutable default arguments ↔ async error handling", "0.35")
        assert "╭─" in row_of(ui, "a default list")
        assert "▌╰─" in row_of(ui, "parallel tasks changed")
        await ui.press("enter")
        await ui.sees("this mistake has no transcript")


async def test_it_learns_and_opens_the_moment_of_a_mistake(home, env):
    for day in (1, 2):
        mended(on_day(home, day).talk("hello", "hi"), "error: [/x] broke \x1b]0;title\x07")
    async with browse(env) as ui:
        await ui.tab("mentor")
        await ui.sees("error: [/x] broke ␛", "Fix  pip install pyyaml")
        await ui.press("enter")
        await ui.until(lambda: ui.app.selection and ui.app.selection.event)
        assert (ui.app.tab_id, ui.app.selection.event.input) == ("sessions", {"command": "pytest"})
        assert ui.app.selection.event.is_error
        await ui.press("escape")
        assert ui.app.tab_id == "mentor"


async def test_a_mistake_on_an_abandoned_branch_opens_there(home, env, cli):
    mended(on_day(home, 2), check="pytest -q")
    log = on_day(home, 3).talk("hello", "hi")
    fork = log.tip
    mended(log).tip = fork
    log.talk("another way", "ok")
    learned(cli)
    async with browse(env) as ui:
        await ui.tab("mentor")
        await ui.sees("1 of 1 lessons")
        await ui.press("enter")
        await ui.sees("get the tests green", "pip install pyyaml")
        assert ui.app.tab_id == "sessions"


async def test_a_topic_opens_to_all_its_mistakes_and_a_lost_transcript_is_named(home, env, cli):
    log = Claude(home).prompt("go")
    for name in (a + b for a in "abcd" for b in "abcdefghij"):
        log.shell(f"python {name}.py", f"NameError: name '{name}' is not defined", 1)
    learned(cli)
    log.path.unlink()
    async with browse(env, size=(80, 24)) as ui:
        await ui.tab("mentor")
        await ui.press("ctrl+g")
        await ui.sees("30 mistakes of 40")
        await ui.press("home", "enter")
        await ui.sees("40 mistakes of 40")
        await ui.press("end")
        await ui.sees("40 mistakes of 40", "name 'aa'", "the transcript is gone")
        await ui.press("enter")
        await ui.sees("`dejavu archive save` keeps copies")
        await ui.press("escape")
        await ui.sees("30 mistakes of 40")


def test_arcs_share_lanes_and_the_emphasised_one_always_gets_one():
    cells = gutter([Arc(0, 3, 0), Arc(1, 2, 0), Arc(4, 5, 0)])
    assert ["".join(glyph for glyph, _ in cells[row]) for row in range(6)] == ["╭──", "│╭─", "│╰─", "╰──", " ╭─", " ╰─"]
    crowded = gutter([*(Arc(at, 20 + at, 0) for at in range(1, 10)), Arc(0, 40, 2)])
    assert (len(crowded[0]), crowded[40][-1]) == (LANES + 1, ("─", 2))


async def test_lessons_can_be_searched_and_limited_to_a_project(home, env):
    mended(on_day(home, 1))
    mended(Claude(home, 4, start="2026-02-01T09:00:00"))
    for number in (2, 3):
        log = Claude(home, number, cwd="/work/site", start=f"2026-03-0{number}T10:00:00")
        mended(log, "Error: Cannot find module 'chalk'", "npm install chalk", "node app.js")
    async with browse(env, size=(80, 24)) as ui:
        await ui.tab("mentor")
        await ui.sees("2 of 2 lessons", "Fix  npm install chalk")
        await ui.type("YAML")
        await ui.sees("1 of 2 lessons", "Fix  pip install pyyaml")
        await ui.press("escape", "tab")
        await ui.sees("site  1 of 1 lessons")
