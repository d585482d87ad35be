"""Which sessions a query's filters let through."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from operator import attrgetter

from dejavu._base.environment import Environment
from dejavu._base.model import ARCHIVED, PROMPTS_ONLY
from dejavu._base.paths import name_of
from dejavu._base.periods import FORMS, period_of
from dejavu._base.text.matching import fold
from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.links import Links
from dejavu._features.browser.periods import seconds_of
from dejavu._features.browser.query import Filter, written
from dejavu._features.browser.states import LIVE_STATES, UNFINISHED, States
from dejavu._search.projects import ProjectPattern
from dejavu._sources import SOURCES

_Test = Callable[["CatalogEntry"], bool]

STATE, SOURCE, HOME, PROJECT, BRANCH, PR, DATE = FACETS = ("state", "source", "home", "project", "branch", "pr", "date")
_STATES: dict[str, _Test] = {
    "pinned": attrgetter("marks.pinned"),
    "automated": attrgetter("session.automated"),
    "subagent": attrgetter("session.subagent"),
    "archived": lambda entry: entry.session.store.status == ARCHIVED,
    "prompts-only": lambda entry: entry.session.store.status == PROMPTS_ONLY,
}
STATES = (*LIVE_STATES, *_STATES)
_FACET_OF = {name: name for name in FACETS} | {"since": DATE, "until": DATE, "on": DATE}
#: Several values of these mean any of them.
_ALTERNATIVES = ("source", "home", "project", "branch", "pr", "model")


class Filtered:
    def __init__(self, env: Environment, links: Links, states: States, filters: tuple[Filter, ...]) -> None:
        self._env = env
        self.links = links
        self.states = states
        catalog = self.catalog = links.catalog
        self.filters = filters
        self.problems: list[str] = []
        subagents = any(
            chosen.key == "is" and not chosen.negated and _state(chosen.value) == "subagent" for chosen in filters
        )
        #: Those that pass, newest first.
        self.inside = [entry for entry in catalog.entries if entry.session.subagent == subagents]
        self.total = len(self.inside)
        #: All the sessions, or all the subagents, whatever the other filters.
        self.of_kind = self.inside
        #: The subagents that pass and whose parent is gone. No other row can stand for them in a search.
        self.orphans = [] if subagents else catalog.orphans
        #: For each facet, those that only its own filter keeps out. Its other values count them.
        self.outside: dict[str, list[CatalogEntry]] = {}
        for facet, test in self._tests():
            self.outside = {name: it if name == facet else list(filter(test, it)) for name, it in self.outside.items()}
            if facet:
                self.outside.setdefault(facet, []).extend(entry for entry in self.inside if not test(entry))
            self.inside = list(filter(test, self.inside))
            self.orphans = list(filter(test, self.orphans))

    def _tests(self) -> Iterable[tuple[str, _Test]]:
        alternatives: dict[str, list[_Test]] = {}
        for chosen in dict.fromkeys(self.filters):
            if test := self._test(chosen):
                if chosen.key in _ALTERNATIVES and not chosen.negated:
                    alternatives.setdefault(chosen.key, []).append(test)
                else:
                    yield _facet_of(chosen), _not(test) if chosen.negated else test
        for key, tests in alternatives.items():
            yield _FACET_OF.get(key, ""), tests[0] if len(tests) == 1 else _any_of(tests)

    def _test(self, it: Filter) -> _Test | None:
        value = it.value.strip()
        match it.key:
            case "source":
                sources = {name for part in value.split(",") if part for name in _named(part, SOURCES, at_start=True)}
                if not sources:
                    self.problems.append(f"{written(*it[:2])} names no agent: choose from {', '.join(SOURCES)}")
                return lambda entry: entry.source in sources
            case "project":
                return self._project_test(value)
            case "home":
                homes = _named(value, {entry.home for entry in self.catalog.entries}, at_start=True)
                return lambda entry: entry.home in homes
            case "branch":
                names, note = self.links.choose_branch(value)
                self.problems += filter(None, [note])
                return {entry for name in names for entry in self.links.branches[name]}.__contains__
            case "pr":
                requests, note = self.links.choose_request(value)
                self.problems += filter(None, [note])
                return {entry for request in requests for entry in self.links.requests[request]}.__contains__
            case "model":
                models = _named(value, {model for entry in self.catalog.entries for model in entry.session.models})
                return lambda entry: not models.isdisjoint(entry.session.models)
            case "tag":
                known = {tag for entry in self.catalog.entries for tag in entry.marks.tags}
                tags = _named(value.removeprefix("#"), known, at_start=True)
                return lambda entry: not tags.isdisjoint(entry.marks.tags)
            case "is" if (state := _state(value)) in LIVE_STATES:
                if state == UNFINISHED and not self.states.endings.is_whole:
                    self.problems.append("older sessions are still being read, to tell which are unfinished")
                return self.states.having(state).__contains__
            case "is" if state := _state(value):
                return _STATES[state]
            case "is":
                self.problems.append(f"{written(*it[:2])} is ignored: choose from {', '.join(STATES)}")
            case "since" | "until" | "on" if period := period_of(value, self._env.clock()):
                start, end = period
                if it.key == "on":
                    return lambda entry: start <= entry.updated < end
                if it.key == "since":
                    return lambda entry: entry.updated >= start
                return lambda entry: 0 < entry.updated < end or 0 < seconds_of(entry.session.started) < end
            case "since" | "until" | "on":
                self.problems.append(f"{written(*it[:2])} is ignored: use {FORMS}")
        return None

    def _project_test(self, value: str) -> _Test:
        entries = self.catalog.entries
        pattern = ProjectPattern(self._env, value)
        # A click on the facet `api` must not bring `api-gateway` along.
        known = {entry.project for entry in entries}
        if names := set(filter(pattern.is_named, known)) or {it for it in known if pattern.is_named(name_of(it))}:
            return lambda entry: entry.project in names
        places = {(entry.path, entry.session.cwd) for entry in entries}
        home = self._env.home
        found = {(path, cwd) for path, cwd in places if pattern.matches(os.path.join(home, path), cwd)}
        return lambda entry: (entry.path, entry.session.cwd) in found


def _named(value: str, names: Iterable[str], at_start: bool = False) -> set[str]:
    """The name that the value is, or else all that it may become."""
    wanted = fold(value)
    folded = {name: fold(name) for name in names}
    exact = {name for name, it in folded.items() if it == wanted}
    return exact or {name for name, it in folded.items() if (it.startswith(wanted) if at_start else wanted in it)}


def _state(value: str) -> str:
    return min(_named(value.strip(), STATES, at_start=True), default="")


def states_asked(filters: Iterable[Filter]) -> set[str]:
    return {_state(chosen.value) for chosen in filters if chosen.key == "is"}


def _facet_of(chosen: Filter) -> str:
    is_live = chosen.key == "is" and _state(chosen.value) in LIVE_STATES
    return STATE if is_live else _FACET_OF.get(chosen.key, "")


def _not(test: _Test) -> _Test:
    return lambda entry: not test(entry)


def _any_of(tests: list[_Test]) -> _Test:
    return lambda entry: any(test(entry) for test in tests)
