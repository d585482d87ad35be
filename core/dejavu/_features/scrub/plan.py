"""The plan of a scrub, which the dry run, the browser's preview and the write all share. Planning writes nothing."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, UnreadableError, reason
from dejavu._base.model import ABSENT, Event, Session
from dejavu._base.text.finder import Finder
from dejavu._base.text.matching import to_utf8
from dejavu._features.scrub import own_marks
from dejavu._features.scrub.carried import carried_copies
from dejavu._features.scrub.copies import DroppedTextCopies
from dejavu._features.scrub.dropping import find_dropped, outline
from dejavu._features.scrub.edits import IN_OTHER_SESSIONS, PlannedEdit, ScrubJob, changed_since
from dejavu._features.scrub.file_edits import FileRewrite
from dejavu._features.scrub.inventory import Inventory, take_inventory
from dejavu._features.scrub.leftovers import in_earlier_backups, unsearched
from dejavu._features.scrub.pack_edits import PACK, PackEdit, archive_stamp, is_archived
from dejavu._features.scrub.row_edits import RowEdit
from dejavu._features.scrub.sweep import IN_LEFTOVERS, SweepHit, SweptFile, sweep
from dejavu._features.scrub.writers import open_for_writing, take_locks
from dejavu._sessions.removal import PLACEHOLDER, Removal
from dejavu._sources import SOURCES
from dejavu._sources.base import Source
from dejavu._sources.scrubbing import DATABASE, SEALED, Holder, Scrubber, scrubber_for, with_descendants

PLANNING = "Planning"
IN_FREE_PAGES = "the text is in its free pages, its log or its table of credentials; --all clears the first two"
HARD_LINKED = "it has other names (hard links), under which the old text stays"


@dataclass(frozen=True)
class ScrubRequest:
    #: None for every session.
    session: Session | None = None
    patterns: Sequence[str] = ()
    drops: Sequence[range] = ()
    placeholder: str = PLACEHOLDER
    #: This process may have databases open in other threads: see `sweep`.
    isolated: bool = False
    #: The events as the user saw them. The scrub stops if their numbers have come to mean others.
    seen: Sequence[Event] = ()


@dataclass
class Plan:
    request: ScrubRequest
    job: ScrubJob
    #: What is looked for in files other than the session's.
    finder: Finder
    edits: list[PlannedEdit] = field(default_factory=list)
    #: The files that will still hold the text, and why.
    remaining: dict[str, str] = field(default_factory=dict)
    #: Why it cannot be carried out as things stand.
    obstacles: list[str] = field(default_factory=list)
    #: Left by a scrub that was killed.
    drafts: list[str] = field(default_factory=list)
    archive_stamp: int = 0
    #: How many of the user's names and tags hold the text, and will be removed.
    marks: int = 0

    @property
    def dropped_events(self) -> list[int]:
        return [event.index for event in self.job.dropped.events] if self.job.dropped else []

    def sessions(self) -> list[Session]:
        """The named session, and each whose transcript changes."""
        changed = (edit.scrubber.session_in(edit.holder, owner) for edit in self.edits for owner in sorted(edit.owners))
        return list(
            {session.locator: session for session in (*changed, *self.job.removal.sessions) if session}.values()
        )

    def removal(self) -> Removal:
        """What dejavu's own stores must lose."""
        asked = self.job.removal
        texts = [*asked.texts, *(self.job.dropped.copies.parts if self.job.dropped else ())]
        return Removal(texts, asked.placeholder, self.sessions(), asked.everywhere)


def make_plan(env: Environment, request: ScrubRequest) -> Plan:
    patterns = _checked_patterns(request)
    stamp = archive_stamp(env)
    if request.session is None:
        removal = Removal(patterns, request.placeholder)
        plan = Plan(request, ScrubJob(removal, removal.finder), removal.finder)
        inventory = take_inventory(env)
    else:
        plan, inventory = _begin_for_session(env, request, patterns, request.session)
    plan.job.redactor = env.redactor
    plan.archive_stamp = stamp
    _Planner(env, plan, inventory).run()
    plan.marks = own_marks.count(env, plan.removal())
    return plan


def _checked_patterns(request: ScrubRequest) -> list[str]:
    patterns = [pattern.strip() for pattern in request.patterns if pattern.strip()]
    if not patterns and not request.drops:
        raise DejavuError("say what to remove: --drop EVENTS or --pattern TEXT")
    if any("\n" in pattern for pattern in patterns):
        raise DejavuError("a pattern matches within one line: give a --pattern for each line")
    if request.drops and request.session is None:
        raise DejavuError("--drop needs the session that the events belong to")
    if not request.placeholder.strip():
        raise DejavuError("the placeholder cannot be blank: agents refuse an empty message")
    if any(to_utf8(text).decode() != text for text in (*patterns, request.placeholder)):
        raise DejavuError("a pattern or the placeholder is not valid UTF-8: check your terminal's encoding")
    if request.placeholder != PLACEHOLDER and Finder(patterns).is_in(request.placeholder):
        raise DejavuError("the placeholder contains a pattern, so it would put the text back")
    return patterns


