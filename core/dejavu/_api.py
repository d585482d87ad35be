"""The public functions. Each returns what its command prints under `--json`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._index import maintenance
from dejavu._index.remembered import learn_credentials
from dejavu._search import find as _find
from dejavu._search import phrase as _phrase
from dejavu._search.filters import Filters
from dejavu._sessions import show as _show
from dejavu._sessions import window
from dejavu._sessions.locate import locate
from dejavu._sessions.ranges import parse_range
from dejavu._sources.discovery import source_names

__all__ = ["DejavuError", "commands", "diff", "find", "recover", "search", "show", "transcript", "update_index"]


def search(
    phrase: str,
    *,
    within: str | Iterable[str] = "dialogue",
    source: str | Iterable[str] = "all",
    project: str | None = None,
    branch: str | None = None,
    pr: int | str | None = None,
    since: str | None = None,
    until: str | None = None,
    limit: int = 10,
    snippets: int = 3,
    redact: bool = True,
    environ: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """The sessions that hold a literal phrase, most occurrences first. `within` is the command's `--in`."""
    env = _environment(environ, redact)
    filters = Filters(
        env, source=source, project=project, branch=branch, pr=pr, since=since, until=until, subagents=True
    )
    places = within.split(",") if isinstance(within, str) else within
    return _masked(env, _phrase.search(env, phrase, filters, places=places, limit=limit, snippets=snippets))


def find(
    *terms: str,
    file: str | os.PathLike[str] | None = None,
    source: str | Iterable[str] = "all",
    project: str | None = None,
    branch: str | None = None,
    pr: int | str | None = None,
    since: str | None = None,
    until: str | None = None,
    user: bool = False,
    subagents: bool = False,
    limit: int = 5,
    redact: bool = True,
    environ: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """The sessions in which the terms were said, best first, each with the command that resumes it."""
    env = _environment(environ, redact)
    filters = Filters(
        env, source=source, project=project, branch=branch, pr=pr, since=since, until=until, subagents=subagents
    )
    path = None if file is None else os.fspath(file)
    return _masked(env, _find.find(env, terms, filters, limit=limit, user_only=user, file=path))


def show(
    session: str | os.PathLike[str],
    *,
    max_chars: int | None = _show.DEFAULT_MAX_CHARS,
    around: str | None = None,
    tools: bool = True,
    redact: bool = True,
    environ: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """The messages of a session, named by its id, address or path. With `max_chars=None` none is shortened."""
    env = _environment(environ, redact)
    return _masked(env, _show.show(env, os.fspath(session), max_chars=max_chars, around=around, tools=tools))


def transcript(
    session: str | os.PathLike[str],
    *,
    thinking: bool = False,
    tools: bool = True,
    from_event: int | None = None,
    limit: int | None = None,
    max_chars: int | None = None,
    tool_chars: int | None = None,
    budget_chars: int | None = None,
    redact: bool = True,
    environ: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """The numbered events of a session, named by its id, address or path."""
    caps = window.Caps(max_chars, tool_chars, budget_chars, limit)
    env = _environment(environ, redact)
    name = os.fspath(session)
    return _masked(env, window.transcript(env, name, caps, thinking=thinking, tools=tools, from_event=from_event))


def recover(
    path: str | os.PathLike[str],
    *,
    session: str | os.PathLike[str] | None = None,
    at: str | None = None,
    versions: bool = False,
    redact: bool = True,
    environ: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """A file as history last saw it, or `at` a moment; or with `versions` the list of those."""
    from dejavu._features.recover import recover as files
    from dejavu._features.recover.printing import refuse_credentials

    env = _environment(environ, redact)
    name = None if session is None else os.fspath(session)
    if versions:
        return _masked(env, files.list_versions(env, os.fspath(path), session=name))
    result = files.recover(env, os.fspath(path), session=name, at=at)
    refuse_credentials(env, result)
    return dict(result)


def diff(
    session: str | os.PathLike[str],
    *,
    events: str | None = None,
    file: str | os.PathLike[str] | None = None,
    reverse: bool = False,
    redact: bool = True,
    environ: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """A session's net change, as a patch for each file. `events` is a range such as "30-80"."""
    from dejavu._features.recover.diff import net_diff
    from dejavu._features.recover.printing import refuse_credentials

    env = _environment(environ, redact)
    span = None if events is None else parse_range(events)
    path = None if file is None else os.fspath(file)
    result = net_diff(env, locate(env, os.fspath(session)).session, events=span, file=path, reverse=reverse)
    refuse_credentials(env, result)
    return dict(result)


def commands(
    *terms: str,
    file: str | os.PathLike[str] | None = None,
    discards: bool = False,
    source: str | Iterable[str] = "all",
    project: str | None = None,
    branch: str | None = None,
    pr: int | str | None = None,
    since: str | None = None,
    until: str | None = None,
    limit: int = 30,
    redact: bool = True,
    environ: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """The distinct shell commands that agents ran and that hold every term, the latest first."""
    from dejavu._features.recover.commands import list_commands

    env = _environment(environ, redact)
    filters = Filters(
        env, source=source, project=project, branch=branch, pr=pr, since=since, until=until, subagents=True
    )
    path = None if file is None else os.fspath(file)
    return _masked(env, list_commands(env, terms, filters, discarding=discards, file=path, limit=limit))


def update_index(
    *, source: str | Iterable[str] = "all", force: bool = False, environ: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """Index what has changed. The other functions do this themselves."""
    return dict(maintenance.update(Environment(environ), source_names(source), force))


def _environment(environ: Mapping[str, str] | None, redact: bool) -> Environment:
    env = Environment(environ)
    env.redactor.is_on = redact
    return env


def _masked(env: Environment, result: Mapping[str, object]) -> dict[str, Any]:
    learn_credentials(env)
    env.redactor.document(document := dict(result))
    return document
