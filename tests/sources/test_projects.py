"""Worktrees and workspaces belong to their repository, in every view, and never to another."""

import shutil

import pytest

from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._sessions.places import Place, Places
from features.scrub.planted import token
from stores.claude import Claude
from stores.codex import Codex
from stores.cursor import editor_database, put, write_editor_chat
from stores.log import session_id

URL = "git@host:me/mill.git"
SHELVED = [
    "conductor/workspaces/mill/{}",
    "conductor/workspaces/mill/{}/.claude/worktrees/otter",
    "orca/workspaces/mill/{}",
    ".cursor/worktrees/mill/{}",
    ".windsurf/worktrees/mill/mill-{}",
    ".superset/worktrees/mill/{}/src",
    ".t3/worktrees/mill/{}",
    ".claude-worktrees/mill/{}",
    ".gemini/antigravity/worktrees/mill/{}",
    "code/copilot-worktrees/mill/{}",
    ".codex/worktrees/{}/mill",
    ".cline/worktrees/{}/mill/src",
    "tmp/vibe-kanban/worktrees/{}/mill",
]
DECORATED = [
    ".cursor/worktrees/mill__WSL__debian_/{}",
    "emdash/worktrees/mill-0a1b2c3d/{}",
    ".vibe/worktrees/mill-0a1b2c3d4e5f/{}",
    ".grok/worktrees/code-mill/{}",
]
NEARBY = [
    "code/mill/.claude/worktrees/{}",
    "code/mill/.kilocode/worktrees/{}",
    "code/mill/.conductor/{}",
    "code/mill.worktrees/{}",
    "code/mill-worktrees/{}",
    "code/mill__worktrees/{}",
    "code/mill-wt-{}",
    "code/.worktrees/mill/{}",
]


def repository(folder, url=URL):
    (folder / ".git").mkdir(parents=True)
    (folder / ".git/HEAD").write_text("ref: refs/heads/main\n")
    (folder / ".git/config").write_text(f'[remote "origin"]\n\turl = {url}\n')
    return folder


def worktree(folder, main):
    folder.mkdir(parents=True)
    (folder / ".git").write_text(f"gitdir: {main}/.git/worktrees/{folder.name}\n")
    return folder


def work(home, *folders, first=1):
    return [Claude(home, number, folder).talk("Grind the rye") for number, folder in enumerate(folders, first)]


def work_with_remote(home, number, folder, url):
    log = Codex(home, number, folder)
    log.path.write_text(log.path.read_text().replace('"main"', f'"main", "repository_url": "{url}"'))
    log.talk("Grind the rye")


def projects(cli):
    return {it["project"].replace("\\", "/"): it["sessions"] for it in cli("stats", "--json").json["projects"]}


def facets(cli, *words):
    return {it["value"]: it["count"] for it in cli("ui", *words, "--json").json["facets"]["project"]}


@pytest.fixture
def listed_in(cli, monkeypatch):
    def ids(folder):
        monkeypatch.chdir(folder)
        answer = cli("last", "--list", "-n", 99, "--json")
        return {card["id"] for card in answer.json["sessions"]} if answer.out else set()

    return ids


def test_removed_workspaces_of_every_layout_are_their_repositorys(home, cli, listed_in):
    mill = repository(home / "code/mill")
    layouts = SHELVED + DECORATED + NEARBY
    work(home, mill, *(home / layout.format("oslo") for layout in layouts))
    count = len(layouts) + 1
    assert projects(cli) == {"code/mill": count}
    assert facets(cli) == {"mill": count}
    assert len(listed_in(mill)) == count
    assert len(cli("find", "rye", "-p", ".", "-n", 99, "--json").json["hits"]) == count
    assert len(cli("related", session_id(1), "-n", 99, "--json").json["sessions"]) == count - 1


