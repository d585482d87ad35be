"""Finding the session that a path, locator, id, id prefix or address names."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.ids import is_uuid
from dejavu._base.model import ABSENT, Session, Store
from dejavu._base.paths import is_within
from dejavu._index.remembered import learn_credentials
from dejavu._index.stores import existing_stores
from dejavu._sessions.names import ADDRESS_SCHEME, SessionId, split_event
from dejavu._sources import SOURCES
from dejavu._sources.database import split_locator
from dejavu._sources.discovery import places


class Located:
    def __init__(self, session: Session, path: str, event: int | None = None) -> None:
        #: Only its store and locator are certain to be set.
        self.session = session
        #: What results call it: a path as it was typed, otherwise the locator.
        self.path = path
        #: The N of an address that ends in `#event-N`.
        self.event = event


def locate(env: Environment, name: str, use_index: bool = True) -> Located:
    """Refuses a session of an excluded project."""
    located = locate_any(env, name, use_index)
    session = located.session
    if not session.row and env.setting("excludedProjects", vital=True) is not None:
        from dejavu._sessions.excluded import refuse_if_excluded

        refuse_if_excluded(env, session, use_index)
    return located


def locate_any(env: Environment, name: str, use_index: bool = True) -> Located:
    """For a scrub, which reaches an excluded session by its path."""
    if not name.strip() or "\0" in name:
        raise DejavuError("name a session by its id, address or path")
    if use_index:
        learn_credentials(env)
    if not os.path.lexists(env.expand(name)):
        name = name.strip()  # What is pasted often brings a space along.
        place, event = split_event(name)
        if event is not None and is_locator(place):
            located = locate_any(env, place, use_index)
            located.event = event
            return located
    scheme, has_scheme, _ = name.partition("://")
    if has_scheme and scheme in SOURCES:
        session = _in_database(env, scheme, name)
        return Located(copy, copy.locator) if (copy := _archived(env, name)) else Located(session, name)
    path = env.expand(name)
    if not name.startswith(ADDRESS_SCHEME):
        may_be_archived = is_within(path, env.archive_folder) or (_is_path_like(name) and not os.path.lexists(path))
        if may_be_archived and (copy := _archived(env, path)):
            return Located(copy, name if os.path.exists(path) else copy.locator)
        if os.path.isfile(path) or (os.path.exists(path) and _is_path_like(name)):
            return Located(_at_path(env, path), name)
        if has_scheme:
            raise DejavuError(f"unknown source {scheme!r} in {name}: choose from {', '.join(SOURCES)}")
        if is_locator(name):
            raise DejavuError(f"cannot read {name}: no such file")

    from dejavu._index.query import query_index

    wanted = SessionId(name)
    sources = [wanted.source] if wanted.source else list(SOURCES)
    session, _ = query_index(env, sources, wanted.look_up, use_index=use_index, needs_store=False)
    if session.store.status == ABSENT:
        session = _archived(env, session.locator) or session
    return Located(session, session.locator, wanted.event)


def _archived(env: Environment, locator: str) -> Session | None:
    if not os.path.isdir(env.archive_folder):
        return None
    from dejavu._sources.archive.entries import stand_in

    return stand_in(env, locator)


def with_details(session: Session) -> Session:
    """The session with its id, folder and title, which one that was named by its path lacks."""
    from dejavu._sessions.transcript import load_transcript

    return session if session.row else load_transcript(session).session


def is_locator(name: str) -> bool:
    """Whether a name says where a session lies, and so is neither an id nor an address."""
    return _is_path_like(name) and not name.startswith(ADDRESS_SCHEME) and not is_uuid(name.partition("/")[0])


def _is_path_like(name: str) -> bool:
    return "/" in name or os.sep in name or ".json" in name or name in (".", "..", "~")


def _in_database(env: Environment, source: str, locator: str) -> Session:
    path, session_id = split_locator(locator)
    if not path or not session_id or "\0" in path:
        raise DejavuError(f"{locator} is not a locator like {source}://<database>#<session id>")
    path = env.absolute(path)
    known = [store for store in existing_stores(env, [source]) if store.reader] + places(env, [source])
    stores = (store for store in known if is_within(path, store.path))
    return Session(next(stores, None) or SOURCES[source].claim(path) or Store(source, path), locator)


def _at_path(env: Environment, path: str) -> Session:
    if os.path.isdir(path):
        raise DejavuError(f"{path} is a folder, not a transcript")
    stores = sorted(places(env), key=lambda store: -len(store.path))
    real = os.path.realpath(path)
    for store in stores:
        if os.path.isdir(store.path):
            if is_within(path, store.path):
                return Session(store, path)
            if is_within(real, root := os.path.realpath(store.path)):
                return Session(store, store.path + real[len(root) :])
    for source in SOURCES.values():
        if claimed := source.claim(path):
            return Session(claimed, path)
    return Session(_recognise(path), path)


def _recognise(path: str) -> Store:
    """The agent whose reader understands most of a file that was copied out of its store."""
    from dejavu._sessions.transcript import load_transcript
    from dejavu._sources.jsonl import JsonlSource

    def understood(store: Store) -> tuple[bool, int]:
        """Knowing the folder counts first: another agent's reader may show what the right one leaves out."""
        transcript = load_transcript(Session(store, path))
        return bool(transcript.events and transcript.session.cwd), len(transcript.events)

    stores = [Store(name, os.path.dirname(path)) for name, source in SOURCES.items() if isinstance(source, JsonlSource)]
    scores = list(map(understood, stores))
    if not any(max(scores)):
        raise DejavuError(f"{path} is not a transcript of any known agent")
    return stores[scores.index(max(scores))]
