"""The sessions that `--branch` and `--pr` mean, and what to say when there are none."""

from __future__ import annotations

from collections.abc import Callable

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.git_names import RequestName, branch_spellings, request_at, request_named
from dejavu._base.model import Session, is_topic_branch
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.ties import Request, Ties, families_of
from dejavu._sources import SOURCES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore

_SUGGESTIONS = 3
#: Below this, out of 100, a name is not near.
_LEAST_LIKENESS = 55


class UnknownRequestError(DejavuError):
    """No session belongs to that pull request."""


class Selection:
    """The sessions of a branch, of a pull request, or of both."""

    def __init__(
        self, env: Environment, branch: str | None, pr: str | None, is_in_project: Callable[[Session], bool],
        use_index: bool, suggests: bool = True,
    ) -> None:  # fmt: skip
        self._env = env
        self._is_in_project = is_in_project
        self._use_index = use_index
        self._suggests = suggests
        self.skipped: list[SkippedStore] = []
        spellings = [] if branch is None else branch_spellings(branch)
        name = None if pr is None else request_named(pr)
        # A pull request's head is not known yet, so any session may be on it.
        self.ties = self._ties([] if name else spellings)
        #: As history spells it; "" if none was asked for.
        self.branch = self._branch(spellings) if spellings else ""
        self.request = self._request(name) if name else None
        tops = self.ties.on_request(self.request) if self.request else self.ties.on_branch(self.branch)
        #: Without subagents.
        self.sessions = [top for top in tops if not self.branch or self.branch in self.ties.branches[top]]
        self.locators = {session.locator for top in self.sessions for session in self.ties.family(top)}

    def _ties(self, branches: list[str]) -> Ties:
        """Of the sessions that may have been on these branches, or of all."""

        def question(view: IndexView) -> list[Session]:
            return view.with_families(view.naming(branches)) if branches else list(view.all())

        found, refreshed = query_index(self._env, list(SOURCES), question, use_index=self._use_index, needs_store=False)
        self.skipped = refreshed.skipped
        return Ties(self._env, families_of(found), self._use_index)

    def _branch(self, spellings: list[str]) -> str:
        ties = self.ties
        for name in spellings:
            ties.read(top for top in ties.unread if name in ties.hints(top) - ties.branches[top])
            if any(map(self._is_in_project, ties.on_branch(name))):
                return name
        everything = self._ties([])
        everything.read(wait=False)
        names = {name for top, names in everything.branches.items() if self._is_in_project(top) for name in names}
        message = f"no session worked on the branch {spellings[-1]!r}"
        if elsewhere := sorted({ties.projects.of(top) for name in spellings for top in ties.on_branch(name)}):
            raise DejavuError(f"{message} in that project, but some did in {', '.join(elsewhere[:_SUGGESTIONS])}")
        raise DejavuError(message + _nearest(nearest_branches(spellings[-1], names)))

    def _request(self, name: RequestName) -> Request:
        ties = self.ties
        hinted = [(hint, top) for top in ties.unread for hint in map(request_at, ties.hints(top)) if hint]
        ties.read(top for hint, top in hinted if name.names(hint))
        found = [it for it in ties.requests.values() if name.names(it.name) and self._is_near(it)]
        if len(found) > 1:
            choices = " or ".join(f"--pr {it}" for it in sorted(_labels(found)))
            raise DejavuError(f"{len(found)} repositories have a pull request {name.number}. Which one? {choices}")
        if not found:
            raise UnknownRequestError(self._unknown(name, hinted) if self._suggests else "")
        if is_topic_branch(head := found[0].head):
            ties.read(top for top in ties.unread if head in ties.hints(top) | ties.branches[top])
        return found[0]

    def _is_near(self, request: Request) -> bool:
        return any(map(self._is_in_project, self.ties.on_request(request)))

    def _unknown(self, name: RequestName, hinted: list[tuple[RequestName, Session]]) -> str:
        def distance(other: RequestName) -> tuple[bool, int, str]:
            is_elsewhere = not RequestName(other.number, name.repository).names(other)
            return is_elsewhere, abs(other.number - name.number), str(other)

        near = sorted((pair for pair in hinted if self._is_in_project(pair[1])), key=lambda pair: distance(pair[0]))
        self.ties.read(top for _, top in near[: 3 * _SUGGESTIONS])
        known = sorted(filter(self._is_near, self.ties.requests.values()), key=lambda it: distance(it.name))
        labels = _labels(known[:_SUGGESTIONS])
        return f"no session opened the pull request {name} or was linked to it{_nearest(labels)}"


def nearest_branches(typed: str, names: set[str]) -> list[str]:
    """Those that hold what was typed come first."""
    from rapidfuzz.fuzz import ratio

    typed = typed.casefold()
    likeness = {name: 100 * (typed in name.casefold()) + ratio(typed, name.casefold()) for name in names}
    near = (name for name in names if likeness[name] >= _LEAST_LIKENESS)
    return sorted(near, key=lambda name: (-likeness[name], name))[:_SUGGESTIONS]


def _labels(requests: list[Request]) -> list[str]:
    """Like `owner/name#12`, with the host only where it tells two apart."""
    short = [str(request.name).partition("/")[2] for request in requests]
    return [label if short.count(label) == 1 else str(it.name) for it, label in zip(requests, short, strict=True)]


def _nearest(names: list[str]) -> str:
    return f". Nearest: {', '.join(names)}" if names else ""
