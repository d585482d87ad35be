import json
import os
import stat
import sys
from pathlib import Path

import pytest

from dejavu._base.environment import Environment
from dejavu._features.scrub.backups import only_scrub
from features.scrub.traces import AGENTS, SECRET, agents_files, events, files, holding, leaky, records, unnamed
from stores import agy, aider, copilot, cursor, gemini, hermes, openclaw, opencode
from stores.claude import Claude
from stores.log import session_id
from stores.pi import Pi
from stores.writing import execute, write_lines, write_text

posix = pytest.mark.skipif(sys.platform == "win32", reason="modes and links are POSIX's")


def test_the_report_in_json_and_text(home, cli):
    log = Pi(home).prompt(f"one\n{SECRET}\ntwo").shell("ls", "a.py")
    dry = cli("scrub", log, "--drop", "1", "--pattern", f" {SECRET.upper()} ", "--dry-run", "--json").json
    assert dry == {
        "path": str(log), "source": "pi", "dryRun": True, "backup": None, "droppedEvents": [1, 2], "patternLines": 1,
        "changedRecords": 3, "changedFiles": [str(log)], "removedMarks": 0, "remaining": [],
    }  # fmt: skip
    assert list(files(home)) == [log.path]

    ran = cli("scrub", log, "--drop", "1", "--pattern", SECRET)

    (backup,) = log.path.parent.glob("*.jsonl.bak-*")
    assert ran.out.split("\n")[:4] == [
        f"Changed 3 records in pi transcript {log}", "Redacted events: #1, #2", "Pattern lines removed: 1",
        f"Backup: {backup}",
    ]  # fmt: skip
    assert "it is a backup" in ran.out and "still holds the old text" in ran.err and SECRET not in ran.out + ran.err
    assert [it.body for it in events(log)] == ["one\ntwo", '{"command":"[redacted]"}', "[redacted]"]


def test_nothing_to_change_is_success_and_makes_no_backup(home, cli):
    log = Pi(home).prompt("hello")
    before = agents_files(home)
    result = cli("scrub", log, "--pattern", "absent", "--json").json
    assert (result["changedRecords"], result["backup"], result["changedFiles"]) == (0, None, [])
    assert agents_files(home) == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "say what to remove"),
        (["--pattern", "  "], "say what to remove"),
        (["--pattern", "a\nb"], "within one line"),
        (["--drop", "1-"], "not an event number"),
        (["--drop", "1,,2"], "not an event number"),
        (["--drop", "3-1"], "runs backwards"),
        (["--drop", "0-10000000"], "wider than"),
        (["--drop", "0", "--drop", "5-9"], "no event #7: its events are #0 to #6"),
        (["--drop", "0", "--placeholder", " "], "cannot be blank"),
        (["--drop", "0", "--placeholder", "\udcff"], "not valid UTF-8"),
        (["--pattern", "\udcff"], "not valid UTF-8"),
        (["--pattern", SECRET, "--placeholder", f"was {SECRET}"], "put the text back"),
        (["--all", "--pattern", "x"], "unexpected argument"),
        (["--restore", "x", "--drop", "1"], "cannot be combined"),
    ],
)
def test_bad_input_changes_nothing(home, cli, words, message):
    locator = leaky(home, "claude")
    before = files(home)
    ran = cli("scrub", locator, *words)
    assert (ran.code, ran.out) == (1, "") and message in ran.err
    assert files(home) == before


def test_untouched_lines_stay_byte_for_byte(home, cli):
    odd = [
        b'\xef\xbb\xbf{"type" :"session", "id":"s", "cwd":"/w"}\r\n',
        b"\n",
        b'{"type":"label","x":"\\u00e9 \xff"}\n',
    ]
    changed = b'{"type":"custom","n":1e-7,"big":1E400,"half":"\\ud83d","data":{"say":"%s"}}\r\n' % SECRET.encode()
    log = Pi(home)
    log.path.write_bytes(b"".join([*odd, changed, b'{"type":"label" }']))
    assert cli("scrub", log, "--pattern", SECRET).code == 0
    assert log.path.read_bytes() == b"".join(
        [*odd, changed.replace(SECRET.encode(), b"[redacted]"), b'{"type":"label" }']
    )


