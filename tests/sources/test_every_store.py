"""What must hold for each layout that has a builder, whichever agent writes it."""

import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import dejavu
from dejavu._base.errors import UnreadableError
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._sources.database import split_locator
from sources.reading import CHAT, find, read, resume, search, speech, stamps
from stores import (
    agy,
    aider,
    cline,
    copilot,
    crush,
    cursor,
    deepseek,
    droid,
    gemini,
    goose,
    grok,
    hermes,
    kilo,
    kimi,
    openclaw,
    opencode,
    qwen,
    vibe,
    vscode,
)
from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Omp, Pi
from stores.writing import CWD, database, write_json, write_text

ID = "aaaaaaaa-0000-4000-8000-000000000000"
IN_FILES = {
    "droid": droid.write_session,
    "openclaw files": openclaw.write_older_session,
    "agy": agy.write_session,
    "gemini": gemini.write_session,
    "copilot": copilot.write_session,
    "cursor": cursor.write_session,
    "qwen": qwen.write_session,
    "deepseek plain": deepseek.write_plain_session,
    "kimi": kimi.write_session,
    "grok": grok.write_session,
    "vibe logs": vibe.write_older_session,
}
IN_DATABASES = {
    "opencode 1": opencode.write_session,
    "opencode 2": opencode.write_v2_session,
    "openclaw": openclaw.write_session,
    "hermes": hermes.write_session,
    "kilo": kilo.write_session,
    "goose": goose.write_session,
    "crush": crush.write_session,
}
IN_DOCUMENTS = {"cline": cline.write_session, "vscode": vscode.write_session}
LAYOUTS = {
    **IN_FILES,
    **IN_DATABASES,
    **IN_DOCUMENTS,
    "opencode files": opencode.write_stored_session,
    "vscode log": vscode.write_log,
    "cursor editor": cursor.write_editor_chat,
    "deepseek": deepseek.write_session,
    "vibe": vibe.write_session,
}


def each(layouts):
    return pytest.mark.parametrize("write", layouts.values(), ids=layouts)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and ".cache" not in path.parts}


@each(LAYOUTS)
def test_a_session_is_found_and_read_without_a_write_to_its_store(home, write):
    locator = write(home, ID, CHAT, title="Cold kettle")
    before = contents(home)
    [hit] = find(home, "unplugged")
    assert (hit["path"], hit["id"], hit["title"], hit["project"]) == (locator, ID, "Cold kettle", CWD)
    transcript = read(home, hit["address"])
    assert (speech(transcript), transcript.session.size > 0) == (CHAT, True)
    assert contents(home) == before


@each(LAYOUTS)
def test_the_index_follows_new_turns_and_titles(home, write):
    write(home, ID, CHAT, title="Before")
    assert search(home, "teapot") == []
    locator = write(home, ID, [*CHAT, ("user", "Use the teapot")], title="Before")
    assert search(home, "teapot") == search(home, "kettle") == [locator]
    write(home, ID, [*CHAT, ("user", "Use the teapot"), ("assistant", "Yes")], title="Descaling advice")
    assert find(home, "teapot")[0]["title"] == "Descaling advice"


def _configure(home, **settings):
    write_json(home / ".config/dejavu/config.json", settings)


@each(LAYOUTS)
def test_an_excluded_project_is_neither_found_nor_archived(home, cli, write):
    write(home, ID, CHAT)
    assert find(home, "kettle")
    _configure(home, excludedProjects=[CWD])
    assert find(home, "kettle") == []
    cli("archive", "save")
    assert list(home.rglob("*.tar.zst")) == []


@each(LAYOUTS)
def test_a_session_in_an_extra_home_has_its_label(home, write):
    locator = write(home / "laptop", ID, CHAT)
    _configure(home, homes=[{"label": "laptop", "path": "~/laptop"}])
    assert [(hit["path"], hit["home"]) for hit in find(home, "kettle")] == [(locator, "laptop")]


def _assert_read_normally(home, cli, locator):
    assert search(home, "kettle") == [locator]
    assert cli("stats", "--json").json["skippedStores"] == []
    assert speech(read(home, locator)) == CHAT


@each(LAYOUTS)
def test_a_session_without_messages_when_first_seen_is_read_once_it_has_some(home, cli, write):
    write(home, ID, [])
    cli("index", "update", "--facts")
    _assert_read_normally(home, cli, write(home, ID, CHAT))


IN_ANY_FILE = {
    **IN_FILES,
    **IN_DOCUMENTS,
    "vscode log": vscode.write_log,
    **{log.__name__: lambda home, _, turns, log=log: _talk(log(home), turns) for log in (Claude, Codex, Pi, Omp)},
    "aider": lambda home, _, turns: aider.write_session(home, turns),
}


def _talk(log, turns):
    return str(log.talk(*(text for _, text in turns)))


