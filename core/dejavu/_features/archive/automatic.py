"""Archiving, unasked, the sessions that an agent is going to delete."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from dejavu._base.background import start_in_background
from dejavu._base.environment import NO_AUTO_ARCHIVE, Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.model import Session, Store
from dejavu._base.times import DAY_SECONDS
from dejavu._features.archive.save import copy_all, empty_report, live_sessions
from dejavu._features.archive.schedule import Schedule
from dejavu._features.archive.threatened import CopyPlan
from dejavu._index.query import query_index, query_stale_index
from dejavu._sources import SOURCES
from dejavu._sources.archive.access import ArchiveBusyError, ArchiveWriter
from dejavu._sources.archive.deletions import Review, settle
from dejavu._sources.archive.ledger import Ledger
from dejavu._sources.archive.sections import ArchiveSection, section_folders
from dejavu._sources.discovery import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.archive.results import AutomaticReport, AutomaticStatus, SaveReport

_SETTING = "autoArchive"
_CLEANERS = [name for name, source in SOURCES.items() if source.cleans_up]
#: Long enough for a search that holds the archive's lock. Whoever holds it for longer is copying.
_WAIT_SECONDS = 2


def is_on(env: Environment) -> bool:
    if env.get(NO_AUTO_ARCHIVE) not in ("", "0"):
        return False
    try:
        setting = env.setting(_SETTING, vital=True)
    except DejavuError as error:  # The key is only ever there to say no.
        env.warn(f"{error}; its settings are ignored")
        return False
    if not isinstance(setting, bool | None):
        env.warn(f'"{_SETTING}" in {env.config_path} is ignored: it must be true or false')
    return setting is not False


def archive_due(env: Environment, sources: Iterable[str] = SOURCES, can_tell: bool = False) -> AutomaticReport:
    """Copy what is due, and delete the copies of what the user deleted. With `can_tell`, warnings reach the user."""
    chosen = [name for name in _CLEANERS if name in sources]
    if not is_on(env) or not chosen:
        return {"enabled": is_on(env), "saved": 0, "skipped": []}
    report = empty_report()
    plan = CopyPlan(env, _live(env, chosen), _sections(env, chosen))
    try:
        for ledger in plan.ledgers.values():
            settle(ledger.section, env.home, _stores_like(env, ledger.section), env.clock())
        if plan.due:
            _copy_due(env, chosen, report)
    finally:
        if report["saved"]:
            with suppress(OSError), Schedule(env) as schedule:
                schedule.has_news = not schedule.has_told
    with suppress(OSError), Schedule(env) as schedule:
        if chosen == _CLEANERS:
            schedule.next_look = min(plan.next_due, env.clock() + DAY_SECONDS) if report["skipped"] else plan.next_due
        if can_tell and schedule.has_news:
            _tell(env, schedule)
    return {"enabled": True, "saved": report["saved"], "skipped": report["skipped"]}


def archive_in_passing(env: Environment, sources: Iterable[str] = SOURCES, can_tell: bool = False) -> None:
    """`archive_due` for a command with other work to do, which it never fails."""
    try:
        for problem in archive_due(env, sources, can_tell)["skipped"]:
            env.warn(f"{problem['path']} was not archived: {problem['error']}")
    except ArchiveBusyError:
        pass
    except (DejavuError, OSError) as error:
        env.warn(f"idle sessions were not archived: {reason(error)}")


def start_if_due(env: Environment, can_tell: bool) -> None:
    """After a refresh: set off `archive auto` if it has work, at most once a day. It neither waits nor fails."""
    if not (env.archive_wants_attention(can_tell) and is_on(env)):
        return
    now = env.clock()
    with suppress(DejavuError, OSError), Schedule(env) as schedule:
        if 0 <= now - schedule.started < DAY_SECONDS:
            schedule.next_look = schedule.started + DAY_SECONDS
        else:
            schedule.next_look = now + DAY_SECONDS
            by_store = query_stale_index(env, ",".join(_CLEANERS), live_sessions) or {}
            plan = CopyPlan(env, by_store, _sections(env, _CLEANERS))
            if plan.due:
                schedule.started = now
                start_in_background(env, env.cwd, "archive", "auto")  # Variables may hold relative paths.
                schedule.has_news = not schedule.has_told
            else:
                schedule.next_look = plan.next_due
        if can_tell and schedule.has_news:
            _tell(env, schedule)


def automatic_status(env: Environment, sources: Iterable[str]) -> AutomaticStatus:
    copies = 0
    with suppress(OSError):
        for section in _sections(env, [name for name in _CLEANERS if name in sources]):
            automatic = Ledger(section).copies
            copies += len({entry.name for entry in section.entries.values() if automatic.get(entry.name) == entry.name})
    return {"enabled": is_on(env), "sessions": copies}


def _sections(env: Environment, sources: list[str]) -> list[ArchiveSection]:
    return [ArchiveSection(folder, env.home) for folder in section_folders(env.archive_folder, sources)]


def _live(env: Environment, sources: list[str]) -> dict[Store, list[Session]]:
    return query_index(env, sources, live_sessions, needs_store=False)[0]


def _stores_like(env: Environment, section: ArchiveSection) -> list[str]:
    return [store.path for store in places(env, [section.source])]


def _copy_due(env: Environment, sources: list[str], report: SaveReport) -> None:
    with ArchiveWriter(env, _WAIT_SECONDS) as archive:
        # Planned anew, since whoever had the lock may have saved, forgotten or scrubbed.
        plan = CopyPlan(env, _live(env, sources), archive.sections(sources))
        ledgers = [(ledger, _stores_like(env, ledger.section)) for ledger in plan.ledgers.values()]
        for ledger, stores in ledgers:  # First, or a copy whose run was killed would pass for one saved by hand.
            Review(ledger, stores, env.clock())
            ledger.write()
        copy_all(env, plan.due, report)
        for ledger, stores in ledgers:  # No search could remove a copy while we held the lock.
            Review(ledger, stores, env.clock()).apply()


def _tell(env: Environment, schedule: Schedule) -> None:
    agents = " and ".join(SOURCES[name].title for name in _CLEANERS)
    env.warn(
        f"{agents} delete old sessions, so dejavu now archives those that have been idle for a week, in "
        f'{env.archive_folder}. "{_SETTING}": false in {env.config_path} turns that off'
    )
    schedule.has_news = False
    schedule.has_told = True
