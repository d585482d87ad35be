from cli.leaky import PASSWORD, TOKEN, leaks, plant
from ui.driving import browse


async def test_no_view_shows_a_credential(home, env, cli):
    log = plant(home)
    log.reply("On it.", gitBranch=f"fix/{PASSWORD}")
    cli("mentor", "learn")
    async with browse(env, size=(200, 70)) as ui:

        async def shows(*texts):
            await ui.sees(*texts)
            assert not leaks(ui.text()), ui.text()

        await shows("3 sessions", "fix/[redacted ", "1 commit")
        await ui.type("walrus")
        await shows("matches")
        await ui.act("session.related")
        await shows("Related sessions")
        await ui.press("escape")
        await ui.open(log, 0)
        await ui.act("sessions.thinking")
        await shows("cat .env")
        await ui.act("session.overview")
        await shows("rotate walrus")
        await ui.press("escape", "escape", "f9")
        await ui.type("shop/db.py")
        await ui.press("enter")
        await shows("connect_to_the_walrus")
        await ui.press("escape", "escape")
        expected = {
            "memory": "walrus [redacted ",
            "mentor": "Always log in",
            "stats": "shop",
            "secrets": "github-token",
            "journal": "Log in to walrus",
        }
        assert set(ui.app.tabs) == {"sessions", *expected}
        for tab, text in expected.items():
            await ui.tab(tab)
            await shows(text)
        await ui.press("y")
        assert "walrus" in ui.app.clipboard
        assert not leaks(ui.app.clipboard)


async def test_a_key_shows_credentials_and_masks_them_again(home, env):
    plant(home)
    async with browse(env, "takes", size=(200, 70)) as ui:
        for _ in range(2):
            await ui.until(lambda: ui.text().count("takes [redacted assignment]") == 3 and not leaks(ui.text()))
            await ui.press("f12")
            await ui.until(lambda: ui.text().count(f"takes {PASSWORD}") == 3)
            await ui.sees("unmasked", TOKEN[:30])
            await ui.press("f12")


async def test_a_search_for_a_credential_opens_at_its_stand_in(home, env):
    plant(home)
    async with browse(env, PASSWORD[:12]) as ui:
        await ui.sees("2 of 3 sessions", "match 1 of")
        assert PASSWORD[-8:] not in ui.text()
