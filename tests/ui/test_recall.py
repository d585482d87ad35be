from dejavu._base.environment import Environment
from services.servers import Jev
from stores.claude import Claude
from ui.driving import browse


async def test_a_question_opens_its_session_at_the_passage_and_nothing_is_sent(home, env):
    Claude(home, 1).talk(*(f"small talk {at}" for at in range(60)), "the deploy [/x] hangs on a migration").title("It")
    Claude(home, 2).talk("deploy the blog")
    with Jev() as jev:
        async with browse(Environment(env.variables | jev.variables), "why were deploys hanging") as ui:
            await ui.sees("F8 takes them as a question")
            await ui.press("f8")
            await ui.sees("relevance 0.", "the deploy [/x] hangs", "deploy the blog")
            ui.app.focused.set("zebras")
            await ui.sees("No session fits")
            ui.app.focused.set("hanging migrations")
            await ui.press("enter")
            await ui.until(lambda: ui.app.selection and ui.app.selection.event)
            assert ui.app.selection.event.index == 60
    assert jev.requests == []


async def test_without_a_history_it_says_so(env):
    async with browse(env) as ui:
        await ui.press("f8")
        await ui.sees("Not every word has to match")
        ui.app.focused.set("deploy")
        await ui.sees("no agent history found")
