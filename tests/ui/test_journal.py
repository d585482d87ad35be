from stores.claude import Claude
from ui.driving import browse


def commit(home, number, day, subject):
    log = Claude(home, number, start=f"{day}T12:00:00").prompt(f"please {subject.lower()}")
    log.shell(f'git commit -m "{subject}"', f"[main 1a2b3c{number}] {subject}").reply("Done.")


async def test_it_opens_on_the_last_work_skips_empty_weeks_and_copies_the_commands_note(home, env, cli):
    commit(home, 1, "2020-01-06", "Add tax to the cart")
    commit(home, 2, "2020-02-03", "Round the totals down")
    async with browse(env) as ui:
        await ui.tab("journal")
        await ui.sees("Round the totals down")
        await ui.press("left")
        await ui.sees("Add tax to the cart")
        await ui.press("y")
        await ui.press("d", "right")
        await ui.sees("No sessions")
    assert ui.app.clipboard == cli("journal", "--until", "2020-01-07").out
