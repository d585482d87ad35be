import sqlite3
from contextlib import closing

import pytest

from dejavu._base.errors import UnreadableError
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.sqlite import columns


@pytest.fixture
def agent(tmp_path):
    """The agent's own connection, which waits for no lock."""
    with closing(sqlite3.connect(tmp_path / "agent.db", timeout=0, isolation_level=None)) as connection:
        connection.execute("CREATE TABLE session (id)")
        yield connection


def test_a_kept_connection_blocks_no_writer_and_sees_its_changes(tmp_path, agent):
    path, kept = str(tmp_path / "agent.db"), {}
    with ReadOnlyDatabase(path, kept) as first:
        assert columns(first, "session") == {"id"}
        assert first.execute("SELECT * FROM session").fetchall() == []
    agent.executescript("ALTER TABLE session ADD title; INSERT INTO session VALUES (1, 'a')")
    with ReadOnlyDatabase(path, kept) as second:
        assert second is first
        assert columns(second, "session") == {"id", "title"}
        assert second.execute("SELECT * FROM session").fetchall() == [(1, "a")]
    kept[path].close()


def test_a_connection_is_not_kept_after_an_error(tmp_path, agent):
    kept = {}
    with pytest.raises(UnreadableError), ReadOnlyDatabase(str(tmp_path / "agent.db"), kept) as database:
        database.execute("SELECT * FROM missing")
    assert kept == {}
