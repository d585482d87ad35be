"""Which session the user means: the one named, the one about some terms, the one that wrote a text, or the latest."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from dejavu._base.belonging import Project
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.ids import short_id
from dejavu._base.model import Session, is_topic_branch
from dejavu._base.paths import below_home, is_local, is_within, with_tilde
from dejavu._base.projects import roots_of
from dejavu._base.tenure import checkout_of
from dejavu._base.text.quoting import shell_line
from dejavu._features.handoff.renames import former_top, learn_former_name
from dejavu._index.blocks import DIALOGUE
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.caller import Caller
from dejavu._search.filters import Filters
from dejavu._sessions.names import SessionId, is_certainly_id, names_a_session, sessions_named, split_event
from dejavu._sources import SOURCES
from dejavu._sources.discovery import folder_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore
    from dejavu._features.handoff.results import TextMatch


class Choice:
    def __init__(self, candidates: list[tuple[Session, str]], excluded: int = 0, total: int = 0) -> None:
        #: Best first, each with the day that it was chosen by, or "".
        self.candidates = candidates
        self.excluded = excluded
        #: Beyond the number that was asked for, candidates may be missing from the list.
        self.total = total or len(candidates)
        self.skipped: list[SkippedStore] = []
        #: How a text lookup went, if one decided.
        self.text_match: TextMatch | None = None
        #: The terms that the candidates lack.
        self.unmatched: list[str] = []
        #: They lack half of the terms or more.
        self.is_doubtful = False
        #: The latest session, if it is of another branch and so did not come first.
        self.passed_over: Session | None = None
        #: Sessions whose folder is gone, and may have become this one.
        self.strays: list[Session] = []


class SessionRequest:
    """What the user said of the session. With nothing said, it is the latest one of the current repository."""

    def __init__(
        self,
        env: Environment,
        words: Sequence[str],
        filters: Filters,
        *,
        anywhere: bool = False,
        said: str | None = None,
        exclude: Sequence[str] = (),
    ) -> None:
        if anywhere and filters.project:
            raise DejavuError("--anywhere cannot be combined with --project")
        if said is not None and (words or not said.strip()):
            raise DejavuError("--said needs some text, and cannot be combined with terms or a session")
        if not all(word.strip() for word in words):
            raise DejavuError("a term cannot be blank")
        if not words and (project := filters.project.rstrip("/" + os.sep)) not in ("", "~"):
            filters = filters.narrowed(project=project)
        self._env = env
        self._words = words
        self.filters = filters
        self._said = said
        self._exclude = exclude
        #: The top of the current working tree, or "" if the request is not tied to it.
        self._scope = ""
        self._project = None if anywhere or filters.project else Project(env, env.cwd)
        if self._project and filters.selection and not any(map(self._project.holds, filters.selection.sessions)):
            self._project = None  # Only other repositories have that branch or pull request.
        if self._project:
            self._scope = self._project.tree
        self._caller = Caller(env)

    def choose(
        self, limit: int = 1, prepare: Callable[[IndexView, Session], object] | None = None, strict_ids: bool = False
    ) -> Choice:
        """`prepare` is shown the likely winner early, while the stores are still being checked for changes.

        With `strict_ids`, what looks like the start of an id is never taken for a term.
        """
        env = self._env
        filters = self.filters
        name = split_event(self._words[0])[0] if len(self._words) == 1 else ""
        if self._is_locator(name):
            from dejavu._sessions.locate import locate

            return Choice([(locate(env, name, filters.use_index).session, "")])

        def question(view: IndexView) -> Choice:
            named = self._named(view, name, strict_ids) if name else None
            choice = Choice([(named, "")]) if named else self._described(view, limit)
            choice.strays = self._strays(view, choice)
            if prepare and choice.candidates:
                prepare(view, choice.candidates[0][0])
            return choice

        if is_certainly_id(name, strict_ids):
            sources = list(SOURCES)
        else:  # The caller's own prompts are needed, whichever sources are searched.
            sources = [
                source
                for source in SOURCES
                if source in filters.sources or (source in self._caller.sources and not self._words)
            ]
        needs_store = bool(self._words) and not is_certainly_id(name, strict_ids)
        choice, refreshed = query_index(env, sources, question, use_index=filters.use_index, needs_store=needs_store)
        if choice.strays and self._learns_former_name(choice.strays):
            choice, _ = query_index(env, sources, question, use_index=filters.use_index, needs_store=needs_store)
        if self._said is not None and not choice.candidates:
            from dejavu._features.handoff.authorship import MIN_SAID_WORDS, telling_lines

            if not telling_lines(self._said, pasted=False):
                env.warn(f"--said needs a line of at least {MIN_SAID_WORDS} words; `dejavu search` finds shorter text")
        choice.skipped = [store for store in refreshed.skipped if store["source"] in filters.sources]
        if choice.passed_over and limit == 1:
            later = short_id(choice.passed_over.id) or choice.passed_over.locator
            env.warn(f"this branch's latest session was picked; {later} is later, and on another branch")
        if choice.unmatched:
            env.warn(f"no session has every term, and the best one lacks: {', '.join(choice.unmatched)}")
        return choice

    def advice(self) -> str:
        """What was looked for, and what to try, when nothing was found."""
        filters = self.filters
        given = (("--project", filters.project), ("--since", filters.since), ("--until", filters.until))
        narrowing = [flag for flag, value in given if value]
        if len(filters.sources) < len(SOURCES):
            narrowing.append("--source")
        if selection := filters.selection:
            narrowing.append("--pr" if selection.request else "--branch")
        if filters.homes:
            narrowing.append("--home")
        if self._said is not None:
            return "No reply holds that text. `dejavu search TEXT` also looks in prompts, and for shorter text."
        if self._words:
            terms = shell_line(list(self._words))
            hint = f"`dejavu recall {terms}` matches loosely; `dejavu search --tools {terms}` looks in commands too."
        elif self._scope:
            folder = with_tilde(self._scope, self._env.home)
            hint = f"Only {folder} was looked at: add --anywhere for every project, or name one with -p."
        else:
            hint = "" if narrowing else "`dejavu doctor` shows where history was looked for."
        return f"{hint} Try without {' or '.join(narrowing)}.".lstrip() if narrowing else hint

    def _strays(self, view: IndexView, choice: Choice) -> list[Session]:
        if not self._project:
            return []
        if choice.candidates:
            best = choice.candidates[0][0]
            return (
                [best] if is_local(best.cwd) and not os.path.isdir(best.cwd) and not self._project.holds(best) else []
            )
        if self._words or self._said is not None:
            return []
        top = self._project.top
        return list(view.sessions(view.rows_by_folder(lambda it: bool(former_top(top, it)))).values())

    def _learns_former_name(self, strays: list[Session]) -> bool:
        if not (self._project and learn_former_name(self._env, self._project, strays, self.filters.use_index)):
            return False
        self._project = Project(self._env, self._env.cwd)
        return True

    def _is_locator(self, name: str) -> bool:
        if name.partition("://")[0] in SOURCES and "://" in name:
            return True
        return ("/" in name or os.sep in name) and "\0" not in name and os.path.isfile(self._env.expand(name))

    def _named(self, view: IndexView, name: str, strict: bool) -> Session | None:
        if is_certainly_id(name, strict) or names_a_session(view, name):
            return SessionId(name).look_up(view)
        return None

    def _described(self, view: IndexView, limit: int) -> Choice:
        active = self._caller.sessions(view) + [
            session for name in self._exclude for session in sessions_named(view, name)
        ]
        excluded = {session.row for session in active}
        if self._words:
            return self._by_terms(view, excluded, limit)
        if self._said is not None:
            return self._by_text(view, [self._said], excluded, pasted=False)
        if self._scope and active:
            from dejavu._features.handoff.authorship import newest_prompts

            if (choice := self._by_text(view, newest_prompts(view, active[0]), excluded, pasted=True)).candidates:
                return choice
        return self._by_recency(view, excluded)

    def _by_terms(self, view: IndexView, excluded: set[int], limit: int) -> Choice:
        from dejavu._search.filtered_ranking import FilteredRanking
        from dejavu._search.terms import distinct_terms

        terms = distinct_terms(" ".join(self._words).split())
        nearby = []
        if self._scope:
            below = view.sessions(view.rows_by_folder(self._holds_folder)).values()
            strangers = {session.row for session in below if not self._is_own(session)}
            nearby.append(self.filters.narrowed(project=below_home(self._scope, self._env.home), without=strangers))
        for filters in (*nearby, self.filters):
            ranking = FilteredRanking(view, terms, filters, excluded, limit)
            if ranking.hits:
                break
        choice = Choice([(hit.session, hit.day) for hit in ranking.hits], ranking.excluded, ranking.total)
        choice.unmatched = [term for term in terms if ranking.hits and term not in ranking.required]
        choice.is_doubtful = bool(choice.unmatched) and 2 * len(choice.unmatched) >= len(terms)
        return choice

    def _by_text(self, view: IndexView, texts: list[str], excluded: set[int], pasted: bool) -> Choice:
        from dejavu._features.handoff.authorship import authors_of, telling_lines

        everywhere = self.filters.narrowed(project="", without=excluded)
        authors, lines = authors_of(view, [telling_lines(text, pasted) for text in texts], everywhere)
        choice = Choice([(author.session, author.timestamp[:10]) for author in authors])
        if authors:
            choice.text_match = {"matched": len(authors[0].lines), "lines": len(lines), "pasted": pasted}
        return choice

    def _by_recency(self, view: IndexView, excluded: set[int]) -> Choice:
        filters = self.filters
        nearby = view.sessions(view.rows_by_folder(self._holds_folder) if self._scope else None)
        sessions = [
            session
            for session in nearby.values()
            if session.messages
            and not session.superseded
            and (session.cwd or self._holds_project(session))
            and self._is_own(session)
            and session.source in filters.sources
            and filters.admits(session)
            and filters.covers(session.last_active)
            and (session.prompts or next(view.blocks(DIALOGUE, session), None))
        ]
        sessions.sort(key=lambda session: session.locator)
        sessions.sort(key=lambda session: session.last_active, reverse=True)
        kept = [session for session in sessions if session.row not in excluded]
        ranked = self._this_branch_first(kept)
        choice = Choice([(session, session.last_active[:10]) for session in ranked], len(sessions) - len(kept))
        choice.passed_over = kept[0] if ranked[:1] != kept[:1] else None
        return choice

    def _this_branch_first(self, sessions: list[Session]) -> list[Session]:
        """On a topic branch that has sessions, those known to have been only on others come last."""
        branch = checkout_of(self._scope)[0] if self._scope and not self.filters.selection else ""
        if not is_topic_branch(branch):
            return sessions
        here = {it for it in sessions if branch in it.recorded_branches or branch in it.git_hints.split()}
        return sorted(sessions, key=lambda it: bool(here and it not in here and it.recorded_branches))

    def _holds_folder(self, folder: str) -> bool:
        """Whether it lies in the scope, whatever the case, or in a worktree linked to it. An unknown one may."""
        top = self._scope
        if not folder or is_within(folder.lower(), top.lower()):
            return True
        if self._project and self._project.top == top and self._project.may_hold(folder):
            return True
        return os.path.isdir(folder) and is_within(os.path.realpath(folder), top)

    def _is_own(self, session: Session) -> bool:
        """Of a session in the scope: whether it is no other project's."""
        project = self._project
        if project is None:
            return True
        folder = session.cwd
        if not folder or (folder.lower() == self._scope.lower() and not os.path.isdir(folder)):
            folder = self._scope
        # A plain folder stands for all that lies below it, but a home under git would pass for one repository.
        is_plain = not project.is_repository and roots_of(project.top)[0] != project.top
        if is_plain and not project.may_hold(folder):
            return True
        return project.holds_at(session, folder)

    def _holds_project(self, session: Session) -> bool:
        home = self._env.home
        return not self._scope or is_within(folder_of(session, home).lower(), below_home(self._scope, home).lower())
