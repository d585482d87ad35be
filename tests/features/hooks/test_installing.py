"""Each agent's settings: their comments, their shell, their switches, and what an earlier release left there."""

import json
import os
import random
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from dejavu._base.text.comments import without_comments
from dejavu._features.hooks.json_edits import added, removed
from dejavu._sources import hooks as protocol
from dejavu._sources.agents.claude import hooks as claude_hooks
from dejavu._sources.agents.codex.hooks import CodexHooks

FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
WINDOWS_PYTHON = "C:\\Users\\O'Neil $x\\python.exe"
COMMENTED = [
    '// Mine.\n{\n  "ui": {"theme": "a//b"} // Dark, with a " and a }. \n}\n',
    '\ufeff{ /* "hooks": {\r\n } */\r\n\t"hooks": { // None yet.\r\n\t}\r\n}',
    '{"hooks": {"enabled": true, "disabled": ["x"], "AfterTool": [ /* , */ ] /* a */ // b\n}}',
]


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def parsed(text):
    return json.loads(without_comments(text).lstrip("\ufeff"))


def report(cli, verb, agent):
    [hook] = cli("hook", verb, "-s", agent, "--json").json["hooks"]
    return hook


def act_as(monkeypatch, platform):
    for module in (protocol, claude_hooks):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform=platform))


@pytest.mark.parametrize("before", COMMENTED)
def test_geminis_comments_stay_where_they_are(home, cli, before):
    file = put(home / FILES["gemini"], before)
    assert report(cli, "install", "gemini")["state"] == "installed"
    text = file.read_bytes().decode()
    [group] = parsed(text)["hooks"]["AfterTool"]
    assert (group["matcher"], group["hooks"][0]["timeout"]) == ("run_shell_command", 5000)
    assert ('"a//b"}, // Dark' in text) == ("Dark" in before)
    cli("hook", "uninstall")
    assert file.read_bytes().decode() == before


def test_a_comment_among_our_entries_outlives_them(home, cli):
    cli("hook", "install", "-s", "gemini")
    file = home / FILES["gemini"]
    put(file, file.read_text().replace('"AfterTool": [', '"AfterTool": [ // Try mine here.'))
    assert report(cli, "uninstall", "gemini")["state"] == "absent"
    assert "// Try mine here." in file.read_text()
    assert parsed(file.read_text()) == {"hooks": {"AfterTool": []}}


def test_edits_of_json_keep_every_comment():
    chance = random.Random(1)
    for _ in range(500):
        items = list(range(chance.randrange(4)))
        tokens = ["[", *" , ".join(map(str, items)).split(), "]"]
        text = "".join(it + chance.choice(["", " ", "\n", " // ,] \n", "//\r\n  ", "/* ,\n */"]) for it in tokens)
        longer = added(text, [], None, {"new": 1})
        assert parsed(longer) == [*items, {"new": 1}]
        assert removed(longer, [len(items)]) == text
        for at in items:
            shorter = removed(text, [at])
            assert (parsed(shorter), shorter.count("/")) == (items[:at] + items[at + 1 :], text.count("/"))


@pytest.mark.parametrize(("data", "cause"), [(b"{} // Mine.", "comments"), ("{}".encode("utf-16"), "UTF-8")])
def test_the_cause_is_named_when_settings_are_left_alone(cli, settings, data, cause):
    settings.write_bytes(data)
    assert cause in report(cli, "install", "claude")["error"]
    assert settings.read_bytes() == data


def test_agents_are_found_by_their_own_files(home, cli):
    for folder in (".gemini/antigravity", ".config/opencode", ".config/kilo"):
        (home / folder).mkdir(parents=True)
    assert [hook["source"] for hook in cli("hook", "install", "--json").json["hooks"]] == ["opencode"]
    assert "windowsHide: true" in (plugin := home / ".config/opencode/plugins/dejavu.js").read_text()
    (home / ".gemini/tmp").mkdir()
    assert [hook["source"] for hook in cli("hook", "uninstall", "--json").json["hooks"]] == ["opencode", "gemini"]
    assert not plugin.exists()


