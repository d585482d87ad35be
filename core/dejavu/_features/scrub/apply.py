"""Carrying out a plan. All that can fail for want of room happens before the first file changes."""

from __future__ import annotations

import os
import sqlite3
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from dejavu._base.disk import stamp_files
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.files import make_private_folder, remove_if_present
from dejavu._base.model import Json
from dejavu._features.archive import automatic
from dejavu._features.scrub import databases
from dejavu._features.scrub.backups import HOLDS_THE_TEXT, Backup, only_scrub, unfinished_copies
from dejavu._features.scrub.carried import CARRIED
from dejavu._features.scrub.drafts import Draft, Replacer
from dejavu._features.scrub.edits import changed_since
from dejavu._features.scrub.file_edits import FileRewrite
from dejavu._features.scrub.leftovers import purge_own_stores, unsearched
from dejavu._features.scrub.pack_edits import PackEdit, archive_stamp
from dejavu._features.scrub.plan import HARD_LINKED, Plan, running_on
from dejavu._features.scrub.row_edits import IN_OTHER_TABLES, RowEdit
from dejavu._features.scrub.streams import raw_chunks
from dejavu._features.scrub.sweep import IN_LEFTOVERS, SweptFile, sweep
from dejavu._features.scrub.writers import open_for_writing
from dejavu._sessions import scrubbed
from dejavu._sources.archive.access import ArchiveWriter

WRITING = "Writing"
_UNTIDY = "its free pages or its log may hold the text, since {}. Quit its agent, and scrub again with --all"
_IN_CREDENTIALS = "the text is in its table of credentials, or its agent has written it again"
_CAME_BACK = "the text was written to it again, by an agent that is still running"
#: Writing a larger database anew would lock a running agent out for longer than it waits.
_REBUILT_IN_USE_BYTES = 64 << 20


@dataclass
class Outcome:
    #: What `--restore` takes; "" if no backup was made.
    backup: str = ""
    remaining: dict[str, str] = field(default_factory=dict)


def apply_plan(env: Environment, plan: Plan, makes_backup: bool = True) -> Outcome:
    if plan.obstacles:
        raise DejavuError(plan.obstacles[0])
    outcome = Outcome(remaining={path: why for path, why in plan.remaining.items() if path not in plan.drafts})
    with only_scrub(env):
        for copy in unfinished_copies(env):
            remove_if_present(copy)
        backup = None
        if makes_backup and any(edit.records for edit in plan.edits):
            backup = Backup(env, next((edit.path for edit in plan.edits if edit.path == plan.job.transcript), ""))
        sessions = plan.sessions()
        scrubbed.scrubbed_calls(env)  # A list that cannot be added to stops us before anything changes.
        intact = scrubbed.digests_in(sessions)
        try:
            _Writer(env, plan, backup).run()
        finally:
            scrubbed.note_scrub(env, sessions, intact)
        untidy = {edit.path: why for edit in plan.edits if isinstance(edit, RowEdit) and (why := _tidy(edit.path))}
        outcome.remaining |= untidy
        _verify(env, plan, outcome.remaining, untidy)
        outcome.remaining |= purge_own_stores(env, plan.removal(), plan.finder, plan.request.isolated)
    if backup:
        outcome.backup = backup.name
        outcome.remaining |= dict.fromkeys(backup.places, HOLDS_THE_TEXT)
    return outcome