@each(IN_ANY_FILE)
@pytest.mark.parametrize("start", ["nothing", "half a line", "one line"])
def test_a_file_that_was_just_begun_when_first_seen_is_read_once_it_has_grown(home, cli, write, start):
    locator = write(home, ID, CHAT)
    path = Path(_database_of(locator) if locator.startswith("aider://") else locator)
    data = path.read_bytes()
    cut = {"nothing": 0, "half a line": 9, "one line": data.find(b"\n") + 1}[start]
    path.write_bytes(data[:cut])
    cli("index", "update", "--facts")
    with path.open("ab") as file:
        file.write(data[cut:])
    _assert_read_normally(home, cli, locator)


@each(IN_DATABASES)
def test_a_database_without_tables_when_first_seen_is_read_once_it_has_them(home, cli, write):
    write_text(_database_of(write(home, ID, CHAT)), "")
    cli("index", "update", "--facts")
    _assert_read_normally(home, cli, write(home, ID, CHAT))


@each(IN_FILES)
def test_a_broken_line_costs_that_line(home, write):
    path = Path(write(home, ID, CHAT))
    *earlier, last = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join([*earlier, b'{"torn\n', b"[1]\n", last, b'{"half']))
    transcript = read(home, str(path))
    assert (speech(transcript), transcript.session.broken) == (CHAT, 2)


@each(IN_FILES)
def test_a_file_of_unknown_records_is_reported(home, write):
    path = write_text(write(home, ID, CHAT), '{"v9": "kettle"}\n')
    skipped = dejavu.search("kettle", environ={"HOME": str(home)})["skippedStores"]
    assert [problem["path"] for problem in skipped] == [path]


@pytest.mark.parametrize("agent", [opencode, openclaw, hermes, goose, crush])
@pytest.mark.parametrize("is_database", [True, False])
def test_an_unknown_database_is_reported_and_other_stores_answer(home, agent, is_database):
    other, path = droid.write_session(home, ID, CHAT), agent.database_path(home)
    if agent is crush:
        crush.register(home, CWD, path)
    if is_database:
        with database(path, "CREATE TABLE conversations (id)"):
            pass
    else:
        write_text(path, "not a database" * 20)
    found = dejavu.search("kettle", environ={"HOME": str(home)})
    assert [match["path"] for match in found["matches"]] == [other]
    assert [problem["path"] for problem in found["skippedStores"]] == [str(path)]


def _database_of(locator):
    return split_locator(locator)[0]


def _found_and_skipped(home, phrase):
    found = dejavu.search(phrase, environ={"HOME": str(home)})
    return [sorted(it["path"] for it in found.get(key, ())) for key in ("matches", "skippedStores")]


@each(IN_DATABASES)
def test_a_locked_database_is_reported_keeps_what_was_indexed_and_is_read_once_it_is_free(home, monkeypatch, write):
    monkeypatch.setattr("dejavu._base.readonly._BUSY_SECONDS", 0.01)
    both = sorted([droid.write_session(home, ID, CHAT), locator := write(home, ID, CHAT)])
    assert search(home, "kettle") == both
    write(home, ID, [*CHAT, ("user", "Use the teapot")])
    with closing(sqlite3.connect(_database_of(locator), isolation_level=None)) as writer:
        writer.execute("PRAGMA locking_mode = EXCLUSIVE")
        writer.execute("BEGIN EXCLUSIVE")
        assert _found_and_skipped(home, "kettle") == [both, [_database_of(locator)]]
    assert search(home, "teapot") == [locator]


@pytest.mark.parametrize("agent", [goose, crush, hermes])
@pytest.mark.parametrize("value", [None, 2**62, "{", '[{"type": [], "data": 1}]', b"\xff\0"])
def test_a_malformed_column_costs_no_other_session(home, cli, agent, value):
    good = agent.write_session(home, ID, CHAT)
    with database(_database_of(good)) as connection:
        tables = {"sessions": "id", "messages": "session_id"}
        columns = [(it, row[1]) for it in tables for row in connection.execute(f"PRAGMA table_info({it})")]
    for number, (table, column) in enumerate(it for it in columns if it[1] not in ("id", "session_id")):
        agent.write_session(home, bad := f"bad-{number}", [("user", "Use the teapot")])
        with database(_database_of(good)) as connection:
            connection.execute(f"UPDATE {table} SET {column} = ? WHERE {tables[table]} = ?", (value, bad))
    found, skipped = _found_and_skipped(home, "kettle")
    assert found == [good]
    assert all("#bad-" in locator for locator in skipped)
    assert cli("stats", "--json").json["sessions"] > 1


NEWER = {
    "deepseek": lambda home, id: deepseek.write_session(home, id, CHAT, version=10),
    "kimi": lambda home, id: kimi.write_session(home, id, CHAT, protocol="2.0"),
    "grok": lambda home, id: grok.write_session(home, id, CHAT, chat_format_version=2),
    "vibe": lambda home, id: write_text(vibe.write_session(home, id, CHAT), '{"store_format": "v2"}'),
    "goose": lambda home, id: goose.write_session(home, id, [goose.message("user", {"type": "v9"})]),
    "crush": lambda home, id: crush.write_session(home, id, [crush.message("user", crush.part("v9"))]),
}


