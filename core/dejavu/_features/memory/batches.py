"""The life of a batch job: submitted, then collected or given up. What it leaves undone is sent again directly."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._features.memory.passages import NotePassage
from dejavu._features.memory.results import QueueReport
from dejavu._features.memory.store import DONE, RETRY, SUBMITTED, VECTORS, set_states
from dejavu._services.embedders import Embedder, NoBatchAccessError

MOST_PASSAGES = 1000
_GIVE_UP_SECONDS = 24 * 3600


def submit(env: Environment, embedder: Embedder, passages: dict[int, NotePassage], report: QueueReport) -> bool:
    """False if the key may not make batches."""
    assert embedder.batches
    try:
        for name, submitted in embedder.batches.submit(passages):
            with VECTORS.write(env) as connection:
                values = name, embedder.space, embedder.batches.service, env.clock()
                connection.execute("REPLACE INTO batches VALUES (?, ?, ?, ?)", values)
            report["submitted"] += set_states(env, embedder.space, SUBMITTED, dict.fromkeys(submitted), name)
    except NoBatchAccessError as error:
        report["notes"].append(f"batches are not available ({error}), so the standard endpoint is used")
        return False
    return True


def collect(env: Environment, embedder: Embedder, report: QueueReport) -> None:
    jobs = embedder.open_batches
    with VECTORS.read(env) as connection:
        open_batches = connection.execute("SELECT name, space, service, sent FROM batches ORDER BY sent").fetchall()
    for name, space, service, sent in open_batches:
        if jobs is None or service != jobs.service:  # The key is for another service, which must not get it.
            _close(env, name, requeue=True)
        elif space != embedder.space:
            jobs.cancel(name)
            _close(env, name, requeue=True)
        else:
            overdue = env.clock() - sent > _GIVE_UP_SECONDS
            try:
                vectors = jobs.results(name)
            except DejavuError as error:
                report["notes"].append(f"cannot collect {name}: {error}")
                vectors = None
            if vectors is None and overdue:
                jobs.cancel(name)
            if vectors is not None or overdue:
                _store(env, space, name, vectors or {}, report)


def _store(env: Environment, space: str, name: str, vectors: dict[int, bytes], report: QueueReport) -> None:
    with VECTORS.read(env) as connection:
        query = "SELECT passage FROM vectors WHERE batch = ? AND state = ?"
        expected = {passage for (passage,) in connection.execute(query, (name, SUBMITTED))}
    stored = set_states(env, space, DONE, {passage: vectors[passage] for passage in expected.intersection(vectors)})
    report["collected"] += stored
    report["discarded"] += len(vectors) - stored
    if missing := len(expected.difference(vectors)):
        report["notes"].append(f"{name} ended without {missing} of its {len(expected)} vectors")
    _close(env, name)


def _close(env: Environment, name: str, requeue: bool = False) -> None:
    with VECTORS.write(env) as connection:
        if requeue:
            connection.execute("DELETE FROM vectors WHERE batch = ?", (name,))
        connection.execute("UPDATE vectors SET state = ?, batch = NULL WHERE batch = ?", (RETRY, name))
        connection.execute("DELETE FROM batches WHERE name = ?", (name,))
