"""What came of a session, as far as a row of the list can say it."""

from __future__ import annotations

from typing import NamedTuple

from dejavu._base.model import Session, is_topic_branch
from dejavu._base.paths import name_of
from dejavu._facts.queries import Facts, query_facts
from dejavu._facts.spending import Bill, Prices
from dejavu._features.browser.reading_process import job_environment
from dejavu._features.overview.work import Work


class Outcome(NamedTuple):
    """With its subagents' work, as in its overview."""

    #: Without the main lines, in the order in which it came to them.
    branches: tuple[str, ...] = ()
    commits: int = 0
    #: Their numbers.
    pull_requests: tuple[str, ...] = ()
    #: In US dollars; None if no price is known.
    cost: float | None = None
    #: Some of its tokens have no price, so it cost more.
    is_partly_priced: bool = False


#: A session, and its subagents.
Family = tuple[Session, list[Session]]


def outcomes_of(job: tuple[dict[str, str], list[Family]]) -> list[Outcome]:
    """Takes the environment's variables, so that another process can run it. What is unreadable has an empty one."""
    variables, families = job
    env = job_environment(variables)

    def question(facts: Facts) -> list[Outcome]:
        prices = Prices(facts)
        return [_outcome(facts, prices, *family) if facts.has(family[0]) else Outcome() for family in families]

    return query_facts(env, [member for session, own in families for member in (session, *own)], question)


def _outcome(facts: Facts, prices: Prices, session: Session, subagents: list[Session]) -> Outcome:
    work = Work(facts, session, subagents)
    bill = Bill()
    for member in filter(facts.has, (session, *subagents)):
        for _, _, hourly in prices.by_hour(member, work.copies[member.locator]):
            bill.add(hourly)
    spending = bill.as_json()
    branches = sorted(work.facts.rows["branches"], key=lambda branch: branch["time"])
    return Outcome(
        tuple(dict.fromkeys(branch["name"] for branch in branches if is_topic_branch(branch["name"]))),
        len(work.commits()),
        tuple(dict.fromkeys(name_of(request["url"]) for request, _, _ in work.pull_requests())),
        spending.get("costUsd"),
        "unpricedTokens" in spending,
    )
