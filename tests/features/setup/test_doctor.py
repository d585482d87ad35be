import json
from pathlib import Path

import pytest

from dejavu._features.setup.doctor import NOTE_VECTORS, SESSION_VECTORS, WHOLE_GRAPH
from stores.claude import Claude
from stores.codex import Codex


def store(report, source):
    return next(it for it in report["stores"] if it["source"] == source)


def test_each_store_with_what_was_read_and_what_was_not(home, cli):
    log = Claude(home).prompt("private").raw(b"{torn\n").reply("ok")
    Claude(home, subagent="x").talk("task", "done")
    Codex(home, 2).talk("a", "b")
    report = cli("doctor", "--json").json
    claude = store(report, "claude")
    assert (claude["sessions"], claude["subagents"], report["ok"]) == (1, 1, True)
    assert [(it["path"], it["error"]) for it in claude["problems"]] == [(str(log), "1 unreadable record skipped")]
    assert (store(report, "codex")["problems"], store(report, "pi")["exists"]) == ([], False)

    (home / ".hermes").mkdir()
    (home / ".hermes/state.db").write_text("something else " * 100)
    ran = cli("doctor")
    report = cli("doctor", "--json").json
    assert (ran.code, report["ok"]) == (0, False)
    assert "damaged" in store(report, "hermes")["problems"][0]["remedy"]
    assert all(text in ran.out for text in ("✓ codex", "✗ hermes", "not installed for Claude Code, Codex"))
    assert "private" not in ran.out + json.dumps(report)


@pytest.mark.parametrize(
    ("settings", "days"),
    [
        (None, "30"),
        (b'{"cleanupPeriodDays": 7}', "7"),
        ('{"cleanupPeriodDays": 14}\r\n'.encode("utf-16"), "14"),
        (b'{"cleanupPeriodDays": "long"}', "30"),
        (b"{broken", "30"),
        (b'{"cleanupPeriodDays": 3650}', None),
    ],
)
def test_claude_codes_clean_up_is_pointed_out(home, cli, settings, days):
    Claude(home, root="moved").talk("a", "b")
    if settings:
        (home / "moved/settings.json").write_bytes(settings)
    advice = [
        it for it in cli("doctor", "--json", CLAUDE_CONFIG_DIR="moved").json["advice"] if "cleanupPeriodDays" in it
    ]
    assert len(advice) == bool(days)
    assert all(f" {days} days" in it and str(home / "moved" / "settings.json") in it for it in advice)


@pytest.mark.parametrize("config", ["{broken", '{"resumeFlags": 3}', '{"excludedProjects": [broken'])
def test_it_works_when_the_config_is_what_is_broken(home, cli, config):
    Claude(home).talk("a", "b")
    (home / ".config/dejavu").mkdir(parents=True)
    (home / ".config/dejavu/config.json").write_text(config)
    report = cli("doctor", "--json").json
    (problem,) = report["problems"]
    assert ("config.json" in problem, report["ok"], cli("doctor").code) == (True, False, 0)


def test_a_foreign_index_and_no_history(home, cli):
    assert "No history was found" in cli("doctor").out
    Claude(home).talk("a", "b")
    (home / "notes.txt").write_text("mine")
    report = cli("doctor", "--db", "notes.txt", "--json").json
    assert ("not a dejavu index" in report["problems"][0], store(report, "claude")["sessions"]) == (True, 1)


@pytest.mark.parametrize("store", [WHOLE_GRAPH, NOTE_VECTORS, SESSION_VECTORS], ids=lambda store: store.file_name)
@pytest.mark.parametrize("start", [0, 4096], ids=["header", "page"])
def test_a_damaged_store_of_ours_is_named_and_left(env, cli, store, start):
    with store.write(env):
        pass
    assert cli("doctor", "--json").json["ok"]
    path = Path(store.path(env))
    data = path.read_bytes()
    path.write_bytes(damaged := data[:start] + b"?" * 4096 + data[start + 4096 :])
    report = cli("doctor", "--json").json
    assert (report["ok"], [store.file_name in it for it in report["problems"]]) == (False, [True])
    assert path.read_bytes() == damaged