@pytest.mark.parametrize("agent", FILES)
def test_on_windows_no_command_is_quoted_for_a_posix_shell(home, cli, monkeypatch, agent):
    monkeypatch.setattr(sys, "executable", WINDOWS_PYTHON)
    if agent == "codex":  # As a release left it.
        act_as(monkeypatch, "linux")
        cli("hook", "install", "-s", agent)
    act_as(monkeypatch, "win32")
    cli("hook", "install", "-s", agent)
    [[group], *_] = json.loads((home / FILES[agent]).read_text())["hooks"].values()
    [handler] = group["hooks"]
    words = f"-P -m dejavu hook run --agent {agent}"
    if agent == "claude":
        assert (handler["command"], handler["args"]) == (WINDOWS_PYTHON, words.split())
    else:
        assert handler["command"] == f"& 'C:\\Users\\O''Neil $x\\python.exe' {words}"
    assert report(cli, "status", agent)["state"] == "installed"
    cli("hook", "uninstall", "-s", agent)
    assert not (home / FILES[agent]).exists()


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
def test_powershell_runs_the_command_and_hands_it_the_call(home, monkeypatch):
    script = put(home / "it's $my env" / "echo.py", "import sys; print(sys.stdin.buffer.read().hex(), *sys.argv[1:])")
    act_as(monkeypatch, "win32")
    command = CodexHooks("").handler([sys.executable, "-P", str(script), "--agent", "codex"], 5)["command"]
    variables = os.environ | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    call = '{"cwd": "café"}'.encode()
    done = subprocess.run(["pwsh", "-NoProfile", "-Command", command], input=call, env=variables, capture_output=True)
    assert done.stdout.decode().split() == [call.hex(), "--agent", "codex"]


def test_an_upgrade_adds_the_event_that_was_missing(cli, settings):
    cli("hook", "install")
    document = json.loads(settings.read_text())
    document["hooks"]["PostToolUse"] = []
    document["hooks"]["PostToolUseFailure"][0]["matcher"] = "Bash"
    settings.write_text(json.dumps(document))
    assert report(cli, "status", "claude")["state"] == "outdated"
    cli("hook", "install")
    hooks = json.loads(settings.read_text())["hooks"]
    matchers = [group["matcher"] for group in hooks["PostToolUse"] + hooks["PostToolUseFailure"]]
    assert matchers == ["Bash|PowerShell"] * 2
    cli("hook", "uninstall")
    assert json.loads(settings.read_text()) == {"hooks": {"PostToolUse": []}}


@pytest.mark.parametrize(
    ("agent", "name", "text", "remedy"),
    [
        ("claude", FILES["claude"], '{"disableAllHooks": true}', "disableAllHooks"),
        ("gemini", FILES["gemini"], '{"hooksConfig": {"enabled": false}} // Off.', "hooksConfig"),
        ("gemini", FILES["gemini"], '{"hooksConfig": {"disabled": ["dejavu"]}}', "/hooks enable dejavu"),
        ("codex", ".codex/config.toml", "\ufeff[features]\r\nhooks = false\r\n", "hooks = false"),
        ("codex", ".codex/config.toml", "[hooks.state.'FILE:session_start:0:0']\nenabled = false", "/hooks"),
    ],
)
def test_status_knows_that_hooks_are_disabled(home, cli, agent, name, text, remedy):
    put(home / name, text.replace("FILE", str(home / FILES[agent])))
    assert "inactive" not in report(cli, "status", agent)
    hook = report(cli, "install", agent)
    assert (hook["state"], hook["inactive"]) == ("installed", "disabled")
    assert remedy in hook["advice"]
    assert "need review" not in hook["advice"]
    assert "installed, but disabled" in cli("hook", "status").out


def test_status_knows_what_codex_trusts(home, cli, monkeypatch):
    act_as(monkeypatch, "linux")
    monkeypatch.setattr(sys, "executable", "/opt/python")
    assert report(cli, "install", "codex")["inactive"] == "untrusted"
    hashes = {  # By the rule of Codex 0.177.4, which `tests/agents/check_hooks.py` tries.
        "session_start": "1557bb336450d8a771a8a589878679cfad2cbfd21d5b65666920d68c82154fdb",
        "post_tool_use": "282404e00ef28cafc501bcfec4e199078d7376a44bb81f2335e620738e02169b",
        "stop": "ff4031ce29dde9ac139912e60abf35cfa635147fa361082b5ee6b16178f83c3c",
    }
    file = home / FILES["codex"]
    notes = [f"[hooks.state.'{file}:{event}:0:0']\ntrusted_hash = 'sha256:{it}'\n" for event, it in hashes.items()]
    config = put(home / ".codex/config.toml", notes[0])
    assert "need review" in report(cli, "status", "codex")["advice"]
    put(config, "".join(notes))
    assert report(cli, "status", "codex") == {"source": "codex", "path": str(file), "state": "installed"}
    monkeypatch.setattr(sys, "executable", "/moved/python")
    assert report(cli, "install", "codex")["inactive"] == "untrusted"
    put(config, "[broken")
    assert "config.toml" in report(cli, "status", "codex")["advice"]
