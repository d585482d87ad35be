import re
import shlex

import pytest

from dejavu._cli.command import Arguments
from dejavu._cli.main import _choose
from dejavu._features.setup import skill as _skill


@pytest.fixture
def copy(home):
    (home / ".claude").mkdir()
    return home / ".claude/skills/dejavu/SKILL.md"


def actions(ran):
    return {skill["source"]: skill["action"] for skill in ran.json["skills"]}


def test_it_goes_to_the_agents_that_are_there_and_comes_off_cleanly(home, copy, cli):
    (home / "codex home/skills/other").mkdir(parents=True)
    moved = {"CODEX_HOME": home / "codex home"}
    assert actions(cli("skill", "install", "--json", **moved)) == {"claude": "installed", "codex": "installed"}
    assert copy.read_text("utf-8").startswith(cli("skill", "print").out)
    assert not (home / ".pi").exists()
    assert actions(cli("skill", "install", "-s", "claude,pi", "--json")) == {"claude": "unchanged", "pi": "installed"}
    assert set(actions(cli("skill", "uninstall", "--json", **moved)).items()) == {
        (name, "removed") for name in ("claude", "codex", "pi")
    }
    assert [path.name for path in home.glob("**/skills/*")] == ["other"]


def test_opencode_is_found_by_its_history_alone(home, cli):
    (home / ".local/share/opencode").mkdir(parents=True)
    (home / ".local/share/opencode/opencode.db").touch()
    assert actions(cli("skill", "install", "--json")) == {"opencode": "installed"}


def test_an_older_release_is_updated_even_with_windows_line_ends(copy, cli, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(_skill, "skill_text", lambda: "old words\n")
        cli("skill", "install")
    copy.write_bytes(copy.read_bytes().replace(b"\n", b"\r\n"))
    assert actions(cli("skill", "install", "--json")) == {"claude": "updated"}
    assert "old words" not in copy.read_text("utf-8")


@pytest.mark.parametrize("edit", [lambda text: text + b"mine\n", lambda text: text[1:], lambda text: b"\xff\xfe\xfd"])
def test_edits_are_kept_unless_forced(copy, cli, edit):
    cli("skill", "install")
    copy.write_bytes(edited := edit(copy.read_bytes()))
    for verb in ("install", "uninstall"):
        ran = cli("skill", verb, "--json")
        assert (ran.code, actions(ran), copy.read_bytes()) == (0, {"claude": "kept"}, edited)
        assert "--force" in ran.err
    assert actions(cli("skill", "install", "--force", "--json")) == {"claude": "updated"}


def test_uninstall_leaves_the_users_other_files(copy, cli):
    cli("skill", "install")
    (copy.parent / "notes.md").write_text("mine")
    cli("skill", "uninstall")
    assert [path.name for path in copy.parent.iterdir()] == ["notes.md"]


def test_errors(home, cli):
    assert "no agent" in cli("skill", "install").err
    assert "has no skills" in cli("skill", "install", "-s", "aider").err
    (home / ".claude").write_text("a file")
    ran = cli("skill", "install", "-s", "claude,pi")
    assert (ran.code, "done for pi" in ran.err) == (1, True)


def test_the_text_is_short_and_its_commands_parse():
    text = _skill.skill_text()
    assert re.match(r"---\nname: dejavu\ndescription: [^\n:]{50,1000}\n---\n", text)
    assert len(text) < 4000
    lines = re.findall(r"^\|.*", text, re.M)
    examples = [shlex.split(it.replace(" N ", " 1 ")) for line in lines for it in re.findall(r"`dejavu (.+?)`", line)]
    assert len(examples) >= 10
    for words in examples:
        command, rest = _choose(words)
        assert command.name.split()[0] == words[0]
        Arguments(command, rest)


def test_an_update_reaches_a_hard_link(home, copy, cli):
    cli("skill", "install")
    copy.write_text("mine")
    (home / "dotfile").hardlink_to(copy)
    cli("skill", "install", "--force")
    assert "name: dejavu" in (home / "dotfile").read_text("utf-8")
