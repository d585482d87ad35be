"""The tools. A model chooses and calls them by their docstrings and signatures alone."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.text.units import shorten
from dejavu._features.blame.commit import blame_commit
from dejavu._features.blame.lines import blame_file, parse_target
from dejavu._features.handoff import last, pack
from dejavu._features.handoff.choice import SessionRequest
from dejavu._features.mentor import fix
from dejavu._features.mentor.learn import catch_up
from dejavu._features.overview import scope
from dejavu._features.overview.draft import draft
from dejavu._features.overview.journal import journal
from dejavu._features.overview.note import stand_up_note
from dejavu._features.overview.overview import overview
from dejavu._features.overview.story import story
from dejavu._features.recall.recall import LOCAL, recall
from dejavu._features.recover.commands import list_commands
from dejavu._features.recover.diff import net_diff
from dejavu._features.recover.printing import refuse_credentials
from dejavu._features.recover.recover import list_versions, recover
from dejavu._search.filters import Filters
from dejavu._search.find import find
from dejavu._search.phrase import search
from dejavu._sessions.locate import locate
from dejavu._sessions.ranges import parse_range
from dejavu._sessions.window import Caps, transcript
from dejavu._sources import SOURCES

Json = dict[str, Any]
Terms = Annotated[list[str], Field(max_length=10, description="Two or three literal keywords, not a question")]
Project = Annotated[str, Field(description="Only projects whose path contains this")]
Source = Annotated[str, Field(description=f"all, or a comma list of: {', '.join(SOURCES)}")]
Since = Annotated[str, Field(description="From a UTC day (2026-03-04), today, yesterday or an age (12h, 3d, 2w)")]
Until = Annotated[str, Field(description="Up to and including such a time")]
Branch = Annotated[str, Field(description="Only sessions that worked on this git branch")]
PullRequest = Annotated[str | int, Field(description="Only this pull request's sessions: its number or address")]
Budget = Annotated[int, Field(ge=200, le=20_000, description="Most characters of transcript text to return")]
Exclude = Annotated[list[str], Field(description="Ids or addresses to leave out, such as your own session's")]

_MAX_EVENTS = 60
_TOOL_CHARS = 600
_TURN_CHARS = 120
_MAX_SESSIONS = 50
_MAX_VERSIONS = 30
_MAX_FILE_CHARS = 30_000


def _filters(
    env: Environment, source: str, project: str, since: str, until: str, branch: str, pr: str | int,
    subagents: bool = False, local_days: bool = False,
) -> Filters:  # fmt: skip
    """A model leaves what it does not mean blank."""
    return Filters(
        env, source=source, project=project, since=since or None, until=until or None, branch=branch or None,
        pr=pr or None, subagents=subagents, local_days=local_days,
    )  # fmt: skip


def search_history(
    env: Environment,
    phrase: Annotated[str, Field(max_length=500, description="One distinctive literal string")],
    within: Annotated[
        list[Literal["dialogue", "commands", "output", "thinking"]],
        Field(description="commands is tool input, with shell commands first, and output is what tools printed"),
    ] = ["dialogue"],  # noqa: B006
    project: Project = "",
    source: Source = "all",
    since: Since = "",
    until: Until = "",
    branch: Branch = "",
    pr: PullRequest = "",
    limit: Annotated[int, Field(ge=1, le=20)] = 5,
) -> Json:
    """Find past sessions that hold an exact string, such as an error message, a name or a command. Case is ignored.
    Returns snippets and each session's address. The snippets often answer: start with limit 3."""
    filters = _filters(env, source, project, since, until, branch, pr, subagents=True)
    return dict(search(env, phrase, filters, places=within, limit=limit))