def test_a_broken_line_stops_one_session_and_is_left_and_named_by_all(home, cli):
    log = Pi(home).prompt(SECRET).raw(torn := b'{"type":"message","text":"%s' % SECRET.encode())
    before = log.path.read_bytes()
    assert "not JSON" in cli("scrub", log, "--pattern", SECRET, "--dry-run").err
    ran = cli("scrub", log, "--pattern", SECRET)
    assert ran.code == 1 and "line 3" in ran.err and log.path.read_bytes() == before

    result = cli("scrub", "--all", "--pattern", SECRET, "--yes", "--no-backup", "--json").json

    assert events(log)[0].text == "[redacted]" and log.path.read_bytes().endswith(torn)
    assert [(it["path"], "not JSON" in it["reason"]) for it in result["remaining"]] == [(str(log), True)]


def test_keys_and_numbers_in_a_tools_input_are_content(home, cli):
    log = Claude(home).tool("Env", {f"a {SECRET}": "1", "keep": 2, f"b {SECRET}": "3", "id": SECRET, "pin": 480913})
    result = cli("scrub", log, "--pattern", SECRET, "--pattern", "480913", "--json").json
    assert list(events(log)[0].input.items()) == [
        ("[redacted]", "1"), ("keep", 2), ("[redacted]-2", "3"), ("id", "[redacted]"), ("pin", "[redacted]"),
    ]  # fmt: skip
    assert result["patternLines"] == 4


def test_text_in_an_id_stays_and_is_named(home, cli):
    log = Claude(home).prompt(f"see {session_id(1)}").reply("ok")
    result = cli("scrub", log, "--pattern", session_id(1), "--no-backup", "--json").json
    assert [it.text for it in events(log)] == ["[redacted]", "ok"]
    assert {record["sessionId"] for record in records(log)} == {session_id(1)}
    assert [(it["path"], "structure" in it["reason"]) for it in result["remaining"]] == [(str(log), True)]


@posix
def test_modes_times_and_links_stay_and_backups_are_private(home, env, cli):
    log = Claude(home).prompt(SECRET)
    write_lines(home / ".claude/history.jsonl", [{"display": SECRET, "sessionId": log.id}])
    real = log.path.rename(home / "elsewhere.jsonl")
    log.path.symlink_to(real)
    real.chmod(0o640)
    os.utime(real, (1e9, 1e9))

    result = cli("scrub", log, "--pattern", SECRET, "--json").json

    assert log.path.is_symlink() and SECRET not in real.read_text()
    assert (stat.S_IMODE(real.stat().st_mode), real.stat().st_mtime) == (0o640, 1e9)
    ours = [Path(result["backup"]), *Path(env.data_folder).rglob("*")]
    assert len(ours) > 4 and {stat.S_IMODE(it.stat().st_mode) for it in ours} == {0o600, 0o700}


@posix
def test_the_index_and_an_export_are_private_too(home, cli):
    log = Claude(home).prompt(SECRET)
    assert cli("export", log.id, "--format", "md", "--output", home / "out.md").code == 0
    ours = [home / "out.md", home / ".cache/dejavu", *(home / ".cache/dejavu").iterdir()]
    assert {stat.S_IMODE(it.stat().st_mode) for it in ours} == {0o600, 0o700}


@posix
def test_a_hard_link_is_named(home, cli):
    log = Pi(home).prompt(SECRET)
    os.link(log, home / "other-name")
    assert (
        "hard links" in cli("scrub", log, "--pattern", SECRET, "--no-backup", "--json").json["remaining"][0]["reason"]
    )


def test_a_second_backup_in_the_same_second_overwrites_nothing_and_they_restore_in_turn(home, capsys, cli):
    from dejavu._cli.main import main

    log = Pi(home).prompt("alpha one").reply("beta two")
    original = log.path.read_bytes()
    for word in ("alpha", "beta"):
        assert main(["scrub", str(log), "--pattern", word], Environment(clock=lambda: 1000)) == 0
    first, second = (f"{log}.bak-{second}" for second in (1000, 1001))
    assert Path(first).read_bytes() == original
    assert "restore that one first" in cli("scrub", "--restore", first).err
    assert cli("scrub", "--restore", second).code == cli("scrub", "--restore", first).code == 0
    assert log.path.read_bytes() == original
    assert cli("scrub", "--restore", first, "--json").json["changedFiles"] == []


