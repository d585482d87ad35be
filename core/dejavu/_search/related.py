"""`related`: the sessions that share a session's lineage, files or project."""

from __future__ import annotations

import math
import os
from collections import Counter
from functools import cache

from dejavu._base.environment import Environment
from dejavu._base.errors import at_least
from dejavu._base.model import Session
from dejavu._base.paths import below_home, is_within
from dejavu._base.projects import project_folder, tree_of
from dejavu._base.results import SkippedStore
from dejavu._base.text.matching import fold
from dejavu._base.times import to_epoch
from dejavu._index.blocks import COMMANDS, DIALOGUE
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.filters import Filters
from dejavu._search.results import RelatedCard, RelatedResult
from dejavu._sessions.cards import card
from dejavu._sessions.locate import with_details
from dejavu._sources import SOURCES
from dejavu._sources.edits import absolute_path
from dejavu._sources.targets import PATCH_START, patched_paths

SESSIONS = 10
_FILES_NAMED = 3
_FILES_LISTED = 20
#: Each file outside the project costs a search of every command.
_OUTSIDE_FILES = 8
_SHARED_BRANCHES = ("", "main", "master", "trunk", "develop", "HEAD")
_SAME_HISTORY = "opens with the same history"
_PATCH_START = PATCH_START.encode()


class Relative:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.lineage = ""
        #: Those that few other sessions touched come first, and weigh most.
        self.files: list[str] = []
        self.weight = 0.0
        self.same_project = self.same_branch = False

    @property
    def reasons(self) -> list[str]:
        more = f" and {len(self.files) - _FILES_NAMED} more" if len(self.files) > _FILES_NAMED else ""
        files = f"same files: {', '.join(self.files[:_FILES_NAMED])}{more}" if self.files else ""
        branch = f"same branch: {self.session.branch}" if self.same_branch else ""
        return [
            reason for reason in (self.lineage, files, branch, "same project" if self.same_project else "") if reason
        ]


def related(env: Environment, session: Session, filters: Filters, limit: int = SESSIONS) -> RelatedResult:
    at_least(1, limit=limit)
    relatives, skipped = relatives_of(env, session, filters)
    cards = []
    for relative in relatives[:limit]:
        entry: RelatedCard = {**card(env, relative.session), "reasons": relative.reasons}  # type: ignore[typeddict-item]
        if relative.files:
            entry["sharedFiles"] = relative.files[:_FILES_LISTED]
        cards.append(entry)
    return {"sessions": cards, "total": len(relatives), "skippedStores": skipped}


def relatives_of(env: Environment, session: Session, filters: Filters) -> tuple[list[Relative], list[SkippedStore]]:
    """Lineage first, then by shared files, branch and nearness in time; and the stores that were skipped."""

    def question(view: IndexView) -> list[Relative]:
        indexed = view.by_locator(session.locator)
        return _RelativeFinder(view, indexed or with_details(session)).relatives(filters)

    relatives, refreshed = query_index(env, list(SOURCES), question, use_index=filters.use_index, needs_store=False)
    return relatives, refreshed.skipped


class _RelativeFinder:
    def __init__(self, view: IndexView, session: Session) -> None:
        self._view = view
        self._session = session
        self._projects: dict[tuple[str, str], str] = {}
        self._tree_of = cache(tree_of)
        self._project = self._project_of(session)

    def relatives(self, filters: Filters) -> list[Relative]:
        own = self._session
        others: dict[int, Relative] = {}
        for session in self._view.sessions().values():
            if not session.messages or session.locator == own.locator:
                continue
            relative = Relative(session)
            relative.lineage = _lineage(own, session) or _SAME_HISTORY * self._opens_alike(session)
            relative.same_project = bool(self._project) and self._project_of(session) == self._project
            relative.same_branch = relative.same_project and session.branch == own.branch not in _SHARED_BRANCHES
            is_wanted = filters.admits(session) and (relative.lineage or not session.subagent)
            if is_wanted and session.source in filters.sources and filters.covers(session.last_active):
                others[session.row] = relative
        self._compare_files(others)
        moment = to_epoch(own.last_active) or 0

        def closeness(it: Relative) -> tuple[object, ...]:
            gap = abs((to_epoch(it.session.last_active) or 0) - moment)
            # Subagents can be many, and must not crowd out the sessions that the user had.
            return it.session.subagent, not it.lineage, -it.weight - it.same_branch, gap, it.session.locator

        return sorted(
            (other for other in others.values() if other.lineage or other.files or other.same_project), key=closeness
        )

    def _compare_files(self, others: dict[int, Relative]) -> None:
        files = self._files_of(self._session)
        if not files:
            return
        outside = sorted(path for path in files if not (self._project and is_within(path, self._project)))
        # A call from elsewhere that reaches into the project has to spell its folder's name.
        names = {os.path.basename(path) for path in (self._project, *outside[:_OUTSIDE_FILES])} - {""}
        rows = {row for _, row, _ in self._view.scan(COMMANDS, sorted(map(fold, names)))}
        candidates = [it for row, it in others.items() if row in rows or it.same_project]
        shared = [files & self._files_of(candidate.session) for candidate in candidates]
        sharers = Counter(path for paths in shared for path in paths)
        for relative, paths in zip(candidates, shared, strict=True):
            rarest_first = sorted(paths, key=lambda path: (sharers[path], path))
            relative.files = [below_home(path, absolute_path(".", self._project)) for path in rarest_first]
            relative.weight = sum(1 / math.sqrt(sharers[path]) for path in rarest_first)

    def _opens_alike(self, other: Session) -> bool:
        """Some forks name no origin and give their copy new timestamps, so the first exchange is compared."""
        own = self._session
        if not own.opening or (other.source, other.opening, other.cwd) != (own.source, own.opening, own.cwd):
            return False
        blocks = (next(self._view.blocks(DIALOGUE, session), None) for session in (own, other))
        ours, theirs = (block.texts[:2] if block else [] for block in blocks)
        return len(ours) == 2 and ours == theirs

    def _project_of(self, session: Session) -> str:
        key = (session.cwd, session.repository)
        if key not in self._projects:
            self._projects[key] = project_folder(session, self._view.env.home)
        return self._projects[key]

    def _files_of(self, session: Session) -> set[str]:
        """The files that its calls name outright. Those in a linked worktree count as the main tree's."""
        named: set[str] = set()
        for block in self._view.blocks(COMMANDS, session):
            named.update(filter(None, block.tags))
            for at, tag in enumerate(block.tags):
                if tag == "" and _PATCH_START in block.texts[at]:
                    named.update(patched_paths(block.text(at)))
        tree = self._tree_of(session.cwd).replace("\\", "/")
        main = self._project_of(session).replace("\\", "/")
        paths = {absolute_path(path, session.cwd) for path in named} - {absolute_path(".", session.cwd)}
        if not tree or is_within(main, tree):
            return paths
        return {main + path[len(tree) :] if is_within(path, tree) else path for path in paths}


def _lineage(own: Session, other: Session) -> str:
    if own.carried_from and own.carried_from == other.address:
        return "this session continues or forks it"
    if other.carried_from and other.carried_from == own.address:
        return "continues or forks this session"
    if other.source != own.source:
        return ""
    if own.id and not other.part and other.id in (own.origin, own.parent):
        return "started this subagent" if other.id == own.parent else "this session continues or forks it"
    if own.id and not own.part and own.id in (other.origin, other.parent):
        return "a subagent of this session" if own.id == other.parent else "continues or forks this session"
    is_kin = (own.family and own.family == other.family) or (own.origin and own.origin == other.origin)
    return _SAME_HISTORY * bool(is_kin)
