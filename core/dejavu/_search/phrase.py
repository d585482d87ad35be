"""`search`: every occurrence of one literal phrase."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable

from dejavu._base.credentials.redactor import terms_in
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, at_least
from dejavu._base.git_names import request_at
from dejavu._base.model import USER, Session
from dejavu._base.text.matching import fold, fold_utf8
from dejavu._base.text.units import snippet
from dejavu._index.blocks import COMMANDS, DEPTHS, DIALOGUE, INJECTED, OUTPUT, THINKING, Block
from dejavu._index.query import query_index, query_stale_index
from dejavu._index.view import IndexView, TooShallowError
from dejavu._search.filters import Filters
from dejavu._sessions.cards import UNKNOWN_DATE, reference
from dejavu._sources.targets import PATCH_START

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._search.results import PhraseMatch, Quote, SearchResult

    #: A session's blocks that hold the phrase, each as its channel, id and count.
    _Blocks = list[tuple[str, int, int]]

#: The channels behind each value of `--in`.
PLACES = {"dialogue": (DIALOGUE, INJECTED), "commands": (COMMANDS,), "output": (OUTPUT,), "thinking": (THINKING,)}
_ROLES = {COMMANDS: "tool", OUTPUT: "output", THINKING: "thinking"}
SNIPPET_MARGIN = 100
_EARLY_AFTER_SECONDS = 1.0
#: Each look scans all that is indexed so far, so it is followed by a rest this many times as long.
_EARLY_REST = 10


def search(
    env: Environment,
    phrase: str,
    filters: Filters,
    *,
    places: Iterable[str] = ("dialogue",),
    limit: int = 10,
    snippets: int = 3,
    found_early: Callable[[PhraseMatch], None] | None = None,
) -> SearchResult:
    """`found_early` is given sessions that match while a long refresh is still reading the others."""
    started = time.perf_counter()
    at_least(1, limit=limit, snippets=snippets)
    phrase = phrase.strip()
    if not phrase:
        raise DejavuError("nothing to search for: give a phrase")
    channels = _channels(places)
    request = request_at(phrase)
    sought = request.address if request else phrase
    members = _sessions_of(env, sought, filters) if request else []

    def question(view: IndexView) -> tuple[list[PhraseMatch], int]:
        scan = _Scan(view, fold(sought), channels, filters, snippets)
        if not members:
            return [match.as_json(view, sought) for match in scan.best(limit)], scan.total()
        own, others = scan.with_members(members)
        matches = [match.as_json(view, sought) for match in [*own, *others][:limit]]
        for match in matches[: len(own)]:
            match["ofPullRequest"] = True
        return matches, len(own) + len(others)

    depth = max(DEPTHS[channel] for channel in channels)
    progress = env.progress
    if found_early and progress and filters.use_index:
        env.progress = _EarlyHits(env, question, progress, found_early, limit, filters.sources).look
    try:
        answer, refreshed = query_index(env, filters.sources, question, use_index=filters.use_index, depth=depth)
    finally:
        env.progress = progress
    matches, total = answer
    return {
        "query": phrase,
        "sources": refreshed.sources,
        "matches": matches,
        "total": total,
        "skippedStores": refreshed.skipped,
        "elapsedMs": round((time.perf_counter() - started) * 1000),
    }


def _sessions_of(env: Environment, address: str, filters: Filters) -> list[str]:
    """The locators of a pull request's sessions, few of which quote its address."""
    from dejavu._search.selection import Selection, UnknownRequestError

    try:
        sessions = Selection(env, None, address, lambda _: True, filters.use_index, suggests=False).sessions
    except UnknownRequestError:
        return []
    return [session.locator for session in sessions if filters.admits(session) and filters.overlaps(session)]


class _EarlyHits:
    """Asks the question of the unfinished index, between the batches of a refresh."""

    def __init__(
        self,
        env: Environment,
        question: Callable[[IndexView], tuple[list[PhraseMatch], int]],
        progress: Callable[[str, int, int], None],
        found: Callable[[PhraseMatch], None],
        limit: int,
        sources: list[str],
    ) -> None:
        self._env = env
        self._source = ",".join(sources)
        self._question = question
        self._progress = progress
        self._found = found
        self._limit = limit
        self._shown: set[str] = set()
        self._due = time.monotonic() + _EARLY_AFTER_SECONDS

    def look(self, what: str, done: int, total: int) -> None:
        began = time.monotonic()
        if began >= self._due and len(self._shown) < self._limit:
            try:
                matches, _ = query_stale_index(self._env, self._source, self._question) or ([], 0)
            except TooShallowError:  # A store has appeared meanwhile.
                matches = []
            for match in [match for match in matches if match["path"] not in self._shown]:
                self._shown.add(match["path"])
                self._found(match)
            self._due = time.monotonic() + max(_EARLY_AFTER_SECONDS, _EARLY_REST * (time.monotonic() - began))
        self._progress(what, done, total)


def _channels(places: Iterable[str]) -> list[str]:
    names = dict.fromkeys(name.strip() for name in places)
    for name in names or [""]:
        if name not in PLACES:
            raise DejavuError(f"cannot search in {name!r}: choose from {', '.join(PLACES)}")
    return [channel for name in names for channel in PLACES[name]]