def _begin_for_session(
    env: Environment, request: ScrubRequest, patterns: list[str], session: Session
) -> tuple[Plan, Inventory]:
    store = session.store
    scrubber = scrubber_for(env, session.store)
    if scrubber.refusal and not is_archived(session):
        raise DejavuError(f"a session of {SOURCES[store.source].title} cannot be scrubbed: {scrubber.refusal}")
    if store.status == ABSENT:
        raise DejavuError(f"cannot scrub {session.locator}: its home is absent")
    copies = DroppedTextCopies(request.placeholder, scrubber.boilerplate) if request.drops else None
    dropped = find_dropped(session, request.drops, copies) if copies else None
    if dropped and not set(map(_place, request.seen)) <= set(map(_place, dropped.events)):
        raise changed_since(session.locator)
    if not dropped and not store.status and os.path.isfile(session.locator) and session.locator.endswith(".jsonl"):
        known = scrubber.identified(session.locator)  # Reading it would take memory for each record.
        session.id = session.id or known.id
        session.part = session.part or known.part
    elif not dropped:
        outline(session)  # Gives its id, or an error if it is not there.
    job = ScrubJob(
        Removal(patterns, request.placeholder, [session], everywhere=False),
        Finder(patterns, [*copies.searched_nearby(), *copies.searched_everywhere()] if copies else ()),
        dropped,
    )
    plan = Plan(request, job, Finder(patterns, copies.searched_everywhere() if copies else ()))
    if store.status:  # The agent has lost the transcript, but may have its prompts and side files.
        job.transcript = session.locator if is_archived(session) else ""
        members = set()
        inventory = take_inventory(env)
    else:
        job.transcript = scrubber.transcript(session)
        members = scrubber.members(session)
        inventory = take_inventory(env, scrubber, job.transcript)
    archived = {child: parent for section in inventory.sections for child, parent in section.parents().items()}
    job.members = members | with_descendants({session.full_id} - {""}, archived)
    return plan, inventory


def _place(event: Event) -> tuple[int, int, str]:
    return event.index, event.position, event.kind


