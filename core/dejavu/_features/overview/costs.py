"""Where a session's money went: by model, prompt and subagent, and what pauses cost."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict

from dejavu._facts.shares import ALWAYS, Share
from dejavu._facts.spending import Bill, Prices, Reloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._facts.queries import SessionFacts
    from dejavu._features.overview.results import Costs
    from dejavu._features.overview.work import Work

#: Stands for the prompts that were taken back, which have no event.
REWOUND = -1


class Ledger:
    """Of one session with its subagents, or of several."""

    def __init__(self) -> None:
        self.total = Bill()
        self.models = defaultdict[str, Bill](Bill)
        self.reloads = Reloads()
        #: By the session's locator and the prompt's event. A subagent's requests count for the prompt that started it.
        self.prompts = defaultdict[tuple[str, int], Bill](Bill)
        #: By locator: a session with its subagents, and a subagent alone.
        self.sessions = defaultdict[str, Bill](Bill)

    def enter(self, prices: Prices, work: Work, shares: dict[str, Share] | None = None) -> None:
        """With `shares`, only the requests that lie in their session's, by locator."""
        top = work.facts.session.locator
        turns = _Turns(work.facts)
        for facts, start in [(work.facts, None), *work.subagents]:
            session = facts.session
            requests = prices.requests(session, work.copies[session.locator])
            if shares and (share := shares[session.locator]).spans != [ALWAYS]:
                requests = [request for request in requests if share.holds(request[0])]
            self.reloads.follow(requests)
            groups = defaultdict[tuple[int, str, tuple[float, ...]], list[tuple[int, ...]]](list)
            for time, position, model, rates, _, counts in requests:
                groups[turns.at(time, position) if start is None else turns.of(start), model, rates].append(counts)
            for (prompt, model, rates), group in groups.items():
                bill = Bill.of([sum(column) for column in zip(*group, strict=True)], rates)
                owners = [self.sessions[locator] for locator in {top, session.locator}]
                for total in (self.total, self.models[model], self.prompts[top, prompt], *owners):
                    total.add(bill)

    def as_json(self) -> Costs:
        result: Costs = {**self.total.as_json()}  # type: ignore[typeddict-item]
        if "costUsd" in result:
            result["costByKind"] = self.total.by_kind()
        if self.reloads.count:
            result["cacheReloads"] = self.reloads.as_json()
        return result


class _Turns:
    """Finds the prompt that a request served."""

    def __init__(self, facts: SessionFacts) -> None:
        prompts = facts.rows["prompts"]
        self._events = [prompt["event"] for prompt in prompts] or [0]
        self._positions = [prompt["position"] for prompt in prompts]
        # Times come first: some requests are logged apart, and so have no place among the prompts.
        timed = sorted([(it["time"], it["event"]) for it in prompts] + [(it, REWOUND) for it in facts.rewound_at()])
        self._times = [time for time, _ in timed] if len({time for time, _ in timed} - {""}) == len(timed) else []
        self._events_by_time = [event for _, event in timed]

    def at(self, time: str, position: int) -> int:
        if time and self._times:
            return self._events_by_time[max(0, bisect_right(self._times, time) - 1)]
        return self._events[max(0, bisect_right(self._positions, position) - 1)]

    def of(self, event: int) -> int:
        return self._events[max(0, bisect_right(self._events, event) - 1)]