@pytest.mark.parametrize("layout", SHELVED)
def test_without_the_repository_its_workspaces_are_one_project(home, cli, layout):
    work(home, *(f"/Users/kim/{layout.format(city)}" for city in ("oslo", "lima")))
    assert list(projects(cli).values()) == [2]
    assert facets(cli) == {"mill": 2}


def test_a_workspace_of_grok_is_named_after_the_folder_above_too(home, cli):
    folders = [repository(home / name) for name in ("code/Rye_Mill", "toys/Rye_Mill", "code/mill")]
    work(home, *folders, home / ".grok/worktrees/code-rye-mill/oslo")
    assert projects(cli) == {"code/Rye_Mill": 2, "toys/Rye_Mill": 1, "code/mill": 1}


def test_windows_paths_are_read_too(home, cli):
    work(home, "C:\\code\\mill", "c:\\Users\\kim\\.codex\\worktrees\\a1\\mill", "C:\\code\\mill-worktrees\\fix")
    assert projects(cli) == {"C:/code/mill": 3}


def test_every_view_names_the_repository_and_resumes_in_the_workspace(home, cli):
    tree = worktree(home / "conductor/workspaces/mill/oslo", repository(home / "mill"))
    work(home, tree)
    (card,) = cli("find", "rye", "--json").json["hits"]
    assert (card["repository"], home / card["project"]) == ("mill", tree)
    assert "oslo" in card["resumeCommand"]
    assert cli("search", "rye", "--json").json["matches"][0]["repository"] == "mill"
    for words in (["search", "rye"], ["transcript", card["id"]], ["overview", card["id"]], ["profile", card["id"]]):
        assert "· mill" in cli(*words).out
    Claude(home, 7, tree).prompt(f"use {token()}")
    assert " mill · " in cli("secrets").out
    view = cli("transcript", session_id(1), "--json").json
    assert (view["project"], view["repository"]) == (card["project"], card["repository"])
    assert "mill" in cli("overview", session_id(1)).out.splitlines()[1]
    assert cli("journal", "--since", "2026-01-01", "--json").json["days"][0]["sessions"][0]["group"] == "mill"


def test_a_worktree_at_any_path_is_remembered_once_seen(home, cli):
    tree = worktree(home / "scratch", repository(home / "mill"))
    (log,) = work(home, tree)
    cli("index", "update")
    shutil.rmtree(tree)
    log.talk("And the oats")
    assert projects(cli) == {"mill": 1}


def test_a_second_repository_of_the_name_takes_the_link_back(home, cli, listed_in):
    own, other = repository(home / "code/mill"), repository(home / "client/mill", "git@host:them/mill.git")
    _, log = work(home, own, home / "conductor/workspaces/mill/oslo")
    assert projects(cli) == {"code/mill": 2}
    log.talk("And the oats")
    cli("index", "update")
    work(home, other, first=3)
    assert projects(cli) == {"code/mill": 1, "client/mill": 1, "conductor/workspaces/mill": 1}
    assert facets(cli) == {"code/mill": 1, "client/mill": 1, "workspaces/mill": 1}
    assert cli("ui", "project:client/mill", "--json").json["count"] == 1
    assert (listed_in(own), listed_in(other)) == ({session_id(1)}, {session_id(3)})


def test_a_workspace_that_is_left_tells_which_repository_is_meant(home, cli, listed_in):
    namesake, own = repository(home / "code/mill"), repository(home / "client/flour")
    worktree(home / "conductor/workspaces/mill/lima", own)
    work(home, namesake, home / "conductor/workspaces/mill/oslo")
    assert projects(cli) == {"code/mill": 1, "client/flour": 1}
    assert (listed_in(namesake), listed_in(own)) == ({session_id(1)}, {session_id(2)})


def test_the_remote_tells_namesakes_apart(home, cli, listed_in):
    own = repository(home / "deep/down/mill")
    for number, owner in enumerate(("me", "them", "them"), 1):
        work_with_remote(home, number, home / f".codex/worktrees/{number}/mill", f"https://host/{owner}/mill")
    assert sorted(projects(cli).values()) == [1, 2]
    assert len(listed_in(own)) == 1
    work(home, own, first=4)
    assert projects(cli) == {"deep/down/mill": 2, ".codex/worktrees/host/them/mill": 2}