def find_sessions(
    env: Environment,
    terms: Terms = [],  # noqa: B006
    file: Annotated[str, Field(description="Only sessions whose tools read or changed this file")] = "",
    project: Project = "",
    source: Source = "all",
    since: Since = "",
    until: Until = "",
    branch: Branch = "",
    pr: PullRequest = "",
    limit: Annotated[int, Field(ge=1, le=10)] = 5,
) -> Json:
    """Rank past sessions by keywords that may lie in different messages, or by a file that they touched. Returns
    each one's title, excerpts, address and resumeCommand, the line with which the user can continue it.
    Start with limit 2."""
    filters = _filters(env, source, project, since, until, branch, pr)
    return dict(find(env, terms, filters, limit=limit, file=file or None))


def recall_sessions(
    env: Environment,
    description: Annotated[str, Field(max_length=2000, description="A question or a loose description")],
    project: Project = "",
    source: Source = "all",
    since: Since = "",
    until: Until = "",
    branch: Branch = "",
    pr: PullRequest = "",
    limit: Annotated[int, Field(ge=1, le=10)] = 5,
) -> Json:
    """Rank past sessions for a whole question, when the exact words are unknown. Other forms of a word match, and not
    every word has to. Returns each one's relevance from 0 to 1, best passages, address and resumeCommand.
    Start with limit 2."""
    filters = _filters(env, source, project, since, until, branch, pr)
    result = recall(env, description, filters, limit=limit, model=LOCAL)
    return {key: value for key, value in result.items() if key in ("keywords", "candidates", "hits", "skippedStores")}


def pack_context(
    env: Environment,
    terms: Terms,
    project: Project = "",
    source: Source = "all",
    since: Since = "",
    until: Until = "",
    branch: Branch = "",
    pr: PullRequest = "",
    limit: Annotated[int, Field(ge=1, le=5)] = pack.SESSIONS,
    budget_chars: Budget = 4000,
    brief: Annotated[bool, Field(description="Leave out paths, times and resume commands")] = False,
    exclude_sessions: Exclude = [],  # noqa: B006
) -> Json:
    """Quote what past sessions said or decided about some keywords, within a budget. The best first call for "what
    did we decide about X": start with brief true. More was said from each `nextEvent` on, which may
    revise what is quoted."""
    filters = _filters(env, source, project, since, until, branch, pr)
    result = pack.pack(env, terms, filters, limit=limit, budget_chars=budget_chars, exclude=exclude_sessions)
    return dict(pack.in_brief(result) if brief else result)


def last_session(
    env: Environment,
    terms: Annotated[list[str], Field(max_length=10, description="Keywords, or one session's id or address")] = [],  # noqa: B006
    said: Annotated[str, Field(description="Instead of terms: text that the session's agent wrote")] = "",
    project: Annotated[str, Field(description="Projects whose path contains this, not the current repository")] = "",
    anywhere: Annotated[bool, Field(description="Every project, not the current repository")] = False,
    source: Source = "all",
    since: Since = "",
    until: Until = "",
    branch: Branch = "",
    pr: PullRequest = "",
    list_only: Annotated[bool, Field(description="Return the ten best candidates without their turns")] = False,
    budget_chars: Budget = last.BUDGET_CHARS,
    exclude_sessions: Exclude = [],  # noqa: B006
) -> Json:
    """Show where a past session left off: its goal, open work and closing turns, and the resumeCommand that continues
    it. With no arguments it is the latest session of the current repository. Use it for "continue yesterday's work"."""
    filters = _filters(env, source, project, since, until, branch, pr)
    request = SessionRequest(env, terms, filters, anywhere=anywhere, said=said or None, exclude=exclude_sessions)
    if list_only:
        return dict(last.list_last(env, request, 10))
    return dict(last.last(env, request, last.Tail(budget_chars=budget_chars)))


def read_session(
    env: Environment,
    session: Annotated[str, Field(description="An address or id from another tool's answer")],
    from_event: Annotated[int | None, Field(ge=0, description="To read on, pass window.nextEvent")] = None,
    tools: Annotated[bool, Field(description="Include tool calls and results")] = False,
    max_chars: Annotated[int, Field(ge=1, le=20_000, description="Cap on each prompt and reply")] = 2000,
    budget_chars: Budget = 8000,
    limit: Annotated[int, Field(ge=1, le=_MAX_EVENTS, description="Most events to return")] = _MAX_EVENTS,
) -> Json:
    """Read one past session as numbered events, a page at a time. To read one hit whole, pass its event as from_event
    and limit 1. For what a session did, session_overview is far shorter."""
    caps = Caps(max_chars, _TOOL_CHARS, budget_chars, limit)
    return dict(transcript(env, session, caps, tools=tools, from_event=from_event))


