"""What goes into a session's pack, and reading the session from that once it is unpacked."""

from __future__ import annotations

import os

from dejavu._base.files import open_private
from dejavu._base.model import Json, Session, Store
from dejavu._base.paths import is_within
from dejavu._base.times import from_epoch_ms
from dejavu._sources import SOURCES
from dejavu._sources.archive.events import EventWriter, replay
from dejavu._sources.archive.originals import name_of
from dejavu._sources.archive.packs import DamagedPackError, path_in
from dejavu._sources.archive.sections import EVENTS, FILES, ArchiveSection, state_of
from dejavu._sources.sink import Sink

EVENTS_FILE = "events.jsonl"
#: Agents keep some of these outside a session's files, so the saved values count.
_FACTS = ("id", "part", "cwd", "branch", "title", "parent", "origin", "family", "subagent", "superseded", "size")
#: These count only where the files do not say.
_TIMES = ("started", "updated")


def gather(section: ArchiveSection, session: Session, work: str, now: float) -> tuple[Json, dict[str, str]]:
    """A live session's manifest, and its files by their names in the pack. The transcript comes first."""
    source = SOURCES[session.source]
    base = section.base
    paths = source.files_of(session)
    files = {name_of(path, base): path for path in paths if is_within(path, base)}
    for name, path in list(files.items()):
        if kept := source.without_settings(path):
            files[name] = _written(path_in(os.path.join(work, "kept"), name), kept)
        elif kept is not None:
            del files[name]
    read = Session(session.store, session.locator)
    if not paths:
        files = {EVENTS_FILE: os.path.join(work, EVENTS_FILE)}
        with open(open_private(files[EVENTS_FILE], os.O_WRONLY), "wb") as file:
            source.read(EventWriter(read, file))
    manifest = {
        "source": session.source,
        "store": section.store,
        "name": name_of(session.locator, base),
        "kind": FILES if paths else EVENTS,
        "savedAt": from_epoch_ms(now * 1000),
        "seen": state_of(session.stamp, session.title),
        "session": {name: getattr(session, name) for name in (*_FACTS, *_TIMES, "messages")},
    }
    if len(set(read.roots)) > 1:  # Any of them may be excluded later.
        manifest["roots"] = list(read.roots)
    return manifest, files


def _written(path: str, content: bytes) -> str:
    with open(open_private(path, os.O_WRONLY), "wb") as file:
        file.write(content)
    return path


def database_of(path: str) -> str:
    """The database whose journal a file is, or "". Beside any other state of that database, it would corrupt it."""
    database, _, ending = path.rpartition("-")
    return database if ending in ("wal", "shm", "journal") and database.endswith((".db", ".sqlite")) else ""


def transcript_name(manifest: Json) -> str:
    return str(manifest["name"]) if manifest["kind"] == FILES else EVENTS_FILE


def unpacked_session(folder: str, manifest: Json) -> Session:
    """The session as its agent's reader takes it, in a store that is the unpacked folder."""
    if manifest["source"] not in SOURCES or manifest["kind"] not in (FILES, EVENTS):
        raise DamagedPackError("its manifest names an unknown source or kind")
    store = Store(manifest["source"], os.path.join(folder, manifest["store"].rpartition("/")[2]))
    return Session(store, path_in(folder, transcript_name(manifest)))


def read_unpacked(folder: str, manifest: Json, sink: Sink, base: str = "") -> None:
    """`base` is where the files were, for the events that name the file which they come from."""
    session = sink.session
    saved = manifest["session"]
    there = unpacked_session(folder, manifest)
    store = session.store
    locator = session.locator
    if manifest["kind"] == EVENTS:
        replay(there.locator, sink)
    else:
        session.store = there.store
        session.locator = there.locator
        if sink.detailed and len(manifest["files"]) > 1:
            _rebase_references(sink, folder, base)
        try:
            SOURCES[there.source].read(sink)
        finally:
            session.store = store
            session.locator = locator
    session.roots += tuple(manifest.get("roots", ()))
    for name in _FACTS:
        setattr(session, name, saved.get(name) or getattr(session, name))
    for name in _TIMES:
        setattr(session, name, getattr(session, name) or saved.get(name, ""))


def _rebase_references(sink: Sink, folder: str, base: str) -> None:
    start_record = sink.record

    def record(position: int, timestamp: str, ref: Json | None = None, hidden: bool = False) -> None:
        if ref and "path" in ref:
            ref = ref | {"path": base + ref["path"].removeprefix(folder)}
        start_record(position, timestamp, ref, hidden)

    sink.record = record  # type: ignore[method-assign]
