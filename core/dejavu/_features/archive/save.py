"""`archive save`: the index says which sessions changed, so a save with nothing new costs what a search does."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence

from dejavu._base.environment import Environment
from dejavu._base.errors import UnreadableError, reason
from dejavu._base.model import ARCHIVED, Session, Store
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.filters import Filters
from dejavu._sources import SOURCES
from dejavu._sources.archive.access import ArchiveWriter
from dejavu._sources.archive.ledger import Ledger, key_of
from dejavu._sources.archive.originals import name_of
from dejavu._sources.archive.sections import PACK_ENDING, ArchiveEntry, ArchiveSection, state_of
from dejavu._sources.base import MALFORMED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.archive.copying import Copy
    from dejavu._features.archive.results import SaveReport

    #: A session to copy, with its section and its earlier copy there.
    Due = tuple[ArchiveSection, Session, ArchiveEntry | None]

#: How often catalogs are written during a save. After a kill, packs that they lack have to be opened once.
_CATALOG_SECONDS = 5
_MAX_NAME_CHARS = 100


def save(env: Environment, filters: Filters, only: Sequence[Session] = ()) -> SaveReport:
    """With `only`, just those sessions and their subagents."""
    locators = {session.locator for session in only}
    ids = {(session.source, session.id) for session in only}
    started = time.perf_counter()

    def is_wanted(session: Session) -> bool:
        is_named = session.locator in locators or bool(session.parent and (session.source, session.parent) in ids)
        return filters.admits(session) and filters.covers(session.last_active) and (is_named or not only)

    by_store, refreshed = query_index(env, filters.sources, _by_store, use_index=filters.use_index)
    result = empty_report()
    with ArchiveWriter(env) as archive:
        sections = {section.folder: section for section in archive.sections()}
        due: list[Due] = []
        for store, sessions in by_store.items():
            if store.status == ARCHIVED and store.path in sections:
                _make_stay(sections[store.path], list(filter(is_wanted, sessions)))
            if store.status:
                continue
            section = section_of(sections, archive.folder, store, env.home)
            wanted = list(filter(is_wanted, sessions))
            _make_stay(section, wanted)
            changed = changed_among(section, sessions, wanted)
            result["unchanged"] += len(wanted) - len(changed)
            due += changed
        if due:
            copy_all(env, due, result)
    entries = [(section, entry) for section in sections.values() for entry in section.entries.values()]
    damaged = [
        section.origin.problem(entry.problem, section.path_of(entry)) for section, entry in entries if entry.problem
    ]
    elsewhere = [problem for problem in refreshed.skipped if not problem["path"].startswith(archive.folder)]
    return result | {
        "skipped": elsewhere + result["skipped"] + damaged,
        "path": archive.folder,
        "bytes": sum(entry.stored for _, entry in entries),
        "elapsedMs": round((time.perf_counter() - started) * 1000),
    }


def empty_report() -> SaveReport:
    return {"saved": 0, "unchanged": 0, "kept": [], "skipped": [], "path": "", "bytes": 0, "elapsedMs": 0}


def live_sessions(view: IndexView) -> dict[Store, list[Session]]:
    return {store: sessions for store, sessions in _by_store(view).items() if not store.status}


def _by_store(view: IndexView) -> dict[Store, list[Session]]:
    by_store: dict[Store, list[Session]] = {}
    for session in view.sessions().values():
        by_store.setdefault(session.store, []).append(session)
    return by_store


def _make_stay(section: ArchiveSection, sessions: list[Session]) -> None:
    if SOURCES[section.source].cleans_up:
        ledger = Ledger(section)
        base = section.base
        names = {name_of(session.locator, base): session for session in sessions}
        ledger.make_stay(key_of(session.id, session.part, name) for name, session in names.items())
        for name in names:  # A run that was killed can leave a name without a copy.
            ledger.copies.pop(name, None)
        ledger.write()


def section_of(sections: dict[str, ArchiveSection], archive: str, store: Store, home: str) -> ArchiveSection:
    for section in sections.values():
        if section.store and (section.source, section.origin.path) == (store.source, store.path):
            return section
    new = ArchiveSection.of(archive, store, home)
    section = sections.setdefault(new.folder, new)
    section.store = new.store
    return section


def changed_among(section: ArchiveSection, live: list[Session], wanted: list[Session]) -> list[Due]:
    base = section.base
    latest = {entry.name: entry for entry in sorted(section.entries.values(), key=lambda entry: entry.version)}
    pairs = ((session, latest.get(name_of(session.locator, base))) for session in wanted)
    changed = [
        (session, entry)
        for session, entry in pairs
        if not entry or entry.problem or entry.seen != state_of(session.stamp, session.title)
    ]
    if all(entry for _, entry in changed):
        return [(section, *pair) for pair in changed]
    # Agents move and rename transcripts.
    names = {name_of(session.locator, base) for session in live}
    left = {entry.session_key: entry for name, entry in latest.items() if entry.id and name not in names}
    return [(section, session, entry or left.pop((session.id, session.part), None)) for session, entry in changed]


def copy_all(env: Environment, due: list[Due], result: SaveReport) -> None:
    """Oldest first, since agents delete those first. Compressing and hashing release the GIL, so threads will do."""
    from concurrent.futures import ThreadPoolExecutor

    from dejavu._features.archive.copying import Copy

    due.sort(key=lambda pair: pair[1].last_active)
    taken = {section: set(section.entries) for section in {section for section, _, _ in due}}
    copies = [Copy(section, it, earlier, _free_file(it, taken[section]), env.clock()) for section, it, earlier in due]
    threads = ThreadPoolExecutor(env.workers)
    written = time.monotonic()
    try:
        for done, (copy, running) in enumerate([(copy, threads.submit(copy.run)) for copy in copies], 1):
            try:
                _record(running.result(), result)
            except (OSError, UnreadableError, *MALFORMED) as error:
                if _stops_every_copy(error, env.archive_folder):
                    raise
                result["skipped"].append(copy.session.store.problem(reason(error), copy.session.locator))
            env.report("Archiving", done, len(copies))
            if time.monotonic() - written > _CATALOG_SECONDS:
                written = time.monotonic()
                for section in taken:
                    section.write_catalog(is_complete=False)
    finally:
        threads.shutdown(cancel_futures=True)
    for section in taken:
        section.write_catalog()


def _stops_every_copy(error: Exception, archive: str) -> bool:
    import errno

    if isinstance(error, PermissionError):
        return str(error.filename).startswith(archive)
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


def _record(copy: Copy, result: SaveReport) -> None:
    from dejavu._features.archive.copying import KEPT, SAVED

    earlier = copy.earlier
    if copy.outcome == SAVED or earlier is None:
        copy.section.record(copy.file, copy.manifest)
        result["saved"] += 1
    else:
        earlier.seen = copy.manifest["seen"]
        earlier.is_fuller = copy.outcome == KEPT
        result["unchanged"] += not earlier.is_fuller
    if earlier and (copy.outcome == KEPT or copy.file != earlier.file) and not earlier.problem:
        result["kept"].append({"original": copy.session.locator, "path": copy.section.path_of(earlier)})


def _free_file(session: Session, taken: set[str]) -> str:
    """In lower case and ASCII, which every file system keeps apart."""
    name = (session.full_id or os.path.basename(session.locator)).lower()[-_MAX_NAME_CHARS:]
    stem = "".join(char if char.isascii() and char.isalnum() else "-" for char in name).strip("-") or "session"
    file = stem + PACK_ENDING
    number = 1
    while file in taken:
        number += 1
        file = f"{stem}.{number}{PACK_ENDING}"
    taken.add(file)
    return file