def test_restore_refuses_to_discard_turns_and_keeps_other_sessions_prompts(home, cli):
    log = Claude(home).prompt(SECRET)
    history = Path(write_lines(home / ".claude/history.jsonl", [{"display": SECRET, "sessionId": log.id}]))
    old_history = history.read_bytes()
    backup = cli("scrub", log, "--pattern", SECRET, "--json").json["backup"]
    scrubbed = log.path.read_bytes()
    history.write_bytes(history.read_bytes() + b'{"display":"later"}\n')
    log.reply("a new turn")
    before = agents_files(home)

    ran = cli("scrub", "--restore", backup)
    assert ran.code == 1 and "added after the scrub" in ran.err and agents_files(home) == before

    log.path.write_bytes(scrubbed)
    assert len(cli("scrub", "--restore", backup, "--dry-run", "--json").json["changedFiles"]) == 2
    assert log.path.read_bytes() == scrubbed
    assert cli("scrub", "--restore", backup).code == 0
    assert history.read_bytes() == old_history + b'{"display":"later"}\n'
    assert cli("search", SECRET, "--json").json["matches"]


def test_restoring_a_database_keeps_what_was_added_and_refuses_a_changed_row(home, cli):
    locator = leaky(home, "opencode")
    backup = cli("scrub", locator, "--pattern", SECRET, "--json").json["backup"]
    assert backup.startswith(f"{opencode.database_path(home)}.bak-")
    later = opencode.write_session(home, "ses_later", [("user", "added since")])
    assert cli("scrub", "--restore", backup).code == 0
    assert SECRET in events(locator)[0].text and events(later)[0].text == "added since"

    backup = cli("scrub", locator, "--pattern", SECRET, "--json").json["backup"]
    execute(opencode.database_path(home), "UPDATE part SET data = replace(data, 'Thanks', 'Edited')")
    assert "changed after the scrub" in cli("scrub", "--restore", backup).err
    assert not [it for it in events(locator) if SECRET in it.body]


def test_a_backup_of_format_1_restores_and_a_newer_or_damaged_one_is_refused(home, cli):
    log = Pi(home)
    log.path.write_bytes(b"{}\n")
    folder = home / "moved-backup"
    digest = "ca3d163bab055381827226140568f3bef7eaac187cebd76878e0b63e9e442356"
    entry = {"path": str(log), "copy": "1-a.jsonl", "size": 3, "sha256": digest, "shared": False, "locks": []}
    manifest = {"format": 1, "backup": str(folder), "sessions": [str(log)], "files": [entry], "databases": []}
    write_lines(folder / "1-a.jsonl", [{"old": 1}])
    for changed, message in [
        ({"format": 2}, "newer dejavu"),
        ({"files": [{"copy": "x"}]}, "damaged"),
        ({"files": 1}, "cannot read"),
    ]:
        (folder / "manifest.json").write_text(json.dumps(manifest | changed))
        assert message in cli("scrub", "--restore", folder).err
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert cli("scrub", "--restore", folder).code == 0 and records(log) == [{"old": 1}]
    assert "no such backup" in cli("scrub", "--restore", "nothing").err
    assert "no record of the scrub" in cli("scrub", "--restore", write_lines(f"{log}.bak-5", [{}])).err


