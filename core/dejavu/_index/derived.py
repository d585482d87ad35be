"""The file beside the index in which `_facts` keeps its rows. It goes when the index does."""

from __future__ import annotations

import _sqlite3 as sqlite3  # As in database.py.
import os

from dejavu._base.files import remove_if_present
from dejavu._base.text.matching import text_key
from dejavu._index.database import DERIVED_ENDING, TEMPORARY, TEMPORARY_SETTINGS

_SETTINGS = "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON"
_BUSY_SECONDS = 5


def connect(path: str) -> sqlite3.Connection:
    """Transactions are explicit."""
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
    try:
        connection.executescript(TEMPORARY_SETTINGS if path == TEMPORARY else _SETTINGS)
    except BaseException:
        connection.close()
        raise
    return connection


def session_key(locator: str) -> int:
    """What a session's rows go by. Unlike its row in the index, it outlasts a rebuild under a running browser."""
    return text_key(ascii(locator)) >> 1


def forget_sessions(index_path: str, locators: list[str], compact: bool = False) -> None:
    """A file that they cannot be taken out of is deleted."""
    path = index_path + DERIVED_ENDING
    if not (index_path and locators and os.path.exists(path)):
        return
    try:
        connection = connect(path)
        try:
            keys = ",".join(str(session_key(locator)) for locator in locators)
            connection.execute(f"DELETE FROM readings WHERE session IN ({keys})")  # A trigger deletes their rows.
            if compact:  # A page that was split earlier can keep a copy of a row.
                connection.execute("VACUUM")
        finally:
            connection.close()
    except sqlite3.Error:
        remove_if_present(path)
