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
from dejavu._sources.discovery import source_names

__all__ = ["DejavuError", "find", "search", "show", "transcript", "update_index"]


def search(
    phrase: str,
    *,
    within: str | Iterable[str] = "dialogue",
    source: str | Iterable[str] = "all",
    project: str | None = None,
    since: str | None = None,
    until: str | None = None,
    limit: int = 10,
    snippets: int = 3,
    redact: bool = True,
    environ: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """The sessions that hold a literal phrase, most occurrences first. `within` is the command's `--in`."""
    env = _environment(environ, redact)
    filters = Filters(env, source=source, project=project, since=since, until=until, subagents=True)
    places = within.split(",") if isinstance(within, str) else within
    return _masked(env, _phrase.search(env, phrase, filters, places=places, limit=limit, snippets=snippets))


def find(
    *terms: str,
    file: str | os.PathLike[str] | None = None,
    source: str | Iterable[str] = "all",
    project: str | None = None,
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
    filters = Filters(env, source=source, project=project, since=since, until=until, subagents=subagents)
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