class _Writer:
    def __init__(self, env: Environment, plan: Plan, backup: Backup | None) -> None:
        self._env = env
        self._plan = plan
        self._backup = backup
        self._files = [edit for edit in plan.edits if isinstance(edit, FileRewrite)]
        self._databases = [edit for edit in plan.edits if isinstance(edit, RowEdit) and edit.records]
        self._changed: list[str] = []
        self._busy_with = ""

    def run(self) -> None:
        try:
            with ExitStack() as held:
                self._write(held)
        except BaseException as error:
            if self._backup and not self._changed and not isinstance(error, KeyboardInterrupt):
                self._backup.discard()
            if isinstance(error, (OSError, sqlite3.Error, DejavuError)):
                raise DejavuError(self._worded(error)) from error
            raise

    def _worded(self, error: Exception) -> str:
        what = str(error) if type(error) is DejavuError else f"cannot scrub {self._busy_with}: {reason(error)}"
        if isinstance(error, PermissionError) and sys.platform == "win32":
            what += ". Windows refuses while another program has the file open: quit its agent"
        if not self._changed:
            return f"{what}. Nothing was changed"
        undo = f", or undo it with --restore {self._backup.name}" if self._backup else ""
        return f"{what}. Already scrubbed: {', '.join(self._changed)}. Scrub again to finish{undo}"

    def _write(self, held: ExitStack) -> None:
        # Even before there is an archive, an automatic run could copy what is about to be scrubbed.
        if self._plan.edits and (os.path.isdir(self._env.archive_folder) or automatic.is_on(self._env)):
            self._hold_archive(held)
        for left in self._plan.drafts:  # Only now: removing one from the archive changes the archive's stamp.
            remove_if_present(left)
        self._check(held)
        drafts = []
        files = []
        rows = []
        for done, edit in enumerate(self._files):
            self._env.report(WRITING, done, len(self._files))
            self._busy_with = edit.path
            copied = self._copy(edit)
            drafts.append(held.enter_context(Draft(edit.path)))
            drafts[-1].write(edit.new_bytes())
            files.append(_file_entry(edit, copied, drafts[-1]))
        copies = [self._snapshot(edit) for edit in self._databases]
        connections = []
        for database, copy in zip(self._databases, copies, strict=True):
            self._busy_with = database.path
            connections.append(held.enter_context(databases.writing(database.path)))
            evicted = {"tables": database.owner_columns, "owners": sorted(database.evicted)}
            rows.append({"path": database.path, "copy": copy, "rows": database.write(connections[-1]), **evicted})
        if self._backup:
            self._busy_with = self._backup.folder
            locators = [session.locator for session in self._plan.sessions()]
            self._backup.record({"sessions": locators, "files": files, "databases": rows})
        self._check(None)
        # Caches go first: they hold offsets into the files, and are filled again from whichever version is there.
        for database, connection in zip(self._databases, connections, strict=True):
            self._busy_with = database.path
            connection.execute("COMMIT")
            self._changed.append(database.path)
        # The named transcript goes last, so that after a kill the same event numbers still lead to the same text.
        replacer = Replacer()
        for edit, draft in reversed(list(zip(self._files, drafts, strict=True))):
            self._busy_with = edit.path
            try:
                replacer.replace(draft, edit.stamp)
            finally:
                if not os.path.exists(draft.path):
                    self._changed.append(edit.path)

    def _hold_archive(self, held: ExitStack) -> None:
        """A save since the plan may have copied the text, and later saves would keep that copy as the fuller one."""
        folder = self._env.archive_folder
        if not os.path.exists(folder):
            with suppress(OSError):  # Then no automatic run can make it either.
                make_private_folder(folder)
        if os.access(folder, os.W_OK):
            held.enter_context(ArchiveWriter(self._env))
        if archive_stamp(self._env) != self._plan.archive_stamp:
            raise DejavuError("the archive changed since the scrub was planned: try again")

    def _check(self, held: ExitStack | None) -> None:
        for edit in self._files:
            if stamp_files(edit.path) != edit.stamp:
                raise changed_since(edit.path)
        if held:
            for path, why in running_on(self._files, held).items():
                raise DejavuError(f"cannot scrub {path}: {why}")

    def _copy(self, edit: FileRewrite) -> Json:
        if not self._backup:
            return {}
        with Draft(copy := self._backup.place_for(edit.path)) as draft:
            draft.write(raw_chunks(edit.path))
            draft.publish()
        return {"copy": self._as_recorded(copy), "copySha256": draft.sha256}

    def _snapshot(self, edit: RowEdit) -> str:
        if not self._backup or not edit.edits_rows:
            return ""
        self._busy_with = edit.path
        with Draft(copy := self._backup.place_for(edit.path)) as draft:
            databases.snapshot(edit.path, draft.path)
            draft.publish()
        return self._as_recorded(copy)

    def _as_recorded(self, copy: str) -> str:
        """By name alone in the backup's folder, so that this can be moved."""
        return copy if self._backup and copy == self._backup.beside else os.path.basename(copy)


def _file_entry(edit: FileRewrite, copied: Json, draft: Draft) -> Json:
    return {
        "path": edit.path,
        **copied,
        "size": draft.size,
        "sha256": draft.sha256,
        "shared": not edit.holder.owner,
        "spare": isinstance(edit, PackEdit) and edit.has_original,
        "locks": edit.scrubber.locks(edit.holder),
    }


def _tidy(path: str) -> str:
    """Why a database may still hold old text outside its rows; "" if it cannot."""
    try:
        is_in_use = os.path.getsize(path) > _REBUILT_IN_USE_BYTES and bool(open_for_writing([path]))
        if not databases.clear_leftovers(path, rebuild=not is_in_use) or is_in_use:
            return _UNTIDY.format("it is in use")
    except (OSError, sqlite3.Error) as error:
        return _UNTIDY.format(f"it could not be written anew ({reason(error)})")
    return ""


def _verify(env: Environment, plan: Plan, remaining: dict[str, str], untidy: dict[str, str]) -> None:
    """What the plan foresaw of the edited files gives way to what is in them."""
    files = [SweptFile.by(edit.scrubber, edit.path, plan.job.finder) for edit in plan.edits]
    hits = sweep(env, files, plan.request.isolated)
    for edit in plan.edits:
        if not (hit := hits.get(edit.path)):
            if edit.path not in untidy and edit.left != HARD_LINKED and remaining.get(edit.path) != CARRIED:
                remaining.pop(edit.path, None)
        elif hit.error:
            remaining[edit.path] = unsearched(hit.error)
        elif hit.where == IN_LEFTOVERS:
            remaining.setdefault(edit.path, _IN_CREDENTIALS)
        else:
            remaining.setdefault(edit.path, IN_OTHER_TABLES if isinstance(edit, RowEdit) else _CAME_BACK)
