"""Excluded projects never reach the index."""

from unicodedata import normalize

import pytest

from sources.reading import CHAT
from stores import agy, opencode
from stores.claude import Claude
from stores.codex import Codex
from stores.log import session_id
from stores.writing import CWD


def projects(cli, *flags):
    return sorted(match["project"] for match in cli("search", "kettle", "--json", *flags).json["matches"])


def cached_bytes(home):
    return b"".join(path.read_bytes() for path in (home / ".cache").rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("pattern", "kept"),
    [
        ("/work/client", ["/work/client-two", "/work/shop"]),
        ("/work/client/", ["/work/client-two", "/work/shop"]),
        ("CLIENT", ["/work/client-two", "/work/shop"]),
        ("work\\client", ["/work/client-two", "/work/shop"]),
        ("client*", ["/work/shop"]),
        ("api", ["/work/client", "/work/client-two", "/work/shop"]),
        ("[cs]hop", ["/work/client", "/work/client-two", "/work/client/api", "/work/shop"]),
    ],
)
def test_a_pattern_covers_a_folder_and_all_below_it(cli, home, configure, pattern, kept):
    for number, cwd in enumerate(["/work/client", "/work/client/api", "/work/client-two", "/work/shop"]):
        (Claude, Codex)[number % 2](home, number, cwd).talk("kettle")
    configure(excludedProjects=[pattern])
    assert projects(cli) == projects(cli, "--no-index") == kept


def test_no_text_of_it_is_in_the_index_before_or_after(cli, home, configure):
    Claude(home, 1).talk("kettle")
    secret = Codex(home, 2, home / "diary").talk("kettle plumword").title("pearword")
    assert projects(cli) == ["/work/shop", "diary"]
    assert b"plumword" in cached_bytes(home)

    configure(excludedProjects=["~/diary"])
    cli("index", "update")
    assert projects(cli) == ["/work/shop"]
    secret.talk("kettle plumword again")
    assert projects(cli) == ["/work/shop"]
    assert b"plumword" not in cached_bytes(home) and b"pearword" not in cached_bytes(home)
    assert cli("index", "update", "--json").json["indexed"] == 0
    assert "excludedProjects" in cli("show", secret).err

    configure()
    assert projects(cli) == ["/work/shop", "diary"]


@pytest.mark.parametrize("write", [agy.write_session, opencode.write_session])
def test_a_folder_that_the_agent_keeps_elsewhere_counts(cli, home, configure, write):
    write(home, session_id(1), CHAT)
    assert projects(cli) == [CWD]
    configure(excludedProjects=[CWD])
    assert projects(cli) == []
    assert b"unplugged" not in cached_bytes(home)


def test_a_linked_worktree_counts_with_its_repository(cli, home, configure):
    (home / "client/.git/worktrees/fix").mkdir(parents=True)
    (home / "fix").mkdir()
    (home / "fix/.git").write_text(f"gitdir: {home / 'client/.git/worktrees/fix'}\n")
    Claude(home, 1, home / "fix").talk("kettle")
    configure(excludedProjects=["~/client"])
    assert projects(cli) == []


def test_a_session_without_a_folder_is_judged_by_its_stores_name_for_it(cli, home, configure):
    Claude(home, 1, "/work/my.client").prompt("kettle", cwd=None)
    Claude(home, 2, "/work/shop").prompt("kettle", cwd=None)
    configure(excludedProjects=["/work/my.client"])
    assert projects(cli) == ["work/shop"]


@pytest.mark.parametrize(
    "text", ['{"excludedProjects": "shop"}', '{"excludedProjects": [""]}', '{"excludedProjects": [']
)
def test_a_faulty_setting_stops_indexing_instead_of_being_ignored(cli, home, configure, text):
    Claude(home).talk("kettle plumword")
    path = configure()
    path.write_text(text)
    ran = cli("search", "kettle")
    assert ran.code == 1 and str(path) in ran.err
    assert b"plumword" not in cached_bytes(home)


@pytest.mark.parametrize(("typed", "recorded"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_an_accent_is_excluded_in_either_form(cli, home, configure, typed, recorded):
    Claude(home, 1, normalize(recorded, "/work/café")).talk("kettle")
    Claude(home, 2, "/work/cafe").talk("kettle")
    configure(excludedProjects=[normalize(typed, "/work/café")])
    assert projects(cli) == ["/work/cafe"]
