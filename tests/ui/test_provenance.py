"""Sessions from extra homes, from the archive and from a log of prompts, as the browser shows them."""

import shutil

import pytest

from stores.claude import Claude
from stores.log import session_id
from stores.writing import write_lines
from ui.driving import browse


@pytest.fixture
def history(cli, home, configure):
    Claude(home, 1).talk("kettle at home")
    Claude(home / "sync", 2).talk("kettle on the train")
    gone = Claude(home, 3).talk("kettle long ago")
    configure(homes=[{"label": "laptop", "path": "~/sync"}])
    cli("archive", "save")
    gone.path.unlink()
    write_lines(home / ".claude/history.jsonl", [{"display": "kettle longer ago", "sessionId": session_id(4)}])


@pytest.mark.parametrize(
    ("query", "numbers"),
    [("home:lap", [2]), ("home:local", [1, 3, 4]), ("-home:local", [2]), ("is:archived", [3]), ("is:prompts", [4])],
)
def test_the_label_is_a_facet_and_each_standing_a_filter(cli, history, query, numbers):
    found = cli("ui", "--json", "--", f"kettle {query}").json
    assert sorted(hit["id"] for hit in found["hits"]) == list(map(session_id, numbers))
    if "home" in query:
        assert [(it["filter"], it["count"]) for it in found["facets"]["home"]] == [
            ("home:local", 3),
            ("home:laptop", 1),
        ]


def test_one_home_is_no_facet(cli, home):
    Claude(home).talk("kettle")
    assert "home" not in cli("ui", "--json").json["facets"]


async def test_rows_are_marked_and_follow_a_home_that_goes_away(env, home, history):
    async with browse(env) as ui:
        await ui.sees("HOME", "@laptop", "archived", "prompts only")
        shutil.move(home / "sync", home / "away")
        await ui.sees("home absent", "kettle on the train")


async def test_resuming_an_archived_session_says_what_to_do(env, history):
    async with browse(env, "is:archived") as ui:
        await ui.sees("kettle long ago")
        await ui.act("session.resume")
        await ui.sees(f"dejavu archive restore dejavu://claude/{session_id(3)}")
