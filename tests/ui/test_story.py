"""Branches and pull requests in the browser: filters, facets, their overview and its draft."""

import threading

import pytest

from cli.leaky import PASSWORD, leaks, plant
from dejavu._features.browser import reading_process, tie_feed
from features.mentor.helpers import edit
from stores.claude import Claude
from stores.codex import Codex
from ui.driving import browse

PULL = "https://github.com/acme/shop/pull/12"
HOSTILE = "[/bold] \x1b]0;title\x07 [@click=app.quit]x[/]"


@pytest.fixture
def logs(home):
    opener = Claude(home, 1, start="2026-03-01T09:00:00").on("feat/tax").prompt("make the cart add tax to every line")
    edit(opener, "cart.py", "rate = 0", "rate = 19")
    opener.shell('git commit -m "Add the tax"', "[feat/tax 1a2b3c4] Add the tax")
    opener.shell("gh pr create --title 'Tax the cart'", PULL).reply("The tax is in.")
    switcher = Codex(home, 2).prompt(f"round the tax down {HOSTILE}")
    switcher.shell("git switch feat/tax", "Switched to branch 'feat/tax'")
    namesake = Claude(home, 3, "/work/blog", "2026-02-01T09:00:00").on("feat/tax").prompt("write a post on levies")
    namesake.shell("gh pr create --title 'A post'", PULL.replace("shop", "blog"))
    other = Claude(home, 4, start="2026-02-02T09:00:00").talk(f"have a look at {PULL}7 some day")
    return opener, switcher, namesake, other


@pytest.mark.parametrize(
    ("query", "places", "problem"),
    [
        ("branch:feat/tax", [0, 1, 2], ""),
        ("branch:origin/feat/tax project:shop", [0, 1], ""),
        ("-branch:tax", [3], ""),
        ("branch:feat/txa", [], "No session worked on feat/txa. Nearest: feat/tax"),
        ("pr:shop#12", [0, 1], ""),
        (f"{PULL}/files#diff-1", [0, 1], ""),
        (f"round {PULL}", [1], ""),
        ("pr:12", [0, 1, 2], "2 repositories have #12: pr:shop#12 or pr:blog#12"),
        ("pr:13", [], "No session is linked to #13. Nearest: pr:shop#12, pr:blog#12"),
        ("pr:tax", [], "pr: takes a number"),
        (f"{PULL}7", [3], "No session is linked to #127"),
    ],
)
def test_filters(cli, logs, query, places, problem):
    found = cli("ui", "--json", "--", query).json
    assert {hit["id"] for hit in found["hits"]} == {logs[at].id for at in places}
    assert [it[: len(problem)] for it in found["problems"]] == [problem] * bool(problem)


def test_a_facet_ignores_its_own_filter(cli, logs):
    facets = cli("ui", "--json", "pr:blog#12").json["facets"]
    assert facets["pr"] == [
        {"value": "#12 Tax the cart", "count": 2, "filter": "pr:shop#12"},
        {"value": "#12 A post", "count": 1, "filter": "pr:blog#12"},
    ]
    assert facets["branch"] == [{"value": "feat/tax", "count": 1, "filter": "branch:feat/tax"}]


@pytest.mark.parametrize("size", [(200, 50), (80, 24)])
async def test_from_a_branch_to_a_moment_and_its_draft(env, home, cli, logs, size):
    exported = cli("export", "--branch", "feat/tax", "-p", "shop").out.rstrip()
    async with browse(env, size=size) as ui:
        await ui.type("branch:fe")
        await ui.press("tab")
        await ui.sees("tab shows the overview of feat/tax", "tab overview")
        await ui.press("tab")
        await ui.sees("overview of 2 sessions", "Tax the cart", "1a2b3c4 Add the tax", "P draft PR")
        await ui.press("G")
        await ui.sees("round the tax down [/bold]")
        assert "\x1b" not in ui.text()
        await ui.press("enter")
        assert ui.app.selection.session.id == logs[1].id
        assert ui.app.selection.event.text.startswith("round the tax down")
        await ui.press("escape", "P", "enter")
        assert ui.app.clipboard == exported
        await ui.press("P")
        for target in (home / "draft.md", logs[0].path.with_name("draft.md")):
            await ui.press("s")
            ui.app.screen.query_one("Input").value = str(target)
            await ui.press("enter")
        assert (home / "draft.md").read_text("utf-8") == ui.app.clipboard + "\n"
        await ui.sees("lies in an agent's history")
        await ui.press("escape", "escape")
        assert ui.app.sessions.box.has_focus


async def test_a_number_of_two_repositories_shows_the_selected_ones(env, logs, monkeypatch):
    monkeypatch.setattr(reading_process, "IN_THREAD_BYTES", 0)
    async with browse(env, "pr:1") as ui:
        await ui.sees("shop#12 Tax the cart", "blog#12 A post", "PULL REQUEST")
        await ui.type("2 ")
        await ui.press("down", "down", "tab")
        await ui.sees("overview of 1 session", "#12     A post")


async def test_selected_rows_and_a_sessions_branch(env, logs):
    async with browse(env) as ui:
        await ui.press("down", "down", "ctrl+x", "ctrl+x", "tab")
        await ui.sees("overview of 2 sessions", "blog, shop")
        await ui.press("escape", "escape", "enter", "S")
        await ui.sees("overview of 1 session", "A post")


async def test_rows_do_not_wait_for_the_ties(env, logs, monkeypatch):
    released, read = threading.Event(), tie_feed.read_ties
    monkeypatch.setattr(tie_feed, "read_ties", lambda job: released.wait() and read(job))
    monkeypatch.setattr(tie_feed.TieFeed, "is_busy", False)
    async with browse(env, "branch:feat/tax") as ui:
        await ui.sees("2 of 4 sessions")
        await ui.type(" pr:shop#12")
        await ui.sees("Still reading the sessions for #12")
        released.set()
        await ui.sees("2 of 4 sessions", "round the tax down")


async def test_credentials_stay_masked(home, env):
    plant(home).reply("On it.", gitBranch=f"fix/{PASSWORD}")
    async with browse(env, "branch:", size=(200, 70)) as ui:
        assert not leaks(ui.text())
        for keys, text in [([*"fix ", "tab"], "overview of"), (["P"], "## Why"), (["enter"], "overview of")]:
            await ui.press(*keys)
            await ui.sees(text)
            assert not leaks(ui.text()), ui.text()
        assert "never print [redacted" in ui.app.clipboard and not leaks(ui.app.clipboard)


@pytest.mark.parametrize("keys", [[], ["tab"], ["tab", "P"]])
async def test_an_excluded_project_leaves(env, logs, configure, keys):
    async with browse(env, "pr:blog#12 ", size=(200, 50)) as ui:
        await ui.press(*keys)
        await ui.sees("A post")
        configure(excludedProjects=["/work/blog"])
        ui.app.sessions.feed.watcher.refresh_soon()
        await ui.until(lambda: "A post" not in ui.text())
        await ui.settle()
        assert "post" not in ui.text() and "levies" not in ui.text()
