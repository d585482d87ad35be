"""Which sessions an agent's clean-up threatens, and which of those are due for a copy."""

from __future__ import annotations

from contextlib import suppress

from dejavu._base.environment import ARCHIVE_AFTER_SECONDS, Environment
from dejavu._base.errors import UnreadableError
from dejavu._base.model import Session, Store
from dejavu._features.archive.save import changed_among, section_of
from dejavu._sources import SOURCES
from dejavu._sources.archive.ledger import Ledger, key_of, key_of_entry
from dejavu._sources.archive.originals import name_of
from dejavu._sources.archive.sections import ArchiveSection, deleted_ids

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.archive.save import Due


class CopyPlan:
    """It names the new copies in the ledgers, in memory, and writes nothing."""

    def __init__(self, env: Environment, by_store: dict[Store, list[Session]], found: list[ArchiveSection]) -> None:
        self._now = env.clock()
        self.due: list[Due] = []
        #: When the next session falls due, if none is used meanwhile.
        self.next_due = self._now + ARCHIVE_AFTER_SECONDS
        self.ledgers = {section.folder: Ledger(section) for section in found}
        self._forgotten = {key for ledger in self.ledgers.values() for key in ledger.forgotten}
        sections = {section.folder: section for section in found}
        for store, sessions in by_store.items():
            if SOURCES[store.source].retention(store).is_chosen:
                continue
            section = section_of(sections, env.archive_folder, store, env.home)
            if section.folder not in self.ledgers:
                self.ledgers[section.folder] = Ledger(section)
            if problem := self.ledgers[section.folder].problem:
                env.warn(f"{problem}, so {store.path} is not archived automatically")
            else:
                self._add(self.ledgers[section.folder], sessions, deleted_ids(env.archive_folder, store.source))

    def _add(self, ledger: Ledger, sessions: list[Session], deleted: set[str]) -> None:
        section = ledger.section
        base = section.base
        by_id = {session.full_id: session for session in sessions if session.id}
        by_hand = {key_of_entry(entry) for entry in section.entries.values() if entry.name not in ledger.copies}
        for _, session, earlier in changed_among(section, sessions, sessions):
            main = _main_of(session, by_id)
            names = [name_of(it.locator, base) for it in (session, main)]
            keys = {key_of(it.id, it.part, name) for it, name in zip((session, main), names, strict=True)}
            if keys & self._forgotten or main.parent in self._forgotten or (main.subagent and main.parent in deleted):
                continue
            # A subagent's file can age out while its session goes on.
            due_at = min(map(self._idle_since, {session, main})) + ARCHIVE_AFTER_SECONDS
            if due_at > self._now:
                self.next_due = min(self.next_due, due_at)
                continue
            self.due.append((section, session, earlier))
            if not keys & by_hand:
                ledger.copies[names[0]] = names[1]

    def _idle_since(self, session: Session) -> float:
        with suppress(OSError, UnreadableError):
            return SOURCES[session.source].idle_since(session.locator)
        return self._now


def _main_of(session: Session, by_id: dict[str, Session]) -> Session:
    """The session that a subagent works for, through any others between them."""
    passed = {session}
    while session.subagent and (parent := by_id.get(session.parent)) and parent not in passed:
        passed.add(session := parent)
    return session
