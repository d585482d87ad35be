"""A project that is excluded while the browser is open leaves whatever is on the screen."""

import pytest

from stores.claude import Claude
from stores.writing import write_text
from ui.driving import browse

WORD = "plumword"
TOKEN = "ghp_" + "r8Kq2LmZ4vXw9TbN6cYd1FhJ5sGa3PeU7oIk"


@pytest.mark.parametrize(
    "view", ["list", "inside", "above", "related", "memory", "mentor", "secrets", "stats", "journal"]
)
async def test_an_open_view_follows(home, env, configure, view):
    folder = f"/work/{WORD}"
    inside = Claude(home, 1, folder).prompt(f"kettle {WORD} {TOKEN}").tool("Read", {"file_path": "/work/a.py"})
    for log in (inside, Claude(home, 3, folder, "2026-03-01T09:00:00").prompt("run the tests")):  # A lesson takes two.
        log.shell("pytest", f"ModuleNotFoundError: No module named '{WORD}'", 1)
        log.shell(f"pip install {WORD}").shell("pytest", "ok")
    above = Claude(home, 2, "/work", "2026-03-05T09:00:00").prompt("kettle").tool("Read", {"file_path": "/work/a.py"})
    above.shell(f"cat {folder}/b.py").reply("ok")
    write_text(inside.path.parent / "memory/note.md", f"kettle {WORD}")
    async with browse(env, size=(200, 70)) as ui:
        if view in ("inside", "above"):
            await ui.open((inside if view == "inside" else above).id, 0)
        elif view == "related":
            await ui.act("session.related")
        elif view != "list":
            await ui.tab(view)
        await ui.sees(WORD)
        configure(excludedProjects=[folder])
        ui.app.sessions.feed.watcher.refresh_soon()
        await ui.until(lambda: WORD not in ui.text())
        await ui.settle()
        assert WORD not in ui.text()
