"""`pack`: the passages of the best sessions that are about some terms, within a budget."""

from __future__ import annotations

from itertools import accumulate

from dejavu._base.errors import DejavuError, at_least
from dejavu._base.model import USER
from dejavu._base.text.matching import counts_by_message, fold, fold_utf8, to_utf8
from dejavu._base.text.units import length
from dejavu._features.handoff.dialogue import Dialogues
from dejavu._index.query import query_index
from dejavu._search.caller import Caller
from dejavu._search.others import Others
from dejavu._search.terms import distinct_terms
from dejavu._sessions.cards import UNKNOWN_DATE, card
from dejavu._sessions.window import Caps, window_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from dejavu._base.environment import Environment
    from dejavu._base.model import Event, Json
    from dejavu._index.view import IndexView
    from dejavu._search.filters import Filters

SESSIONS, BUDGET_CHARS, MAX_CHARS, CONTEXT = 3, 12_000, 1200, 2
_MAX_OCCURRENCES = 8
#: An event is worth returning with this much of its body, and its metadata takes about as much again.
_USEFUL_CHARS = _METADATA_CHARS = 200


class Passages:
    """A session's dialogue around the events that hold a term, which are its anchors."""

    def __init__(self, events: list[Event], terms: list[str], context: int) -> None:
        self._events = [event for event in events if event.is_speech]
        self._context = context
        self._hits = _hits(self._events, terms)
        self.anchors = [at for at, hits in enumerate(self._hits) if hits]
        self.pool: list[int] = []
        for around in map(self._around, self.anchors):
            self.pool += range(max(around.start, self.pool[-1] + 1 if self.pool else 0), around.stop)

    def _around(self, anchor: int) -> range:
        return range(max(0, anchor - self._context), min(len(self._events), anchor + self._context + 1))

    def best(self, slots: int) -> list[Event]:
        """As many events as there are slots, from the densest neighbourhoods, in transcript order."""
        sizes = [0] * len(self._events)
        for at in self.pool:
            sizes[at] = max(_USEFUL_CHARS, length(self._events[at].text))
        hits_before, size_before = (list(accumulate(numbers, initial=0)) for numbers in (self._hits, sizes))

        def density(anchor: int) -> float:
            around = self._around(anchor)
            start, stop = around.start, around.stop
            return (hits_before[stop] - hits_before[start]) / (size_before[stop] - size_before[start])

        taken: dict[int, None] = {}
        for anchor in sorted(self.anchors, key=density, reverse=True):
            if len(taken) >= min(slots, len(self.pool)):
                break
            taken |= dict.fromkeys(self._nearest_first(anchor))
        return [self._events[at] for at in sorted(list(taken)[:slots])]

    def _nearest_first(self, anchor: int) -> list[int]:
        number = self._events[anchor].index
        return sorted(self._around(anchor), key=lambda at: (not self._hits[at], abs(self._events[at].index - number)))

    def omitted(self, returned: list[Json]) -> Json | None:
        numbers = {event["index"] for event in returned}
        left = [at for at in self.pool if self._events[at].index not in numbers]
        if not left:
            return None
        anchors = sum(self._hits[at] > 0 for at in left)
        return {"neighborhoods": anchors, "events": len(left), "nextEvent": self._events[left[0]].index}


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
) -> Json:
    at_least(1, limit=limit, budget_chars=budget_chars, max_chars=max_chars)
    at_least(0, context=context)
    if not terms or not all(term.strip() for term in terms):
        raise DejavuError("nothing to pack: give at least one term, and no blank one")
    wanted, caller, dialogues = distinct_terms(terms), Caller(env), Dialogues(env, filters.use_index)

    def choose(view: IndexView, ranking: Others) -> tuple[list[tuple[Json, Passages]], list[Json]]:
        chosen, skipped = [], []
        for hit in ranking.hits if ranking.required else ():
            loaded = dialogues.attempt(view, hit.session)
            if isinstance(loaded, DejavuError):
                skipped.append({"path": hit.session.locator, "error": str(loaded)})
            elif (passages := Passages(loaded.events, ranking.required, context)).anchors:
                chosen.append((card(env, hit.session, hit.day or UNKNOWN_DATE) | loaded.view(env), passages))
                if len(chosen) == limit:
                    break
        return chosen, skipped

    def question(view: IndexView) -> Json:
        excluded = caller.excluded_rows(view, exclude)
        for ranked in (limit, None):  # Seldom does one of the best have no passage on its active branch.
            ranking = Others(view, wanted, filters, excluded, ranked, user_only)
            chosen, skipped = choose(view, ranking)
            if len(chosen) == limit or len(ranking.hits) == ranking.total:
                break
        return {
            "terms": wanted,
            "requiredTerms": ranking.required,
            "candidateCount": ranking.total + ranking.excluded,
            "excludedCount": ranking.excluded,
            **_spend(env, chosen, ranking.required, budget_chars, max_chars),
            "skippedSessions": skipped,
        }

    result, refreshed = query_index(env, filters.sources, question, use_index=filters.use_index)
    return result | {"skippedStores": refreshed.skipped}


def _spend(
    env: Environment, chosen: list[tuple[Json, Passages]], terms: list[str], budget: int, max_chars: int
) -> Json:
    """Each session gets an equal share of what those before it left."""
    sessions, omissions, left = [], [], budget
    for done, (view, passages) in enumerate(chosen):
        if left:
            share = max(1, left // (len(chosen) - done))
            events = passages.best(max(1, share // (min(max_chars, _USEFUL_CHARS) + _METADATA_CHARS)))
            cap = min(max_chars, max(1, share // len(events)))
            view |= window_json(env, events, Caps(max_chars=cap, budget_chars=share), terms)
            left -= view["window"]["usedChars"]
            sessions.append(view)
        omitted = passages.omitted(view.get("events", []))
        if "window" in view:
            view["window"] |= {"availableEvents": len(passages.pool), "nextEvent": omitted and omitted["nextEvent"]}
        if omitted:
            omissions.append({"path": view["path"], **omitted})
    return {"budgetChars": budget, "usedChars": budget - left, "sessions": sessions, "omitted": omissions}
