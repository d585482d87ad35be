"""Scrubbing a session in the archive. Its pack may be the only copy, so it gets the same care as an agent's file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from dejavu._base.disk import stamp_files
from dejavu._base.environment import Environment
from dejavu._base.model import ARCHIVED, THINKING, TOOL_CALL, TOOL_RESULT, Event, Json, Session, Store
from dejavu._features.scrub.dropping import outline
from dejavu._features.scrub.edits import ScrubJob, changed_since
from dejavu._features.scrub.file_edits import FileRewrite
from dejavu._features.scrub.streams import raw_chunks
from dejavu._features.scrub.sweep import SweptFile, search_batch
from dejavu._sources.archive.access import READING, workspace
from dejavu._sources.archive.contents import read_unpacked, unpacked_session
from dejavu._sources.archive.originals import sessions_gone
from dejavu._sources.archive.packs import path_in, read_pack, write_pack
from dejavu._sources.archive.sections import EVENTS, ArchiveSection, section_folders
from dejavu._sources.content import text_of
from dejavu._sources.scrubbing import DATABASE, LINES, SEALED, Dropper, Holder, Scrubber, Slot, scrubber_for, slots_in

PACK = "pack"
_TOLD_AS = {THINKING: "think", TOOL_CALL: "call", TOOL_RESULT: "result"}


class ArchiveScrubber(Scrubber):
    """The archive's copies of one store."""

    refusal = ""

    def __init__(self, env: Environment, store: Store) -> None:
        super().__init__(env, store)
        self.section = ArchiveSection(store.path, env.home)
        self.section.take_stock()
        self.original = scrubber_for(env, self.section.origin)

    def roots(self) -> list[str]:
        return [self.section.packs]

    def holder(self, path: str) -> Holder:
        entry = self.section.entries.get(os.path.basename(path))
        if entry is None or entry.problem:
            why = entry.problem if entry else "it is no archived copy"
            return Holder(path, SEALED, reason=f"it is in the archive and cannot be edited, since {why}")
        return Holder(path, PACK, "/".join(filter(None, (entry.id, entry.part))) or path)

    def session_in(self, holder: Holder, owner: str) -> Session:
        session = Session(self.store, holder.path)
        session.id, _, session.part = owner.partition("/")
        return session

    @cached_property
    def gone(self) -> set[tuple[str, str]]:
        """The sessions of which only the archive has a copy."""
        return sessions_gone(self.section)

    def parents(self) -> dict[str, str]:
        return {entry.id: entry.parent for entry in self.section.entries.values() if entry.id and not entry.part}


def archive_stamp(env: Environment) -> int:
    """A number that changes when a copy is written or deleted."""
    try:
        return stamp_files(*(ArchiveSection(folder, env.home).packs for folder in section_folders(env.archive_folder)))
    except OSError:
        return 0


def is_archived(session: Session) -> bool:
    return session.store.status == ARCHIVED


class _ToldDropper(Dropper):
    """For the archive's readable copy of a session from a database, where a line tells each event."""

    def __init__(self, events: Sequence[Event], transcript: str, tied: Json) -> None:
        super().__init__(events, transcript, tied)
        self._here: list[Event] = []

    def slots(self, record: Json, place: Json) -> Iterator[Slot]:
        if record.get("type") == "record":
            self._here = [event for event in self.events if event.ref == record.get("ref")]
        elif any(record.get("type") == _TOLD_AS.get(event.kind, "say") for event in self._here):
            yield from slots_in(record, "text", "shown", "input", "output")


class _ToldScrubber(Scrubber):
    dropper = _ToldDropper

    def holder(self, path: str) -> Holder:
        return Holder(path, LINES)


