"""The branches and pull requests of a catalog's sessions, as far as they are known. Nothing here waits."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.git_names import RequestName, branch_spellings, request_named
from dejavu._base.text.matching import fold
from dejavu._features.browser.catalog import Catalog, CatalogEntry

_SUGGESTIONS = 3


class KnownRequest(NamedTuple):
    number: int
    #: `host/owner/name`.
    repository: str
    title: str
    head: str

    @property
    def name(self) -> RequestName:
        return RequestName(self.number, self.repository)


class KnownTies(NamedTuple):
    """What the facts add to the index, by locator."""

    branches: dict[str, tuple[str, ...]]
    requests: dict[str, tuple[KnownRequest, ...]]
    #: No session's hints remain to be looked into.
    is_whole: bool


NO_TIES = KnownTies({}, {}, False)


class Links:
    def __init__(self, env: Environment, catalog: Catalog, ties: KnownTies) -> None:
        self._env = env
        self.catalog = catalog
        self.ties = ties

    def branches_of(self, entry: CatalogEntry) -> Collection[str]:
        return self.ties.branches.get(entry.session.locator) or entry.session.recorded_branches

    def requests_of(self, entry: CatalogEntry) -> Collection[KnownRequest]:
        return self.ties.requests.get(entry.session.locator, ())

    @cached_property
    def branches(self) -> dict[str, list[CatalogEntry]]:
        """With their sessions. The latest first."""
        found: dict[str, list[CatalogEntry]] = {}
        for entry in self.catalog.entries:
            for name in self.branches_of(entry):
                found.setdefault(name, []).append(entry)
        return found

    @cached_property
    def requests(self) -> dict[KnownRequest, list[CatalogEntry]]:
        """The same."""
        found: dict[KnownRequest, list[CatalogEntry]] = {}
        for entry in self.catalog.entries if self.ties.requests else ():
            for request in self.requests_of(entry):
                found.setdefault(request, []).append(entry)
        return found

    @cached_property
    def spellings(self) -> dict[KnownRequest, str]:
        """The shortest that names each alone, of `12`, `name#12`, `owner/name#12` and `host/owner/name#12`."""
        by_number: dict[int, list[KnownRequest]] = {}
        for request in self.requests:
            by_number.setdefault(request.number, []).append(request)
        return {it: _spelling(it, by_number[it.number]) for it in self.requests}

    def may_show(self, text: str, entries: list[CatalogEntry]) -> bool:
        """A name that holds a credential is never offered, since choosing it would write it into the query."""
        return self._env.redactor.heading(text, entries[0].session) == text

    def label(self, request: KnownRequest, spelling: str) -> str:
        about = self._env.redactor.heading(request.title or request.head, self.requests[request][0].session)
        return f"{'#' * spelling.isdecimal()}{spelling} {about}".rstrip()

    def branches_named(self, typed: str) -> set[str]:
        """The branch that it is, or else all that it may become."""
        try:
            spellings = branch_spellings(typed)
        except DejavuError:
            return set()
        if exact := next((name for name in spellings if name in self.branches), ""):
            return {exact}
        wanted = fold(spellings[-1])
        folded = {name: fold(name) for name in self.branches}
        alike = {name for name, it in folded.items() if it == wanted}
        return alike or {name for name, it in folded.items() if wanted in it}

    def requests_named(self, name: RequestName) -> list[KnownRequest]:
        return [it for it in self.requests if it.number == name.number and name.names(it.name)]

    def choose_branch(self, typed: str) -> tuple[set[str], str]:
        """And what to tell the user."""
        if names := self.branches_named(typed):
            return names, ""
        from dejavu._search.selection import nearest_branches

        near = [it for it in nearest_branches(typed, set(self.branches)) if self.may_show(it, self.branches[it])]
        return names, self._unknown("worked on", typed, near)

    def choose_request(self, typed: str) -> tuple[list[KnownRequest], str]:
        try:
            name = request_named(typed)
        except DejavuError:
            return [], "pr: takes a number, NAME#NUMBER or an address"
        found = self.requests_named(name)
        if len(found) > 1:
            return found, f"{len(found)} repositories have #{name.number}: {' or '.join(self._filters(found))}"
        if found:
            return found, ""

        def distance(other: KnownRequest) -> tuple[bool, int]:
            return not RequestName(other.number, name.repository).names(other.name), abs(other.number - name.number)

        near = self._filters(sorted(self.requests, key=distance)[:_SUGGESTIONS])
        return [], self._unknown("is linked to", f"#{name.number}", near, " of that repository" * bool(name.repository))

    def _filters(self, requests: Iterable[KnownRequest]) -> list[str]:
        return [f"pr:{self.spellings[it]}" for it in requests if self.may_show(self.spellings[it], self.requests[it])]

    def _unknown(self, verb: str, what: str, nearest: list[str], place: str = "") -> str:
        if not self.ties.is_whole:
            return f"Still reading the sessions for {what}"
        return f"No session {verb} {what}{place}" + (f". Nearest: {', '.join(nearest)}" if nearest else "")


def _spelling(request: KnownRequest, namesakes: list[KnownRequest]) -> str:
    parts = request.repository.split("/")
    for start in range(len(parts), 0, -1):
        name = RequestName(request.number, "/".join(parts[start:]))
        if sum(name.names(it.name) for it in namesakes) == 1:
            return str(name).removeprefix("#")
    return str(request.name)
