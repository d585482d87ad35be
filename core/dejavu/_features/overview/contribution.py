"""What one session, with its subagents, gave to a piece of work."""

from __future__ import annotations

from bisect import bisect_right

from dejavu._facts.shares import Share
from dejavu._facts.spending import Bill
from dejavu._features.overview.costs import Ledger
from dejavu._features.overview.work import Work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._facts.rows import PromptRow
    from dejavu._features.overview.results import Step
    from dejavu._features.overview.work import Attributed, Row


class Contribution:
    def __init__(self, work: Work, shares: dict[str, Share]) -> None:
        self.work = work
        self.session = work.facts.session
        self.shares = shares
        self.share = shares[self.session.locator]
        self._by_id = {"": self.share} | {it.session.full_id: shares[it.session.locator] for it, _ in work.subagents}
        edits, commits = work.edits(), work.commits()
        self.edits = self._shared(edits)
        self.commits = self._shared(commits)
        self.requests = self._shared(work.pull_requests())
        own_from = work.copies[self.session.locator].own_from
        own = [prompt for prompt in work.facts.rows["prompts"] if prompt["position"] >= own_from]
        self._starts = [prompt["event"] for prompt in work.facts.rows["prompts"]]
        done = [*self.edits, *self.commits, *self.requests]
        productive = {self.turn_of(event) for _, event, _ in done}
        self.prompts = [prompt for prompt in own if self.share.holds(prompt["time"]) or prompt["event"] in productive]
        self.is_partial = (len(self.prompts), len(self.edits), len(self.commits)) != (
            len(own),
            len(edits),
            len(commits),
        )
        #: The turns that also did other work, which their last reply may be about.
        self._mixed = {self.turn_of(it[1]) for it in (*edits, *commits) if not self._by_id[it[2]].holds(it[0]["time"])}
        times = [row["time"] for row, _, _ in done]
        times += [time for it in self.prompts for time in (it["time"], it["ended"]) if self.share.holds(time)]
        self.started = min(filter(None, times), default=self.session.started)
        self.ended = max(filter(None, times), default=self.session.updated)
        #: When it last changed anything.
        self.last_change = max((row["time"] for row, _, _ in (*self.edits, *self.commits)), default="")

    def __bool__(self) -> bool:
        return bool(self.prompts or self.edits or self.commits or self.requests)

    def _shared(self, rows: list[Attributed[Row]]) -> list[Attributed[Row]]:
        return [row for row in rows if self._by_id[row[2]].holds(row[0]["time"])]

    def turn_of(self, event: int) -> int:
        """The event of the prompt before it; -1 if there is none."""
        at = bisect_right(self._starts, event)
        return self._starts[at - 1] if at else -1

    def has_to_itself(self, event: int) -> bool:
        """Whether the event's turn served this work, and no other."""
        turn = self.turn_of(event)
        return not self.is_partial or (turn not in self._mixed and any(it["event"] == turn for it in self.prompts))

    def steps(self, number: int, ledger: Ledger) -> list[Step]:
        """`number` is the session's place among the others."""
        groups: list[list[PromptRow]] = []
        for prompt in self.prompts:
            if groups and (prompt["is_answer"] or prompt["goes_on"]):
                groups[-1].append(prompt)
            else:
                groups.append([prompt])
        edited: dict[int, set[str]] = {}
        for edit, event, _ in self.edits:
            edited.setdefault(self.turn_of(event), set()).add(edit["path"])
        committed = [self.turn_of(event) for _, event, _ in self.commits]
        steps: list[Step] = []
        for group in groups:
            first = group[0]
            events = [prompt["event"] for prompt in group]
            bill = Bill()
            for event in events:
                bill.add(ledger.prompts[self.session.locator, event])
            # The turn that changed most says what came of it. A later one mostly says "Pushed."
            main = max(
                group, key=lambda it: (len(edited.get(it["event"], ())), bool(it["outcome"]), it["event"] in committed)
            )
            steps.append(
                {
                    "session": number,
                    "event": first["event"],
                    "timestamp": first["time"],
                    "text": first["gist"] or first["text"],
                    "outcome": "" if main["event"] in self._mixed else main["outcome"],
                    "corrects": bool(first["corrects"]),
                    "answers": [it["gist"] or it["text"] for it in group[1:] if it["is_answer"]],
                    "shared": not self._mixed.isdisjoint(events),
                    "prompts": len(group),
                    "calls": sum(prompt["calls"] for prompt in group),
                    "files": len(set().union(*(edited.get(event, ()) for event in events))),
                    "commits": sum(map(committed.count, events)),
                    **bill.as_json(),
                }
            )
        return steps
