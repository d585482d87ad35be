"""The sessions that can be listed, as they were at one moment."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from dejavu._base.errors import DejavuError
from dejavu._base.ids import SHORT_ID_CHARS
from dejavu._base.model import OWN_HOME, Session
from dejavu._base.projects import short_names
from dejavu._base.text.matching import fold
from dejavu._features.browser.periods import day_number, seconds_of
from dejavu._sessions.marks import NO_MARKS, Marks, key_of
from dejavu._sessions.names import SessionId
from dejavu._sources.carried import named_by
from dejavu._sources.discovery import Projects

_MOST_ANCESTORS = 4


class SessionText(NamedTuple):
    """A session's title, then its prompts, then its replies."""

    data: bytes
    prompts_end: int
    is_whole: bool
    deeds: bytes = b""


class CatalogEntry:
    """One version of a session. A later catalog holds the same object for as long as nothing about it changes."""

    __slots__ = (
        "session", "marks", "row", "source", "home", "project", "path", "updated", "day",
        "text", "is_huge", "is_learned", "_folded_title",
    )  # fmt: skip

    def __init__(self, session: Session, marks: Marks, project: str, path: str) -> None:
        self.session = session
        self.marks = marks
        self.row = session.row
        self.source = session.source
        self.home = session.store.home or OWN_HOME
        #: The name of its repository or folder, and where that is, without the leading home.
        self.project = project
        self.path = path
        self.updated = seconds_of(session.last_active)
        self.day = day_number(self.updated)
        #: Its dialogue, while that is held in memory; whether it is too long to be; whether the vocabulary has it.
        self.text: SessionText | None = None
        self.is_huge = self.is_learned = False
        self._folded_title: bytes | None = None

    @property
    def folded_title(self) -> bytes:
        if self._folded_title is None:
            self._folded_title = fold(self.marks.name or self.session.shown_title)
        return self._folded_title


class Catalog:
    def __init__(
        self, entries: list[CatalogEntry], is_whole: bool = False, has_output: bool = False, is_first: bool = False
    ) -> None:
        #: Newest first.
        self.entries = sorted(entries, key=attrgetter("updated", "session.locator"), reverse=True)
        #: Not while only the newest have been loaded, or the index is being filled.
        self.is_whole = is_whole
        self.has_output = has_output
        #: It was made by the end of the first refresh, so what it adds is from before the browser was opened.
        self.is_first = is_first
        self.lineages = _lineages(self.entries)
        self.last_row = max((entry.row for entry in entries), default=0)

    @cached_property
    def by_locator(self) -> dict[str, CatalogEntry]:
        return {entry.session.locator: entry for entry in self.entries}

    @cached_property
    def has_extra_homes(self) -> bool:
        return any(entry.home != OWN_HOME for entry in self.entries)

    @cached_property
    def parents(self) -> dict[CatalogEntry, CatalogEntry]:
        """For each subagent, the session that started it or its first ancestor, if that is listed."""
        by_id = {(entry.source, entry.session.full_id): entry for entry in reversed(self.entries)}
        parents = {}
        for entry in self.entries:
            parent: CatalogEntry | None = entry
            for _ in range(_MOST_ANCESTORS):
                if parent and parent.session.subagent:
                    parent = by_id.get((entry.source, parent.session.parent))
            if parent and not parent.session.subagent and parent is not entry:
                parents[entry] = parent
        return parents

    @cached_property
    def orphans(self) -> list[CatalogEntry]:
        return [entry for entry in self.entries if entry.session.subagent and entry not in self.parents]

    def named(self, word: str) -> tuple[CatalogEntry, int | None] | None:
        """The session whose address, id or path this is, or whose id starts so, and any event that it names."""
        try:
            wanted = SessionId(word)
        except DejavuError:
            return None
        if not (wanted.source or any(char.isdigit() for char in wanted.id)):
            return (self.by_locator[word], None) if word in self.by_locator else None
        for entry in self.entries if len(wanted.id) >= SHORT_ID_CHARS or wanted.source else ():
            session = entry.session
            is_named = wanted.is_id(session.id) or wanted.is_prefix_of(session.id)
            if is_named and session.part == wanted.part and wanted.source in ("", session.source):
                return entry, wanted.event
        return None

    def child(self, parent: Session, full_id: str) -> CatalogEntry | None:
        """The subagent that a call names. Some releases keep it beside its session rather than in a folder below."""
        owner, _, part = full_id.partition("/")
        parts = (part, part.rpartition("/")[2])
        kin = (entry for entry in self.entries if entry.session.id == owner and entry.source == parent.source)
        return next((entry for entry in kin if entry.session.part in parts), None)


class EntryMaker:
    """Makes entries, and looks up each folder's repository once."""

    def __init__(self, home: str) -> None:
        self._home = home
        self._projects = Projects(home)

    def entries(self, sessions: Iterable[Session], marks: dict[str, Marks], earlier: Catalog) -> list[CatalogEntry]:
        listed = [it for it in sessions if it.prompts or it.title or (it.subagent and it.messages)]
        paths = list(map(self._path, listed))
        names = short_names(paths)
        entries = []
        for session, path in zip(listed, paths, strict=True):
            own = marks.get(key_of(session), NO_MARKS) if marks else NO_MARKS
            old = earlier.by_locator.get(session.locator)
            is_same = old and _version(old.session) == _version(session) and _labels(old.marks) == _labels(own)
            is_kept = old and is_same and old.project == names[path]
            entries.append(old if old and is_kept else CatalogEntry(session, own, names[path], path))
        return entries

    def _path(self, session: Session) -> str:
        path = self._projects.of(session)
        return "~" if path == self._home else path


_version = attrgetter(
    "row", "stamp", "size", "messages", "title", "cwd", "repository", "subagent", "store.home", "store.status"
)
_labels = attrgetter("pinned", "tags", "name")


def _lineages(entries: list[CatalogEntry]) -> dict[CatalogEntry, str]:
    """For each session that has forks or continuations, or is one, a key that they all share."""
    leaders: dict[str, str] = {}

    def leader(name: str) -> str:
        while name in leaders:
            name = leaders[name]
        return name

    names = {
        entry: entry.session.id and entry.source + entry.session.id for entry in entries if not entry.session.subagent
    }
    for entry, name in names.items():
        session = entry.session
        name = names[entry] = name or session.locator
        carried_from = session.carried_from and ("".join(named_by(session.carried_from)) or session.carried_from)
        for relative in (session.family, session.origin and entry.source + session.origin, carried_from):
            if relative and (own := leader(name)) != (other := leader(relative)):
                leaders[own] = other
    keys = {entry: leader(name) for entry, name in names.items()}
    sizes = Counter(keys.values())
    return {entry: key for entry, key in keys.items() if sizes[key] > 1}
