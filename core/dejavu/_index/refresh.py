"""Bringing the index up to date with the stores."""

from __future__ import annotations

from collections.abc import Iterator

from dejavu._base.environment import ARCHIVE_AFTER_SECONDS, Environment
from dejavu._base.model import ARCHIVED, Store
from dejavu._base.times import from_epoch_ms
from dejavu._index.database import Transaction, restored, stored
from dejavu._index.listing import StoreListings, look_at
from dejavu._index.lock import WriterLock
from dejavu._index.plan import Change, Known, StorePlan
from dejavu._index.rows import delete_sessions
from dejavu._sources import SOURCES
from dejavu._sources.discovery import reader_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from dejavu._base.results import SkippedStore

INDEXING = "Indexing"
WAITING = "Waiting for another dejavu to finish indexing"
#: Starting workers takes about as long as reading this much.
WORKERS_FROM_BYTES = 24 << 20
_SMALL_BATCH_BYTES = 6 << 20
BATCH_BYTES = 60 << 20
#: Opening a session and writing its rows costs about as much as reading this many bytes of it.
_SESSION_OVERHEAD_BYTES = 32 << 10


class Refreshed:
    """What a refresh found and did."""

    def __init__(self) -> None:
        self.indexed = self.removed = 0
        #: The sources of which at least one store could be read, each with its slowest store's milliseconds.
        self.timings: dict[str, int] = {}
        self.skipped: list[SkippedStore] = []

    @property
    def sources(self) -> list[str]:
        return list(self.timings)


def refresh(
    env: Environment, connection: sqlite3.Connection, path: str, listings: StoreListings, force: bool = False
) -> Refreshed:
    outcome = Refreshed()
    if path and env.oldest_indexed is None:
        env.oldest_indexed = env.clock()
    pairs = zip([Known(connection, store) for store in listings.stores], listings.result(), strict=True)
    plans = [StorePlan(connection, known, listing, force) for known, listing in pairs]
    if not all(plan.is_fresh for plan in plans):
        with WriterLock(path, lambda: env.report(WAITING, 0, 0)) as lock:
            stirred = _stirred_sources(env, connection, plans)
            for at, plan in enumerate(plans):
                must_list = plan.store.status == ARCHIVED and plan.store.source in stirred
                if must_list or not plan.is_fresh:
                    known = Known(connection, plan.store)
                    if must_list:
                        known.stamp = None
                    plans[at] = StorePlan(connection, known, plan.listing, force)
                    # Another writer may have seen a newer state, and nothing is removed on old evidence.
                    if lock.waited or plans[at].removed:
                        plans[at] = StorePlan(connection, known, look_at(plan.store), force)
            _apply(env, connection, path, [plan for plan in plans if not plan.is_fresh], outcome)
    for plan in plans:
        listing = plan.listing
        source = plan.store.source
        query = (
            "SELECT locator, problem FROM sessions INDEXED BY sessions_with_problems WHERE store = ? AND problem != ''"
        )
        lasting = [
            plan.store.problem(error, restored(locator)) for locator, error in connection.execute(query, (plan.row,))
        ]
        outcome.skipped += listing.problems + lasting
        if not listing.failed:
            outcome.timings[source] = max(outcome.timings.get(source, 0), round(listing.seconds * 1000))
    return outcome


def _is_cleaned_up(store: Store) -> bool:
    return not store.status and SOURCES[store.source].cleans_up


def _stirred_sources(env: Environment, connection: sqlite3.Connection, plans: list[StorePlan]) -> set[str]:
    """Those with a session that is gone or was resumed. It may have an automatic copy, whose stamp shows neither."""
    archived = {plan.store.source for plan in plans if plan.store.status == ARCHIVED}
    cutoff = from_epoch_ms((env.clock() - ARCHIVE_AFTER_SECONDS) * 1000)
    query = "SELECT 1 FROM sessions WHERE store = ? AND locator = ? AND updated < ?"
    return {
        plan.store.source
        for plan in plans
        if plan.store.source in archived and _is_cleaned_up(plan.store)
        if plan.removed
        or any(connection.execute(query, (plan.row, stored(locator), cutoff)).fetchone() for locator in plan.changed)
    }


def deepen(env: Environment, connection: sqlite3.Connection, path: str, stores: list[Store], depth: int) -> None:
    """From now on index these stores to at least that depth. The next refresh reads again what lacks it."""
    with WriterLock(path, lambda: env.report(WAITING, 0, 0)), Transaction(connection):
        for store in stores:
            key = (store.source, stored(store.path))
            connection.execute("INSERT OR IGNORE INTO stores (source, path) VALUES (?, ?)", key)
            query = "SELECT row FROM stores WHERE source = ? AND path = ? AND depth < ?"
            for row in connection.execute(query, (*key, depth)).fetchall():
                connection.execute("UPDATE stores SET depth = ?, stamp = NULL WHERE row = ?", (depth, *row))
                shallow = "SELECT row FROM sessions JOIN cursors ON session = row WHERE depth < ? AND store = ?"
                connection.execute(f"UPDATE sessions SET stamp = 0 WHERE row IN ({shallow})", (depth, *row))
                connection.execute(f"UPDATE cursors SET cursor = NULL WHERE session IN ({shallow})", (depth, *row))


