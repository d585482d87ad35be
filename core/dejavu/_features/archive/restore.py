"""`archive restore`: putting a session's files back where its agent looks, and never over anything else."""

from __future__ import annotations

import os
import shutil

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, UnreadableError, reason
from dejavu._base.files import open_private, remove_if_present
from dejavu._base.model import Json
from dejavu._base.text.quoting import shell_word
from dejavu._features.archive.compare import is_cut_short, starts_with
from dejavu._features.archive.naming import named, without_excluded
from dejavu._features.archive.results import RestoreReport
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._sessions.locate import locate
from dejavu._sessions.resume import launch_of
from dejavu._sources import SOURCES
from dejavu._sources.archive.access import READING, ArchiveWriter, sections_to_read, workspace
from dejavu._sources.archive.contents import database_of
from dejavu._sources.archive.entries import ArchivedCopy, subagents_of
from dejavu._sources.archive.ledger import Ledger, key_of_entry
from dejavu._sources.archive.packs import path_in, read_pack
from dejavu._sources.archive.sections import FILES
from dejavu._sources.discovery import homes


def restore(env: Environment, name: str) -> RestoreReport:
    chosen = named(env, without_excluded(env, sections_to_read(env)), name)[0]
    section, entry = chosen
    target = path_in(section.base, entry.name)
    _make_stay(env, chosen)  # First: the check refreshes the index, which removes a deleted session's automatic copy.
    _check(env, chosen, target)
    result: RestoreReport = {"source": section.source, "path": target, "restored": [], "kept": [], "skipped": []}
    facts = _put_back(chosen, result, is_main=True)["session"]
    for subagent in {subagent.entry.session_key: subagent for subagent in reversed(subagents_of(chosen))}.values():
        try:
            _put_back(subagent, result)
        except UnreadableError as error:
            result["skipped"].append(section.origin.problem(str(error), subagent.path))
    session = locate(env, target).session
    session.id = entry.id
    session.part = entry.part
    session.cwd = facts.get("cwd", "")
    session.subagent = bool(facts.get("subagent"))
    if session.address:
        result["address"] = session.address
    if launch := launch_of(env, session):
        result["resumeCommand"] = launch.line
    return result


def _make_stay(env: Environment, chosen: ArchivedCopy) -> None:
    entries = [copy.entry for copy in (chosen, *subagents_of(chosen))]
    if Ledger(chosen.section).copies.keys().isdisjoint(entry.name for entry in entries):
        return
    try:
        with ArchiveWriter(env):
            ledger = Ledger(chosen.section)
            ledger.make_stay(map(key_of_entry, entries))
            ledger.write()
    except DejavuError as error:
        env.warn(f"its copy still counts as automatic: {error}")


def _check(env: Environment, chosen: ArchivedCopy, target: str) -> None:
    section, entry = chosen
    if entry.problem:
        raise DejavuError(f"cannot read {chosen.path}: {entry.problem}")
    if entry.kind != FILES:
        name = shell_word(chosen.session(env).address or chosen.path)
        raise DejavuError(
            f"restoring is not offered for {SOURCES[section.source].title}, whose sessions share one store. "
            f"The archive has a readable copy: `dejavu show {name}` prints it, "
            f"and `dejavu resume {name} --in AGENT` continues it"
        )
    for home in homes(env):
        if home.missing and home.holds(target):
            raise DejavuError(f"cannot restore to {target}: {home.absence}")

    def elsewhere(view: IndexView) -> list[str]:
        twins = (twin for twin in view.by_id(entry.id) if twin.part == entry.part and twin.messages)
        return [twin.locator for twin in twins if twin.store.path == section.origin.path]

    if entry.id and not os.path.lexists(target):
        for locator in query_index(env, [section.source], elsewhere, needs_store=False)[0]:
            raise DejavuError(f"there is nothing to restore: the session is at {locator}")


def _put_back(copy: ArchivedCopy, result: RestoreReport, is_main: bool = False) -> Json:
    """Nothing is written until the whole pack has been checked. The transcript comes last, to find all in place."""
    with workspace(os.path.dirname(copy.section.folder), READING) as folder:
        try:
            manifest = read_pack(copy.path, folder)
        except UnreadableError as error:
            raise UnreadableError(f"cannot read {copy.path}: {error}" if is_main else str(error)) from error
        files = [
            (path_in(folder, file["name"]), path_in(copy.section.base, file["name"]), file)
            for file in manifest["files"]
        ]
        archived, target, _ = files[0]
        if is_main and os.path.lexists(target) and not _agree(target, archived):
            raise DejavuError(
                f"{target} is newer than the archived copy and differs from it, so nothing was restored. "
                "Move it away to restore the copy"
            )
        files = [file for file in files if not os.path.lexists(database_of(file[1]))]
        for archived, target, packed in reversed(files):
            try:
                if not os.path.lexists(target):
                    if moved := SOURCES[copy.section.source].moved_to(copy.section.origin, target):
                        result["kept"].append(moved)  # An older copy in its first place would hide it.
                        continue
                    _create(target, archived, packed["mode"])
                elif os.path.isfile(target) and is_cut_short(target, archived):
                    _complete(target, archived)
                else:
                    is_equal = _agree(target, archived) and os.path.getsize(target) == packed["size"]
                    result["kept"] += [] if is_equal else [target]
                    continue
            except OSError as error:
                raise DejavuError(f"cannot restore {target}: {reason(error)}") from error
            result["restored"].append(target)
    return manifest


def _agree(target: str, archived: str) -> bool:
    return os.path.isfile(target) and (starts_with(target, archived) or starts_with(archived, target))


def _create(target: str, archived: str, mode: int) -> None:
    """It gets today's time: agents clean up by age, and would delete it again at their next start."""
    draft = os.path.join(os.path.dirname(target), f".dejavu-{os.urandom(4).hex()}.tmp")
    try:
        with open(archived, "rb") as content, open(open_private(draft, os.O_WRONLY | os.O_EXCL), "wb") as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        os.chmod(draft, int(mode) & 0o777 | 0o600)
        try:
            os.link(draft, target)  # Unlike a rename, it fails if the agent has just created the file.
        except OSError:
            if os.path.lexists(target):
                raise
            os.rename(draft, target)  # The file system has no hard links.
    finally:
        remove_if_present(draft)


def _complete(target: str, archived: str) -> None:
    """Append what a truncated file lacks, which overwrites none of its bytes."""
    with open(archived, "rb") as content, open(target, "ab") as file:
        content.seek(file.tell())
        shutil.copyfileobj(content, file)