def test_all_needs_yes_reaches_every_agent_and_names_those_it_refuses(home, cli):
    for number, agent in enumerate(AGENTS):
        leaky(home, agent, number)
    refused = [it.write_session(home, session_id(20), [("user", SECRET)]) for it in (hermes, openclaw, agy)]
    for locator in refused:
        ran = cli("scrub", locator, "--pattern", SECRET)
        assert ran.code == 1 and "cannot be scrubbed: it" in ran.err
    before = agents_files(home)
    unconfirmed = cli("scrub", "--all", "--pattern", SECRET, "--json")
    assert unconfirmed.json["dryRun"] and "--yes" in unconfirmed.err and agents_files(home) == before

    result = cli("scrub", "--all", "--pattern", SECRET, "--yes", "--no-backup", "--json").json

    left = {str(hermes.database_path(home)), str(openclaw.database_path(home)), refused[2]}
    assert left <= holding(home) == {entry["path"] for entry in result["remaining"]}
    assert all(".gemini" in path for path in holding(home) - left)
    assert (result["path"], result["source"], result["remaining"]) == (None, None, unconfirmed.json["remaining"])


@pytest.mark.parametrize("agent", AGENTS)
def test_another_session_is_left_alone_and_named(home, cli, agent):
    ours, other = leaky(home, agent, 1), leaky(home, agent, 2)
    said = [it.body for it in events(other)]
    for words in (["--drop", "0"], ["--pattern", SECRET]):
        result = cli("scrub", ours, *words, "--no-backup", "--json").json
        assert result["remaining"] and [it.body for it in events(other)] == said
    assert not unnamed(home, result) and all("another session" in it["reason"] for it in result["remaining"])


def test_a_transcript_copied_out_of_its_store_is_scrubbed_alone(home, cli):
    original = Path(leaky(home, "claude"))
    (copy := home / original.name).write_bytes(original.read_bytes())
    neighbours = [write_lines(home / name, [{"display": SECRET}]) for name in ("notes.jsonl", "../history.jsonl")]
    result = cli("scrub", copy, "--pattern", SECRET, "--no-backup", "--json").json
    assert result["changedFiles"] == [str(copy)] and [it["path"] for it in result["remaining"]] == [str(original)]
    assert all(SECRET in Path(path).read_text() for path in neighbours)


def test_only_one_scrub_runs_at_a_time(home, env, cli):
    log = Pi(home).prompt(SECRET)
    with only_scrub(env):
        assert "another scrub is running" in cli("scrub", log, "--pattern", SECRET).err
    assert SECRET in log.path.read_text()


@pytest.mark.parametrize("agent", ["pi", "opencode"])
@pytest.mark.parametrize("left", [b"", b"shredded" * 500])
def test_a_backup_that_was_emptied_or_shredded_is_not_restored(home, cli, agent, left):
    backup = cli("scrub", leaky(home, agent), "--pattern", SECRET, "--json").json["backup"]
    Path(backup).write_bytes(left)
    before = agents_files(home)
    ran = cli("scrub", "--restore", backup)
    assert ran.code == 1 and "Nothing was changed" in ran.err and agents_files(home) == before


def test_a_file_that_its_agent_has_cleaned_up_is_named_and_the_others_are_restored(home, cli):
    kept, deleted = leaky(home, "pi", 1), leaky(home, "pi", 2)
    backup = cli("scrub", "--all", "--pattern", SECRET, "--yes", "--json").json["backup"]
    os.remove(deleted)
    ran = cli("scrub", "--restore", backup, "--json")
    assert ran.json["changedFiles"] == [kept] and deleted in ran.err and not os.path.exists(deleted)


def test_the_side_files_of_agents_that_are_never_edited_are_named(home, cli):
    turns = [("user", "hello"), ("assistant", "hi")]
    for agent in (copilot, cursor, gemini):
        agent.write_session(home, session_id(1), turns)
    aider.write_session(home, turns, cwd=home)
    (project,) = (home / ".gemini/tmp").iterdir()
    sides = [
        home / f".copilot/session-state/{session_id(1)}/checkpoints/001.md",
        home / ".copilot/session-store.db",
        home / f".cursor/chats/ab12/{session_id(2)}/store.db",
        project / f"tool-outputs/session-{session_id(1)}/shell.txt",
        home / ".openclaw/agents/main/sessions/sessions.json",
        home / ".aider.input.history",
    ]
    paths = {write_text(path, SECRET) for path in sides}
    before = agents_files(home)
    result = cli("scrub", "--all", "--pattern", SECRET, "--yes", "--json").json
    assert {it["path"] for it in result["remaining"]} == paths and agents_files(home) == before
