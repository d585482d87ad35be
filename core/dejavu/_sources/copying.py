"""Adding a session to an agent's store: a fork of one of its own, or a conversation from anywhere."""

from __future__ import annotations

import json
import os
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.files import write_private
from dejavu._base.model import Event, Json, Session, Store
from dejavu._base.programs import find_program
from dejavu._base.text.matching import to_utf8
from dejavu._sources import SOURCES
from dejavu._sources.base import from_agents
from dejavu._sources.lines import records_by_line
from dejavu._sources.sink import Sink
from dejavu._sources.writers.script import Compact, Reply, Request

#: By source, for `from_agents`. Agents that derive from these were not tried.
COPIERS = {
    "claude": "claude.copying.ClaudeCopier",
    "codex": "codex.copying.CodexCopier",
    "pi": "pi.copying.PiCopier",
    "opencode": "opencode.copying.OpenCodeCopier",
}
#: A message, and its time in epoch milliseconds. The model is sent nothing from before a `Compact`.
TimedMessage = tuple[int, Request | Reply | Compact]


class CannotCutError(Exception):
    """The agent's own records cannot be forked at that place. The message says why."""


@dataclass(frozen=True)
class Destination:
    store: Store
    #: What makes the agent's program use that store.
    variables: dict[str, str]
    folder: str
    title: str


class Copier:
    """Each call adds one session, whole or not at all, and returns its locator."""

    def __init__(self, env: Environment, destination: Destination) -> None:
        source = SOURCES[destination.store.source]
        self.env = env
        self.store = destination.store
        self.folder = destination.folder
        self.title = destination.title
        self.variables = {**env.variables, **destination.variables, "PWD": self.folder}
        self.now = round(env.clock() * 1000)
        self.program = find_program(env, source.start_command[0])
        if not self.program:
            raise DejavuError(f"{source.title} is not installed: `{source.start_command[0]}` is not on the PATH")

    def carry(self, messages: list[TimedMessage]) -> str:
        """They start with a `Request`, end with a `Reply`, and never go back in time."""
        raise NotImplementedError

    def fork(self, session: Session, before: Event | None) -> str:
        """The session's active branch, up to a prompt or whole."""
        raise NotImplementedError

    def new_id(self) -> str:
        """A UUID of version 7, since Codex and Pi sort sessions by theirs."""
        digits = uuid.uuid4().hex
        return str(uuid.UUID(f"{self.now:012x}7{digits[13:]}"))


def copier_for(env: Environment, destination: Destination) -> Copier:
    kind: type[Copier] = from_agents(COPIERS[destination.store.source])
    return kind(env, destination)


def write_transcript(path: str, records: Iterable[Json]) -> str:
    """Returns the path. No agent takes the draft for a session, since its name ends otherwise."""
    lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for record in records)
    try:
        write_private(path, to_utf8("".join(lines)))
    except OSError as error:
        raise DejavuError(f"cannot write a session to {os.path.dirname(path)}: {reason(error)}") from error
    return path


def numbered_records(store: Store, path: str) -> list[tuple[int, Json]]:
    """A transcript's whole records, each with its line."""
    try:
        return list(records_by_line(store, path).items())
    except OSError as error:
        raise DejavuError(f"cannot read {path}: {reason(error)}") from error


class _Rewound(Sink):
    wants_usage = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.lines: set[int] = set()

    def abandon(self, positions: Iterable[int]) -> None:
        self.lines.update(positions)


def active_records(session: Session, before: Event | None) -> Iterator[Json]:
    """Of a transcript that is one file. The agent would resume a branch that was given up if that ended the copy."""
    records = numbered_records(session.store, session.locator)
    rewound = _Rewound(Session(session.store, session.locator))
    SOURCES[session.source].read(rewound)
    for line, record in records:
        if line not in rewound.lines and (before is None or line < before.position):
            yield record
