"""The `index` command's three verbs."""

from __future__ import annotations

import os
import sqlite3
import time
from contextlib import closing, suppress

from dejavu._base.environment import Environment
from dejavu._base.errors import DamagedIndexError, DejavuError, UnreadableError
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._index.blocks import STORED_CHANNELS
from dejavu._index.bloom import add_bloom_filters
from dejavu._index.database import APPLICATION_ID, FORMAT_VERSION, IndexErrors, discard, open_index
from dejavu._index.exclusions import discard_if_outdated
from dejavu._index.listing import StoreListings
from dejavu._index.query import ask_index
from dejavu._index.results import IndexStatus, IndexTotals, IndexUpdate
from dejavu._index.stores import existing_stores


def status(env: Environment) -> IndexStatus:
    """What the index holds. Never creates or refreshes it."""
    with suppress(DejavuError):  # A faulty config is no reason not to count.
        discard_if_outdated(env)
    path = env.index_path
    absent: IndexStatus = {"path": path, "exists": False, "schemaVersion": 0, "files": 0, "messages": 0, "bytes": 0}
    try:
        with ReadOnlyDatabase(path) as connection:
            owner, version = connection.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
            if owner != APPLICATION_ID:
                return absent
            totals = _totals(connection) if version == FORMAT_VERSION else IndexTotals(files=0, messages=0)
        return {**absent, **totals, "exists": True, "schemaVersion": version, "bytes": os.path.getsize(path)}
    except (UnreadableError, OSError):
        return absent


def update(env: Environment, sources: list[str], force: bool = False) -> IndexUpdate:
    """Index what has changed, or with `force` everything in those sources."""
    started = time.perf_counter()
    listings = StoreListings(env, existing_stores(env, sources))
    totals, refreshed = ask_index(env, listings, lambda view: _totals(view.connection), force)
    tune(env)
    return {
        "path": env.index_path,
        **totals,
        "indexed": refreshed.indexed,
        "removed": refreshed.removed,
        "skipped": refreshed.skipped,
        "elapsedMs": round((time.perf_counter() - started) * 1000),
    }


def tune(env: Environment) -> None:
    """Add the Bloom filters that a later search would otherwise stop to add."""
    # The search that meets the damage will build the index anew.
    with IndexErrors(path := env.index_path), closing(open_index(path)) as connection, suppress(DamagedIndexError):
        add_bloom_filters(env, connection, path, STORED_CHANNELS)


def rebuild(env: Environment, sources: list[str]) -> IndexUpdate:
    with IndexErrors(env.index_path):
        try:
            discard(env.index_path)
        except PermissionError:  # Windows deletes no file that a browser has open, so it is filled again in place.
            return update(env, sources, force=True)
    return update(env, sources)


def _totals(connection: sqlite3.Connection) -> IndexTotals:
    query = "SELECT count(*) - (SELECT count(*) FROM excluded_sessions), total(messages) FROM sessions"
    files, messages = connection.execute(query).fetchone()
    return {"files": files, "messages": int(messages)}
