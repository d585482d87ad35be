"""The Stats tab, and pinning, tagging, naming, exporting and related sessions."""

import pytest

from dejavu._sessions.marks import read_marks
from stores.claude import Claude
from stores.codex import Codex
from ui.driving import browse

TOKEN = "ghp_" + "r8Kq2LmZ4vXw9TbN6cYd1FhJ5sGa3PeU7oIk"


@pytest.fixture
def log(home):
    Codex(home, 2, start="2026-03-01T09:00:00").talk("older [/b] work", "fine")
    return Claude(home).talk(f"add oauth with {TOKEN}", "done")


async def test_pin_tag_and_name(env, log):
    async with browse(env) as ui:
        await ui.press("enter", "p")
        await ui.sees("★ ")
        await ui.press("#", *"a b", "enter")
        await ui.press("#", "c", "enter")
        await ui.press("m", *"[/x]", "enter")
        await ui.sees("#a #b #c", "★ [/x]")
        await ui.press("#", '"', "enter")
        await ui.sees("cannot be a tag")
        await ui.press("p")
    marks = read_marks(env)[f"dejavu://claude/{log.id}"]
    assert (marks.pinned, marks.tags, marks.name) == (False, ("a", "b", "c"), "[/x]")


async def test_export_masks_and_asks_before_replacing(home, env, log):
    page = home / f"claude-{log.id[:13]}.html"
    async with browse(env) as ui:
        await ui.press("enter", "e", "enter")
        await ui.sees(str(page))
        assert "add oauth with [redacted" in page.read_text("utf-8")
        page.write_text("mine")
        await ui.press("e", "enter")
        await ui.sees("Replace it?")
        await ui.press("enter")
        assert page.read_text() == "mine"


async def test_related_opens_the_chosen_session(env, log):
    async with browse(env) as ui:
        await ui.act("session.related")
        await ui.sees("older [/b] work", "codex · Mar 1", "same project")
        await ui.press("enter")
        assert ui.app.selection.session.source == "codex"


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_stats_by_measure_and_period(env, log, size):
    env.clock = lambda: 1_773_230_400  # 2026-03-11
    async with browse(env, size=size) as ui:
        await ui.tab("stats")
        await ui.sees("2 sessions · 4 messages · 115 tokens", "[messages]", "2 active")
        await ui.press("pagedown")
        await ui.sees("/work/shop")
        await ui.press("left", "p", *"7 days", "enter")
        await ui.sees("[disk]", "[7 days]", "1 session · 2 messages")
