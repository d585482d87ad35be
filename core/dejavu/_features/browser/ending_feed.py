"""Finding out which sessions were left unfinished, in a thread, so that no row and no key waits for the facts."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._features.browser.catalog import Catalog, CatalogEntry
from dejavu._features.browser.history import History
from dejavu._features.browser.idle import IdleTimer
from dejavu._features.browser.reading_process import job_environment
from dejavu._features.browser.routine import Routine
from dejavu._features.browser.states import Endings, States
from dejavu._sessions.running import tells_status

if TYPE_CHECKING:
    from dejavu._features.handoff.results import Unfinished

#: So many of the newest are read unasked, unless they are huge. The others count once something else has read them.
_NEWEST_SESSIONS = 100
_HUGE_BYTES = 64 << 20
_BATCH_SESSIONS = 200
_BATCH_BYTES = 32 << 20
#: Where an agent does not tell its status, a session that was written to so lately may well be working.
_QUIET_SECONDS = 300
_RECHECK_SECONDS = 60


class EndingJob(NamedTuple):
    variables: dict[str, str]
    sessions: list[Session]
    only_read: bool


def judge(job: EndingJob) -> dict[str, Unfinished | None]:
    """Another process can run it."""
    from dejavu._features.handoff.unfinished import verdicts_on

    return verdicts_on(job_environment(job.variables), job.sessions, job.only_read)


def endings_now(history: History, reads_all: bool) -> Endings:
    """In one go, for a command."""
    from dejavu._features.handoff.unfinished import verdicts_on

    entries = _ended(history.states, history.env.clock())
    verdicts = verdicts_on(history.env, _with_subagents(history.catalog, entries), only_read=not reads_all)
    found = {it.session.locator: (it.session.stamp, why) for it in entries if (why := verdicts.get(it.session.locator))}
    return Endings(found, reads_all or len(verdicts) == len(entries))


def _ended(states: States, now: float) -> list[CatalogEntry]:
    """Newest first."""
    return [
        entry
        for entry in states.catalog.entries
        if not (entry.session.subagent or entry in states.running)
        and (abs(now - entry.updated) > _QUIET_SECONDS or tells_status(entry.source))
    ]


def _with_subagents(catalog: Catalog, entries: list[CatalogEntry]) -> list[Session]:
    wanted = set(entries)
    subagents = [subagent for subagent, parent in catalog.parents.items() if parent in wanted]
    return [entry.session for entry in (*entries, *subagents)]


class EndingFeed(Routine):
    def __init__(
        self, history: History, idle: IdleTimer, changed: Callable[[], object], crashed: Callable[[Exception], object]
    ) -> None:
        super().__init__(history, idle, crashed)
        self._changed = changed
        #: By locator, the stamp of the version that was judged, and of the one whose facts were looked for.
        self._judged: dict[str, int] = {}
        self._looked_for: dict[str, int] = {}
        self._unfinished: dict[str, tuple[int, Unfinished]] = {}
        self._patterns = history.patterns
        self._reads_all = False
        self._done_for: object = None

    @property
    def is_busy(self) -> bool:
        return self._history.catalog.is_whole and self._done_for != (self._history.catalog, self._reads_all)

    def read_all(self) -> None:
        if not self._reads_all:
            self._reads_all = True
            self.wake()

    def _step(self) -> float:
        if away := self._idle.seconds_away():
            return away
        if self._history.catalog.is_whole and self._judge_next():
            return 0
        self._process.end()
        return _RECHECK_SECONDS

    def _judge_next(self) -> bool:
        """First what the facts have already, and then the other sessions. False if there is nothing to do."""
        history = self._history
        if self._patterns != history.patterns:  # Whatever was read under other exclusions goes.
            self._patterns = history.patterns
            self._judged, self._looked_for, self._unfinished = {}, {}, {}
        states, reads_all = history.states, self._reads_all
        ended = _ended(states, history.env.clock())
        left = [it for it in ended if self._judged.get(it.session.locator) != it.session.stamp]
        endings = Endings(dict(self._unfinished), not left)
        if endings != history.endings:
            history.endings = endings
            self._changed()
        newest = {it for it in ended[:_NEWEST_SESSIONS] if it.session.size <= _HUGE_BYTES}
        if unseen := [it for it in left if self._looked_for.get(it.session.locator) != it.session.stamp]:
            self._judge(states.catalog, unseen[:_BATCH_SESSIONS], only_read=True)
        elif wanted := [it for it in left if reads_all or it in newest]:
            self._judge(states.catalog, _first_batch(wanted), only_read=False)
        else:
            self._done_for = (states.catalog, reads_all)
            return False
        return True

    def _judge(self, catalog: Catalog, batch: list[CatalogEntry], only_read: bool) -> None:
        job = EndingJob(self._history.env.variables, _with_subagents(catalog, batch), only_read)
        try:
            verdicts = self._process.run(judge, job, sum(session.size for session in job.sessions))
        except (DejavuError, OSError):  # The rows say nothing. The reader says why, if it cannot read them either.
            verdicts = {}
        for session in (entry.session for entry in batch):
            self._looked_for[session.locator] = session.stamp
            if session.locator in verdicts or not only_read:
                self._judged[session.locator] = session.stamp
            if why := verdicts.get(session.locator):
                self._unfinished[session.locator] = (session.stamp, why)
            else:
                self._unfinished.pop(session.locator, None)


def _first_batch(entries: list[CatalogEntry]) -> list[CatalogEntry]:
    size = 0
    for count, entry in enumerate(entries[:_BATCH_SESSIONS], 1):
        if (size := size + entry.session.size) >= _BATCH_BYTES:
            return entries[:count]
    return entries[:_BATCH_SESSIONS]
