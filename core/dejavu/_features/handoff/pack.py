"""`pack`: the passages of the best sessions that are about some terms, within a budget."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, at_least
from dejavu._base.model import USER, Event, Session
from dejavu._base.text.matching import counts_by_message, fold, fold_utf8, to_utf8
from dejavu._base.text.units import length
from dejavu._features.handoff.outline import Outlines
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.caller import Caller
from dejavu._search.filtered_ranking import FilteredRanking
from dejavu._search.filters import Filters
from dejavu._search.find import Hit
from dejavu._search.relevance import CLOSE_LOOKS
from dejavu._search.terms import distinct_terms
from dejavu._sessions.cards import UNKNOWN_DATE, card
from dejavu._sessions.window import Caps, window_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.handoff.results import (
        BriefPack,
        BriefSession,
        Omission,
        PackedSession,
        PackResult,
        SkippedSession,
    )
    from dejavu._sessions.results import Card, EventEntry

SESSIONS = 3
BUDGET_CHARS = 12_000
MAX_CHARS = 1200
CONTEXT = 2
_MAX_OCCURRENCES = 8
#: A shorter text, such as "yes", is said again without being a copy.
_SHORTEST_REPEAT_CHARS = 40
#: The newest session is quoted if it scores this share of the best. It may have reversed what the others say.
_NEWEST_SHARE = 0.5
#: An event is worth returning with this much of its body, and its metadata takes about as much again.
_USEFUL_CHARS = _METADATA_CHARS = 200


class Passages:
    """A session's dialogue around the events that hold a term, which are its anchors."""

    def __init__(self, events: list[Event], terms: list[str], context: int, said: set[str]) -> None:
        """A text that was `said` before, as a template's or a fork's was, is passed over. Its own are added."""
        self._events = []
        for event in events:
            if event.is_speech and (event.text not in said or len(event.text) < _SHORTEST_REPEAT_CHARS):
                self._events.append(event)
                said.add(event.text)
        self._context = context
        self._hits = _hits(self._events, terms)
        self.anchors = [at for at, hits in enumerate(self._hits) if hits]
        self.pool: list[int] = []
        for around in map(self._around, self.anchors):
            self.pool += range(max(around.start, self.pool[-1] + 1 if self.pool else 0), around.stop)

    def _around(self, anchor: int) -> range:
        return range(max(0, anchor - self._context), min(len(self._events), anchor + self._context + 1))

    def size(self, max_chars: int) -> int:
        """What quoting all of it would take."""
        return sum(min(max_chars, length(self._events[at].text)) for at in self.pool)

    def best(self, slots: int) -> list[Event]:
        """As many events as there are slots, in transcript order.

        They are from the densest neighbourhood, then from the last, which may reverse it, then by density.
        """
        sizes = [0] * len(self._events)
        for at in self.pool:
            sizes[at] = max(_USEFUL_CHARS, length(self._events[at].text))
        hits_before, size_before = (list(accumulate(numbers, initial=0)) for numbers in (self._hits, sizes))

        def density(anchor: int) -> float:
            around = self._around(anchor)
            start = around.start
            stop = around.stop
            return (hits_before[stop] - hits_before[start]) / (size_before[stop] - size_before[start])

        taken: dict[int, None] = {}
        densest, *others = sorted(self.anchors, key=density, reverse=True)
        taken |= dict.fromkeys([densest, self.anchors[-1]])
        for anchor in (densest, self.anchors[-1], *others):
            if len(taken) >= min(slots, len(self.pool)):
                break
            taken |= dict.fromkeys(self._nearest_first(anchor))
        return [self._events[at] for at in sorted(list(taken)[:slots])]

    def _nearest_first(self, anchor: int) -> list[int]:
        number = self._events[anchor].index
        return sorted(self._around(anchor), key=lambda at: (not self._hits[at], abs(self._events[at].index - number)))

    def omitted(self, path: str, returned: list[EventEntry]) -> Omission | None:
        numbers = {event["index"] for event in returned}
        left = [at for at in self.pool if self._events[at].index not in numbers]
        if not left:
            return None
        anchors = sum(self._hits[at] > 0 for at in left)
        return {"path": path, "neighborhoods": anchors, "events": len(left), "nextEvent": self._events[left[0]].index}


def _hits(events: list[Event], terms: list[str]) -> list[int]:
    folded = fold_utf8(b"\0".join([to_utf8(event.text.replace("\0", "\ufffd")) for event in events]))
    hits = [0] * len(events)
    for term in terms:
        for at, count in counts_by_message(folded, fold(term)):
            hits[at] += min(_MAX_OCCURRENCES, count) * (2 if events[at].kind == USER else 1)
    return hits


