"""The theme and the divider, from one run to the next."""

from pathlib import Path

import pytest

from stores.claude import Claude
from ui.driving import browse


@pytest.fixture
def store(home, env):
    Claude(home).talk("kettle")
    path = Path(env.state_folder, "browser.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


async def choose_light(ui):
    await ui.act("app.theme")
    await ui.press("down", "enter")
    assert ui.app.theme == "dejavu-light"


async def test_the_theme_and_the_divider_come_back(env, store):
    store.write_text("{torn")
    async with browse(env) as ui:
        tab = ui.app.sessions
        usual = tab.list.size.width
        await choose_light(ui)
        await ui.press("alt+right")
        assert tab.list.size.width > usual
        await ui.pilot.mouse_down(tab.divider)
        await ui.pilot.hover(offset=(tab.list.region.x + 40, 10))
        await ui.pilot.mouse_up(offset=(tab.list.region.x + 40, 10))
        await ui.until(lambda: tab.list.size.width == 40)
    async with browse(env) as ui:
        assert (ui.app.theme, ui.app.sessions.list.size.width) == ("dejavu-light", 40)
    assert not Path(env.config_path).exists()


async def test_a_newer_file_is_left_alone(env, store):
    store.write_text(newer := '{"version": 2, "theme": {"day": "light"}}')
    async with browse(env) as ui:
        await choose_light(ui)
        await ui.sees("newer dejavu")
    assert store.read_text() == newer


async def test_a_configured_theme_wins_and_says_so(env, store, configure):
    configure(ui={"theme": "dark"})
    async with browse(env) as ui:
        await choose_light(ui)
        await ui.sees('"ui.theme"')
    async with browse(env) as ui:
        assert ui.app.theme == "dejavu-dark"