def session_overview(
    env: Environment, session: Annotated[str, Field(description="An address or id from another tool's answer")]
) -> Json:
    """Say what one past session did: its prompts in order, the files that it changed, its commits, its failures and
    whether they later passed, its open todos and its last answer. Each has an event number for read_session."""
    result = overview(env, locate(env, session).session)
    brief: Json = {key: value for key, value in result.items() if key not in ("failures", "subagents")}
    brief["turns"] = [{"event": turn["event"], "text": shorten(turn["text"], _TURN_CHARS)} for turn in result["turns"]]
    brief["files"] = [{**file, "events": file["events"][-1:]} for file in result["files"]]
    return brief | {"subagentCount": len(result["subagents"])}


def work_overview(
    env: Environment,
    branch: Annotated[str, Field(description="A git branch")] = "",
    pr: Annotated[str | int, Field(description="A pull request's number or address")] = "",
    sessions: Annotated[list[str], Field(max_length=50, description="Instead of those: addresses or ids")] = [],  # noqa: B006
    project: Project = "",
) -> Json:
    """Say what all the sessions of a branch or a pull request did together: what was asked and decided, the commits,
    files, open work and cost. Use it to take a branch over, or to write its pull request's description."""
    if bool(sessions) == bool(branch or pr):
        raise DejavuError("give a branch or a pr, or else sessions")
    filters = _filters(env, "all", project, "", "", branch, pr)
    result = story(env, scope.of_sessions(env, sessions) if sessions else scope.of_filters(env, filters))
    env.redactor.document(result)
    keys = ("address", "title", "startedAt", "partial", "costUsd")
    cards = [{key: value for key, value in it.items() if key in keys} for it in result["sessions"][-_MAX_SESSIONS:]]
    return {"note": draft(result), "sessions": cards, "skippedStores": result["skippedStores"]}


def work_journal(
    env: Environment,
    project: Project = "",
    source: Source = "all",
    since: Since = "",
    until: Until = "",
    branch: Branch = "",
    pr: PullRequest = "",
) -> Json:
    """Say what was done in a period, by project: what each piece of work achieved and left open. It covers the last
    seven days unless told otherwise. Use it for "what did I do last week?" or a stand-up note."""
    filters = _filters(env, source, project, since, until, branch, pr, local_days=True)
    result = journal(env, filters)
    env.redactor.document(result)
    return {"note": stand_up_note(result), "skippedStores": result["skippedStores"]}


def who_wrote(
    env: Environment,
    path: Annotated[str, Field(description="PATH:LINE or PATH:FIRST-LAST, from the current folder")] = "",
    commit: Annotated[str, Field(description="Instead of a path: a git revision")] = "",
) -> Json:
    """Find the past session that wrote some lines or made a commit, the prompt that led to it, and what the agent said.
    Ask before you undo or "fix" code that may be deliberate. Lines that no session explains have no session."""
    if commit:
        return dict(blame_commit(env, commit))
    result = blame_file(env, *parse_target(env, path))
    return {
        **result,
        "ranges": [{key: value for key, value in run.items() if key != "text"} for run in result["ranges"]],
    }