class PackEdit(FileRewrite):
    scrubber: ArchiveScrubber
    _digests: Sequence[bytes] = ()
    #: The side files that leave the pack, since they hold the text and cannot be edited.
    _omitted: Sequence[str] = ()

    @property
    def has_original(self) -> bool:
        return self.scrubber.section.entries[os.path.basename(self.path)].session_key not in self.scrubber.gone

    def plan(self) -> None:
        self.stamp = stamp_files(self.path)
        with self._unpacked() as (folder, manifest, edits):
            self._digests = [edit.digest for edit in edits]
            for edit in edits:
                self.records += edit.records
                self.pattern_lines += edit.pattern_lines
                self.excerpts += edit.excerpts
                self.unshown_changes += edit.unshown_changes
                self.left = self.left or edit.left
            if changes := self._edit_title(manifest):
                self.note("title", changes)
            edited = {edit.path for edit in edits}
            names = {path_in(folder, file["name"]): file["name"] for file in manifest["files"]}
            hits = search_batch([SweptFile(path, self.job.finder) for path in names if path not in edited])
            self._plan_uneditable(manifest, [names[path] for path in hits], any(hit.error for hit in hits.values()))

    def _plan_uneditable(self, manifest: Json, names: list[str], is_unsure: bool) -> None:
        if not names:
            return
        if is_unsure or self.scrubber.original.refusal or manifest["name"] in names:
            self.left = "it is in the archive, with a file that dejavu does not edit: `archive forget` deletes it"
        elif any(os.path.exists(path_in(self.scrubber.section.base, name)) for name in names):
            # The next copy would bring it back.
            self.left = "it has a copy of a file that dejavu does not edit: delete that file, and scrub again"
        else:
            self._omitted = names
            for name in names:
                self.note(name, [("the whole file", "")])

    def new_bytes(self) -> Iterator[bytes]:
        with self._unpacked() as (folder, manifest, edits):
            if [edit.digest for edit in edits] != self._digests:
                raise changed_since(self.path)
            self._edit_title(manifest)
            manifest["files"] = [file for file in manifest["files"] if file["name"] not in self._omitted]
            files = {file["name"]: path_in(folder, file["name"]) for file in manifest["files"]}
            for edit in edits:
                if edit.changes_anything:
                    with open(draft := os.path.join(folder, "draft"), "wb") as file:
                        file.writelines(edit.new_bytes())
                    os.replace(draft, edit.path)
            for packed in manifest["files"]:
                os.utime(files[packed["name"]], (packed["modified"], packed["modified"]))
                os.chmod(files[packed["name"]], packed["mode"] | 0o400)
            write_pack(pack := os.path.join(folder, "pack"), manifest, files)
            yield from raw_chunks(pack)

    def _edit_title(self, manifest: Json) -> list[tuple[str, str]]:
        editor = self.tools()[0]
        return (
            editor.changes
            if text_of(manifest["session"].get("title")) and editor.edit(manifest["session"], "title")
            else []
        )

    @contextmanager
    def _unpacked(self) -> Iterator[tuple[str, Json, list[FileRewrite]]]:
        """The pack as a store of its own, with the planned edit of each file in it."""
        with workspace(self.scrubber.env.archive_folder, READING) as folder:
            manifest = read_pack(self.path, folder)
            session = unpacked_session(folder, manifest)
            is_told = manifest["kind"] == EVENTS
            rules = (_ToldScrubber if is_told else scrubber_for)(self.scrubber.env, session.store)
            job = self._job_within(folder, manifest, session)
            edits = []
            for file in manifest["files"]:
                holder = rules.holder_in_archive(path_in(folder, file["name"]))
                if holder.form not in (SEALED, DATABASE):
                    edits.append(FileRewrite(job, rules, holder))
                    edits[-1].keeps_length |= self.scrubber.original.keeps_length(holder, bool(self.scrubber.gone))
                    edits[-1].plan()
            yield folder, manifest, edits

    def _job_within(self, folder: str, manifest: Json, session: Session) -> ScrubJob:
        """A copy can be older than its original, so each dropped event is looked up in it."""
        dropped = self.job.dropped
        if dropped:
            wanted = set(map(_identity, dropped.events))
            held = outline(session, read=lambda sink: read_unpacked(folder, manifest, sink))
            dropped = replace(dropped, events=[event for event in held if _identity(event) in wanted])
        return replace(self.job, dropped=dropped, transcript=session.locator, members=None)


def _identity(event: Event) -> tuple[object, ...]:
    within = {key: value for key, value in (event.ref or {}).items() if key != "path"}
    return event.kind, event.timestamp, event.call_id, *sorted(within.items())
