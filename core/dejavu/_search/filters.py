"""Narrowing a question by source, project, branch, pull request and time."""

from __future__ import annotations

from collections.abc import Container, Iterable

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.projects import project_at, project_folder, repository_of
from dejavu._base.times import local_day, parse_cutoff
from dejavu._search.projects import ProjectPattern
from dejavu._sources import SOURCES
from dejavu._sources.discovery import folder_of, home_labels, source_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._search.selection import Selection

_DAY_CHARS = len("YYYY-MM-DD")


class Filters:
    def __init__(
        self,
        env: Environment,
        *,
        source: str | Iterable[str] | None = None,
        project: str | None = None,
        home: str | None = None,
        since: str | None = None,
        until: str | None = None,
        branch: str | None = None,
        pr: str | int | None = None,
        subagents: bool = False,
        use_index: bool = True,
        local_days: bool = False,
    ) -> None:
        """A branch or a pull request is looked up at once, so do not give one inside a question to the index."""
        self._env = env
        self.sources = source_names(source)
        self.project = (project or "").strip()
        #: The labels of the homes to keep, with "" for the user's own; none keeps all.
        self.homes = home_labels(env, home) if home is not None else set()
        #: UTC timestamp prefixes, both inclusive; "" for no bound.
        self.since = parse_cutoff(since, env.clock(), False, local_days) if since is not None else ""
        self.until = parse_cutoff(until, env.clock(), True, local_days) if until is not None else ""
        self.local_days = local_days
        #: The days that were meant by those.
        self.first_day = local_day(self.since)
        self.last_day = local_day(self.until)
        self.subagents = subagents
        self.use_index = use_index
        self._projects: dict[tuple[str, str, str], bool] = {}
        self._left_out: Container[int] = ()
        #: The sessions of the branch or pull request; None if neither was given.
        self.selection: Selection | None = None
        if branch is not None or pr is not None:
            from dejavu._search import selection

            number = None if pr is None else str(pr)
            self.selection = selection.Selection(env, branch, number, self._is_in_place, use_index)

    def narrowed(self, *, project: str | None = None, without: Container[int] = ()) -> Filters:
        """The same filters with another project, or without the sessions that have these rows."""
        other = object.__new__(Filters)
        vars(other).update(vars(self))
        other.project = self.project if project is None else project
        other._projects = {}
        other._left_out = without
        return other

    @property
    def narrows_sessions(self) -> bool:
        """Whether anything but its source, or being a subagent, can keep a session out."""
        return bool(self.project or self.homes or self._left_out or self.since or self.selection)

    def ended_before(self, session: Session) -> bool:
        """Whether all of a session's dialogue is older than the lower bound."""
        updated = session.updated
        bound = self.first_day if len(updated) == _DAY_CHARS else self.since[: len(updated)]
        return bool(updated) and updated < bound

    def overlaps(self, session: Session) -> bool:
        """Whether a session neither ended before the bounds nor began after them."""
        return not self.ended_before(session) and session.started[: len(self.until)] <= self.until

    def covers(self, timestamp: str) -> bool:
        """Whether a timestamp or day lies within the bounds. What is undated always does."""
        if not timestamp:
            return True
        if len(timestamp) == _DAY_CHARS:
            return self.first_day <= timestamp <= (self.last_day or timestamp)
        return timestamp >= self.since[: len(timestamp)] and (
            not self.until or timestamp[: len(self.until)] <= self.until
        )

    def admits(self, session: Session) -> bool:
        """Whether a session passes all but the bounds in time."""
        if (session.subagent and not self.subagents) or session.row in self._left_out:
            return False
        return (not self.selection or session.locator in self.selection.locators) and self._is_in_place(session)

    def _is_in_place(self, session: Session) -> bool:
        if self.homes and session.store.home not in self.homes:
            return False
        if not self.project:
            return True
        key = (session.source, session.cwd or session.locator, session.repository)
        if key not in self._projects:
            self._projects[key] = self._is_in_project(session)
        return self._projects[key]

    def may_admit_folder(self, folder: str) -> bool:
        """False only if no session that ran there is in the project, whatever its source."""
        if not folder or self.project.startswith("-"):
            return True
        pattern = ProjectPattern(self._env, self.project)
        found = repository_of(folder)
        return pattern.matches(folder, found, project_at(folder, "", self._env.home), dashes_for_slashes=True)

    def _is_in_project(self, session: Session) -> bool:
        source = SOURCES[session.source]
        folders = [session.cwd or folder_of(session, self._env.home), project_folder(session, self._env.home)]
        if source.dashes_for_slashes and self.project.startswith("-"):
            folders.append(source.guess_folder(session))
        pattern = ProjectPattern(self._env, self.project)
        return pattern.matches(*folders, dashes_for_slashes=source.dashes_for_slashes)
