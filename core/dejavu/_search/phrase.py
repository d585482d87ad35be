"""`search`: every occurrence of one literal phrase."""

from __future__ import annotations

import time

from dejavu._base.errors import DejavuError, at_least
from dejavu._base.text.matching import fold
from dejavu._base.text.units import snippet
from dejavu._index.blocks import COMMANDS, DEPTHS, DIALOGUE, INJECTED, OUTPUT, THINKING
from dejavu._index.query import query_index
from dejavu._sessions.cards import UNKNOWN_DATE, present, reference

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from dejavu._base.environment import Environment
    from dejavu._base.model import Json, Session
    from dejavu._index.blocks import Block
    from dejavu._index.view import IndexView
    from dejavu._search.filters import Filters

#: The channels behind each value of `--in`.
PLACES = {"dialogue": (DIALOGUE, INJECTED), "commands": (COMMANDS,), "output": (OUTPUT,), "thinking": (THINKING,)}
_ROLES = {COMMANDS: "tool", OUTPUT: "output", THINKING: "thinking"}
SNIPPET_MARGIN = 100


def search(
    env: Environment,
    phrase: str,
    filters: Filters,
    *,
    places: Iterable[str] = ("dialogue",),
    limit: int = 10,
    snippets: int = 3,
) -> Json:
    started = time.perf_counter()
    at_least(1, limit=limit, snippets=snippets)
    phrase = phrase.strip()
    if not phrase:
        raise DejavuError("nothing to search for: give a phrase")
    channels = _channels(places)

    def question(view: IndexView) -> list[Json]:
        best = _rank(view, fold(phrase), channels, filters, limit, snippets)
        return [match.as_json(view, phrase) for match in best]

    depth = max(DEPTHS[channel] for channel in channels)
    matches, refreshed = query_index(env, filters.sources, question, use_index=filters.use_index, depth=depth)
    return {
        "query": phrase,
        "sources": refreshed.sources,
        "matches": matches,
        "skippedStores": refreshed.skipped,
        "elapsedMs": round((time.perf_counter() - started) * 1000),
    }


def _channels(places: Iterable[str]) -> list[str]:
    names = dict.fromkeys(name.strip() for name in places)
    for name in names or [""]:
        if name not in PLACES:
            raise DejavuError(f"cannot search in {name!r}: choose from {', '.join(PLACES)}")
    return [channel for name in names for channel in PLACES[name]]


def _rank(
    view: IndexView, needle: bytes, channels: list[str], filters: Filters, limit: int, snippets: int
) -> list[_Match]:
    blocks: dict[int, list[tuple[str, int]]] = {}
    counts: dict[int, int] = {}
    is_narrowed = filters.project or filters.homes
    within = [row for row, session in view.sessions().items() if filters.admits(session)] if is_narrowed else None
    for channel in channels:
        for block_id, row, (count,) in view.scan(channel, [needle], within):
            blocks.setdefault(row, []).append((channel, block_id))
            counts[row] = counts.get(row, 0) + count

    # The scan's count is exact, or with bounds in time an upper limit, so few sessions need a closer look.
    best: list[_Match] = []
    only_dialogue = set(channels) <= set(PLACES["dialogue"])
    for session in view.in_order(sorted(counts, key=counts.__getitem__, reverse=True)):
        if len(best) == limit and counts[session.row] < best[-1].count:
            break
        if only_dialogue and filters.ended_before(session):
            continue
        is_tied = only_dialogue and len(best) == limit and counts[session.row] == best[-1].count
        if is_tied and max(session.updated[:10], session.day_of("")) < best[-1].day:
            continue
        match = _Match(view, session, blocks[session.row], needle, filters, snippets)
        if match.count:
            best.append(match)
            best.sort(key=lambda match: match.session.locator)
            best.sort(key=lambda match: (match.count, match.day), reverse=True)
            del best[limit:]
    return best


class _Match:
    """One session's matching messages."""

    def __init__(
        self,
        view: IndexView,
        session: Session,
        blocks: list[tuple[str, int]],
        needle: bytes,
        filters: Filters,
        keep: int,
    ) -> None:
        self.session = session
        self.count = 0
        self.day = ""
        self._positions: set[int] = set()
        self._first: list[tuple[int, str, bytes]] = []
        for channel, block_id in blocks:
            self._take(channel, view.block(channel, block_id), needle, filters)
            self._first = sorted(self._first, key=lambda message: message[0])[:keep]

    def _take(self, channel: str, block: Block, needle: bytes, filters: Filters) -> None:
        for at, count in block.counts(needle):
            timestamp = block.timestamps[at] or self.session.day_of("")
            if filters.covers(timestamp):
                self.count += count
                self.day = min(self.day or timestamp[:10], timestamp[:10] or self.day)
                self._positions.add(block.positions[at])
                self._first.append((block.positions[at], _ROLES.get(channel) or block.tags[at] or "", block.texts[at]))

    def as_json(self, view: IndexView, phrase: str) -> Json:
        abandoned = view.abandoned(self.session)
        return {
            **reference(view.env, self.session),
            "count": self.count,
            "date": self.day or UNKNOWN_DATE,
            **present(abandoned=self._positions <= abandoned),
            "snippets": [
                {
                    "role": role,
                    "text": snippet(view.env.mask(text.decode("utf-8", "replace")), phrase, SNIPPET_MARGIN),
                    **present(abandoned=position in abandoned),
                }
                for position, role, text in self._first
            ],
        }
