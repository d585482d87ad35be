"""What a scrub must know of an agent: where it keeps copies of text, and how its records may be changed.

An agent that can be scrubbed has a module `scrubbing` with a subclass of `Scrubber`: its `scrubber_class`.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from dejavu._base.environment import Environment
from dejavu._base.model import TOOL_CALL, TOOL_RESULT, Event, Json, Session, Store
from dejavu._sources import SOURCES
from dejavu._sources.content import fields_of, items_of
from dejavu._sources.database import split_locator
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.files import stem

#: The forms of a file: JSON on each line, one JSON value, plain text, SQLite, and whatever must not be edited.
LINES = "lines"
DOCUMENT = "document"
TEXT = "text"
DATABASE = "database"
SEALED = "sealed"
UNKNOWN_FILE = "dejavu does not know how the agent uses this file"
_HEADER_BYTES = 4 << 20

#: An object or a list, and a key in it.
Slot = tuple[Any, str | int]


@dataclass(frozen=True)
class Table:
    name: str
    #: The column that names a row's session.
    owner: str
    #: Columns of plain text and of JSON. Those that a release of the agent lacks are passed over.
    texts: tuple[str, ...] = ()
    documents: tuple[str, ...] = ()
    #: Further columns, by which a `Dropper` knows a row.
    context: tuple[str, ...] = ()


@dataclass
class Holder:
    """A file that may hold text from the history."""

    path: str
    form: str
    #: The session that it belongs to; "" if sessions share it.
    owner: str = ""
    #: In a log that sessions share, the key that names a record's session.
    owner_key: str = ""
    #: Why a `SEALED` file is not edited.
    reason: str = UNKNOWN_FILE
    #: How an event refers to it, if it may be the whole of an output that the event holds in part.
    mention: str = ""
    tables: Sequence[Table] = ()
    #: The agent fills these tables from its transcripts, so a session's rows are deleted instead of edited.
    is_cache: bool = False
    #: What a `Dropper` knows a `DOCUMENT` by.
    place: Json | None = None
    #: The folder that serves as a database, if this file is one of its rows.
    part_of: str = ""


class Dropper:
    """Finds dropped events, and the copies that their format ties to them, in one pass over one file."""

    def __init__(self, events: Sequence[Event], transcript: str, tied: Json) -> None:
        """`tied` is shared by a scrub's droppers: those of files note in it what those of databases must know."""
        self.events = events
        self.tied = tied
        #: The ids of the calls whose input is dropped, and of those whose output is.
        self.inputs = {event.call_id for event in events if event.kind == TOOL_CALL} - {""}
        self.outputs = {event.call_id for event in events if event.kind == TOOL_RESULT} - {""}
        self._by_line: dict[tuple[str, int], list[Event]] = {}
        for event in events:
            if event.ref and "line" in event.ref:
                self._by_line.setdefault((event.ref.get("path", transcript), event.ref["line"]), []).append(event)

    def events_at(self, place: Json) -> list[Event]:
        return self._by_line.get((place.get("path", ""), place.get("line", 0)), [])

    def slots(self, record: Json, place: Json) -> Iterator[Slot]:
        """Where in a record the dropped content lies. `place` is its path and line, or its table and context."""
        for event in self.events_at(place):
            block = fields_of(event.ref).get("block")
            content = fields_of(record.get("message")).get("content")
            if block is not None and block < len(items_of(content)):
                yield content, block
            else:
                yield from self.whole(record)

    def whole(self, record: Json) -> Iterator[Slot]:
        """The content of a record that is one event."""
        yield from slots_in(record.get("message"), "content")


def slots_in(fields: object, *keys: str) -> Iterator[Slot]:
    return ((fields, key) for key in keys if key in fields_of(fields))


