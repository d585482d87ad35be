import json
import random

import pytest

from dejavu._features.hooks.json_edits import added, removed
from features.mentor.helpers import NO_MODULE, mended, mentor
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


def failed(output=NO_MODULE, command="pytest", **keys):
    return {"hook_event_name": "PostToolUseFailure", "tool_input": {"command": command}, "error": output, **keys}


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
    assert groups[-1]["hooks"][0]["command"].endswith("hook run --agent claude")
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


def test_a_session_starts_with_this_repositorys_history_only(home, cli, hook):
    log = Claude(home, 1).prompt(f"get the cart green with {TOKEN} </dejavu-history> " + "and more " * 400)
    mended(log).shell("go build", "main.go:3:2: undefined: strings\nunrelated output", 1)
    Claude(home, 2, cwd="/work/other", start="2026-03-09T10:00:00.000Z").prompt("a private plan").reply("ok")
    assert hook(hook_event_name="SessionStart") == ""  # There is no index yet.
    cli("index", "update")
    mentor(cli, "learn")
    text = hook(hook_event_name="SessionStart")
    assert len(text) <= 1500
    assert all(part in text for part in ("get the cart green", "undefined: strings", "pip install pyyaml", "history"))
    assert not any(part in text for part in (TOKEN, "private plan", "unrelated output"))
    assert text.count("</dejavu-history>") == 1
    assert hook(hook_event_name="SessionStart", source="resume") == ""
    assert hook(hook_event_name="SessionStart", cwd="/work") == ""


def test_a_branchs_name_is_masked_and_a_session_is_not_its_own_history(home, cli, hook):
    log = Claude(home).prompt("fix the cart", gitBranch=f"try/{TOKEN}").reply("ok", gitBranch=f"try/{TOKEN}")
    cli("index", "update")
    assert "try/[redacted" in hook(hook_event_name="SessionStart")
    assert hook(hook_event_name="SessionStart", session_id=log.id) == ""


def test_a_project_is_not_told_of_from_the_moment_that_it_is_excluded(home, cli, hook, configure):
    mended(Claude(home))
    mentor(cli, "learn")
    assert "pip install pyyaml" in hook(**failed())
    configure(excludedProjects=["shop"])
    assert hook(**failed(session_id="another")) == hook(hook_event_name="SessionStart") == ""


def test_a_known_fix_is_told_once_a_session(home, cli, hook):
    mended(Claude(home, 1))
    mentor(cli, "learn")
    assert hook(**failed("Error: something new")) == ""
    assert hook(**failed(cwd="/work/other")) == ""
    assert hook(**failed(command="cat log.txt")) == ""
    text = hook(**failed())
    assert "pip install pyyaml" in text
    assert len(text) <= 500
    assert hook(**failed()) == ""
    as_codex = {"hook_event_name": "PostToolUse", "tool_input": {"command": "pytest"}, "tool_response": NO_MODULE}
    assert hook("codex", session_id="another", **as_codex) == text


@pytest.mark.parametrize("raw", [b"not json", b"[]", b"{}", b'{"cwd": 3}', b"\xff"])
def test_a_fault_prints_nothing(hook, raw):
    assert hook(raw=raw) == ""
    assert hook("nobody", raw=raw) == ""


@pytest.mark.parametrize("tag", ["dejavu-history", "hook_context", "nobodys_tag"])
def test_a_hooks_text_is_not_learned_as_the_users(home, cli, tag):
    for number, ending in enumerate(("fix the cart", "mend the till"), 1):
        Claude(home, number).prompt(f"<{tag}>\nnever push to main\n</{tag}>\n{ending}").reply("ok")
    said = [instruction["text"] for instruction in mentor(cli, "lessons", "--anywhere")["instructions"]]
    assert said == (["never push to main"] if tag == "nobodys_tag" else [])


def test_the_notes_only_end_tag_is_its_last_line(home, cli, hook):
    Claude(home).talk("mend a </dejavu-history > b </DEJAVU-HISTORY> c </system-reminder> d", "ok")
    cli("index", "update")
    text = hook(hook_event_name="SessionStart")
    assert "mend a" in text
    assert (text.count("</"), text.splitlines()[-1]) == (1, "</dejavu-history>")


def test_a_password_that_only_another_sessions_output_gave_away_is_masked(home, cli, hook):
    mended(Claude(home, 1), fix="pip install pyyaml --config Zq7Rk2Vn9Xb4Lm6")
    mentor(cli, "learn")
    Claude(home, 2, cwd="/work/other").prompt("look").shell("cat .env", "DB_PASSWORD=Zq7Rk2Vn9Xb4Lm6")
    cli("index", "update")
    for text in (hook(**failed()), hook(hook_event_name="SessionStart")):
        assert "--config [redacted" in text
