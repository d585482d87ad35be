"""Flags and the browser's box read times and projects alike."""

import unicodedata
from datetime import UTC, datetime

import pytest

from dejavu._base.environment import Environment
from dejavu._base.times import parse_cutoff
from dejavu._search.projects import ProjectPattern
from stores.claude import Claude

NOW = datetime(2026, 3, 10, 9, 30, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("typed", "since", "until"),
    [
        ("today", "2026-03-10T00:00:00", "2026-03-10T23:59:59"),
        (" Yesterday ", "2026-03-09T00:00:00", "2026-03-09T23:59:59"),
        ("12h", "2026-03-09T21:30:00", "2026-03-09T21:30:00"),
        ("2w", "2026-02-24", "2026-02-24"),
        ("1y", "2025-03-10", "2025-03-10"),
        ("2024-02", "2024-02-01", "2024-02-29"),
        ("2025-12", "2025-12-01", "2025-12-31"),
        ("2025", "2025-01-01", "2025-12-31"),
        ("2026-3-4", "2026-03-04", "2026-03-04"),
        ("999999999m", "1970-01-03", "1970-01-03"),
        ("9999-12-31", "2999-01-01", "2999-01-01"),
    ],
)
def test_times(typed, since, until):
    assert (parse_cutoff(typed, NOW), parse_cutoff(typed, NOW, upper=True)) == (since, until)


@pytest.mark.parametrize(
    ("typed", "folder", "matches"),
    [
        ("shop/", "/home/ann/shop", True),
        ("shop/", "/home/ann/shop/web", True),
        ("shop/", "/home/ann/shop-api", False),
        ("shop", "/home/ann/shop-api", True),
        ("ann", "/home/ann/shop", False),
        ("~/shop/", "/home/ann/shop", True),
        ("work/shop", r"C:\Users\ann\work\shop", True),
        (r"c:\users\ann\work" + "\\", r"\\?\C:\Users\ann\work", True),
        (r"\\?\C:\Users\ann\work", r"c:\Users\ann\work\shop", True),
        (r"\\server\share\shop", r"\\?\UNC\server\share\shop", True),
        ("café", unicodedata.normalize("NFD", "/home/ann/Café"), True),
    ],
)
def test_projects(env, typed, folder, matches):
    env.home = "/home/ann"
    assert ProjectPattern(env, typed).matches(folder) is matches


def test_a_dot_is_the_current_folder_and_not_its_neighbour(home):
    env = Environment(cwd=str(home / "shop"))
    folders = [home / "shop", home / "shop/web", home / "shop-api", home / "v1.2"]
    for typed in (".", "./", "../shop/"):
        found = [ProjectPattern(env, typed).matches(str(folder), dashes_for_slashes=True) for folder in folders]
        assert found == [True, True, False, False]


def test_what_people_type_and_paste(home, cli):
    log = Claude(home, cwd=home / "shop").talk("deploy it", "done")
    assert len(cli("search", "deploy", "-p", "shop/", "--json").json["matches"]) == 1
    assert len(cli("find", "deploy", "-p", "shop/", "-s", "Claude", "--json").json["hits"]) == 1
    assert len(cli("ui", "deploy project:shop/", "--json").json["hits"]) == 1
    for name in (f" {log.id}", f"{log.id[:8]}\n", f" dejavu://claude/{log.id} ", f"{log.path} "):
        assert "deploy it" in cli("show", name).out
    assert log.id in cli("resume", f" {log.id} ").out
