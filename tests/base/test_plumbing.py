import json
import os
import sys

import pytest

from dejavu._base.environment import Environment
from dejavu._base.text.jsontext import compact
from dejavu._base.text.plainfile import decode_plain
from stores.claude import Claude

DATA_FOLDER = {"darwin": "Library/Application Support", "win32": "AppData/Local"}.get(sys.platform, ".local/share")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["Ask Müller about the café.\n", "| `a` | … | – |\n|---|---|---|\n" * 40])
def test_a_note_reads_the_same_however_it_was_saved(text, encoding):
    assert decode_plain(text.replace("\n", "\r\n").encode(encoding)) == text


def test_json_has_no_infinity():
    assert compact({"é": [json.loads("1e999"), "Infinity", 1.5]}) == '{"é":[null,"Infinity",1.5]}'


def test_a_config_in_a_legacy_encoding_is_named(cli, configure):
    configure().write_bytes('{"excludedProjects": ["café"]}'.encode("cp1252"))
    ran = cli("search", "fig")
    assert ran.code == 1
    assert "save it as UTF-8" in ran.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_a_broken_config_stops_a_search_only_if_it_mentions_exclusions(home, cli, configure, encoding):
    Claude(home).talk("a fig")
    configure().write_bytes('// café\r\n{"excludedProjects": ["diary"]}'.encode(encoding))
    ran = cli("search", "fig")
    assert (ran.code, ran.out) == (1, "")
    assert "config.json is not" in ran.err
    configure().write_bytes('// café\r\n{"homes": []}'.encode(encoding))
    assert "a fig" in cli("search", "fig").out


def test_the_data_folder_follows_the_callers_variables_and_not_the_process(home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "process"))
    before = dict(os.environ)
    for name in ("one", "two"):
        env = Environment({"HOME": str(home / name)})
        assert env.data_folder == str(home / name / DATA_FOLDER / "dejavu")
    assert Environment().data_folder == str(home / "process/dejavu")
    assert os.environ == before


@pytest.mark.parametrize(
    ("platform", "variables", "folder"),
    [
        ("linux", {}, ".local/share"),
        ("darwin", {}, "Library/Application Support"),
        ("win32", {}, "AppData/Local"),
        ("win32", {"LOCALAPPDATA": "~/local"}, "local"),
        ("win32", {"LOCALAPPDATA": "~/local", "XDG_DATA_HOME": "~/data"}, "data"),
        ("darwin", {"XDG_DATA_HOME": "~/data"}, "data"),
    ],
)
def test_the_data_folder_is_where_the_manual_says(home, monkeypatch, platform, variables, folder):
    env = Environment({"HOME": str(home), **variables})
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        found = env.data_folder
    assert found == str(home / folder / "dejavu")


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has two homes")
def test_agents_live_in_the_profile_and_our_config_stays_in_home(home):
    env = Environment({"HOME": str(home / "drive"), "USERPROFILE": str(home)})
    assert env.home == str(home)
    assert env.config_path == str(home / "drive/.config/dejavu/config.json")
