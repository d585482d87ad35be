"""Reading the index: one consistent look at the stores that an environment selects."""

from __future__ import annotations

import marshal
from collections.abc import Callable, Iterable, Iterator, Sequence

import stringzilla as sz

from dejavu._base.environment import Environment
from dejavu._base.errors import DamagedIndexError
from dejavu._base.model import Session, Store
from dejavu._index.blocks import DEPTHS, PLAIN_CHANNELS, WITH_OUTPUT, Block, Codec
from dejavu._index.bloom import can_filter, candidate_blocks, last_filtered
from dejavu._index.database import restored, stored
from dejavu._index.events import EventLog, EventNumbers
from dejavu._index.exclusions import screen_stores
from dejavu._index.rows import SELECT_SESSIONS, all_credentials, number_list, session_from, store_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from typing import Any

    #: A block's id, its session's row, and how often each needle occurs in it.
    BlockHit = tuple[int, int, list[int]]


class TooShallowError(Exception):
    """A channel was asked of stores whose index lacks it. `query_index` adds it, and asks again."""

    def __init__(self, depth: int) -> None:
        self.depth = depth


class IndexView:
    """Use it in a `with` block, which is one read transaction. Keep that short: a scrub waits for it."""

    def __init__(self, env: Environment, connection: sqlite3.Connection, stores: list[Store]) -> None:
        self.env = env
        self.connection = connection
        self.stores = stores
        self.codec = Codec()
        #: False for an index that lasts only as long as its connection, beside which nothing may be kept.
        self.is_lasting = True
        #: The channels in which a scan has looked for Bloom filters.
        self.filtered: set[str] = set()
        self._stores: dict[int, Store] = {}
        #: For each scan made, the newest block that it saw and its hits.
        self._scans: dict[tuple[object, ...], tuple[int, list[BlockHit]]] = {}

    def __enter__(self) -> IndexView:
        self.connection.execute("BEGIN")
        try:
            self._stores = store_rows(self.connection, self.stores)
            screen_stores(self.connection, self.stores, self.env.home)
            if (generation := (id(self.connection), self.generation)) != self.env.redactor.generation:
                self.env.redactor.learn(all_credentials(self.connection), generation)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self.connection.in_transaction:
            self.connection.execute("ROLLBACK")

    @property
    def generation(self) -> int:
        """Rises with every write, so whoever holds text in memory knows when to look again."""
        return int(self.connection.execute("SELECT generation FROM state").fetchone()[0])

    @property
    def has_output(self) -> bool:
        return self.reaches(WITH_OUTPUT)

    def reaches(self, depth: int) -> bool:
        query = f"SELECT count(*) FROM stores WHERE depth >= ? AND row IN ({number_list(self._stores)})"
        return not depth or self.connection.execute(query, (depth,)).fetchone()[0] == len(self.stores)

    def _require(self, channel: str) -> None:
        if not self.reaches(DEPTHS[channel]):
            raise TooShallowError(DEPTHS[channel])

    def sessions(self, rows: Iterable[int] | None = None) -> dict[int, Session]:
        """The sessions with these rows, or all, by row."""
        condition = "1" if rows is None else f"row IN ({number_list(rows)})"
        return {session.row: session for session in self._select(condition)}

    def spans(self, rows: Iterable[int]) -> Iterator[tuple[int, str, str]]:
        """Each row with when its session started and was last updated."""
        return self.connection.execute(f"SELECT row, started, updated FROM sessions WHERE row IN ({number_list(rows)})")

    def count(self, rows: Iterable[int]) -> int:
        """How many of these rows are sessions that the view shows."""
        query = f"SELECT count(*) FROM sessions {self._shown()} AND row IN ({number_list(rows)})"
        return int(self.connection.execute(query).fetchone()[0])

    def in_order(self, rows: Sequence[int]) -> Iterator[Session]:
        """The sessions with these rows, read a few at a time."""
        for start in range(0, len(rows), 64):
            sessions = self.sessions(rows[start : start + 64])
            yield from (sessions[row] for row in rows[start : start + 64] if row in sessions)

    def all(self) -> Iterator[Session]:
        """Every session, in the order of their locators."""
        return self._select("1 ORDER BY locator")

    def newest(self, count: int) -> Iterator[Session]:
        """The latest sessions, subagents aside. Sorting row numbers alone is quicker than sorting whole rows."""
        return self._select("row IN (SELECT row FROM sessions WHERE NOT subagent ORDER BY updated DESC LIMIT ?)", count)

    def active_since(self, timestamp: str) -> list[Session]:
        """The sessions with a message at or after a time, the latest first."""
        return list(self._select("updated >= ? ORDER BY updated DESC", timestamp))

    def with_prompts(self, fewer_messages_than: int) -> Iterator[Session]:
        return self._select("prompts AND messages < ? ORDER BY row", fewer_messages_than)

    def subagents_of(self, session: Session) -> list[Session]:
        """Those that it started itself."""
        found = self._select("parent = ? AND subagent ORDER BY started", stored(session.full_id)) if session.id else ()
        return [other for other in found if other.source == session.source]

    def descendants_of(self, session: Session) -> list[Session]:
        """Its subagents and those that they started, each after its parent."""
        found = {session.locator: session}
        waiting = [session]
        while waiting:
            children = [child for child in self.subagents_of(waiting.pop(0)) if child.locator not in found]
            found.update((child.locator, child) for child in children)
            waiting += children
        return list(found.values())[1:]

    def with_families(self, sessions: Iterable[Session]) -> list[Session]:
        """The sessions, the parents of those that are subagents, and the subagents of them all."""
        found: dict[str, Session] = {}
        waiting = list(sessions)
        while waiting:
            session = waiting.pop()
            if session.locator not in found:
                found[session.locator] = session
                waiting += self.subagents_of(session)
                if session.subagent and session.parent:
                    parents = self._select("id = ? AND part = ''", stored(session.parent))
                    waiting += [parent for parent in parents if parent.source == session.source]
        return list(found.values())

    def naming(self, branches: Iterable[str]) -> list[Session]:
        """The sessions that may have been on one of these git branches."""
        condition = "instr(char(10) || branch || char(10) || branches || char(10) || git_hints || char(10), ?)"
        return [session for name in branches for session in self._select(condition, stored(f"\n{name}\n"))]

    def by_locator(self, locator: str) -> Session | None:
        return next(self._select("locator = ?", stored(locator)), None)

    def by_id(self, session_id: str) -> list[Session]:
        """A session and its parts. The id is also tried in lower case."""
        return list(self._select("id IN (?, ?)", stored(session_id), stored(session_id.lower())))

    def by_prefix(self, start: str) -> Iterator[Session]:
        bounds = [stored(text + end) for text in (start, start.lower()) for end in ("", "\U0010ffff")]
        return self._select("(id BETWEEN ? AND ? OR id BETWEEN ? AND ?)", *bounds)

    def mentioning(self, name: str, locator: str) -> Iterator[Session]:
        """The sessions whose id or locator holds the name, and the one at the locator."""
        condition = "(instr(locator, ?1) OR instr(locator, ?2) OR instr(id, ?2) OR id = ?1 OR locator = ?3)"
        return self._select(condition, stored(name), stored(name.lower()), stored(locator))

    def _select(self, condition: str, *parameters: object) -> Iterator[Session]:
        """The sessions that meet an SQL condition, which may end in ORDER BY. Read as they are asked for."""
        for values in self.connection.execute(f"{SELECT_SESSIONS} {self._shown()} AND {condition}", parameters):
            yield session_from(self._stores[values[0]], values)

    def sizes(self, subagents: bool = False) -> dict[int, int]:
        """The length of each session's dialogue, by row. Many times quicker than `sessions`."""
        kinds = "0, 1" if subagents else "0"
        query = f"SELECT row, dialogue_chars FROM sessions {self._shown()} AND subagent IN ({kinds}) AND messages"
        return dict(self.connection.execute(query))

    def rows_active_between(self, start: str, end: str) -> list[int]:
        query = f"SELECT row FROM sessions {self._shown()} AND updated >= ? AND started <= ?"
        return [row for (row,) in self.connection.execute(query, (start, end))]

    def best_first(self, scores: dict[int, float], limit: int | None = None) -> list[int]:
        """The best of these rows. Among equals the later session comes first, whatever the order of indexing."""
        rows = sorted(scores, key=scores.__getitem__, reverse=True)
        least = min(map(scores.__getitem__, rows[:limit]), default=0)
        rows = [row for row in rows if scores[row] >= least]
        if len(set(map(scores.__getitem__, rows))) < len(rows):
            query = f"SELECT row FROM sessions WHERE row IN ({number_list(rows)}) ORDER BY updated DESC, locator"
            rows = sorted([row for (row,) in self.connection.execute(query)], key=scores.__getitem__, reverse=True)
        return rows[:limit]

    def _shown(self) -> str:
        query = f"AS it WHERE +store IN ({number_list(self._stores)}) AND NOT stub"
        order = list(self._stores)
        for at, (row, store) in enumerate(self._stores.items()):
            earlier = [other for other in order[:at] if self._stores[other].source == store.source]
            if store.fallback and earlier:
                twins = (
                    f"SELECT 1 FROM sessions WHERE id = it.id AND part = it.part AND +store IN ({number_list(earlier)})"
                )
                if store.status:  # An emptied transcript hides nothing.
                    twins += " AND (messages OR NOT it.messages)"
                elif store.home and not store.is_partial:  # It may have been continued on the other machine.
                    twins += " AND messages >= it.messages"
                query += f" AND (store != {row} OR id = '' OR NOT EXISTS ({twins}))"
        return query

    def rows_by_folder(self, is_wanted: Callable[[str], bool]) -> list[int]:
        """For narrowing a scan, without the cost of making every session. Each folder is asked about once."""
        query = "SELECT cwd, repository, group_concat(row) FROM sessions GROUP BY cwd, repository"
        return [
            int(row)
            for folder, repository, rows in self.connection.execute(query).fetchall()
            if is_wanted(restored(folder)) or (repository and is_wanted(restored(repository)))
            for row in rows.split(",")
        ]

    def abandoned(self, session: Session) -> set[int]:
        """The positions of a session's records that are off its active branch."""
        row = self.connection.execute("SELECT abandoned FROM cursors WHERE session = ?", (session.row,)).fetchone()
        return set(marshal.loads(row[0])) if row else set()

    def event_numbers(self, session: Session) -> EventNumbers:
        row = self.connection.execute("SELECT events FROM cursors WHERE session = ?", (session.row,)).fetchone()
        try:
            return EventNumbers(EventLog(*marshal.loads(row[0])), self.abandoned(session))
        except (ValueError, EOFError, TypeError) as error:
            raise DamagedIndexError(str(error)) from error

    def block(self, channel: str, block_id: int) -> Block:
        query = f"SELECT form, text, entries FROM {channel} WHERE id = ?"
        return self.codec.unpack(*self.connection.execute(query, (block_id,)).fetchone())

    def whereabouts(self, channel: str, block_id: int) -> tuple[list[int], list[str]]:
        """The positions and timestamps of a block's messages, without their text."""
        query = f"SELECT form, entries FROM {channel} WHERE id = ?"
        positions, _, timestamps, _ = self.codec.entries(*self.connection.execute(query, (block_id,)).fetchone())
        return positions, timestamps

    def folded_text(self, channel: str, block_id: int) -> bytes:
        """A block's messages as a scan sees them, joined by NUL. Far cheaper than unpacking it."""
        query = f"SELECT form, text FROM {channel} WHERE id = ?"
        return self.codec.folded(*self.connection.execute(query, (block_id,)).fetchone())

    def blocks(self, channel: str, session: Session) -> Iterator[Block]:
        """All of a session's text in one channel, in order."""
        self._require(channel)
        query = f"SELECT form, text, entries FROM {channel} WHERE session = ? ORDER BY id"
        return (self.codec.unpack(*row) for row in self.connection.execute(query, (session.row,)))

    def scan(self, channel: str, needles: Sequence[bytes], within: Iterable[int] | None = None) -> list[BlockHit]:
        """The blocks that hold any of the folded needles, in order. `within` limits it to those sessions' rows.

        Hits may belong to sessions that this view does not show. Asked again after a refresh, it reads only the
        blocks that are new.
        """
        self._require(channel)
        only = "" if within is None else f" AND session IN ({number_list(within)})"
        seen, hits = self._scans.get(key := (channel, only, *needles), (0, []))
        if hits:
            alive = {block_id for (block_id,) in self.connection.execute(f"SELECT id FROM {channel}")}
            hits = [hit for hit in hits if hit[0] in alive]
        query = f"SELECT id, session, form, text FROM {channel} WHERE id > ?{only}"
        unfiltered = seen
        if can_filter(needles):
            self.filtered.add(channel)
            passed = number_list(candidate_blocks(self.connection, channel, needles, seen, only))
            query = f"SELECT id, session, form, text FROM {channel} WHERE id IN ({passed}) UNION ALL {query}"
            unfiltered = max(seen, last_filtered(self.connection, channel))
        rows = self.connection.execute(query, (unfiltered,))
        if channel in PLAIN_CHANNELS or self.env.workers < 2:
            hits += _count(rows, needles, self.codec)
        else:
            hits += _count_in_threads(rows, needles, self.env.workers)
        hits.sort()
        self._scans[key] = self.connection.execute(f"SELECT max(id) FROM {channel}").fetchone()[0] or seen, hits
        return hits


def _count(rows: Iterable[Any], needles: Sequence[bytes], codec: Codec) -> list[BlockHit]:
    hits = []
    for block_id, session, form, text in rows:
        folded = codec.folded(form, text)
        counts = [sz.count(folded, needle) for needle in needles]
        if any(counts):
            hits.append((block_id, session, counts))
    return hits


def _count_in_threads(rows: sqlite3.Cursor, needles: Sequence[bytes], threads: int) -> list[BlockHit]:
    """Decompression is most of the work, and releases the GIL."""
    import threading

    lock = threading.Lock()
    hits: list[BlockHit] = []
    errors: list[BaseException] = []

    def take() -> Iterator[Any]:
        while not errors:
            with lock:
                some = rows.fetchmany(8)
            if not some:
                return
            yield from some

    def work() -> None:
        try:
            hits.extend(_count(take(), needles, Codec()))
        except BaseException as error:
            errors.append(error)

    others = [threading.Thread(target=work) for _ in range(threads - 1)]
    for thread in others:
        thread.start()
    work()
    for thread in others:
        thread.join()
    if errors:
        raise errors[0]
    return hits