@pytest.mark.parametrize("name", NEWER)
def test_a_session_in_a_newer_format_is_reported_and_costs_no_other(home, name):
    good, newer = LAYOUTS[name](home, ID, [("user", "Use the teapot")]), NEWER[name](home, "b" + ID[1:])
    assert _found_and_skipped(home, "teapot") == [[good], [newer]]


@each(LAYOUTS)
def test_an_id_that_looks_like_a_flag_is_not_passed_as_one(home, write):
    transcript = read(home, write(home, ID, CHAT))
    transcript.session.id = "--yolo"
    assert "--yolo" not in (resume(transcript) or "").split()


@each({**IN_DATABASES, "opencode files": opencode.write_stored_session})
def test_an_unknown_id_is_an_error(home, write):
    with pytest.raises(UnreadableError, match="no such session"):
        read(home, write(home, ID, CHAT) + "x")


@each(IN_DATABASES)
def test_credentials_and_event_logs_are_never_queried(home, monkeypatch, write):
    locator, tables, connect = write(home, ID, CHAT), set(), ReadOnlyDatabase._connect
    secret = {"credential", "account", "control_account", "event", "auth_profile_store", "auth_profile_state"}
    with database(_database_of(locator)) as connection:
        for table in secret:
            connection.execute(f"CREATE TABLE IF NOT EXISTS {table} (value)")

    def note(action, table, *_):
        if action == sqlite3.SQLITE_READ:
            tables.add(table)
        return sqlite3.SQLITE_OK

    def watched(*arguments):
        connection = connect(*arguments)
        connection.set_authorizer(note)
        return connection

    monkeypatch.setattr(ReadOnlyDatabase, "_connect", watched)
    assert list(stamps(home)) == [locator]
    assert speech(read(home, locator)) == CHAT
    assert tables & {"part", "session_message", "transcript_events", "messages"}
    assert not tables & secret


def _mangled(value, chance):
    if chance.random() < 0.15:
        return chance.choice([None, 7, -1.5, True, "", "x", [], [None], [[]], {}, {"type": []}])
    if isinstance(value, dict):
        return {key: _mangled(item, chance) for key, item in value.items()}
    return [_mangled(item, chance) for item in value] if isinstance(value, list) else value


@each(IN_FILES)
def test_fields_of_the_wrong_type_never_cost_the_session(home, reader_faults, write):
    path, chance = Path(write(home, ID, CHAT * 40 + [("user", "Still here")])), random.Random(1)
    *earlier, last = path.read_text().splitlines()
    write_text(path, "".join(f"{json.dumps(_mangled(json.loads(line), chance))}\n" for line in earlier) + f"{last}\n")
    assert "Still here" in [event.text for event in read(home, str(path)).all_events]
    found = dejavu.search("Still here", environ={"HOME": str(home)})
    assert [match["path"] for match in found["matches"]] == [str(path)]
    reader_faults.clear()


@each(IN_DOCUMENTS)
@pytest.mark.parametrize("text", ['{"version": 99}', '{"version": 1}', "null", '{"cut": '])
def test_a_document_that_cannot_be_read_costs_itself_and_is_reported(home, write, text):
    good, bad = write(home, ID, CHAT), write_text(write(home, "b" + ID[1:], CHAT), text)
    found = dejavu.search("kettle", environ={"HOME": str(home)})
    assert [[it["path"] for it in found[key]] for key in ("matches", "skippedStores")] == [[good], [bad]]


NEVER_EDITED = (
    "qwen", "cline", "vscode", "vscode log", "cursor editor", "kilo",
    "deepseek", "goose", "grok", "kimi", "vibe", "crush",
)  # fmt: skip


@each({name: LAYOUTS[name] for name in NEVER_EDITED})
def test_a_store_that_is_never_edited_is_archived_and_searched_for_secrets(home, cli, write):
    token = "ghp_" + "Zq7Lm2Xc9Vb4Nn8Kk1Jj5Hh3Gg6Ff0DdSsAa"
    locator = write(home, ID, [*CHAT, ("user", f"Use {token}")])
    assert len(cli("secrets", "--json").json["findings"]) == 1
    assert cli("archive", "save").code == 0
    assert cli("scrub", "--all", "--pattern", token, "--yes", "--json").json["remaining"]
    assert token in speech(read(home, locator))[-1][1]
    shared = (".local/share/kilo", goose.DATA, crush.DATA)
    for name in (".qwen", ".cline", ".config", ".dsh", ".grok", ".kimi-code", ".vibe", *shared):
        shutil.rmtree(home / name, ignore_errors=True)
    [hit] = find(home, "unplugged")
    assert (hit["archived"], speech(read(home, hit["address"]))[:2]) == (True, CHAT)
