"""Which branches and pull requests each session belongs to. What a subagent did counts for its parent."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

from dejavu._base.environment import Environment
from dejavu._base.git_names import RequestName, request_at
from dejavu._base.model import Session, is_topic_branch
from dejavu._facts.queries import Facts, SessionFacts, query_facts
from dejavu._facts.shares import ALWAYS, END, Span, turn_at
from dejavu._sources.discovery import Projects

#: Each session with its subagents.
Families = dict[Session, list[Session]]


class Request:
    """A pull request, as far as history shows it."""

    def __init__(self, name: RequestName) -> None:
        self.name = name
        self.title = self.head = ""
        #: When a session opened it; "" if none did.
        self.opened = ""
        #: The turn in which that happened, or else in which it was first linked.
        self.turn = ALWAYS
        #: The sessions that opened it or were linked to it, each with when that first happened.
        self.holders: dict[Session, str] = {}

    @property
    def first_seen(self) -> str:
        return self.opened or min(self.holders.values())

    def cut_before(self, following: Request) -> str:
        """Where its time ends. One that was only linked in the other's turn had its work done before that."""
        if self.turn[1] <= following.first_seen:
            return self.turn[1]
        return self.opened + END if self.opened else self.turn[0]


class Ties:
    """The index has the branches that agents recorded. For the rest it has hints, which `read` looks into."""

    def __init__(self, env: Environment, families: Families, use_index: bool = True) -> None:
        self._env = env
        self._use_index = use_index
        self.families = families
        self.projects = Projects(env.home)
        #: By session, with those of its subagents.
        self.branches = {top: set().union(*(it.recorded_branches for it in self.family(top))) for top in families}
        #: By `host/owner/name#number`.
        self.requests: dict[str, Request] = {}
        #: The sessions whose hints have not been looked into.
        self.unread = {top for top in families if self.hints(top) - self.branches[top]}

    def family(self, top: Session) -> list[Session]:
        return [top, *self.families[top]]

    def hints(self, top: Session) -> set[str]:
        return {hint for session in self.family(top) for hint in session.git_hints.split()}

    def read(self, tops: Iterable[Session] | None = None, wait: bool = True) -> None:
        """Look into these sessions' hints, or into all. Without `wait`, only where the facts are there already."""
        chosen = self.unread if tops is None else self.unread.intersection(tops)
        owners = {it: top for top in chosen for it in self.family(top) if it.git_hints}

        def question(facts: Facts) -> set[Session]:
            for session in sorted(facts.sessions, key=lambda it: (it.started, it.locator)):
                self._note(facts.of(session), owners[session])
            return {owners[session] for session in owners.keys() - facts.sessions if facts.has(session)}

        if owners:
            waiting = query_facts(self._env, owners, question, use_index=self._use_index, only_read=not wait)
            self.unread = (self.unread - chosen) | waiting

    def _note(self, facts: SessionFacts, top: Session) -> None:
        self.branches[top].update(row["name"] for row in facts.rows["branches"])
        for row in facts.rows["pull_requests"]:
            request = self._request(row["url"], top, row["time"])
            if request and not request.opened:
                request.title = row["title"]
                request.head = row["head"] or request.head
                request.opened = row["time"]
                request.turn = _turn(facts, row["time"])
        for link in facts.rows["links"]:
            if request := self._request(link["url"], top, link["time"]):
                request.head = request.head or link["head"]
                if not request.opened and request.first_seen == link["time"]:
                    request.turn = _turn(facts, link["time"])

    def _request(self, address: str, top: Session, time: str) -> Request | None:
        name = request_at(address)
        if name is None:
            return None
        request = self.requests.setdefault(str(name), Request(name))
        request.holders[top] = min(time, request.holders.get(top, time))
        return request

    def on_branch(self, name: str) -> list[Session]:
        return [top for top, names in self.branches.items() if name in names]

    def on_request(self, request: Request) -> list[Session]:
        """Its holders, and the sessions that were on its head branch in its repository and its time."""
        if not is_topic_branch(request.head):
            return list(request.holders)
        projects = set(map(self.projects.of, request.holders))
        start, end = self.window(request)
        return list(request.holders) + [
            top
            for top in self.on_branch(request.head)
            if top not in request.holders
            and (self.projects.of(top) in projects or top.remote.lower() == request.name.repository)
            and top.started < end
            and top.last_active >= start
        ]

    def window(self, request: Request, holder: Session | None = None) -> Span:
        """Of several pull requests from one branch, each has the time since the one before it was opened.

        Where the head says nothing, as `main` does, that goes for those of one holder.
        """
        if is_topic_branch(request.head):
            place = (request.head, request.name.repository)
            rivals = [it for it in self.requests.values() if (it.head, it.name.repository) == place]
        else:
            rivals = [it for it in self.requests.values() if holder in it.holders]
        # A link shows when a branch had its pull request at the latest. Without a branch it says nothing of that.
        rivals = [it for it in rivals if it.opened or is_topic_branch(request.head)]
        rivals.sort(key=lambda it: (it.first_seen, it.name.number))
        if request not in rivals:
            return ALWAYS
        cuts = [it.cut_before(following) for it, following in pairwise(rivals)]
        at = rivals.index(request)
        # Two that one command line opened share their time.
        start = next((cut for cut in reversed(cuts[:at]) if cut <= request.first_seen), "")
        return start, [*cuts, END][at]

    def by_request(self) -> dict[str, list[Session]]:
        """The sessions of every pull request that is known so far."""
        return {name: self.on_request(request) for name, request in self.requests.items()}


def _turn(facts: SessionFacts, time: str) -> Span:
    start, end = turn_at(facts.rows, time)
    return start or facts.summary["started"], min(end, max(time, facts.summary["ended"]) + END)


def families_of(sessions: Iterable[Session]) -> Families:
    """A subagent whose parent is not among them stands for itself."""
    listed = [session for session in sessions if session.messages]
    by_id = {(it.source, it.full_id): it for it in sorted(listed, key=lambda it: not it.superseded) if it.id}
    families: Families = {}
    for session in sorted(listed, key=lambda it: (it.started, it.locator)):
        line = [session]
        while line[-1].subagent and (parent := by_id.get((session.source, line[-1].parent))) and parent not in line:
            line.append(parent)
        families.setdefault(line[-1], []).extend(line[:-1][:1])
    return families
