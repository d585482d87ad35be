"""`index embed`: vectors for prompts, replies and subagents' reports, newest session first. No search waits for it."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import closing
from typing import TypedDict

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.model import ASSISTANT, Session
from dejavu._base.results import SkippedStore
from dejavu._base.text.matching import text_key
from dejavu._index import session_vectors
from dejavu._index.blocks import DIALOGUE
from dejavu._index.database import IndexErrors, open_index
from dejavu._index.events import NO_EVENT
from dejavu._index.exclusions import recorded_exclusions
from dejavu._index.listing import StoreListings
from dejavu._index.query import ask_index
from dejavu._index.session_vectors import STORE, SessionVectors
from dejavu._index.stores import existing_stores
from dejavu._index.view import IndexView
from dejavu._services.local_model import DEFAULT_MODEL, LocalEmbedder, model_folder, parts_of
from dejavu._services.vectors import quantized

#: "yes" and "commit" say nothing of their session.
_SHORTEST_PASSAGE_CHARS = 20
#: The most work that an interruption loses.
_SAVE_SECONDS = 10
#: How long `index update` spends on it.
_IN_PASSING_SECONDS = 20


class EmbedResult(TypedDict):
    model: str
    path: str
    #: The sessions whose vectors are current; and the sessions and subagents that still wait.
    sessions: int
    pending: int
    #: The passages that this run embedded.
    embedded: int
    skippedStores: list[SkippedStore]
    elapsedMs: int


def embed_sessions(
    env: Environment, model: str = "", tell: Callable[[str], None] = lambda _: None, seconds: float = float("inf")
) -> EmbedResult:
    """Turn on ranking by meaning, with that model or the one in use, and embed what is new for up to `seconds`."""
    started = time.monotonic()
    folder = model_folder(env, model or session_vectors.chosen_model(env) or DEFAULT_MODEL, tell)
    embedder = LocalEmbedder(env, folder)

    def survey(view: IndexView) -> tuple[list[Session], list[str]]:
        sessions = [session for session in view.all() if session.dialogue_chars]
        return sessions, recorded_exclusions(view.connection)

    stores = existing_stores(env)
    (sessions, exclusions), refreshed = ask_index(env, StoreListings(env, stores), survey)
    if model:
        embedder.embed_query("")  # A model that cannot run must not cost the vectors of the one in use.
    session_vectors.choose_model(env, folder, embedder.space, exclusions)
    with STORE.write(env) as connection:
        session_vectors.drop_others(connection, {session.locator for session in sessions})
        current = session_vectors.whole_versions(connection)
    waiting = [session for session in sessions if (session.locator, session.stamp) not in current]
    waiting.sort(key=lambda session: session.last_active, reverse=True)
    with IndexErrors(env.index_path), closing(open_index(env.index_path)) as index:
        run = _Run(IndexView(env, index, stores), embedder, waiting, started + seconds)
        pending = [session for session in waiting if not run.embed(session)]
    return {
        "model": embedder.name,
        "path": STORE.path(env),
        "sessions": sum(not it.subagent for it in sessions) - sum(not it.subagent for it in pending),
        "pending": len(pending),
        "embedded": run.embedded,
        "skippedStores": refreshed.skipped,
        "elapsedMs": round((time.monotonic() - started) * 1000),
    }


def embed_in_passing(env: Environment) -> list[str]:
    """A little of `index embed` for `index update`, once it is on. What goes wrong is returned, and fails nothing."""
    try:
        if not session_vectors.chosen_model(env):
            return []
        pending = embed_sessions(env, seconds=_IN_PASSING_SECONDS)["pending"]
    except (DejavuError, OSError) as error:
        return [reason(error)]
    return [f"{pending} still wait: `dejavu index embed` finishes them"] if pending else []


class _Run:
    def __init__(self, view: IndexView, embedder: LocalEmbedder, sessions: list[Session], deadline: float) -> None:
        self._view = view
        self._embedder = embedder
        self._deadline = deadline
        self._total_chars = sum(session.dialogue_chars for session in sessions)
        self._done_chars = 0
        self.embedded = 0

    def embed(self, session: Session) -> bool:
        """False if the time ran out, or the session changed meanwhile."""
        if time.monotonic() > self._deadline:
            return False
        passages = self._passages(session)
        known = self._known_vectors(session)
        saved = time.monotonic()
        for done, (digest, (_, text)) in enumerate(passages.items()):
            if digest not in known:
                known[digest] = quantized(self._embedder.embed_query(text))
                self.embedded += 1
                done_chars = self._done_chars + session.dialogue_chars * done // len(passages)
                self._view.env.report("Embedding sessions", done_chars, self._total_chars)
            if time.monotonic() > self._deadline:
                break
            if time.monotonic() > saved + _SAVE_SECONDS:
                self._save(session, passages, known)
                saved = time.monotonic()
        self._done_chars += session.dialogue_chars
        return self._save(session, passages, known)

    def _passages(self, session: Session) -> dict[int, tuple[int, str]]:
        """By the hash of its text, each passage with the place of its message."""
        # Without a borrowed subject, which changes as the session grows and is mostly a passage already.
        passages = [(NO_EVENT, session.title or session.derived_title)]
        with self._view as view:
            messages = [(block, at) for block in view.blocks(DIALOGUE, session) for at in range(len(block.texts))]
        if session.subagent:  # Its report says what it found, and the rest is how.
            messages = [(block, at) for block, at in messages if block.tags[at] == ASSISTANT][-1:]
        for block, at in messages:
            passages += [(block.places[at], part) for part in parts_of(block.text(at))]
        telling = [(place, text) for place, text in passages if len(text) >= _SHORTEST_PASSAGE_CHARS]
        return {text_key(text): (place, text) for place, text in telling}

    def _known_vectors(self, session: Session) -> dict[int, bytes]:
        """Of an earlier version of it, so that a session that has grown costs only its new passages."""
        known = {}
        with STORE.read(self._view.env) as connection:
            for entry in session_vectors.load(connection, session.locator):
                for at, digest in enumerate(entry.digests):
                    size = len(entry.vectors) // len(entry.digests)
                    known[digest] = entry.vectors[at * size : (at + 1) * size]
        return known

    def _save(self, session: Session, passages: dict[int, tuple[int, str]], known: dict[int, bytes]) -> bool:
        """Whether all of it is stored now."""
        digests = [digest for digest in passages if digest in known]
        places = [passages[digest][0] for digest in digests]
        is_whole = len(digests) == len(passages)
        vectors = b"".join(map(known.__getitem__, digests))
        entry = SessionVectors(session.locator, session.stamp, is_whole, digests, places, vectors)
        # A scrub purges the index first and this store next. So if the session is still in the index while this
        # store is locked, either it is clean or the scrub has yet to come here.
        with STORE.write(self._view.env) as connection, self._view as view:
            is_indexed = any(other.locator == session.locator for other in view.sessions([session.row]).values())
            if not is_indexed or session_vectors.setting(connection, session_vectors.SPACE) != self._embedder.space:
                return False
            session_vectors.save(connection, entry)
        return is_whole
