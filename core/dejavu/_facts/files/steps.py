"""A transcript as the steps that showed or changed the text of files."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from dejavu._base.model import Session
from dejavu._base.times import to_epoch
from dejavu._facts.edits import edits_made
from dejavu._facts.failures.shell import Part, parts_of
from dejavu._facts.files.effects import Effect, arguments_of, effects_of
from dejavu._facts.relayed import relayed_calls
from dejavu._sessions.steps import Step, calls_in
from dejavu._sessions.transcript import Transcript
from dejavu._sources.diffs import FileEdit
from dejavu._sources.edits import absolute_path
from dejavu._sources.file_records import Excerpt, FileRecord
from dejavu._sources.readings import excerpt_in, path_read, printed_excerpt
from dejavu._sources.requested import Request, request_for
from dejavu._sources.runs import Run, Runs

_PRINTS_LINES = re.compile(r"(\d{1,9}),(\d{1,9})p")


class FileStep:
    """What one call saw of one file or did to it; or one effect of a command, which may reach many."""

    __slots__ = ("session", "call", "results", "time", "is_relayed", "path")

    def __init__(self, session: Session, call: Step, time: float, is_relayed: bool, path: str) -> None:
        self.session = session
        self.call = call.event
        self.results = call.results
        #: Epoch seconds, which never fall within a session.
        self.time = time
        self.is_relayed = is_relayed
        #: Absolute.
        self.path = path


class Read(FileStep):
    __slots__ = ("excerpt",)
    excerpt: Excerpt


class Edit(FileStep):
    __slots__ = ("edit", "record", "moved_from", "backup")
    edit: FileEdit
    record: FileRecord
    moved_from: str
    #: The agent's own copy of the text before it; "" if none is known.
    backup: str

    def request(self) -> Request:
        if self.record.replacement:
            return Request(replacements=(self.record.replacement,))
        return request_for(self.edit, self.call.name, self.call.input, self.session.cwd, self.session.source)


class Command(FileStep):
    __slots__ = ("effect", "text")
    effect: Effect
    #: The part of the line that had it.
    text: str


def file_steps(loaded: Transcript, is_wanted: Callable[[str], bool] = bool) -> list[FileStep]:
    """Of every branch, in order. Reads are of the wanted paths only, since they are the most work."""
    session = loaded.session
    own = calls_in(loaded.all_events)
    relayed = relayed_calls(loaded)
    has_results = any(call.results for call in own)
    calls = [(call, False) for call in own] + [(call, True) for call in relayed]
    calls.sort(key=lambda entry: entry[0].event.position)
    steps: list[FileStep] = []
    runs = Runs()
    time = to_epoch(session.started or session.last_active) or 0.0
    for at, (call, is_relayed) in enumerate(calls):
        stated = to_epoch(call.event.timestamp) or time
        time = max(time, stated) if at else stated
        maker = _Maker(session, call, time, is_relayed)
        edits = list(maker.edits(edits_made(call, has_results or is_relayed)))
        later: list[FileStep] = []
        for run in runs.ended_by(call.event, call.results):
            for step, is_early in maker.commands(run, is_wanted):
                (steps if is_early else later).append(step)
        steps += [*(edits or maker.reads(is_wanted)), *later]
    _attach_backups(loaded, steps)
    return steps


def folder_of(run: Run, cwd: str) -> str:
    """Where a command started."""
    return absolute_path(run.folder, run.call.folder or cwd)


class _Maker:
    """Makes the steps of one call."""

    def __init__(self, session: Session, call: Step, time: float, is_relayed: bool) -> None:
        self._place = (session, call, time, is_relayed)
        self._session = session
        self._call = call

    def edits(self, edits: list[FileEdit]) -> Iterator[Edit]:
        event = self._call.event
        records = list(event.files)
        for edit in edits:
            folder = (edit.is_saved_by_shell and event.folder) or self._session.cwd
            step = Edit(*self._place, absolute_path(edit.path, folder))
            step.edit = edit
            step.moved_from = edit.moved_from and absolute_path(edit.moved_from, folder)
            step.backup = ""
            step.record = next((it for it in records if it.path == edit.path), None) or FileRecord(edit.path)
            if step.record in records:  # A script may patch a file twice.
                records.remove(step.record)
            yield step

    def reads(self, is_wanted: Callable[[str], bool]) -> Iterator[Read]:
        event, results = self._call.event, self._call.results
        named = path_read(event.name, event.input)
        if named and results and not results[0].is_error and is_wanted(path := absolute_path(named, self._session.cwd)):
            source = self._session.source
            excerpt = event.files[0].before if event.files else excerpt_in(source, event.input, results[0].text)
            yield from self._read(path, excerpt)

    def commands(self, run: Run, is_wanted: Callable[[str], bool]) -> Iterator[tuple[FileStep, bool]]:
        """Each with whether it precedes the files that the same line saves from here-documents."""
        cwd = absolute_path("", self._session.cwd)
        parts = parts_of(run.command, cwd, folder_of(run, cwd))
        first_saving = next((at for at, part in enumerate(parts) if part.has_document), 0)
        for part, effect in effects_of(parts, cwd, run.failed, run.results[-1].text):
            step = Command(*self._place, effect.target)
            step.effect = effect
            step.text = part.text
            yield step, parts.index(part) < first_saving
        printing = [part for part in parts if part.program != "cd"]
        if len(printing) == 1 and not run.failed and (printed := _printed_lines(printing[0])):
            name, start, count = printed
            if is_wanted(path := absolute_path(name, absolute_path(printing[0].folder, cwd))):
                excerpt = printed_excerpt(self._session.source, run.results[0].text, run.output(), start, count)
                yield from ((step, False) for step in self._read(path, excerpt if len(run.results) == 1 else None))

    def _read(self, path: str, excerpt: Excerpt | None) -> Iterator[Read]:
        if excerpt and excerpt.text:
            step = Read(*self._place, path)
            step.excerpt = excerpt
            yield step


def _printed_lines(part: Part) -> tuple[str, int, int | None] | None:
    """The file of a plain `cat` or `sed -n`, the first line that it prints, and how many."""
    if part.program not in ("cat", "sed") or part.start or any(sign in part.words[-1] for sign in "*?${"):
        return None
    words = arguments_of(part)
    if len(words) != len(part.words) - 1:
        return None
    if part.program == "cat":
        return (words[0], 0, None) if len(words) == 1 else None
    lines = _PRINTS_LINES.fullmatch(words[1]) if len(words) == 3 and words[0] == "-n" else None
    return (words[2], int(lines[1]) - 1, int(lines[2]) - int(lines[1]) + 1) if lines and int(lines[1]) else None


def _attach_backups(loaded: Transcript, steps: list[FileStep]) -> None:
    """Each goes to the first edit of its file that ended after it was made, unless anything came between the two."""
    waiting = sorted(loaded.backups, key=lambda backup: backup.time)
    by_path: dict[str, list[Edit]] = {}
    for step in steps if waiting else ():
        if isinstance(step, Edit):
            by_path.setdefault(step.path, []).append(step)
    for backup in waiting:
        edits = by_path.get(absolute_path(backup.path, loaded.session.cwd), [])
        edit = next((edit for edit in edits if edit.results and edit.results[-1].timestamp >= backup.time), None)
        if edit and (backup.precedes_edit or not _has_command(steps, to_epoch(backup.time) or 0, edit)):
            edit.backup = backup.copy


def _has_command(steps: list[FileStep], since: float, edit: Edit) -> bool:
    return any(
        isinstance(step, Command) and since <= step.time <= edit.time and step.effect.covers(edit.path)
        for step in steps
    )
