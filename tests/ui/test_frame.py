"""Tabs, actions and dialogs, as a feature meets them."""

import json
from pathlib import Path
from typing import ClassVar

import pytest
from textual.binding import Binding
from textual.events import Key
from textual.widgets import Static

from _dejavu_ui import features
from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.app import BrowserApp
from _dejavu_ui.browser import Feature, Tab, browser_of
from _dejavu_ui.dialogs import Ask, Confirm
from dejavu._base.errors import DejavuError
from stores.claude import Claude
from ui.driving import browse


class Notes(Static, can_focus=True):
    BINDINGS: ClassVar = [Binding("o", "open", "open the note", id="notes.open")]
    target = ""

    def action_open(self):
        browser_of(self).open_session(self.target, 1)


def refuse(browser):
    raise DejavuError("no [/such] thing")


@pytest.fixture
def feature(monkeypatch):
    actions = (
        Action(
            "notes.say", "say", "Say the event", lambda it: it.say(it.selection.event.text), "Z", ActionScope.SESSION
        ),
        Action("notes.refuse", "refuse", "Refuse politely", refuse),
    )
    added = Feature(Tab("notes", "Notes", lambda: Notes("a page of notes")), actions)
    monkeypatch.setattr(features, "FEATURES", [added])


def configure(env, **section):
    path = Path(env.config_path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"ui": section}))


async def test_a_feature_adds_a_tab_that_opens_a_session_at_an_event(home, env, feature, monkeypatch):
    monkeypatch.setattr(Notes, "target", Claude(home).talk("first", "second", "third").id)
    async with browse(env) as ui:
        await ui.press("ctrl+n")
        await ui.sees("a page of notes", "o open the note")
        await ui.press("o")
        await ui.press("Z")
        assert (ui.app.tab_id, ui.notices()) == ("sessions", ["second"])


async def test_the_palette_runs_an_action_and_its_error_becomes_a_notice(env, feature):
    async with browse(env) as ui:
        await ui.press("ctrl+p")
        await ui.type("polite")
        await ui.press("enter")
        await ui.sees("no [/such] thing")


async def test_dialogs_answer_and_cancel_is_the_default(env):
    answers = []
    async with browse(env) as ui:
        for dialog, keys in [
            (Ask("[/b] Name", "[/old]"), ["n", "enter"]),
            (Confirm("Sure?", "[/x]", "Do"), ["enter"]),
            (Confirm("Sure?", "[/x]", "Do"), ["right", "enter"]),
            (Ask("Name"), ["escape"]),
        ]:
            await ui.app.push_screen(dialog, answers.append)
            await ui.press(*keys)
    assert answers == ["n", False, True, None]


async def test_a_choice_says_when_nothing_matches(env):
    async with browse(env) as ui:
        await ui.press("ctrl+p")
        assert "Nothing matches" not in ui.text()
        await ui.type("qqq")
        await ui.sees("Nothing matches")


async def test_a_dialog_answers_once_however_quickly_the_key_repeats(env):
    answers = []
    async with browse(env) as ui:
        await ui.app.push_screen(Ask("Name", "old"), answers.append)
        await ui.settle()
        for _ in range(3):
            ui.app.post_message(Key("enter", None))
        await ui.until(lambda: answers and len(ui.app.screen_stack) == 1)
        await ui.settle()
    assert answers == ["old"]


async def test_config_sets_the_theme_and_keys(env, feature):
    configure(env, theme="light", keys={"tab.notes": "ctrl+b", "notes.open": "p"})
    async with browse(env) as ui:
        assert ui.app.theme == "dejavu-light"
        await ui.press("f3")
        assert ui.app.tab_id == "sessions"
        await ui.press("ctrl+b")
        await ui.sees("a page of notes", "p open the note")


@pytest.mark.parametrize("section", [{"theme": "plaid"}, {"theme": []}, {"keys": ["x"]}, {"keys": {"app.help": 1}}])
def test_a_bad_setting_is_named(env, section):
    configure(env, **section)
    with pytest.raises(DejavuError, match=rf"ui\.{next(iter(section))}.*config\.json"):
        BrowserApp(env)


async def test_the_key_bar_names_five_keys_and_the_help_finds_the_others(home, env):
    Claude(home).talk("kettle")
    async with browse(env, size=(80, 24)) as ui:
        assert ui.lines()[-1].split() == [
            "⏎",
            "read",
            "^y",
            "copy",
            "resume",
            "^f",
            "filter",
            "^p",
            "actions",
            "F1",
            "help",
        ]
        await ui.press("enter")
        assert len(ui.app._hints()) == 5
        await ui.press("f1")
        await ui.sees("READING", "Next event")
        await ui.type("reasoning")
        await ui.sees("^g r")
        assert "Next event" not in ui.text()
