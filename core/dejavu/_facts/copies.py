"""What forks and subagents copied from earlier sessions, so that it counts once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from dejavu._base.model import Session
from dejavu._index.derived import session_key
from dejavu._index.rows import number_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from dejavu._facts.queries import Facts
    from dejavu._facts.rows import KeyedRow

    Row = TypeVar("Row", bound=KeyedRow)

_KEYED_TABLES = ("usage", "edits", "commits", "pull_requests")
_BEFORE_ALL = -(2**63)
_AFTER_ALL = 2**63 - 1


class Copied:
    """What one session copied."""

    def __init__(self) -> None:
        #: Of calls and of requests.
        self.keys: set[int] = set()
        #: Its messages before this position are copies.
        self.own_from = _BEFORE_ALL

    def without_copies(self, rows: Iterable[Row]) -> list[Row]:
        return [row for row in rows if row["key"] not in self.keys]


#: By locator. It has an entry for any session.
Copies = defaultdict[str, Copied]


def copies_among(facts: Facts, sessions: Iterable[Session]) -> Copies:
    """What several of the sessions share belongs to the original, and else to the one that started or ended first.

    What a parent repeats of its subagent's belongs to the subagent.
    """
    members = list(filter(facts.has, sessions))
    copied = Copies(Copied)
    for session in members:
        if session.carried_from:  # That counts where it was said, under that agent, or nowhere.
            copied[session.locator].own_from = session.carried_until + 1
    if len(members) < 2:
        return copied
    by_id = {(session.source, session.full_id): session for session in members if session.id}
    ancestries = {session: _ancestry(session, by_id) for session in members}
    members.sort(key=lambda it: (it.subagent, len(ancestries[it]), it.started, it.updated, it.locator))

    sources: dict[Session, Session] = {}
    relayed = _relayed_keys(facts, members)
    for key, holders in _shared_keys(facts, members):
        first, *later = [it for it in holders if key not in relayed.get(it, ())] or holders
        for session in holders:
            if session is not first:
                copied[session.locator].keys.add(key)
        for session in later:
            sources.setdefault(session, first)
    #: The sessions that descend from one. Some copies have nothing in common with theirs but keys.
    lines: dict[str, list[Session]] = {}
    names: dict[Session, str] = {}
    aliases: dict[str, str] = {}
    for session in members:
        name = ancestries[session][-1].family or ancestries[session][-1].locator
        names[session] = aliases.setdefault(name, names[sources[session]] if session in sources else name)
        lines.setdefault(names[session], []).append(session)
    for line in lines.values():
        said: set[int] = set()
        for session in line if len(line) > 1 else ():
            origin = ancestries[session][1:2]
            has_new_times = bool(origin) and origin[0].family != session.family
            _find_copied_messages(facts, session, copied[session.locator], said, has_new_times)
    return copied


def _ancestry(session: Session, by_id: dict[tuple[str, str], Session]) -> list[Session]:
    """The session, the one that it forks or continues, and so on."""
    chain = [session]
    while (origin := by_id.get((session.source, chain[-1].origin))) and origin not in chain:
        chain.append(origin)
    return chain


def _relayed_keys(facts: Facts, sessions: list[Session]) -> dict[Session, set[int]]:
    by_key = {session_key(session.locator): session for session in sessions}
    query = f"SELECT session, group_concat(key) FROM relayed WHERE session IN ({number_list(by_key)}) GROUP BY session"
    return {by_key[holder]: set(map(int, keys.split(","))) for holder, keys in facts.connection.execute(query)}


def _shared_keys(facts: Facts, sessions: list[Session]) -> Iterator[tuple[int, list[Session]]]:
    """Each key that several of the sessions have, with those in their order."""
    places = {session_key(session.locator): at for at, session in enumerate(sessions)}
    for table in _KEYED_TABLES:
        query = f"""SELECT key, group_concat(session) FROM {table} WHERE session IN ({number_list(places)})
            GROUP BY key HAVING min(session) != max(session)"""
        for key, holders in facts.connection.execute(query):
            yield key, [sessions[at] for at in sorted({places[int(holder)] for holder in holders.split(",")})]


def _find_copied_messages(facts: Facts, session: Session, copied: Copied, said: set[int], has_new_times: bool) -> None:
    """Those that it begins with, and that were `said` earlier in its line. Its own are added to that."""
    key = session_key(session.locator)
    query = "SELECT position, key FROM messages WHERE session = ? AND begins ORDER BY rowid"
    messages = facts.connection.execute(query, (key,)).fetchall()
    if messages and messages[0][1] in said:
        # Its first own message may be one that it was carried with, and that its origin has in another form.
        own = (position for position, message in messages if message not in said and position >= copied.own_from)
        copied.own_from = next(own, _AFTER_ALL)
        # Then its requests may have new ids too. Only a subagent works without having said anything of its own.
        if has_new_times and not (session.subagent and copied.own_from == _AFTER_ALL):
            query = "SELECT key FROM usage WHERE session = ? AND position >= ? AND position < ?"
            copied.keys.update(
                row[0] for row in facts.connection.execute(query, (key, messages[0][0], copied.own_from))
            )
    said.update(message for _, message in messages)
