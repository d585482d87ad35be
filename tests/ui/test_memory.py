import pytest

from _dejavu_ui.features.memory import tab
from dejavu._base.environment import Environment
from features.memory.notes import note, page, rules
from services.servers import Gemini, failure
from ui.driving import browse


@pytest.fixture
def notes(home):
    page(home, "tips", "Mind the **lock**.", title="Wiki tips")
    page(home, "plans", "hush lock", title="hush", gated="true")
    note(home, "b", "\n\n".join(f"line {at}" for at in range(80)) + "\n\nthe lock at the end", name="Beta")
    return note(
        home, "a", "# Heading\n\nthe disk [/x] [b \x1b]0;t", name="Alpha [red]", description="first", type="user"
    )


async def test_notes_and_pages_are_listed_and_rendered(env, notes):
    async with browse(env) as ui:
        await ui.tab("memory")
        await ui.sees("Project notes 2", "Wiki 1", "Alpha [red]", "work-shop · user · first", "the disk [/x] [b ␛]0;t")
        assert "# Heading" not in ui.text()
        await ui.press("ctrl+y")
        assert ui.app.clipboard == str(notes)
        await ui.press("down")
        await ui.sees("line 0")
        await ui.press("tab")
        await ui.sees("Mind the lock.", "1 gated or malformed")
        assert "hush" not in ui.text()


async def test_on_a_small_screen_enter_reads_the_current_querys_note_at_its_match(env, notes):
    async with browse(env, size=(80, 24)) as ui:
        await ui.tab("memory")
        ui.app.focused.set("lock end")
        await ui.press("enter")
        await ui.sees("line 79", "the lock at the end", "b.md · 2 matches", "by keyword")
        await ui.press("g")
        await ui.sees("line 0")
        await ui.press("escape", "x")
        await ui.sees("No note has these words", "memory embed --local")
        await ui.press("escape")
        await ui.sees("Alpha")


async def test_meaning_joins_in_after_a_pause_and_its_failure_is_said(env, notes, monkeypatch):
    monkeypatch.setattr(tab, "MEANING_PAUSE_SECONDS", 0.01)
    with Gemini() as gemini:
        async with browse(Environment(env.variables | {name: str(it) for name, it in gemini.variables.items()})) as ui:
            await ui.tab("memory")
            assert gemini.requests == []
            ui.app.focused.set("storage")
            await ui.sees("meaning 1.00", "by keyword and meaning")
            gemini.by_key = {"first-key": failure(404, "no such model")}
            ui.app.focused.set("lock")
            await ui.sees("searched by keyword only", "Wiki tips")
    assert "hush" not in gemini.received


async def test_empty_and_broken_states_help_and_new_notes_appear(home, env):
    async with browse(env) as ui:
        await ui.tab("memory")
        await ui.sees("No project has notes yet", ".claude")
        await ui.tab("sessions")
        note(home, "fresh", "text")
        rules(home, "nonsense")
        await ui.tab("memory")
        await ui.sees("fresh.md")
        await ui.type("t")
        await ui.sees("The notes cannot be read")