class _Planner:
    def __init__(self, env: Environment, plan: Plan, inventory: Inventory) -> None:
        self._env = env
        self._plan = plan
        self._job = plan.job
        self._inventory = inventory
        self._is_for_all = plan.request.session is None

    def run(self) -> None:
        plan = self._plan
        files = list(self._inventory.files.values())
        self._job.outlived = {section.section.origin.path for section in self._inventory.sections if section.gone}
        plan.drafts = self._inventory.drafts
        plan.remaining = {path: unsearched(error) for path, (_, error) in self._inventory.problems.items()}
        searched = [
            SweptFile.by(it, holder.path, self._job.finder if self._is_near(it, holder) else plan.finder)
            for it, holder in files
        ]
        hits = sweep(self._env, searched, plan.request.isolated)
        chosen = [pair for pair in files if self._is_worth_editing(*pair, hits.get(pair[1].path))]
        plain = [
            (PackEdit if holder.form == PACK else FileRewrite)(self._job, scrubber, holder)
            for scrubber, holder in chosen
            if holder.form != DATABASE
        ]
        for done, edit in enumerate(plain):
            self._env.report(PLANNING, done, len(chosen))
            self._plan_file(edit)
        self._leave_running()
        self._note_other_names()
        outdated = {edit.scrubber.cached_as(edit.holder) for edit in plan.edits} - {""}
        for scrubber, holder in chosen:
            if holder.form == DATABASE:
                self._plan_database(RowEdit(self._job, scrubber, holder), outdated, hits.get(holder.path))
        plan.edits.sort(key=lambda edit: edit.path != self._job.transcript)
        if plan.request.session and plan.request.drops:
            plan.remaining = (
                carried_copies(self._env, plan.request.session, files, plan.request.isolated) | plan.remaining
            )
        plan.remaining |= in_earlier_backups(self._env, plan.finder, plan.request.isolated)

    def _is_near(self, scrubber: Scrubber, holder: Holder) -> bool:
        """Whether a file is the named session's, or one that it shares with the others of its agent and home."""
        session = self._plan.request.session
        if session is None or holder.path == self._job.transcript:
            return True
        if session.store.status or self._inventory.is_in_a_store:
            is_same_agent = (scrubber.store.source, scrubber.store.home) == (session.source, session.store.home)
        else:  # A copy of a transcript shares its id with the original, which the user did not name.
            is_same_agent = scrubber.store is session.store
        return is_same_agent and self._job.admits(holder.owner)

    def _is_worth_editing(self, scrubber: Scrubber, holder: Holder, hit: SweepHit | None) -> bool:
        """Notes a file that holds the text and will not be edited."""
        job = self._job
        path = holder.path
        if path == job.transcript and holder.form == SEALED:
            raise DejavuError(f"cannot scrub {path}: {holder.reason}")
        if path == job.transcript:
            return True
        if hit and hit.error:
            self._plan.remaining[path] = unsearched(hit.error)
        elif holder.form == SEALED or not self._is_near(scrubber, holder):
            if hit:
                self._plan.remaining[path] = holder.reason if holder.form == SEALED else IN_OTHER_SESSIONS
        elif hit or holder.is_cache:
            return True
        elif job.dropped:
            is_mentioned = bool(holder.mention) and job.dropped.copies.mentions(holder.mention)
            return bool(holder.owner or holder.owner_key or holder.form == DATABASE or is_mentioned)
        return False

    def _plan_file(self, edit: FileRewrite) -> None:
        try:
            edit.plan()
        except (OSError, UnreadableError) as error:
            self._give_up(edit, reason(error))
            return
        if edit.changes_anything and edit.broken_line and edit.path == self._job.transcript:
            self._plan.obstacles.append(
                f"line {edit.broken_line} of {edit.path} is not JSON, so the file may be damaged or still being "
                "written. `dejavu scrub --all` edits the other lines and leaves that one as it is"
            )
        self._take(edit)

    def _note_other_names(self) -> None:
        """Each edited name gets a new file, so the old text stays under any name (hard link) that is not edited."""
        files = [edit for edit in self._plan.edits if isinstance(edit, FileRewrite)]
        edited_names = Counter(edit.inode for edit in files)
        for edit in files:
            if edit.names > edited_names[edit.inode] and not edit.left:
                edit.left = HARD_LINKED
                self._plan.remaining[edit.path] = HARD_LINKED

    def _plan_database(self, edit: RowEdit, outdated: set[str], hit: SweepHit | None) -> None:
        try:
            edit.plan(outdated)
        except UnreadableError as error:
            self._give_up(edit, reason(error))
            return
        if hit and not edit.changes_anything and not edit.left:
            edit.only_tidies = self._is_for_all and hit.where == IN_LEFTOVERS
            if not edit.only_tidies:
                edit.left = IN_FREE_PAGES if hit.where == IN_LEFTOVERS else self._job.why_left(is_foreign=False)
        self._take(edit)

    def _take(self, edit: PlannedEdit) -> None:
        if edit.changes_anything:
            self._plan.edits.append(edit)
        if edit.left:
            self._plan.remaining[edit.path] = edit.left

    def _give_up(self, edit: PlannedEdit, why: str) -> None:
        if edit.path == self._job.transcript:
            raise DejavuError(f"cannot scrub {edit.path}: {why}")
        self._plan.remaining[edit.path] = f"it cannot be edited: {why}"

    def _leave_running(self) -> None:
        """A named session that is running stops the scrub. Any other file in use is left, and named."""
        plan = self._plan
        running = running_on(plan.edits)
        owners = {edit.holder.owner: running[edit.path] for edit in plan.edits if edit.path in running}
        for edit in list(plan.edits):
            why = running.get(edit.path) or (edit.holder.owner and owners.get(edit.holder.owner))
            if why and edit.holder.owner and not self._is_for_all:
                if edit.path in running:
                    plan.obstacles.append(f"cannot scrub {edit.path}: {why}")
            elif why:
                plan.edits.remove(edit)
                plan.remaining[edit.path] = why
                self._job.spared |= {edit.holder.owner, edit.scrubber.cached_as(edit.holder)} - {""}


def running_on(edits: Sequence[PlannedEdit], held: ExitStack | None = None) -> dict[str, str]:
    """The files that an agent is writing to, each with what to tell the user. `held` keeps the agents' locks."""
    edits = [edit for edit in edits if isinstance(edit, FileRewrite)]
    writers = open_for_writing([edit.path for edit in edits])
    running: dict[str, str] = {}
    is_free: dict[str, bool] = {}
    with ExitStack() as briefly:
        for edit in edits:
            locks = edit.scrubber.locks(edit.holder)
            is_free |= {lock: take_locks([lock], held or briefly) for lock in locks if lock not in is_free}
            if edit.path in writers or not all(is_free[lock] for lock in locks):
                running[edit.path] = _why_open(SOURCES[edit.scrubber.store.source], writers.get(edit.path, 0))
    return running


def _why_open(source: Source, pid: int) -> str:
    harm = f"has it open{f' (process {pid})' if pid else ''} and would lose what it writes next"
    if pid and (remedy := source.how_to_release(pid)):
        return f"{source.title}'s background service {harm}: {remedy}"
    return f"{source.title} {harm}: quit it first"