def recover_file(
    env: Environment,
    path: Annotated[str, Field(description="From the current folder, or absolute. It need not exist any more")],
    session: Annotated[str, Field(description="As this session left it: an address or id")] = "",
    at: Annotated[str, Field(description="An ISO 8601 time, or the `at` of a listed version")] = "",
    list_only: Annotated[bool, Field(description="Return its latest versions instead, with their prompts")] = False,
) -> Json:
    """Get back the text of a file that was deleted, overwritten or reverted, or its text at an earlier moment. There
    is `content` only if it is `whole`; otherwise `missing` says why, and `nearest` names a whole version. To restore a
    long file, run `dejavu recover PATH -o PATH` instead."""
    if list_only:
        listed = list_versions(env, path, session=session or None)
        latest = [_without_card(version) for version in listed["versions"][:_MAX_VERSIONS]]
        return {**listed, "versions": latest, "total": len(listed["versions"])}
    result = recover(env, path, session=session or None, at=at or None)
    refuse_credentials(env, result, as_json=True)
    if len(result.get("content", "")) > _MAX_FILE_CHARS:
        raise DejavuError(f"{result['path']} is too long for an answer: write it with `dejavu recover PATH -o FILE`")
    return {key: _without_card(value) if key in ("lost", "nearest") else value for key, value in result.items()}


def _without_card(moment: Any) -> Json:
    return {key: value for key, value in moment.items() if key != "session"}


def session_diff(
    env: Environment,
    session: Annotated[str, Field(description="An address or id from another tool's answer")],
    file: Annotated[str, Field(description="Only this file")] = "",
    events: Annotated[str, Field(description="A range such as 30-80, or a prompt's number for its turn")] = "",
    reverse: Annotated[bool, Field(description="The patches that undo the change")] = False,
) -> Json:
    """Show what a past session changed in all, as a patch for each file that `git apply` takes. If they are too long
    together, only the files and their line counts are returned: then ask for one file."""
    span = parse_range(events) if events else None
    result = net_diff(env, locate(env, session).session, events=span, file=file or None, reverse=reverse)
    if sum(len(it["patch"]) for it in result["files"]) > _MAX_FILE_CHARS:
        files = [{key: value for key, value in it.items() if key != "patch"} for it in result["files"]]
        return {**result, "files": files, "patchesLeftOut": True}
    refuse_credentials(env, result, as_json=True)
    return dict(result)


def shell_commands(
    env: Environment,
    terms: Annotated[list[str], Field(max_length=10, description="Literal strings that it must all hold")] = [],  # noqa: B006
    file: Annotated[str, Field(description="Only those that deleted, moved, reverted or rewrote this path")] = "",
    discarding: Annotated[bool, Field(description="Only those that throw work away")] = False,
    project: Project = "",
    source: Source = "all",
    since: Since = "",
    until: Until = "",
    branch: Branch = "",
    pr: PullRequest = "",
    limit: Annotated[int, Field(ge=1, le=30)] = 10,
) -> Json:
    """List the distinct shell commands that agents ran, the latest first, with whether the last run failed. Use it for
    "how did we run X?", where limit 5 will do, and with `file` for "what deleted my file?"."""
    filters = _filters(env, source, project, since, until, branch, pr, subagents=True)
    result = list_commands(env, terms, filters, discarding=discarding, file=file or None, limit=limit)
    env.redactor.document(result)
    return {**result, "commands": [{**it, "command": shorten(it["command"], _TOOL_CHARS)} for it in result["commands"]]}


def find_fix(
    env: Environment,
    error: Annotated[str, Field(max_length=20_000, description="The error's line, or the failed command's output")],
    limit: Annotated[int, Field(ge=1, le=5)] = fix.DEFAULT_LIMIT,
) -> Json:
    """Say whether an error has occurred in a past session, and which commands and edits came before its check passed.
    A step that begins with "edit" was made then, and is history. Paths, numbers and versions may differ. `seen` is 0
    for an unknown error."""
    catch_up(env)
    return dict(fix.find_fixes(env, error, limit))


#: Each takes the environment, then the model's arguments, and only reads.
TOOLS: list[Callable[..., Json]] = [
    search_history,
    find_sessions,
    recall_sessions,
    pack_context,
    last_session,
    read_session,
    find_fix,
    session_overview,
    work_overview,
    work_journal,
    who_wrote,
    recover_file,
    session_diff,
    shell_commands,
]
