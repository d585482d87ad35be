"""What an overview shows, and in which order. The command and the browser each draw it in their own way."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol, TypeVar

from dejavu._base.text.amounts import dollars, plural, short_count
from dejavu._facts.spending import estimate, kinds_of_cost
from dejavu._features.overview.results import Costs, Message, Overview
from dejavu._features.overview.wording import duration
from dejavu._sessions.results import Spending

Row = TypeVar("Row")
Spent = TypeVar("Spent", bound=Spending)
_LEAST_USD = 0.01


class SectionPainter(Protocol[Row]):
    def quote(self, message: Message) -> list[Row]: ...
    def files(self) -> list[Row]: ...
    def commits(self) -> list[Row]: ...
    def pull_requests(self) -> list[Row]: ...
    def failures(self) -> list[Row]: ...
    def todos(self) -> list[Row]: ...


def sections(overview: Overview, painter: SectionPainter[Row]) -> dict[str, list[Row]]:
    """The rows under each label, which may be none."""
    return {
        "ASKED": painter.quote(overview["goal"]) if "goal" in overview else [],
        "ENDED": painter.quote(overview["lastReply"]) if "lastReply" in overview else [],
        "CHANGED": painter.files(),
        "COMMITS": painter.commits(),
        "PULLS": painter.pull_requests(),
        "FAILED": painter.failures(),
        "TODO": painter.todos(),
    }


def active_time(overview: Overview) -> str:
    seconds = overview["activeSeconds"]
    return f"{duration(seconds)} active" if seconds >= 60 else ""


def spending(overview: Overview) -> list[str]:
    """Its subagents, models, tokens and cost, as far as they are known."""
    facts = [
        plural(len(overview["subagents"]), "subagent") if overview["subagents"] else "",
        ", ".join(model["model"] for model in overview["models"]),
        f"{short_count(overview['tokens']['total'])} tokens" if overview["tokens"]["total"] else "",
        estimate(overview),
    ]
    return list(filter(None, facts))


def cost_lines(costs: Costs) -> list[str]:
    """The dollars by kind of token, and what pauses added."""
    lines = [kinds_of_cost(costs["costByKind"])] if costs.get("costUsd", 0) >= _LEAST_USD else []
    if reloads := costs.get("cacheReloads"):
        price = (
            f"{dollars(reloads['costUsd'])} of that"
            if "costUsd" in reloads
            else f"{short_count(reloads['tokens'])} tokens"
        )
        lines.append(f"{price} went to reloading an expired cache, after {plural(reloads['count'], 'pause')}")
    return lines


def session_cost_lines(overview: Overview) -> list[str]:
    """Also what is in no prompt's cost."""
    lines = cost_lines(overview)
    if rewound := overview.get("rewoundCostUsd"):
        lines.append(f"{dollars(rewound)} went to prompts that were taken back")
    return lines


def weight_of_spending(spent: Spending) -> tuple[float, int]:
    """For sorting. What has no price goes by its tokens."""
    return spent.get("costUsd", 0), spent["tokens"]["total"]


def dearest(parts: Sequence[Spent]) -> Spent | None:
    """None if none of them has tokens."""
    return max((part for part in parts if part["tokens"]["total"]), key=weight_of_spending, default=None)


def price(spent: Spending) -> str:
    """For a column: the dollars, with a plus if some tokens have no price; else the tokens; else nothing."""
    if "costUsd" in spent:
        return dollars(spent["costUsd"]) + "+" * ("unpricedTokens" in spent)
    return f"{short_count(spent['tokens']['total'])} tok" if spent["tokens"]["total"] else ""
