"""Finding the session that a path, locator, id, id prefix or address names."""

from __future__ import annotations

import os

from dejavu._base.errors import DejavuError
from dejavu._base.model import ABSENT, Session, Store
from dejavu._base.text.quoting import percent_decode
from dejavu._index.stores import existing_stores
from dejavu._sources import SOURCES
from dejavu._sources.database import split_locator
from dejavu._sources.discovery import places
from dejavu._sources.files import is_uuid, is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.environment import Environment
    from dejavu._index.view import IndexView

ADDRESS_SCHEME = "dejavu://"
MIN_PREFIX_CHARS = 8
_LISTED = 5


class Located:
    def __init__(self, session: Session, path: str, event: int | None = None) -> None:
        #: Only its store and locator are certain to be set.
        self.session = session
        #: What results call it: a path as it was typed, otherwise the locator.
        self.path = path
        #: The N of an address that ends in `#event-N`.
        self.event = event


class SessionId:
    """An address, an id or the start of one."""

    def __init__(self, name: str) -> None:
        self.name, self.source = name, ""
        self.event: int | None = None
        if name.startswith(ADDRESS_SCHEME):
            self.source, _, name = name.removeprefix(ADDRESS_SCHEME).partition("/")
            name, has_fragment, fragment = name.partition("#")
            number = fragment.removeprefix("event-")
            if self.source not in SOURCES:
                raise DejavuError(f"unknown source {self.source!r} in {self.name}: choose from {', '.join(SOURCES)}")
            if not name or name[0] == "/" or name[-1] == "/":
                raise DejavuError(f"{self.name} is not an address like dejavu://<source>/<id>[/<part>]")
            if has_fragment and not (fragment.startswith("event-") and number.isdecimal() and len(number) < 19):
                raise DejavuError(f"{self.name} can only end in #event-<number>")
            self.event = int(number) if has_fragment else None
        self.id, _, self.part = name.partition("/")
        self.id = percent_decode(self.id) if self.source else self.id

    def look_up(self, view: IndexView) -> Session:
        """The session's own transcript, never a subagent's unless a part is named; of several, the latest."""
        from dejavu._index.database import stored

        found = self._named(view, "id IN (?, ?)", stored(self.id), stored(self.id.lower()))
        if not found and len(self.id) >= MIN_PREFIX_CHARS and not is_uuid(self.id):
            found = self._starting(view, self.id)
        if len({session.id for session in found}) > 1:
            raise DejavuError(f"{self.name} is the start of {_listed(found)}")
        if not found:
            near = self._starting(view, self.id[: max(4, len(self.id) // 2)]) or self._starting(view, self.id[:4])
            hint = f"; it is like {_listed(near)}" if near else "; `dejavu find` and `dejavu last --list` show ids"
            raise DejavuError(f"no session is named {self.name}{hint}")
        return found[0]

    def _starting(self, view: IndexView, start: str) -> list[Session]:
        from dejavu._index.database import stored

        bounds = [stored(text + end) for text in (start, start.lower()) for end in ("", "\U0010ffff")]
        return self._named(view, "(id BETWEEN ? AND ? OR id BETWEEN ? AND ?)", *bounds)

    def _named(self, view: IndexView, condition: str, *parameters: object) -> list[Session]:
        sessions = (session for session in view.select(condition, *parameters) if session.id)
        # Some releases of an agent keep subagents beside the session and others in a folder below it.
        parts = (self.part, self.part.rpartition("/")[2])
        found = [session for session in sessions if session.part in parts and self.source in ("", session.source)]
        return sorted(found, key=lambda it: (it.part == self.part, not it.subagent, it.last_active), reverse=True)


def _listed(sessions: list[Session]) -> str:
    ids = list(dict.fromkeys(session.id for session in sessions))
    more = ", …" if len(ids) > _LISTED else ""
    return f"{len(ids)} session id{'s' * (len(ids) > 1)}: {', '.join(ids[:_LISTED])}{more}"


def locate(env: Environment, name: str, use_index: bool = True) -> Located:
    if not name.strip() or "\0" in name:
        raise DejavuError("name a session by its id, address or path")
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


def with_facts(session: Session) -> Session:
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
