"""Extra homes: their labels, their copies of this machine's sessions, and their absence."""

import shutil

import pytest

from dejavu._base.errors import DejavuError
from dejavu._sessions.locate import locate
from dejavu._sessions.resume import launch_of, require_launch
from sources.reading import CHAT
from stores import agy, hermes, opencode
from stores.claude import Claude
from stores.codex import Codex
from stores.log import session_id


@pytest.fixture
def laptop(home, configure):
    folder = home.parent / "sync" / "my laptop"
    Claude(folder, 2).talk("a kettle on the laptop", "noted")
    Claude(home, 1).talk("a kettle here", "noted")
    configure(homes=[{"label": "laptop", "path": str(folder)}])
    return folder


def homes_of(ran):
    return sorted(match.get("home", "") for match in ran.json["matches"])


def test_sessions_carry_their_homes_label_which_filters(cli, laptop):
    assert homes_of(cli("search", "kettle", "--json")) == ["", "laptop"]
    assert homes_of(cli("search", "kettle", "--json", "--home", "Laptop")) == ["laptop"]
    assert homes_of(cli("search", "kettle", "--json", "--home", "local")) == [""]
    assert [hit["id"] for hit in cli("find", "kettle", "--json", "--home", "laptop").json["hits"]] == [session_id(2)]
    assert "· home laptop ·" in cli("find", "laptop").out
    assert "claude · home laptop" in cli("show", session_id(2)).err
    assert "unknown home 'desk': choose from local, laptop" in cli("find", "kettle", "--home", "desk").err


@pytest.mark.parametrize(
    ("write", "variable", "below"),
    [
        (lambda folder, _, __: Claude(folder, 3).talk("hello"), "CLAUDE_CONFIG_DIR", ".claude"),
        (lambda folder, _, __: Codex(folder, 3).talk("hello"), "CODEX_HOME", ".codex"),
        (hermes.write_session, "HERMES_HOME", ".hermes"),
        (agy.write_session, "HOME", ""),
    ],
)
def test_the_resume_command_reaches_the_other_home(env, laptop, write, variable, below):
    write(laptop, session_id(3), CHAT)
    launch = launch_of(env, locate(env, session_id(3)).session)
    assert launch.resume.variables == {variable: str(laptop / below)}


def test_a_profile_is_named_by_the_agents_own_variable(cli, env, home, configure):
    Claude(home, 1).talk("kettle")
    Claude(home, 2, root=".claude-work").talk("kettle")
    Codex(home, 3).talk("kettle")
    configure(homes=[{"label": "work", "variables": {"CLAUDE_CONFIG_DIR": "~/.claude-work"}}])
    assert homes_of(cli("search", "kettle", "--json")) == ["", "", "work"]
    assert homes_of(cli("search", "kettle", "--json", CLAUDE_CONFIG_DIR=home / ".claude-work")) == ["", "work"]
    launch = launch_of(env, locate(env, session_id(2)).session)
    assert launch.resume.variables == {"CLAUDE_CONFIG_DIR": str(home / ".claude-work")}


def test_this_homes_variables_do_not_apply_to_another(cli, home, laptop):
    assert homes_of(cli("search", "kettle", "--json", CLAUDE_CONFIG_DIR=home / "elsewhere")) == ["laptop"]


def test_a_synced_copy_is_listed_only_once_it_has_more(cli, home, laptop):
    copy = Claude(laptop, 1).talk("a kettle here", "noted")
    assert homes_of(cli("search", "kettle here", "--json")) == [""]
    copy.talk("continued on the train")
    assert homes_of(cli("search", "on the train", "--json")) == ["laptop"]


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_an_absent_home_is_reported_and_keeps_its_sessions(cli, env, laptop, leaves_mount_point):
    opencode.write_session(laptop, "ses_a", CHAT)
    cli("index", "update")
    away = shutil.move(laptop, laptop.parent / "away")
    if leaves_mount_point:
        laptop.mkdir()
    found = cli("search", "kettle", "--json")
    assert [match.get("absent") for match in found.json["matches"] if "home" in match] == [True, True]
    assert "the home 'laptop' is absent" in found.err
    assert {store["source"] for store in found.json["skippedStores"]} == {"claude", "opencode"}
    assert "resume" not in cli("find", "laptop", "--json").json["hits"][0]
    assert "the home 'laptop' is absent" in cli("show", session_id(2)).err
    with pytest.raises(DejavuError, match="mount or sync it again"):
        require_launch(env, locate(env, session_id(2)).session)
    assert cli("index", "update", "--json").json["removed"] == 0

    shutil.rmtree(laptop, ignore_errors=True)
    shutil.move(away, laptop)
    back = cli("index", "update", "--json").json
    assert (back["indexed"], back["removed"], back["skipped"]) == (0, 0, [])


def test_a_home_that_was_never_there_is_reported_too(cli, home, configure):
    Claude(home).talk("kettle")
    configure(homes=[{"label": "wsl", "path": "~/nowhere"}])
    found = cli("search", "kettle", "--json", "--in", "dialogue,output").json
    assert len(found["matches"]) == 1
    assert [store["path"] for store in found["skippedStores"]] == [str(home / "nowhere")]


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("~/other", "write the list like"),
        ({"label": "x"}, "write the list like"),
        ({"label": "x", "path": 3}, "write the list like"),
        ({"label": "x", "path": "a\0b"}, "write the list like"),
        ({"label": "x", "variables": {"CODEX_HOME": ""}}, "write the list like"),
        ({"label": "a,b", "path": "~/x"}, "without commas"),
        ({"label": "a\x1b[2J", "path": "~/x"}, "without commas"),
        ({"label": "LAPTOP", "path": "~/x"}, "is taken"),
        ({"label": "local", "path": "~/x"}, "is taken"),
    ],
)
def test_a_faulty_home_is_named_and_the_others_are_read(cli, laptop, configure, entry, complaint):
    configure(homes=[{"label": "laptop", "path": str(laptop)}, entry])
    found = cli("search", "kettle", "--json")
    assert homes_of(found) == ["", "laptop"]
    assert 'home 2 of "homes"' in found.err and complaint in found.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_the_config_reads_the_same_however_it_was_saved(cli, laptop, configure, encoding, line_end):
    path = configure(homes=[{"label": " im Büro ", "path": f" {laptop} "}])
    path.write_bytes(path.read_text("utf-8").replace("\n", line_end).encode(encoding))
    assert homes_of(cli("search", "kettle", "--json")) == ["", "im Büro"]


@pytest.mark.parametrize("text", ['{"homes": [', "[]", "{} {}", "[" * 100_000], ids=["cut", "list", "two", "deep"])
def test_a_broken_config_is_named_and_does_not_stop_a_search(cli, laptop, configure, text):
    path = configure()
    path.write_text(text)
    found = cli("search", "kettle", "--json")
    assert (found.code, homes_of(found)) == (0, [""])
    assert found.err.count(str(path)) == 1


def test_a_long_lived_environment_follows_an_edit(env, configure):
    assert env.config == {}
    configure(a=1)
    assert env.config == {"a": 1}
    configure(a=[1.5, None]).rename(configure(b=2).with_name("old"))
    assert env.config == {}
