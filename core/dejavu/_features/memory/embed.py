"""`memory embed`."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._features.memory.corpus import Corpus
from dejavu._features.memory.provider import embedder_for, key_path, local_model_folder, may_embed
from dejavu._features.memory.queue import Queue
from dejavu._features.memory.results import EmbedReport
from dejavu._features.memory.store import FAILED, LOCAL_MODEL, VECTORS, write_setting
from dejavu._features.memory.sync import NoteSync
from dejavu._services.local_model import DEFAULT_MODEL, LocalEmbedder, model_folder


def embed(
    corpus: Corpus,
    *,
    status_only: bool = False,
    now: bool = False,
    retry_failed: bool = False,
    patient: bool = True,
    tell: Callable[[str], None] = lambda _: None,
) -> EmbedReport:
    env = corpus.env
    if not status_only and not may_embed(env):
        raise DejavuError(
            f"embedding is off: put a key in {key_path(env)} (mode 600) or in DEJAVU_EMBED_KEY, "
            "or run `dejavu memory embed --local`, which needs none"
        )
    with closing(embedder_for(env)) as embedder:
        synced = NoteSync(corpus, corpus.read())
        queue = Queue(synced, embedder, patient=patient, tell=tell)
        if not status_only:
            if retry_failed:
                with VECTORS.write(env) as connection:
                    connection.execute("DELETE FROM vectors WHERE space = ? AND state = ?", (embedder.space, FAILED))
            queue.advance(now)
    result: EmbedReport = {
        "sync": synced.report,
        "advance": queue.report,
        "status": synced.counts(embedder.space),
        "wiki": synced.counts(embedder.space, only_wiki=True),
        "model": embedder.name,
        "local": embedder.is_local,
    }
    if status_only:
        del result["advance"]
    return result


def advance_in_passing(env: Environment) -> list[str]:
    """`memory embed` for `index update`, where embedding is on. What goes wrong is returned, and fails nothing."""
    try:
        if not may_embed(env):
            return []
        return embed(Corpus(env), patient=False)["advance"]["notes"]
    except (DejavuError, OSError) as error:
        return [reason(error)]


def choose_local_model(env: Environment, model: str | None, tell: Callable[[str], None]) -> None:
    """From now on, embed with a folder or a model of that name, which is downloaded unless it is here already."""
    chosen = local_model_folder(env)
    folder = chosen if model is None and os.path.isdir(chosen) else model_folder(env, model or DEFAULT_MODEL, tell)
    LocalEmbedder(env, folder).embed_query("a model that does not work must not be chosen")
    write_setting(env, LOCAL_MODEL, folder)


def choose_service(env: Environment) -> None:
    if local_model_folder(env):
        write_setting(env, LOCAL_MODEL, "")
