import pytest

from features.mentor.helpers import edit
from stores.claude import Claude
from ui.driving import browse

SIZES = [(200, 50), (80, 24)]


@pytest.fixture
def log(home):
    log = Claude(home).prompt("make the cart add tax")
    for number in range(5):
        log.reply(f"step {number}").prompt(f"go on with part {number}")
    log.shell("pytest", "E   AssertionError: an early failure", 1)
    edit(log, "cart.py", "rate = 0", "rate = 19").shell("pytest", "3 passed")
    log.shell("mypy", "cart.py:3: error: the last failure", 1)
    return log.reply("Try this:\n\n```python\nif rate:\n    total *= rate\n```")


@pytest.mark.parametrize("size", SIZES)
async def test_the_overview_says_what_changed_and_keys_reach_the_last_failure_and_the_code(env, log, size):
    async with browse(env, size=size) as ui:
        await ui.press("enter")
        await ui.sees("ASKED", "cart.py  +1 −1", "passed later")
        await ui.press("v", "F")
        await ui.until(lambda: ui.app.selection.event and ui.app.selection.event.input == {"command": "mypy"})
        await ui.press("D")
        assert ui.app.selection.event.name == "Edit"
        await ui.press("[")
        assert ui.app.selection.event.text == "go on with part 4"
        await ui.press("G", "C")
        assert ui.app.clipboard == "if rate:\n    total *= rate"


async def test_the_resume_command_is_whole_and_uncovered_on_a_small_screen(env, log):
    async with browse(env, size=(80, 24), notifications=True) as ui:
        await ui.press("enter", "ctrl+y")
        await ui.sees("is gone")
        assert f"cd /work/shop && claude --resume {log.id}" in "".join(ui.lines())
        assert ui.notices() == []


async def test_several_sessions_are_tagged_at_once(home, env, cli):
    logs = [Claude(home, number, start=f"2026-03-0{number}T09:00:00").talk(f"task {number}") for number in (1, 2, 3)]
    async with browse(env) as ui:
        await ui.press("ctrl+x", "ctrl+x")
        await ui.act("session.tag")
        await ui.type("done")
        await ui.press("enter")
    tagged = [log.id for log in logs if cli("find", f"task {log.id[7]}", "--json").json["hits"][0].get("tags")]
    assert tagged == [log.id for log in logs[1:]]


async def test_stats_lead_to_their_sessions(home, env):
    Claude(home, 1).talk("in the shop")
    async with browse(env) as ui:
        await ui.tab("stats")
        await ui.sees("1 session")
        await ui.press("enter")
        await ui.type("shop")
        await ui.press("enter")
        await ui.until(lambda: ui.app.tab_id == "sessions")
        assert "project:" in ui.app.search_text


async def test_the_index_can_be_rebuilt_while_the_browser_is_open(env, log, program):
    async with browse(env) as ui:
        await ui.sees("make the cart add tax")
        ran = program("index", "rebuild", "--json")
        assert (ran.code, ran.err) == (0, "")
        assert ran.json["indexed"] == 1
        await ui.type("tax")
        await ui.sees("1 of 1 session")


async def test_the_browser_and_the_command_agree_on_what_was_asked(home, env, cli):
    log = Claude(home).prompt("hi").reply("Hello.").prompt("make the cart add tax to every line")
    edit(log, "cart.py", "rate = 0", "rate = 19")
    for number in range(5):
        log.reply(f"step {number}").prompt(f"go on with part {number}")
    asked = "ASKED    make the cart add tax to every line"
    assert asked in cli("overview", log.id).out
    async with browse(env) as ui:
        await ui.press("enter")
        await ui.sees(asked)


async def test_mended_failures_fold_and_keys_pass_over_refusals(env, log):
    log.shell("ruff check", "cart.py:1:1: F401 unused import", 1).shell("ruff check", "All checks passed!")
    log.tool("Bash", {"command": "ls"}, "<tool_use_error>Sibling tool call errored</tool_use_error>", error=True)
    async with browse(env, size=(200, 50)) as ui:
        await ui.sees("FAILED   ✗ mypy", "▸ 2 commands failed, and passed later")
        await ui.press("enter")
        await ui.press("v", "F")
        await ui.press("c")
        assert ui.app.clipboard == "ruff check"
        await ui.act("reader.copy_output")
        assert "F401 unused import" in ui.app.clipboard


async def test_escape_retraces_a_jump_step_by_step(home, env, log):
    other = Claude(home, 2, start="2026-03-01T09:00:00").talk("an earlier cart")
    async with browse(env) as ui:
        await ui.press("enter", "v", "G")
        place = ui.app.selection.event.index
        await ui.press("R")
        await ui.press("enter")
        assert ui.app.selection.session.id == other.id
        await ui.press("escape")
        await ui.sees("Related sessions")
        await ui.press("escape")
        assert (ui.app.selection.session.id, ui.app.selection.event.index) == (log.id, place)
        assert ui.app.sessions.list.display
        await ui.press("escape")
        await ui.sees("ASKED")
        await ui.press("escape")
        assert ui.app.sessions.box.has_focus


async def test_the_first_prompt_names_its_day_if_the_session_took_several(home, env):
    log = Claude(home, start="2026-03-01T12:00:00").talk(*(f"Step {number}" for number in range(10)))
    log.at("2026-03-03T12:00:00")
    log.talk("Go on", "Done.")
    async with browse(env) as ui:
        await ui.sees("Mar 1 12:00", "Mar 3 12:00")
