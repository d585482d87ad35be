"""Whatever happens to the index or to the process, the next answer is right."""

import json
import os
import random
import sqlite3
import stat
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from dejavu._index import lock
from sources.reading import CHAT, search
from stores import opencode
from stores.claude import Claude

posix = pytest.mark.skipif(os.name == "nt", reason="POSIX permissions and limits")


@pytest.fixture
def logs(home):
    return [Claude(home, number).talk("Hello " * 3000, "Hi").shell("make " * 2000) for number in range(6)]


def counts(found):
    return {match["path"]: match["count"] for match in found["matches"]}


def expected(logs):
    return dict.fromkeys(map(str, logs), 3000)


def run_after(preparation, *words):
    """The program, after some Python has run in its process."""
    code = f"{preparation}\nfrom dejavu._cli.main import run; run()"
    return subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True, encoding="utf-8")


def test_eight_first_searches_at_once(logs, cli):
    command = [sys.executable, "-m", "dejavu", "search", "hello", "--json"]
    started = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) for _ in range(8)]
    for out, err in [process.communicate(timeout=60) for process in started]:
        assert (err, counts(json.loads(out))) == (b"", expected(logs))
    assert cli("index", "--json").json["files"] == len(logs)


_DIE_AT_STATEMENT = """
import os, itertools
from dejavu._index import database, refresh
refresh.BATCH_BYTES = 1
statements, connect = itertools.count(), database.connect
def doomed(path):
    connection = connect(path)
    connection.set_trace_callback(lambda _: next(statements) == {} and os._exit(9))
    return connection
database.connect = doomed
"""


def test_a_kill_at_any_moment_of_a_refresh_keeps_finished_work(logs, cli):
    chance, kept = random.Random(3), []
    for statement in range(2, 130, 11):
        killed = run_after(_DIE_AT_STATEMENT.format(statement), "search", "hello", "--max-parallel", "1")
        if killed.returncode == 9:
            kept.append(cli("index", "--json").json["files"])
        assert counts(cli("search", "hello", "--json").json) == expected(logs)
        if chance.random() < 0.7:
            os.remove(cli("index", "--json").json["path"])
        for log in logs:
            log.reply("More")
    assert len(kept) > 6 and any(0 < files < len(logs) for files in kept)


@pytest.mark.parametrize("damage", ["header", "middle", "cut", "empty", "tables"])
def test_a_damaged_index_is_rebuilt(logs, env, program, damage):
    program("index", "update")
    index = Path(env.index_path)
    data = index.read_bytes()
    if damage == "tables":
        with closing(sqlite3.connect(index)) as connection:
            connection.execute("DROP TABLE dialogue")
    else:
        noise = data[:40_000] + random.Random(1).randbytes(len(data) - 40_000)
        index.write_bytes({"header": b"junk" + data, "middle": noise, "cut": data[:70_000], "empty": b""}[damage])
    ran = program("search", "hello", "--json")
    assert (ran.err, counts(ran.json)) == ("", expected(logs))


def test_a_file_that_is_not_our_index_is_left_alone(logs, home, cli):
    (precious := home / "thesis.txt").write_text("Chapter one")
    ran = cli("search", "hello", "--json", "--db", precious)
    assert counts(ran.json) == expected(logs) and "not a dejavu index" in ran.err
    assert cli("index", "rebuild", "--db", precious).code == 1
    assert precious.read_text() == "Chapter one"


def test_a_cache_folder_that_cannot_be_written(logs, home, cli):
    (home / ".cache").write_text("")
    ran = cli("search", "hello", "--json")
    assert counts(ran.json) == expected(logs) and "reading the stores directly" in ran.err
    assert cli("index", "update").code == 1


@posix
@pytest.mark.parametrize("room", [0, 700_000])
def test_a_full_disk(logs, cli, room):
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    for log in logs:
        log.reply("filler " * 30_000)
    ran = run_after(limit, "search", "hello", "--json")
    assert counts(json.loads(ran.stdout)) == expected(logs) and "reading the stores directly" in ran.stderr
    assert counts(cli("search", "hello", "--json").json) == expected(logs)


def test_a_writer_that_hangs_is_not_waited_for_for_ever(logs, env, cli, monkeypatch):
    monkeypatch.setattr(lock, "STALLED_SECONDS", 0.05)
    with lock.WriterLock(env.index_path):
        ran = cli("search", "hello", "--json")
    assert counts(ran.json) == expected(logs) and "makes no progress" in ran.err


@posix
def test_the_index_is_private(logs, env, cli):
    previous = os.umask(0)
    try:
        cli("index", "update")
    finally:
        os.umask(previous)
    folder = Path(env.index_path).parent
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_an_agent_writes_its_database_meanwhile(home):
    written, stop = [opencode.write_session(home, "ses_0", CHAT)], threading.Event()
    with closing(sqlite3.connect(opencode.database_path(home))) as agent:
        agent.executescript("PRAGMA journal_mode = WAL; SELECT * FROM session")

        def write():
            while not stop.is_set() and len(written) < 10:
                written.append(opencode.write_session(home, f"ses_{len(written)}", CHAT))

        writer = threading.Thread(target=write)
        writer.start()
        try:
            while writer.is_alive():
                before = set(written)
                assert before <= set(search(home, "kettle"))
        finally:
            stop.set()
            writer.join()
        assert search(home, "kettle") == sorted(written)
