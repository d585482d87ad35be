"""One overview of a branch, a pull request or several sessions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.git_names import request_at
from dejavu._base.paths import name_of
from dejavu._base.projects import tree_of
from dejavu._base.text.amounts import plural
from dejavu._facts.copies import copies_among
from dejavu._facts.queries import Facts, query_facts
from dejavu._facts.spending import Prices, by_model
from dejavu._features.overview.contribution import Contribution
from dejavu._features.overview.costs import Ledger
from dejavu._features.overview.pieces import distinct_commits
from dejavu._features.overview.scope import Scope
from dejavu._features.overview.wording import STALE_AFTER_PROMPTS, in_project
from dejavu._features.overview.work import (
    Work,
    listed_commits,
    listed_failures,
    listed_todos,
    open_failures,
    prompts_since_todos,
)
from dejavu._sessions.cards import card
from dejavu._sources.discovery import Projects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.overview.results import (
        Part,
        SourcedCommand,
        SourcedCommit,
        SourcedFailure,
        SourcedFile,
        SourcedRequest,
        SourcedTodo,
        Story,
    )


def story(env: Environment, scope: Scope) -> Story:
    members = [session for top, subagents in scope.families.items() for session in (top, *subagents)]
    return query_facts(
        env,
        members,
        lambda facts: _Teller(env, facts, scope).story(),
        use_index=scope.use_index,
        redact=env.redactor.is_on,
    )


class _Teller:
    def __init__(self, env: Environment, facts: Facts, scope: Scope) -> None:
        self._env = env
        self._facts = facts
        self._scope = scope
        self._projects = scope.selection.ties.projects if scope.selection else Projects(env.home)
        copies = copies_among(facts, facts.sessions)
        works = [Work(facts, top, scope.families[top], copies) for top in filter(facts.has, scope.families)]
        if not works:
            raise DejavuError(facts.skipped[0]["error"] if facts.skipped else "name at least one session")
        parts = [Contribution(work, scope.shares(work)) for work in works]
        self._ledger = Ledger()
        prices = Prices(facts)
        for part in parts:
            self._ledger.enter(prices, part.work, part.shares)
        if scope.selection:  # A session may only have passed through the branch on its way to another.
            parts = [part for part in parts if part or part.session.locator in self._ledger.sessions] or parts
        self._parts = sorted(parts, key=lambda part: (part.started, part.session.locator))

    def story(self) -> Story:
        parts = list(enumerate(self._parts))
        sessions = list(map(self._card, self._parts))
        steps = [step for at, part in parts for step in part.steps(at, self._ledger)]
        commits: list[tuple[str, SourcedCommit]] = [
            (row[0]["time"], {**commit, "body": row[0]["body"], "session": at})
            for at, part in parts
            for row, commit in zip(part.commits, listed_commits(part.commits), strict=True)
        ]
        requests = self._requests()
        result: Story = {
            "title": self._title(sessions, requests),
            "startedAt": min(filter(None, (part.started for part in self._parts)), default=""),
            "endedAt": max(part.ended for part in self._parts),
            "sessions": sessions,
            "steps": sorted(steps, key=lambda step: step["timestamp"] or sessions[step["session"]]["startedAt"]),
            "files": self._files(),
            "commits": distinct_commits([commit for _, commit in sorted(commits, key=lambda pair: pair[0])]),
            "pullRequests": requests,
            "failures": [failure for at, part in parts for failure in _failures(at, part)],
            "failedCommands": [command for at, part in parts for command in self._left_failing(at, part)],
            "todos": self._todos(),
            "models": by_model(self._ledger.models),
            **self._ledger.as_json(),  # type: ignore[typeddict-item]
            "skippedStores": [*self._scope.skipped, *self._facts.skipped],
        }
        if self._scope.branch:
            result["branch"] = self._scope.branch
        return result

    def _card(self, part: Contribution) -> Part:
        return {
            **card(self._env, part.session),
            "startedAt": part.started,
            "endedAt": part.ended,
            "partial": part.is_partial,
            "subagentCount": sum(bool(part.shares[facts.session.locator]) for facts, _ in part.work.subagents),
            **self._ledger.sessions[part.session.locator].as_json(),
        }

    def _title(self, sessions: list[Part], requests: list[SourcedRequest]) -> str:
        scope = self._scope
        if scope.request:
            return (requests[0]["title"] if requests else "") or scope.branch or str(scope.request.name)
        if scope.branch:
            return (requests[0]["title"] if len(requests) == 1 else "") or scope.branch
        first = sessions[0].get("title") or "Untitled session"
        return f"{first}, and {plural(len(sessions) - 1, 'more session')}" if sessions[1:] else first

    def _requests(self) -> list[SourcedRequest]:
        """Those that were opened, and then those that were only linked."""
        found: dict[str, SourcedRequest] = {}
        for at, part in enumerate(self._parts):
            is_whole = not self._scope.branch or self._scope.request
            for row, event, _ in part.work.pull_requests():
                if is_whole or row["head"] == self._scope.branch or (not row["head"] and part.share.holds(row["time"])):
                    found.setdefault(
                        row["url"], {"url": row["url"], "title": row["title"], "session": at, "event": event}
                    )
        for at, part in enumerate(self._parts):
            for link in part.work.facts.rows["links"]:
                if not self._scope.branch or self._scope.request or link["head"] == self._scope.branch:
                    found.setdefault(link["url"], {"url": link["url"], "title": "", "session": at})
        wanted = self._scope.request
        return [it for it in found.values() if not wanted or str(request_at(it["url"])) == str(wanted.name)]

    def _files(self) -> list[SourcedFile]:
        """The same file of two worktrees is one. Those of different projects begin with their project's name."""
        top_of = cache(lambda folder: _slashed(tree_of(folder) or folder))
        projects = [self._projects.of(part.session) for part in self._parts]
        is_mixed = not self._scope.selection and len(set(projects)) > 1
        trees = {
            top_of(folder): f"{name_of(project)}/" if is_mixed else ""
            for part, project in zip(self._parts, projects, strict=True)
            for folder in (*(facts.session.cwd for facts, _ in part.work.subagents), part.session.cwd)
            if folder
        }
        ordered = sorted(trees, key=len, reverse=True)
        changed = [in_project(part.work.files(part.edits, ordered)) for part in self._parts]
        if self._scope.selection:
            others = _other_worktrees({file["path"] for files in changed for file in files}, ordered)
            ordered = sorted([*ordered, *others], key=len, reverse=True)
        found: dict[str, SourcedFile] = {}
        for at, files in enumerate(changed):
            for file in files:
                tree = next((tree for tree in ordered if file["path"].startswith(tree)), "")
                path = trees.get(tree, "") + file["path"].removeprefix(tree)
                if path not in found:
                    found[path] = {**file, "path": path, "session": at, "sessions": [at]}
                    continue
                total = found[path]
                total["added"] += file["added"]
                total["removed"] += file["removed"]
                total["sessions"] = sorted({*total["sessions"], at})
                total.pop("net", None)
                total.pop("deleted", None)
                if "deleted" in file:
                    total["deleted"] = True
        return sorted(found.values(), key=lambda file: -file["added"] - file["removed"])

    def _followers(self, part: Contribution) -> list[Contribution]:
        """The other sessions of its project that were at work after it."""
        project = self._projects.of(part.session)
        return [
            other
            for other in self._parts
            if other.ended > part.ended and (self._scope.selection or self._projects.of(other.session) == project)
        ]

    def _was_overtaken(self, part: Contribution) -> bool:
        return any(other.last_change > part.ended for other in self._followers(part))

    def _left_failing(self, at: int, part: Contribution) -> Iterator[SourcedCommand]:
        rows = {row["event"]: row for row in part.work.facts.rows["failures"] if row["is_open"]}
        for command in open_failures(part.work) if rows and not self._was_overtaken(part) else ():
            row = rows[command["event"]]
            later = (other.work.facts.rows for other in self._followers(part))
            was_rerun = any(
                it["identity"] == row["identity"] for own in later for it in (*own["passes"], *own["failures"])
            )
            if part.share.holds(row["time"]) and not was_rerun:
                yield {**command, "session": at}

    def _todos(self) -> list[SourcedTodo]:
        """A later session's word on an item counts."""
        found: dict[str, SourcedTodo] = {}
        for at, part in sorted(enumerate(self._parts), key=lambda pair: pair[1].ended):
            facts = part.work.facts
            event = facts.summary["todos_event"]
            if event < 0 or not part.has_to_itself(event):
                continue
            stale = self._was_overtaken(part) or prompts_since_todos(facts) > STALE_AFTER_PROMPTS
            for todo in listed_todos(facts):
                found[todo["text"]] = {**todo, "session": at, "event": event, "stale": stale}
        return list(found.values())


def _failures(at: int, part: Contribution) -> Iterator[SourcedFailure]:
    """Without those in the history that a fork copied."""
    facts = part.work.facts
    own_from = part.work.copies[part.session.locator].own_from
    own = {it["event"] for it in facts.rows["failures"] if it["position"] >= own_from and part.share.holds(it["time"])}
    return ({**failure, "session": at} for failure in listed_failures(facts) if failure["event"] in own)


def _other_worktrees(paths: set[str], trees: list[str]) -> set[str]:
    """Those in which no session started: a folder named after a known tree, with several of the same files changed."""
    outside = [path for path in paths if not path.startswith(tuple(trees))]
    alike = Counter(
        top
        for tree in trees
        for inner in (path.removeprefix(tree) for path in paths if path.startswith(tree))
        for top in (path.removesuffix(inner) for path in outside if "/" in inner and path.endswith("/" + inner))
        if name_of(top).startswith(name_of(tree))
    )
    return {top for top, count in alike.items() if count > 1}


def _slashed(folder: str) -> str:
    return folder.replace("\\", "/").rstrip("/") + "/"