@pytest.mark.parametrize(
    "folders",
    [
        ("/Users/kim/.worktrees/mill/a", "/Users/kim/.worktrees/barn/b"),
        ("/Users/kim/agent-worktrees/mill", "/Users/kim/agent-worktrees/barn"),
        ("/Users/kim/conductor/workspaces/mill/oslo", "/Users/kim/conductor/workspaces/barn/oslo"),
        ("/Users/kim/conductor/workspaces/mill/oslo", "/Users/lee/mill"),
    ],
)
def test_what_only_looks_alike_stays_apart(home, cli, folders):
    work(home, *folders)
    assert len(projects(cli)) == 2


def test_a_live_worktree_is_not_claimed_by_name(home, cli, listed_in):
    own, other = repository(home / "mill"), repository(home / "barn")
    work(home, own, worktree(home / ".superset/worktrees/mill/fix/gears", other))
    assert listed_in(own) == {session_id(1)}


def test_a_home_under_git_does_not_swallow_workspaces(home, cli):
    repository(home, "git@host:me/dotfiles.git")
    work(home, repository(home / "mill"), home / "conductor/workspaces/mill/oslo")
    assert projects(cli) == {"mill": 2}


@pytest.mark.parametrize("pattern", ["~/code/mill", "~/code", "~/code/*", "code/mill", "mill"])
def test_excluding_a_repository_excludes_its_workspaces(home, cli, configure, pattern):
    repository(home / "code/mill")
    work(home, home / "conductor/workspaces/barn/oslo", *(home / it.format("a") for it in SHELVED + DECORATED + NEARBY))
    configure(excludedProjects=[pattern])
    assert projects(cli) == {"conductor/workspaces/barn": 1}


def test_a_removed_worktree_is_excluded_by_its_remote(home, cli, configure):
    repository(home / "code/mill")
    work_with_remote(home, 1, home / "scratch", URL)
    work_with_remote(home, 2, home / "other", "git@host:me/barn.git")
    configure(excludedProjects=["~/code/mill"])
    assert projects(cli) == {"other": 1}


def test_lessons_follow_a_link_that_is_found_later(home, cli, monkeypatch):
    for number, city in enumerate(("oslo", "lima"), 1):
        Claude(home, number, home / "conductor/workspaces/mill" / city).talk("From now on, always use tabs")
    monkeypatch.chdir(repository(home / "deep/down/mill"))
    assert len(cli("mentor", "lessons", "--json").json["instructions"]) == 1
    work(home, repository(home / "client/mill"), first=3)
    assert cli("mentor", "lessons", "--json").json["instructions"] == []


def test_cursors_list_of_headers_places_an_older_chat(home, cli):
    write_editor_chat(home, session_id(1), [("user", "Grind the rye")], workspaceIdentifier=None)
    assert "/work/mill" not in projects(cli)
    place = {"id": "w1", "uri": {"scheme": "file", "fsPath": "/work/mill", "path": "/work/mill"}}
    headers = {"allComposers": [{"composerId": session_id(1), "workspaceIdentifier": place}]}
    put(editor_database(home), "ItemTable", **{"composer.composerHeaders": headers})
    assert projects(cli) == {"/work/mill": 1}


def test_blame_knows_a_removed_workspaces_file_for_the_repositorys(home):
    mill = repository(home / "mill")
    session = Session(Store("claude", ""), "log")
    session.cwd = str(home / "conductor/workspaces/mill/oslo")
    written = session.cwd.replace("\\", "/") + "/gears.py"
    places = []
    for known in ("", str(mill)):
        session.repository = known
        places.append(Places(Environment(), str(mill), None).of(session, written, "gears.py"))
    assert places == [Place.SAME_PATH, Place.SAME_FILE]