class Scrubber:
    """One store's files. As it stands, this class edits nothing, and only says where to look."""

    #: Why its sessions cannot be scrubbed; "" if they can.
    refusal = "dejavu has not been checked against this agent's way of resuming, so it only reads its files"
    dropper = Dropper
    #: How the lines start that the agent itself puts in every tool's output. They say nothing of a dropped one.
    boilerplate: tuple[str, ...] = ()
    #: Patterns, without groups, of the agent's own words by which its reader finds speech in a text. They are kept.
    fixed_words: tuple[str, ...] = ()
    #: Tables of the agent's own credentials, which are never read.
    private_tables: tuple[str, ...] = ()
    #: Where a table of keys and values holds credentials too: how the keys start whose values may be read.
    history_keys: tuple[str, ...] = ()
    #: The side files and folders that lie next to the store. With any, the store is searched whole.
    beside: tuple[str, ...] = ()

    def __init__(self, env: Environment, store: Store) -> None:
        self.env = env
        self.store = store

    def roots(self) -> Iterable[str]:
        """The files and folders that can hold history, whether or not they exist. No settings or credentials."""
        if self.beside:
            folder = os.path.dirname(self.store.path)
            return [self.store.path, *(os.path.join(folder, *name.split("/")) for name in self.beside)]
        locators = SOURCES[self.store.source].list_sessions(self.store, [])
        return {
            split_locator(locator)[0] if locator.startswith(f"{self.store.source}://") else locator
            for locator in locators
        }

    def settings_files(self) -> Iterable[str]:
        """Files in which the agent keeps some history among its settings and logins. A scrub only names them."""
        return ()

    def holder(self, path: str) -> Holder:
        return Holder(path, SEALED, reason=self.refusal)

    def holder_in_archive(self, path: str) -> Holder:
        """For a file of our own copy, which no running agent reads."""
        return self.holder(path)

    def transcript(self, session: Session) -> str:
        """The file that is the session."""
        return session.locator

    def members(self, session: Session) -> set[str]:
        """The owners whose files and rows make up a session: itself, its subagents, and those it shares a file with."""
        own = self.identified(session.locator)
        return set() if own.part else {own.id} - {""}

    def identified(self, path: str) -> Session:
        """What a transcript's path says of it, or of the session in whose folder another file lies."""
        session = Session(self.store, path)
        SOURCES[self.store.source].identify(session)  # type: ignore[attr-defined]
        return session

    def session_in(self, holder: Holder, owner: str) -> Session | None:
        """The session that changes when this file does, or that owner's rows in it."""
        return self.identified(holder.path) if holder.form == LINES and holder.owner else None

    def locks(self, holder: Holder) -> list[str]:
        """Files that the agent locks while it writes to this one."""
        return []

    def cached_as(self, holder: Holder) -> str:
        """The owner of the rows in a cache that go out of date when this file changes."""
        return ""

    def can_rebuild(self, owner: str) -> bool:
        """Whether the agent fills a cache again when this owner's rows are deleted. If not, they are edited."""
        return True

    def keeps_length(self, holder: Holder, is_partial: bool = False) -> bool:
        """Whether another file may point at a byte of this one, so that every line must stay as long as it is.

        A store that `is_partial` has lost sessions which the archive can bring back, and any of those may.
        """
        return False

    def is_settings(self, record: Json) -> bool:
        """Whether the agent reads the single words in this record as keywords."""
        return False

    def embeds_json(self, key: str, text: str) -> bool:
        """Whether a string is a JSON object that must stay one."""
        return key == "arguments"

    def mend(self, node: Json, placeholder: str) -> None:
        """Make an object acceptable again after text in it changed."""

    def fit(self, record: Json, old_length: int) -> None:
        """Last changes to an edited line's record, given how many bytes it took without its line break."""


def scrubber_for(env: Environment, store: Store) -> Scrubber:
    return SOURCES[store.source].scrubber(env, store)


def first_record(path: str) -> Json:
    """A transcript's header; empty if it cannot be read."""
    import zstandard

    try:
        with open(path, "rb") as file:
            if path.endswith(".zst"):
                line = zstandard.ZstdDecompressor().stream_reader(file).read(_HEADER_BYTES).partition(b"\n")[0]
            else:
                line = file.readline(_HEADER_BYTES)
    except (OSError, zstandard.ZstdError):
        return {}
    return fields_of(parsed_if_json(line.decode("utf-8", "replace")))


def with_descendants(owners: set[str], parents: dict[str, str]) -> set[str]:
    while children := {child for child, parent in parents.items() if parent in owners} - owners:
        owners = owners | children
    return owners


def as_text_block(block: Json, placeholder: str) -> None:
    """Anthropic's API refuses edited thinking under its old signature, and a document that is none."""
    if block.get("type") in ("thinking", "document") and ("thinking" in block or "source" in block):
        block.clear()
        block.update(type="text", text=placeholder)


def below(path: str, folder: str) -> list[str]:
    """The names that lead from a folder to a path; none if it lies elsewhere."""
    prefix = folder.rstrip(os.sep) + os.sep
    return path[len(prefix) :].split(os.sep) if path.startswith(prefix) else []


def side_output(path: str, owner: str = "") -> Holder:
    return Holder(path, TEXT, owner, mention=stem(path))