class _Scan:
    """Its counts are exact, or with bounds in time upper limits, so few sessions need a closer look."""

    def __init__(self, view: IndexView, needle: bytes, channels: list[str], filters: Filters, snippets: int) -> None:
        self._view = view
        self._needle = needle
        self._filters = filters
        self._snippets = snippets
        self._only_dialogue = set(channels) <= set(PLACES["dialogue"])
        self._shell_first = COMMANDS in channels and DIALOGUE not in channels
        self._blocks: dict[int, _Blocks] = {}
        self._counts: dict[int, int] = {}
        is_narrowed = filters.project or filters.homes or filters.selection
        within = [row for row, session in view.sessions().items() if filters.admits(session)] if is_narrowed else None
        for channel in channels:
            for block_id, row, (count,) in view.scan(channel, [needle], within):
                self._blocks.setdefault(row, []).append((channel, block_id, count))
                self._counts[row] = self._counts.get(row, 0) + count

    def best(self, limit: int) -> list[_Match]:
        counts = self._counts
        best: list[_Match] = []
        for session in self._view.in_order(sorted(counts, key=counts.__getitem__, reverse=True)):
            if len(best) == limit and best[-1].is_direct and counts[session.row] < best[-1].count:
                break
            if self._only_dialogue and self._filters.ended_before(session):
                continue
            is_tied = self._only_dialogue and len(best) == limit and counts[session.row] == best[-1].count
            if is_tied and max(session.updated[:10], session.day_of("")) < best[-1].day:
                continue
            match = self._match(session, self._blocks[session.row])
            if match.count:
                best.append(match)
                best.sort(key=lambda match: match.session.locator)
                best.sort(key=lambda match: (match.is_direct, match.count, match.day), reverse=True)
                del best[limit:]
        return best

    def with_members(self, locators: list[str]) -> tuple[list[_Match], list[_Match]]:
        """These sessions, whether or not they hold the phrase; and the others that do."""
        found = {match.session.locator: match for match in self.best(len(self._counts) + 1)}
        sessions = filter(None, map(self._view.by_locator, locators))
        own = [found.pop(session.locator, _Match(session)) for session in sessions]
        own.sort(key=lambda match: (match.count, match.session.last_active), reverse=True)
        return own, list(found.values())

    def total(self) -> int:
        if not (self._filters.since or self._filters.until):
            return self._view.count(self._counts)
        return sum(map(self._matches_in_time, self._view.sessions(self._counts).values()))

    def _matches_in_time(self, session: Session) -> bool:
        if self._only_dialogue and self._filters.ended_before(session):
            return False
        ends = (session.started, session.updated)
        if self._only_dialogue and all(ends) and all(map(self._filters.covers, ends)):
            return True
        return any(self._match(session, [block]).count for block in self._blocks[session.row])

    def _match(self, session: Session, blocks: _Blocks) -> _Match:
        match = _Match(session)
        may_skip = len(blocks) > 1 and not (self._filters.since or self._filters.until)
        abandoned = self._view.abandoned(session) if may_skip else set()
        for channel, block_id, total in blocks:
            if may_skip and not match.positions <= abandoned and self._adds_only_to_count(match, channel, block_id):
                match.count += total
                continue
            block = self._view.block(channel, block_id)
            for at, count in block.counts(self._needle):
                timestamp = block.timestamps[at] or session.day_of("")
                if self._filters.covers(timestamp):
                    is_minor = self._shell_first and channel == COMMANDS and not _is_shell_command(block, at)
                    match.add(channel, block, at, count, timestamp[:10], is_minor)
            match.keep_first(self._snippets)
        return match

    def _adds_only_to_count(self, match: _Match, channel: str, block_id: int) -> bool:
        """Whether all of a block comes after the snippets and the first day, so that its text need not be read."""
        if len(match.messages) < self._snippets or match.messages[-1][0]:
            return False
        positions, timestamps = self._view.whereabouts(channel, block_id)
        return min(positions) > match.messages[-1][1] and min(timestamps) >= match.day > ""


def _is_shell_command(block: Block, at: int) -> bool:
    """As against a file that was read, written or patched, or a subagent's prompt."""
    return block.tags[at] == "" and PATCH_START.encode() not in block.texts[at]


class _Match:
    """One session's matching messages."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.count = 0
        self.day = ""
        self.positions: set[int] = set()
        #: False while all of them are minor, as a written file is in a search for commands.
        self.is_direct = False
        #: For each, whether it is minor, and its position, place, role and text.
        self.messages: list[tuple[bool, int, int, str, bytes]] = []

    def add(self, channel: str, block: Block, at: int, count: int, day: str, is_minor: bool) -> None:
        self.is_direct = self.is_direct or not is_minor
        self.count += count
        self.day = min(self.day or day, day or self.day)
        self.positions.add(block.positions[at])
        role = _ROLES.get(channel) or block.tags[at] or ""
        self.messages.append((is_minor, block.positions[at], block.places[at], role, block.texts[at]))

    def keep_first(self, count: int) -> None:
        self.messages = sorted(self.messages, key=lambda message: message[:2])[:count]

    def as_json(self, view: IndexView, phrase: str) -> PhraseMatch:
        numbers = view.event_numbers(self.session)
        result: PhraseMatch = {
            **reference(view.env, self.session),  # type: ignore[typeddict-item]
            "count": self.count,
            "date": self.day or UNKNOWN_DATE,
            "snippets": [],
        }
        if not self.count:
            result["date"] = self.session.last_active[:10] or UNKNOWN_DATE
            result["snippets"] = [{"role": USER, "text": view.env.redactor.heading(self.session.opening, self.session)}]
        elif self.positions <= numbers.abandoned:
            result["abandoned"] = True
        for _, position, place, role, data in self.messages:
            text = view.env.redactor.of(self.session).text(data.decode("utf-8", "replace"))
            quote: Quote = {"role": role, "text": snippet(text, terms_in(text, [phrase])[0], SNIPPET_MARGIN)}
            if position in numbers.abandoned:
                quote["abandoned"] = True
            elif (event := numbers.at(place, fold_utf8(data).find(fold(phrase)))) is not None:
                quote["event"] = event
            result["snippets"].append(quote)
        return result
