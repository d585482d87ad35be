"""Where the money went: from a period in Stats to a session, and on to its dearest prompt."""

import pytest

from _dejavu_ui.features.stats.periods import last_months
from dejavu._features.browser.periods import period_typed
from stores.claude import Claude
from ui.driving import browse


def spend(log, name, tokens):
    usage = {"input_tokens": tokens, "output_tokens": 0}
    message = {"id": name, "role": "assistant", "model": "claude-sonnet-4-5", "usage": usage}
    return log.row("assistant", message={**message, "content": [{"type": "text", "text": "done"}]})


@pytest.fixture
def dear(home):
    log = Claude(home, 1, start="2026-02-10T09:00:00")
    for prompt, tokens in (("mend the lid", 10_000), ("rebuild the spout", 100_000), ("polish it", 20_000)):
        spend(log.prompt(prompt), prompt, tokens)
    spend(Claude(home, 1, start="2026-02-10T10:00:00", subagent="a1").prompt("look at the handle"), "sub", 30_000)
    spend(Claude(home, 2, start="2026-02-11T09:00:00").prompt("the long kettle " + "words " * 5000), "long", 5000)
    spend(Claude(home, 3, start="2026-03-03T09:00:00").prompt("the march kettle"), "march", 190_000)
    return log


@pytest.mark.parametrize("size", [(200, 50), (80, 24)])
async def test_a_months_dearest_session_and_its_dearest_prompt(env, dear, size):
    async with browse(env, size=size) as ui:
        await ui.tab("stats")
        await ui.sees("the march kettle")
        await ui.press("p", *"feb", "enter")
        await ui.sees("[February 2026]", "Dearest sessions", "Of that: input $0.", "mend the lid")
        assert "march" not in ui.text()
        await ui.press("down", "enter")
        await ui.sees("DEAREST  rebuild the spout", "$0.30", "AGENTS   look at the handle", "$0.09", "$ dearest")
        await ui.press("$")
        assert (ui.app.selection.session.id, ui.app.selection.event.text) == (dear.id, "rebuild the spout")
        await ui.press("escape", "escape", "right")
        await ui.sees("Largest on disk")
        await ui.press("down", "enter")
        assert ui.app.selection.session.opening.startswith("the long kettle")


@pytest.mark.parametrize(
    ("typed", "filters"),
    [
        ("5h", "since:5h "),
        ("2026-03", "since:2026-03 until:2026-03 "),
        ("2026-03-02 .. 2026-03-08", "since:2026-03-02 until:2026-03-08 "),
        ("..2025", "until:2025 "),
        ("2026-13", None),
        ("..", None),
        ("", None),
    ],
)
def test_a_typed_period(typed, filters):
    period = period_typed(typed, 1_773_333_000)
    assert (period and period.filters) == filters


def test_before_the_first_count_the_past_years_months_are_offered():
    months = sorted(last_months(1_773_333_000))
    assert (months[0], months[-1], len(months)) == ("2025-03", "2026-03", 13)


async def test_no_footer_has_more_than_five_keys(env, dear):
    async with browse(env) as ui:
        for tab in ui.app.tabs:
            await ui.tab(tab)
            assert 2 < len(ui.app._hints()) <= 5, tab
