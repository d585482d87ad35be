"""What the builders of agents' stores share.

Each builder has `write_session(home, id, turns, cwd=..., title=..., start=...)`, which returns the session's locator.
A turn is `(role, text)`, or a dict in the agent's own format. Turns lie one second apart, from `start` (epoch seconds).
Writing a session again replaces it.
"""

import json
import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

CWD = "/work/app"
START = 1_767_268_800  # 2026-01-01T12:00:00Z


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def write_text(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="")
    return str(path)


def write_json(path, value):
    return write_text(path, json.dumps(value, ensure_ascii=False))


def write_lines(path, records):
    """A string among the records is written as it is."""
    lines = (record if isinstance(record, str) else json.dumps(record, ensure_ascii=False) for record in records)
    return write_text(path, "".join(line + "\n" for line in lines))


@contextmanager
def database(path, schema=""):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"PRAGMA synchronous = OFF; BEGIN; {schema}; COMMIT")
        with connection:
            yield connection


def execute(path, statement, *parameters):
    with database(path) as connection:
        connection.execute(statement, parameters)


def insert(connection, table, /, **values):
    """Insert or replace a row. Dicts and lists are stored as JSON."""
    row = [json.dumps(value) if isinstance(value, (dict, list)) else value for value in values.values()]
    connection.execute(f"REPLACE INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(row))})", row)
