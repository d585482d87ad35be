"""What must hold for each layout that has a builder, whichever agent writes it."""

import json
import random
import shutil
import sqlite3
from pathlib import Path

import pytest

import dejavu
from dejavu._base.errors import UnreadableError
from dejavu._base.readonly import ReadOnlyDatabase
from sources.reading import CHAT, find, read, search, speech, stamps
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
from stores.writing import CWD, database, write_text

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
    path = Path(locator.removeprefix("aider://").partition("#")[0])
    data = path.read_bytes()
    cut = {"nothing": 0, "half a line": 9, "one line": data.find(b"\n") + 1}[start]
    path.write_bytes(data[:cut])
    cli("index", "update", "--facts")
    with path.open("ab") as file:
        file.write(data[cut:])
    _assert_read_normally(home, cli, locator)


@each(IN_DATABASES)
def test_a_database_without_tables_when_first_seen_is_read_once_it_has_them(home, cli, write):
    write_text(write(home, ID, CHAT).partition("://")[2].partition("#")[0], "")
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


@each({**IN_DATABASES, "opencode files": opencode.write_stored_session})
def test_an_unknown_id_is_an_error(home, write):
    with pytest.raises(UnreadableError, match="no such session"):
        read(home, write(home, ID, CHAT) + "x")


@each(IN_DATABASES)
def test_credentials_and_event_logs_are_never_queried(home, monkeypatch, write):
    locator, tables, connect = write(home, ID, CHAT), set(), ReadOnlyDatabase._connect
    secret = {"credential", "account", "control_account", "event", "auth_profile_store", "auth_profile_state"}
    with database(locator.partition("://")[2].partition("#")[0]) as connection:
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
    shared = (".local/share/kilo", ".local/share/goose", ".local/share/crush")
    for name in (".qwen", ".cline", ".config", ".dsh", ".grok", ".kimi-code", ".vibe", *shared):
        shutil.rmtree(home / name, ignore_errors=True)
    [hit] = find(home, "unplugged")
    assert (hit["archived"], speech(read(home, hit["address"]))[:2]) == (True, CHAT)