def _apply(
    env: Environment, connection: sqlite3.Connection, path: str, plans: list[StorePlan], outcome: Refreshed
) -> None:
    removed = [locator for plan in plans for locator in plan.removed]
    if removed:
        connection.execute("PRAGMA secure_delete = ON")  # The user may have deleted them for what they hold.
    if removed or not all(plan.row for plan in plans):
        with Transaction(connection):
            for plan in plans:
                insert = "INSERT INTO stores (source, path) VALUES (?, ?)"
                plan.row = (
                    plan.row or connection.execute(insert, (plan.store.source, stored(plan.store.path))).lastrowid or 0
                )
                delete_sessions(connection, [plan.indexed(connection, locator)[0] for locator in plan.removed])
                outcome.removed += len(plan.removed)
    if removed:
        from dejavu._index.derived import forget_sessions
        from dejavu._index.session_vectors import forget_vectors

        forget_sessions(path, removed)
        forget_vectors(env, removed)

    changes = [change for plan in plans for change in plan.changes(connection)]
    if path and env.oldest_indexed is not None:
        times = [change.modified for change in changes if _is_cleaned_up(change.store)]
        env.oldest_indexed = min([env.oldest_indexed, *times])
    expulsion = None
    if plans and plans[0].store.exclusions:
        from dejavu._index.expulsion import Expulsion

        expulsion = Expulsion(connection, plans[0].store.exclusions)
        changes += [change for plan in plans for change in expulsion.relabelled(plan)]
    listings = {plan.row: plan.listing for plan in plans}
    for batch, problems in _ingest(env, connection, path, changes):
        outcome.indexed += len(batch) - len(problems)
        stores = {change.locator: change.store_row for change in batch}
        for problem in problems:
            listings[stores[problem["path"]]].problems.append(problem)
    for plan in plans:
        plan.listing.problems.sort(key=lambda problem: problem["path"])
        _finish_store(connection, plan)
    if expulsion:
        expulsion.finish(env, path, plans)
    if added := sum(not change.row for change in changes):
        from dejavu._index.repositories import link_repositories, note_folders

        link_repositories(connection, env.home)
        note_folders(connection, env, added)


def _ingest(
    env: Environment, connection: sqlite3.Connection, path: str, changes: list[Change]
) -> Iterator[tuple[list[Change], list[SkippedStore]]]:
    """Newest first, so that a browser can show what matters most while the rest is read."""
    if not changes:
        return
    from dejavu._index.ingest import ingest, ingest_in_worker

    changes.sort(key=lambda change: -change.modified)
    total = sum(change.work + _SESSION_OVERHEAD_BYTES for change in changes)
    batches = _in_batches(changes, total)

    results: Iterator[tuple[list[Change], list[SkippedStore]]]
    if path and total >= WORKERS_FROM_BYTES and env.workers > 1:
        from dejavu._base.parallel import run_batches

        finished = run_batches(ingest_in_worker, [(path, batch) for batch in batches], env.workers)
        results = ((batch, problems) for (_, batch), problems in finished)
    else:
        results = ((batch, ingest(connection, path, batch)) for batch in batches)
    done = 0
    env.report(INDEXING, done, len(changes))
    for batch, problems in results:
        done += len(batch)
        env.report(INDEXING, done, len(changes))
        if done < len(changes):
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
        yield batch, problems


def _in_batches(changes: list[Change], total: int) -> list[list[Change]]:
    """Small at first, to show something soon, and at the end, so that the workers finish together."""
    batches: list[list[Change]] = [[]]
    start = end = 0
    for change in changes:
        if end - start > min(BATCH_BYTES, max(_SMALL_BATCH_BYTES, min(start, total - start) // 4)):
            batches.append([])
            start = end
        batches[-1].append(change)
        end += change.work + _SESSION_OVERHEAD_BYTES
    return batches


def _finish_store(connection: sqlite3.Connection, plan: StorePlan) -> None:
    """Apply the store's labels, and remember that it is up to date."""
    listing = plan.listing
    stamp = None if listing.problems else listing.stamp
    saved = connection.execute("SELECT stamp, labels_stamp FROM stores WHERE row = ?", (plan.row,)).fetchone()
    if saved == (stamp, listing.labels_stamp):
        return
    labels = reader_of(plan.store).labels(plan.store) if saved[1] != listing.labels_stamp else {}
    with Transaction(connection):
        for session_id, facts in labels.items():
            for name in ("title", "cwd", "parent", "subagent"):
                if facts.get(name):
                    listed = "id = ?2 AND +store = ?3 AND part = '' AND NOT stub"
                    update = f"UPDATE sessions SET {name} = ?1 WHERE {listed} AND {name} != ?1"
                    connection.execute(update, (stored(facts[name]), stored(session_id), plan.row))
        update = "UPDATE stores SET stamp = ?, labels_stamp = ? WHERE row = ?"
        connection.execute(update, (stamp, listing.labels_stamp, plan.row))
