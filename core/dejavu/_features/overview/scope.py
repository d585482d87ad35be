"""What a piece of work consists of: which sessions, and which share of each."""

from __future__ import annotations

from collections.abc import Sequence

from dejavu._base.belonging import Project
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session, is_topic_branch
from dejavu._base.text.quoting import shell_word
from dejavu._facts.shares import ALWAYS, Share, branch_at, share_of, turn_at
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.filters import Filters
from dejavu._sessions.locate import is_locator, locate, with_details
from dejavu._sessions.names import SessionId
from dejavu._sources import SOURCES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore
    from dejavu._facts.queries import SessionFacts
    from dejavu._features.overview.work import Work
    from dejavu._search.selection import Selection
    from dejavu._search.ties import Families

_NAMED_PROJECTS = 8


class Scope:
    def __init__(self, families: Families, selection: Selection | None = None, use_index: bool = True) -> None:
        #: Each session with its subagents.
        self.families = families
        self.selection = selection
        self.use_index = use_index
        self.skipped: list[SkippedStore] = selection.skipped if selection else []
        self.request = selection.request if selection else None
        head = self.request.head if self.request and is_topic_branch(self.request.head) else ""
        self.branch = (selection and selection.branch) or head

    def shares(self, work: Work) -> dict[str, Share]:
        """By locator. A subagent goes with the moment that started it, unless it had a branch of its own."""
        top = work.facts
        own = self._share(top, top.session)
        shares = {top.session.locator: own}
        for facts, _ in work.subagents:
            moves = facts.rows["branches"] if self.selection else []
            parents = top.rows["branches"] if moves else []
            if any(is_topic_branch(it["name"]) and it["name"] != branch_at(parents, it["time"]) for it in moves):
                shares[facts.session.locator] = self._on_branch(facts).within(self._window(top.session))
            else:
                shares[facts.session.locator] = Share([ALWAYS] if own.holds(facts.session.started) else [])
        return shares

    def _share(self, facts: SessionFacts, session: Session) -> Share:
        if not self.selection:
            return Share()
        window = self._window(session)
        share = self._on_branch(facts).within(window)
        if share or not self.request or session not in self.request.holders:
            return share
        # It dealt with the pull request from another branch, as in a review.
        tied = self.request.holders[session]
        aside = share_of(facts.rows, lambda name: not is_topic_branch(name)).within(window)
        is_delegated = self.branch and self.branch in self.selection.ties.branches[session]
        return aside if aside.holds(tied) and not is_delegated else Share([turn_at(facts.rows, tied)])

    def _on_branch(self, facts: SessionFacts) -> Share:
        return share_of(facts.rows, lambda name: bool(name) and name == self.branch)

    def _window(self, session: Session) -> tuple[str, str]:
        return self.selection.ties.window(self.request, session) if self.selection and self.request else ALWAYS


def of_sessions(env: Environment, sessions: Sequence[Session | str], use_index: bool = True) -> Scope:
    """These sessions whole, each given as itself or by any of its names. The stores are listed once for all."""
    wanted = [locate(env, it, use_index).session if isinstance(it, str) and is_locator(it) else it for it in sessions]

    def indexed(view: IndexView, session: Session | str) -> Session:
        if isinstance(session, str):
            return SessionId(session.strip()).look_up(view)
        return view.by_locator(session.locator) or with_details(session)

    def question(view: IndexView) -> Families:
        found = {session.locator: session for session in (indexed(view, it) for it in wanted)}
        families = {session: view.descendants_of(session) for session in found.values()}
        inner = {subagent.locator for subagents in families.values() for subagent in subagents}
        return {session: subagents for session, subagents in families.items() if session.locator not in inner}

    families, refreshed = query_index(env, list(SOURCES), question, use_index=use_index, needs_store=False)
    scope = Scope(families, None, use_index)
    scope.skipped = refreshed.skipped
    return scope


def of_filters(env: Environment, filters: Filters, anywhere: bool = False) -> Scope:
    """The sessions of the filters' branch or pull request. Of repositories that share a branch's name, this one's."""
    selection = filters.selection
    assert selection
    sessions = [
        session
        for session in selection.sessions
        if session.source in filters.sources and filters.admits(session) and filters.overlaps(session)
    ]
    if not sessions:
        name = selection.request.name if selection.request else selection.branch
        raise DejavuError(f"none of the sessions of {name} passes the other filters")
    if not selection.request and not anywhere:
        sessions = _of_one_repository(env, selection, sessions, may_prefer=not filters.project)
    return Scope({session: selection.ties.families[session] for session in sessions}, selection, filters.use_index)


def around(filters: Filters, session: Session) -> Scope:
    """The sessions of the filters' branch or pull request. Of repositories that share a branch, the session's."""
    selection = filters.selection
    assert selection
    ties = selection.ties
    projects = {top: ties.projects.of(top) for top in selection.sessions}
    kept = set(projects.values())
    if not selection.request and len(kept) > 1:
        ties.read(projects if is_topic_branch(selection.branch) else ())
        own = ties.projects.of(session)
        kept = next((group for group in _repositories(selection, projects) if own in group), kept)
    return Scope({top: ties.families[top] for top in projects if projects[top] in kept}, selection, filters.use_index)


def _of_one_repository(
    env: Environment, selection: Selection, sessions: list[Session], may_prefer: bool
) -> list[Session]:
    projects = {session: selection.ties.projects.of(session) for session in sessions}
    if len(set(projects.values())) == 1:
        return sessions
    selection.ties.read(sessions if is_topic_branch(selection.branch) else ())
    groups = _repositories(selection, projects)
    if len(groups) == 1:
        return sessions
    here = Project(env, env.cwd)
    own = {projects[session] for session in sessions if may_prefer and here.holds(session)}
    if chosen := set().union(*(group for group in groups if group & own)):
        return [session for session in sessions if projects[session] in chosen]
    names = sorted(set(projects.values()))
    choices = ", ".join(f"-p {shell_word(name)}" for name in names[:_NAMED_PROJECTS])
    more = f" and {len(names) - _NAMED_PROJECTS} more" if names[_NAMED_PROJECTS:] else ""
    raise DejavuError(
        f"{len(names)} projects have a branch {selection.branch!r}. Which one? {choices}{more}; or --anywhere for all"
    )


def _repositories(selection: Selection, projects: dict[Session, str]) -> list[set[str]]:
    """Projects are clones of one repository if their sessions share a remote, or a pull request's repository."""
    by_remote: dict[str, set[str]] = {}
    for session, project in projects.items():
        by_remote.setdefault(session.remote.lower() or project, set()).add(project)
    for request in selection.ties.requests.values():
        holding = (projects[session] for session in request.holders if session in projects)
        by_remote.setdefault(request.name.repository, set()).update(holding)
    groups: list[set[str]] = []
    for clones in filter(None, by_remote.values()):
        groups = [group for group in groups if not group & clones] + [
            clones.union(*(it for it in groups if it & clones))
        ]
    return groups
