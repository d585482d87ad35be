"""What a name stands for: an address, an id or the start of one."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.errors import DejavuError
from dejavu._base.ids import SHORT_ID_CHARS, is_uuid, is_uuid_start
from dejavu._base.model import Session
from dejavu._base.text.amounts import plural
from dejavu._base.text.quoting import percent_decode
from dejavu._index.view import IndexView
from dejavu._sources import SOURCES
from dejavu._sources.files import stem

ADDRESS_SCHEME = "dejavu://"
_LISTED = 5


def split_event(name: str) -> tuple[str, int | None]:
    """Without a closing `#event-N`, and that N."""
    start, _, number = name.rpartition("#event-")
    return (start, int(number)) if start and number.isdecimal() and len(number) < 19 else (name, None)


class SessionId:
    """An address, an id or the start of one."""

    def __init__(self, name: str) -> None:
        name = name.strip()  # A pasted id often brings a space along.
        self.name = name
        self.source = ""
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
        else:
            name, self.event = split_event(name)
        self.id, _, self.part = name.partition("/")
        self.id = percent_decode(self.id) if self.source else self.id

    @property
    def may_be_prefix(self) -> bool:
        return len(self.id) >= SHORT_ID_CHARS and not is_uuid(self.id)

    def is_id(self, session_id: str) -> bool:
        return session_id in (self.id, self.id.lower())

    def is_prefix_of(self, session_id: str) -> bool:
        return self.may_be_prefix and session_id.startswith((self.id, self.id.lower()))

    def candidates(self, view: IndexView) -> list[Session]:
        """The sessions with this id, or else those whose id starts with it. The likeliest is first."""
        found = self._named(view.by_id(self.id))
        if not found and self.may_be_prefix:
            return self._named(view.by_prefix(self.id))
        return found

    def look_up(self, view: IndexView) -> Session:
        """The session's own transcript, never a subagent's unless a part is named; of several, the latest."""
        found = self.candidates(view)
        if len({session.id for session in found}) > 1:
            raise DejavuError(f"{self.name} is the start of {_listed(found)}")
        if not found:
            half = self.id[: max(4, len(self.id) // 2)]
            near = self._named(view.by_prefix(half)) or self._named(view.by_prefix(self.id[:4]))
            hint = f"; it is like {_listed(near)}" if near else "; `dejavu find` and `dejavu last --list` show ids"
            raise DejavuError(f"no session is named {self.name}{hint}")
        return found[0]

    def _named(self, sessions: Iterable[Session]) -> list[Session]:
        # Some releases of an agent keep subagents beside the session and others in a folder below it.
        parts = (self.part, self.part.rpartition("/")[2])
        found = [
            session
            for session in sessions
            if session.id and session.part in parts and self.source in ("", session.source)
        ]
        return sorted(found, key=self._likelihood, reverse=True)

    def _likelihood(self, session: Session) -> tuple[bool, bool, str]:
        return session.part == self.part, not session.subagent, session.last_active


def _listed(sessions: list[Session]) -> str:
    ids = list(dict.fromkeys(session.id for session in sessions))
    more = ", …" if len(ids) > _LISTED else ""
    return f"{plural(len(ids), 'session id')}: {', '.join(ids[:_LISTED])}{more}"


def is_certainly_id(word: str, uuid_starts: bool = False) -> bool:
    """Whether a word can only be meant to name a session, so that not finding one is an error."""
    word = word.strip()
    if uuid_starts and len(word) >= SHORT_ID_CHARS and is_uuid_start(word):
        return True
    return is_uuid(word) or word.startswith(ADDRESS_SCHEME)


def names_a_session(view: IndexView, word: str) -> bool:
    """Whether a word that could be a search term is a session's id. The start of one must hold a digit."""
    may_be_prefix = len(word) >= SHORT_ID_CHARS and any(char.isdigit() for char in word)
    sessions = view.by_prefix(word) if may_be_prefix else view.by_id(word)
    return any(not session.part for session in sessions)


def sessions_named(view: IndexView, name: str) -> list[Session]:
    """The sessions that a path, locator, address, file stem, id or id prefix names, each before its subagents.

    It may well be none.
    """
    if not name.strip() or "\0" in name:
        return []
    if is_certainly_id(name, uuid_starts=True):
        name = name.strip()
    if name.startswith(ADDRESS_SCHEME):
        address = name.partition("#")[0].lower() + "/"
        session_id = percent_decode([*name.partition("#")[0].split("/"), ""][3])
        return [session for session in view.by_id(session_id) if f"{session.address}/".lower().startswith(address)]
    path = view.env.expand(name)
    wanted = SessionId(name)
    found = [
        session
        for session in view.mentioning(name, path)
        if name in (session.locator, session.id, session.full_id, stem(session.locator))
        or session.locator == path
        or (is_uuid_start(name) and (wanted.is_id(session.id) or wanted.is_prefix_of(session.id)))
        or (is_uuid(name) and stem(session.locator).lower().endswith(name.lower()))
    ]
    return sorted(found, key=lambda session: session.subagent)
