import json
import random

import pytest

from dejavu._features.hooks.json_edits import added, removed
from features.mentor.helpers import mentor
from stores.claude import Claude

TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
THEIRS = {"hooks": [{"type": "command", "command": "say hello"}]}
SETTINGS = [
    None,
    b"{}",
    b'{"hooks": {}}\n',
    b'{"hooks": {"SessionStart": []}}',
    b'\xef\xbb\xbf{\r\n\t"model": "caf\xc3\xa9"\r\n}\r\n',
    json.dumps({"hooks": {"SessionStart": [THEIRS], "Stop": [THEIRS]}, "env": {"KEY": TOKEN}}, indent=4).encode(),
    json.dumps({"env": {"KEY": TOKEN}}, indent=2).encode(),  # The key is on the line before the change.
]


@pytest.mark.parametrize("before", SETTINGS)
def test_an_install_is_undone_exactly(cli, settings, before):
    if before is not None:
        settings.write_bytes(before)
    assert cli("hook", "install", "--dry-run", "--json").json["hooks"][0]["state"] == "absent"
    ran = cli("hook", "install")
    assert "+" in ran.out
    assert TOKEN not in ran.out
    installed = settings.read_bytes()
    groups = json.loads(installed)["hooks"]["SessionStart"]
    assert groups[:-1] == json.loads(before or "{}").get("hooks", {}).get("SessionStart", [])
    handler = groups[-1]["hooks"][0]
    assert " ".join([handler["command"], *handler.get("args", [])]).endswith("hook run --agent claude")
    cli("hook", "install")
    assert settings.read_bytes() == installed
    assert cli("hook", "--json").json["hooks"][0]["state"] == "installed"
    cli("hook", "uninstall")
    assert (settings.read_bytes() if settings.exists() else None) == before


def test_an_uninstall_keeps_what_was_added_since(cli, settings):
    cli("hook", "install")
    document = json.loads(settings.read_text())
    document["hooks"]["SessionStart"].append(THEIRS)
    settings.write_text(json.dumps({**document, "model": "other"}))
    cli("hook", "uninstall")
    assert json.loads(settings.read_text()) == {"hooks": {"SessionStart": [THEIRS]}, "model": "other"}


@pytest.mark.parametrize(
    "text", [b"{broken", b"[]", b'{"hooks": []}', b'{"hooks": {"Stop": 3}}', "{}".encode("utf-16")]
)
def test_settings_that_cannot_be_parsed_are_named_and_left_alone(cli, home, settings, text):
    settings.write_bytes(text)
    (home / ".codex").mkdir()
    ran = cli("hook", "install")
    assert (ran.code, settings.read_bytes()) == (1, text)
    assert f"{settings} was left alone" in ran.err
    assert "trust" in ran.out


def test_any_addition_to_json_is_removed_exactly():
    chance = random.Random(1)
    for _ in range(200):
        items = [chance.choice([1, "a, ]", {"b": []}, None]) for _ in range(chance.randrange(3))]
        text = json.dumps({"x": "}", "list": items}, indent=chance.choice([None, 2, "\t"]))
        longer = added(text, ["list"], None, {"new": [1]})
        assert json.loads(longer)["list"] == [*items, {"new": [1]}]
        assert removed(longer, ["list", len(items)]) == text


@pytest.mark.parametrize("raw", [b"not json", b"[]", b"{}", b'{"cwd": 3}', b"\xff"])
def test_a_fault_prints_nothing(hook, raw):
    assert hook(raw=raw) == ""
    assert hook("nobody", raw=raw) == ""


@pytest.mark.parametrize("tag", ["dejavu-history", "hook_context", "system-instruction"])
def test_a_hooks_text_is_not_learned_as_the_users(home, cli, tag):
    Claude(home).prompt(f"<{tag}>\nnever push to main\n</{tag}>\nfrom now on use tabs").reply("ok")
    said = [instruction["text"] for instruction in mentor(cli, "lessons", "--anywhere")["instructions"]]
    assert said == ["from now on use tabs"]