def pack(
    env: Environment,
    terms: Sequence[str],
    filters: Filters,
    *,
    limit: int = SESSIONS,
    budget_chars: int = BUDGET_CHARS,
    max_chars: int = MAX_CHARS,
    context: int = CONTEXT,
    user_only: bool = False,
    exclude: Sequence[str] = (),
) -> PackResult:
    at_least(1, limit=limit, budget_chars=budget_chars, max_chars=max_chars)
    at_least(0, context=context)
    if not terms or not all(term.strip() for term in terms):
        raise DejavuError("nothing to pack: give at least one term, and no blank one")
    wanted = distinct_terms(terms)
    caller = Caller(env)
    outlines = Outlines()

    def choose(view: IndexView, ranking: FilteredRanking) -> tuple[list[_Source], list[SkippedSession]]:
        chosen: list[_Source] = []
        skipped: list[SkippedSession] = []
        said: set[str] = set()
        for hit in _with_newest(ranking.hits, limit) if ranking.required else ():
            loaded = outlines.attempt(view, hit.session)
            if isinstance(loaded, DejavuError):
                skipped.append({"path": hit.session.locator, "error": str(loaded)})
            elif (passages := Passages(loaded.events, ranking.required, context, said)).anchors:
                chosen.append(
                    _Source(hit.session, card(env, hit.session, hit.day or UNKNOWN_DATE), loaded.counts, passages)
                )
                if len(chosen) == limit:
                    break
        return chosen, skipped

    def question(view: IndexView) -> PackResult:
        excluded = caller.excluded_rows(view, exclude)
        for ranked in (max(limit, CLOSE_LOOKS), None):  # Seldom do so many of the best have nothing to quote.
            ranking = FilteredRanking(view, wanted, filters, excluded, ranked, user_only)
            chosen, skipped = choose(view, ranking)
            if len(chosen) == limit or len(ranking.hits) == ranking.total:
                break
        _spend(env, chosen, ranking.required, budget_chars, max_chars)
        sessions = [source.packed for source in chosen if source.packed]
        return {
            "terms": wanted,
            "requiredTerms": ranking.required,
            "candidateCount": ranking.total + ranking.excluded,
            "excludedCount": ranking.excluded,
            "budgetChars": budget_chars,
            "usedChars": sum(session["window"]["usedChars"] for session in sessions),
            "sessions": sessions,
            "omitted": [omission for source in chosen if (omission := source.omitted())],
            "skippedSessions": skipped,
            "skippedStores": [],
        }

    result, refreshed = query_index(env, filters.sources, question, use_index=filters.use_index)
    result["skippedStores"] = refreshed.skipped
    return result


def in_brief(result: PackResult) -> BriefPack:
    """In order of time, so that a later change of mind comes last."""
    return {
        "requiredTerms": result["requiredTerms"],
        "sessions": [_brief_session(session) for session in in_time(result["sessions"])],
        "skippedStores": result["skippedStores"],
        "skippedSessions": result["skippedSessions"],
    }


def in_time(sessions: list[PackedSession]) -> list[PackedSession]:
    return sorted(sessions, key=lambda session: session["events"][-1].get("timestamp", ""))


def _brief_session(session: PackedSession) -> BriefSession:
    return {
        "address": session.get("address") or session["path"],
        "project": session["project"],
        "date": session["date"],
        "title": session.get("title", ""),
        "events": [{"index": it["index"], "kind": it["kind"], "text": it["text"]} for it in session["events"]],
        "nextEvent": session["window"]["nextEvent"],
    }


def _with_newest(hits: list[Hit], limit: int) -> list[Hit]:
    good = [hit for hit in hits if hit.score >= _NEWEST_SHARE * hits[0].score]
    newest = max(good, key=lambda hit: hit.day, default=None)
    if limit < 2 or not newest or newest in hits[:limit]:
        return hits
    others = [hit for hit in hits if hit is not newest]
    return [*others[: limit - 1], newest, *others[limit - 1 :]]


class _Source:
    """A session to quote from."""

    def __init__(self, session: Session, about: Card, counts: dict[str, int], passages: Passages) -> None:
        self._session = session
        self._card = about
        self._counts = counts
        self.passages = passages
        self.packed: PackedSession | None = None

    def quote(self, env: Environment, terms: list[str], share: int, max_chars: int) -> int:
        """Returns how much of its share it used."""
        events = self.passages.best(max(1, share // (min(max_chars, _USEFUL_CHARS) + _METADATA_CHARS)))
        cap = min(max_chars, _largest_cap([length(event.text) for event in events], share))
        entries, window = window_json(env, self._session, events, Caps(max_chars=cap, budget_chars=share), terms)
        self.packed = {**self._card, "counts": self._counts, "events": entries, "window": window}
        omitted = self.omitted()
        window["availableEvents"] = len(self.passages.pool)
        window["nextEvent"] = omitted["nextEvent"] if omitted else None
        return window["usedChars"]

    def omitted(self) -> Omission | None:
        return self.passages.omitted(self._card["path"], self.packed["events"] if self.packed else [])


def _spend(env: Environment, chosen: list[_Source], terms: list[str], budget: int, max_chars: int) -> None:
    """Each gets an equal share of what is left. Those with least to say go first, and leave more to the others."""
    order = sorted(chosen, key=lambda source: source.passages.size(max_chars)) if budget >= len(chosen) else chosen
    for done, source in enumerate(order):
        if budget:
            budget -= source.quote(env, terms, max(1, budget // (len(order) - done)), max_chars)


def _largest_cap(sizes: list[int], total: int) -> int:
    """The length to cut the longer texts to, so that they get what the shorter ones do not need."""
    for done, size in enumerate(sorted(sizes)):
        if size > (cap := total // (len(sizes) - done)):
            return max(1, cap)
        total -= size
    return max(sizes)
