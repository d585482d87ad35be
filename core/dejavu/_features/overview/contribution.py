"""What one session, with its subagents, gave to a piece of work."""

from __future__ import annotations

from bisect import bisect_right

from dejavu._facts import prose
from dejavu._facts.requests import is_go_ahead
from dejavu._facts.shares import Share
from dejavu._facts.spending import Bill
from dejavu._features.overview.costs import Ledger
from dejavu._features.overview.work import Work
from dejavu._sources.requests import is_pasted, request_in, written_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._facts.rows import PromptRow
    from dejavu._features.overview.results import Step
    from dejavu._features.overview.work import Attributed, Row

_STEP_CHARS = 280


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

    def steps(self, number: int, ledger: Ledger) -> list[Step]:
        """`number` is the session's place among the others."""
        groups: list[list[PromptRow]] = []
        for prompt in self.prompts:
            if groups and (is_go_ahead(prompt["text"]) or prose.thanks(prompt["text"])):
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
            main = max(group, key=lambda it: (len(edited.get(it["event"], ())), bool(it["outcome"])))
            steps.append(
                {
                    "session": number,
                    "event": first["event"],
                    "timestamp": first["time"],
                    "text": self._asked(first),
                    "outcome": "" if main["event"] in self._mixed else main["outcome"],
                    "corrects": bool(first["corrects"]),
                    "prompts": len(group),
                    "calls": sum(prompt["calls"] for prompt in group),
                    "files": len(set().union(*(edited.get(event, ()) for event in events))),
                    "commits": sum(map(committed.count, events)),
                    **bill.as_json(),
                }
            )
        return steps

    def _asked(self, prompt: PromptRow) -> str:
        for quote in self.work.facts.rows["quotes"]:  # The first request is kept at greater length.
            if (quote["kind"], quote["event"]) == ("goal", prompt["event"]) and "\n\nThen: " not in quote["text"]:
                return quote["summary"]
        text = request_in(prompt["text"])
        return prose.summary(("\n".join(written_lines(text)) if is_pasted(text) else "") or text, _STEP_CHARS)
