import pytest

from features.scrub.planted import token
from features.scrub.traces import SECRET, agents_files, events, holding
from stores.claude import Claude
from stores.pi import Pi
from ui.driving import browse


@pytest.fixture
def in_process(monkeypatch):
    """Starting workers is most of these tests' time, and the first of them has real ones."""
    monkeypatch.setattr(
        "dejavu._base.parallel.run_batches", lambda work, batches, _: ((it, work(it)) for it in batches)
    )


async def test_a_finding_leads_to_its_session_and_to_a_preview_in_which_cancel_is_the_default(home, env):
    log = Claude(home).prompt("hello").reply(f"[b]before[/b]\nkey {token()}")
    before = agents_files(home)
    async with browse(env) as ui:
        await ui.tab("secrets")
        await ui.sees("1 secret in", "github-token", "#1 reply")
        assert token() not in ui.text()
        await ui.press("enter")
        assert ui.app.selection.event.index == 1
        await ui.press("escape", "s")
        await ui.sees("Would change 1 record in 1 file", "- key [redacted github-token]", "[b]before[/b]")
        await ui.press("enter")
        assert agents_files(home) == before and "Would change" not in ui.text()

        await ui.press("s")
        await ui.press("right", "right", "enter")
        await ui.sees("Changed 1 record")
        await ui.press("escape")
        await ui.sees("No secrets found")
    assert not holding(home, token()) and events(log)[1].text == "[b]before[/b]"


async def test_marked_events_are_blanked_and_the_reader_shows_it(home, env, in_process):
    log = Pi(home).prompt(f"the key is {SECRET}").reply("noted")
    async with browse(env, size=(80, 24)) as ui:
        await ui.open(log, 0)
        await ui.press("x", "s")
        await ui.sees("blanking 1 event", f"- the key is {SECRET}", "+ [redacted]")
        await ui.press("right", "enter")
        await ui.sees("it is a backup", "--restore")
        await ui.press("escape")
        await ui.until(lambda: "[redacted]" in ui.text() and SECRET not in ui.text())


async def test_a_pattern_names_what_remains_and_a_change_since_the_preview_stops_it(home, env, in_process):
    log, _ = Pi(home).prompt("one k9x"), Pi(home, 2).prompt("two k9x")
    async with browse(env) as ui:
        await ui.open(log)
        await ui.press("s", *"k9x", "enter")
        await ui.sees("would remain", "another session holds the text", "- one k9x")
        log.reply("meanwhile")
        await ui.press("right", "enter")
        await ui.sees("changed since the scrub was planned")
    assert [it.text for it in events(log)] == ["one k9x", "meanwhile"]


async def test_nothing_can_be_confirmed_when_nothing_would_change(home, env, in_process):
    Pi(home).prompt("hello")
    async with browse(env) as ui:
        await ui.act("history.scrub")
        await ui.press(*"zzz", "enter")
        await ui.sees("Nothing would change")
        await ui.press("right", "enter")
        assert len(ui.app.screen_stack) == 1
