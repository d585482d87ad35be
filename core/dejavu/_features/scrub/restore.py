"""Undoing a scrub from its backup, unless that would discard something written since."""

from __future__ import annotations

import hashlib
import os
import sqlite3
from contextlib import ExitStack
from itertools import chain

from dejavu._base.disk import open_regular, stamp_files
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.model import Json
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._features.scrub import databases
from dejavu._features.scrub.backups import only_scrub, read_manifest
from dejavu._features.scrub.drafts import Draft, Replacer
from dejavu._features.scrub.results import UndoReport
from dejavu._features.scrub.streams import CHUNK_BYTES, raw_chunks
from dejavu._features.scrub.writers import open_for_writing, take_locks
from dejavu._index.purge import index_paths, purge_index


def restore(env: Environment, backup: str, dry_run: bool = False) -> UndoReport:
    manifest = read_manifest(env, backup)
    restored: list[str] = []
    try:
        with ExitStack() as held:
            if not dry_run:
                held.enter_context(only_scrub(env))
            changed = _restore(env, manifest, held, dry_run, restored)
    except (OSError, sqlite3.Error, DejavuError, KeyError, TypeError) as error:
        why = "its manifest is damaged" if isinstance(error, (KeyError, TypeError)) else reason(error)
        where = f"{error.filename}: " if isinstance(error, OSError) and error.filename else ""
        state = f"Already restored: {', '.join(restored)}" if restored else "Nothing was changed"
        raise DejavuError(f"cannot restore {backup}: {where}{why}. {state}") from error
    for index in index_paths(env) if changed and not dry_run else ():
        purge_index(env, index, [], manifest["sessions"])
    return {"backup": manifest["backup"], "dryRun": dry_run, "changedFiles": changed}


def _restore(env: Environment, manifest: Json, held: ExitStack, dry_run: bool, restored: list[str]) -> list[str]:
    stamps = {entry["path"]: stamp_files(entry["path"]) for entry in manifest["files"]}
    files = [entry for entry in manifest["files"] if _is_there(env, entry) and _needs_restoring(entry)]
    _require_idle(files, held)
    drafts = []
    for entry in [] if dry_run else files:
        drafts.append(held.enter_context(Draft(entry["path"])))
        drafts[-1].write(chain(raw_chunks(entry["copy"]), raw_chunks(entry["path"], start=entry["size"])))
    connections = {}
    for entry in manifest["databases"]:
        if _is_there(env, entry) if entry["copy"] else files and os.path.exists(entry["path"]):
            connection = held.enter_context((ReadOnlyDatabase if dry_run else databases.writing)(entry["path"]))
            if _restore_rows(entry, connection, dry_run):
                connections[entry["path"]] = connection
    if not dry_run:
        for path, connection in connections.items():
            connection.execute("COMMIT")
            restored.append(path)
        replacer = Replacer()
        for entry, draft in zip(files, drafts, strict=True):
            replacer.replace(draft, stamps[entry["path"]])
            restored.append(entry["path"])
    return [*(entry["path"] for entry in files), *connections]


def _is_there(env: Environment, entry: Json) -> bool:
    """Agents clean up logs and old sessions, which must not stand in the way of the other files."""
    if not (is_there := os.path.exists(entry["path"])):
        env.warn(
            f"{entry['path']} was deleted after the scrub, and is not put back. Its old text is in {entry['copy']}"
        )
    return is_there


def _needs_restoring(entry: Json) -> bool:
    """A log that sessions share keeps the lines added since. A session's own file must be as the scrub left it."""
    path = entry["path"]
    size = os.path.getsize(entry["path"])
    old_size = os.path.getsize(entry["copy"])
    old_digest = digest_of_start(entry["copy"], old_size)
    if entry.get("copySha256", old_digest) != old_digest:
        raise _altered(entry)
    is_old = digest_of_start(path, old_size) == old_digest
    is_scrubbed = digest_of_start(path, entry["size"]) == entry["sha256"]
    # One version can be the start of the other, where the scrub took a file's last lines.
    if is_old and (not is_scrubbed or old_size >= entry["size"]):
        return False
    if is_scrubbed and (size == entry["size"] or entry["shared"]):
        return True
    if entry.get("spare"):  # A save has copied the original again, and the next one will follow the restore.
        return False
    if is_scrubbed:
        raise DejavuError(f"{path} has turns that were added after the scrub, which a restore would discard")
    raise DejavuError(f"{path} was rewritten after the scrub; if by a later scrub, restore that one first")


def _altered(entry: Json) -> DejavuError:
    return DejavuError(f"{entry['copy']} is no longer the copy that the scrub made")


def _require_idle(files: list[Json], held: ExitStack) -> None:
    locks = {lock: entry["path"] for entry in files for lock in entry["locks"]}
    locked = (path for lock, path in locks.items() if not take_locks([lock], held))
    for path in chain(open_for_writing([entry["path"] for entry in files]), locked):
        raise DejavuError(f"an agent has {path} open: quit it, or if you just have, try again in a minute")


def _restore_rows(entry: Json, database: sqlite3.Connection, dry_run: bool) -> bool:
    """Only the rows that the scrub changed go back, so every turn added since stays. Says if any row is due."""
    if not dry_run:
        databases.evict(database, entry["tables"], entry["owners"])
    if not entry["copy"]:
        return True
    tables = set()
    with ReadOnlyDatabase(entry["copy"]) as snapshot:
        for row in entry["rows"]:
            address = row["table"], row["key"], row["columns"]
            old = databases.read_cells(snapshot, *address)
            now = databases.read_cells(database, *address)
            if not old:
                raise _altered(entry)
            if now == old:
                continue
            if databases.digest_of(now) != row["sha256"]:
                raise DejavuError(f"a row of table {row['table']} in {entry['path']} changed after the scrub")
            tables.add(row["table"])
            if not dry_run:
                databases.write_cells(database, row["table"], row["key"], dict(zip(row["columns"], old, strict=True)))
    if not dry_run:
        databases.reindex(database, tables)
    return bool(tables or entry["owners"])


def digest_of_start(path: str, size: int) -> str:
    """Of a file's first bytes."""
    digest = hashlib.sha256()
    with open_regular(path) as file:
        while size and (chunk := file.read(min(size, CHUNK_BYTES))):
            digest.update(chunk)
            size -= len(chunk)
    return digest.hexdigest()
