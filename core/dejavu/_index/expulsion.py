"""Sessions that turn out to be excluded while the list stays the same: by a label, a move, or a parent."""

from __future__ import annotations

import sqlite3
from contextlib import suppress

from dejavu._base.briefs import briefs_folder, delete_briefs
from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._index.database import Transaction, restored, stored
from dejavu._index.derived import forget_sessions
from dejavu._index.plan import Change, StorePlan
from dejavu._index.remembered import excluded_in
from dejavu._index.rows import delete_text, save_session
from dejavu._sources.excluded import Exclusions

_INDEXED = "SELECT row, locator, cwd FROM sessions WHERE row NOT IN (SELECT session FROM excluded_sessions)"
#: Another store's copy of an excluded session, and its subagents, may name another folder or none.
_KIN = """
    SELECT sessions.row, store, locator, sessions.stamp, source, id, part
    FROM sessions JOIN stores ON store = stores.row
    WHERE id != '' AND ((source, id) IN wholly OR (subagent AND (source, parent) IN wholly))
"""
_WHOLLY = "WITH wholly AS (SELECT source, id FROM excluded_sessions WHERE part = '' AND id != '')"


def note_excluded(connection: sqlite3.Connection, row: int, source: str, session_id: str, part: str) -> None:
    values = (row, source, stored(session_id), stored(part))
    connection.execute("REPLACE INTO excluded_sessions VALUES (?, ?, ?, ?)", values)


def is_kin(connection: sqlite3.Connection, session: Session) -> bool:
    query = f"""{_WHOLLY} SELECT 1 FROM wholly WHERE source = ?1 AND id IN (?2, ?3) AND NOT EXISTS (
        SELECT 1 FROM excluded_sessions AS own JOIN sessions ON session = row
        WHERE locator = ?4 AND own.id = wholly.id AND own.part = '')"""
    names = (session.id, session.parent if session.subagent else "", session.locator)
    return bool(connection.execute(query, (session.source, *map(stored, names))).fetchone())


class Expulsion:
    """Make it before a refresh reads anything, and `finish` it afterwards."""

    def __init__(self, connection: sqlite3.Connection, exclusions: Exclusions) -> None:
        self._connection = connection
        self._exclusions = exclusions
        self._before = set(connection.execute(_INDEXED))

    def relabelled(self, plan: StorePlan) -> list[Change]:
        """The sessions that have not changed, but that a label now puts in another folder."""
        saved = self._connection.execute("SELECT labels_stamp FROM stores WHERE row = ?", (plan.row,)).fetchone()
        if saved[0] == plan.listing.labels_stamp:
            return []
        labels = self._exclusions.labels_in(plan.store)
        query = "SELECT locator, stamp, id, cwd FROM sessions WHERE store = ? AND NOT stub"
        changed = set(plan.changed)
        changes = []
        for locator, stamp, session_id, cwd in self._connection.execute(query, (plan.row,)) if labels else ():
            label = labels.get(restored(session_id), {})
            has_moved = label.get("cwd", restored(cwd)) != restored(cwd)
            is_due = has_moved or any(map(self._exclusions.cover_folder, label.get("roots", ())))
            if is_due and restored(locator) not in changed:
                changes.append(Change(plan.store, plan.row, restored(locator), stamp, 0))
                changes[-1].depth = plan.depth
        return changes

    def finish(self, env: Environment, path: str, plans: list[StorePlan]) -> None:
        """A session with a new folder counts too, since other calls of it may be excluded now."""
        connection = self._connection
        had_kin = False
        while kin := connection.execute(_WHOLLY + _KIN).fetchall():
            had_kin = True
            with Transaction(connection):
                for row, store_row, locator, stamp, source, session_id, part in kin:
                    stub = Session(plans[0].store, restored(locator))
                    stub.row, stub.stamp, stub.stub = row, stamp, True
                    delete_text(connection, row)
                    save_session(connection, store_row, stub)
                    note_excluded(connection, row, source, session_id, part)
        locators = [restored(locator) for _, locator, _ in self._before.difference(connection.execute(_INDEXED))]
        if path and (locators or had_kin):
            from dejavu._index.purge import clear_free_pages
            from dejavu._index.session_vectors import forget_vectors

            forget_sessions(path, locators, compact=True)
            forget_vectors(env, locators)
            clear_free_pages(connection)
            if not {session.locator for session in excluded_in(connection)}.isdisjoint(locators):
                with suppress(OSError):
                    delete_briefs(briefs_folder(env))
