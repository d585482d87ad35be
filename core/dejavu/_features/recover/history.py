"""Finding the sessions that touched a file, and reading as many of them as an answer needs."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dejavu._base.environment import Environment
from dejavu._base.errors import UnreadableError
from dejavu._base.model import Event, Session
from dejavu._base.text.matching import fold
from dejavu._base.times import from_epoch_ms, to_epoch
from dejavu._facts.files.replay import with_origins
from dejavu._facts.files.steps import Command, Edit, FileStep, file_steps
from dejavu._facts.keys import key_of
from dejavu._features.recover.prompts import Prompts
from dejavu._features.recover.target import Kinship, Target
from dejavu._index.blocks import COMMANDS
from dejavu._index.view import IndexView
from dejavu._sessions.transcript import load_transcript
from dejavu._sources.edits import absolute_path
from dejavu._sources.targets import paths_in

#: An edit may wait so long for approval, and a command on the file may follow its last mention.
_OVERLAP_SECONDS = 60


class Mention(NamedTuple):
    """A session whose calls name a file, with the times of the first and the last of them."""

    session: Session
    first: float
    last: float


def mentions(view: IndexView, target: Target, since: float, namesakes: set[str]) -> list[Mention]:
    """Of the sessions active since a time, the latest first.

    Other files whose path ends like the target's are added to `namesakes`.
    """
    within = view.rows_active_between(from_epoch_ms(since * 1000), "9") if since else None
    alike: dict[str, Session] = {}
    found = _mentions(view, target, within, alike)
    clones = [target.consider_clone(session, path, _paths_named(view, session)) for path, session in alike.items()]
    namesakes.update(alike)
    return _mentions(view, target, within, {}) if any(clones) else found


def _paths_named(view: IndexView, session: Session) -> Iterator[str]:
    for block in view.blocks(COMMANDS, session):
        yield from (absolute_path(tag, session.cwd) for tag in block.tags if tag)


def _mentions(
    view: IndexView, target: Target, within: list[int] | None, namesakes: dict[str, Session]
) -> list[Mention]:
    needle = fold(target.name)
    hits = view.scan(COMMANDS, [needle], within)
    sessions = view.sessions({row for _, row, _ in hits})
    times: dict[int, list[str]] = {}
    for block_id, row, _ in (hit for hit in hits if hit[1] in sessions):
        block = view.block(COMMANDS, block_id)
        for at, _ in block.counts(needle):
            named = [tag] if (tag := block.tags[at]) else paths_in(block.text(at))
            if _names_target(target, sessions[row], named, bool(tag), namesakes):
                times.setdefault(row, []).append(block.timestamps[at] or sessions[row].last_active)
    found = [Mention(sessions[row], to_epoch(min(own)) or 0, to_epoch(max(own)) or 0) for row, own in times.items()]
    return sorted(found, key=lambda mention: -mention.last)


def _names_target(
    target: Target, session: Session, named: list[str], is_argument: bool, namesakes: dict[str, Session]
) -> bool:
    for name in (name for name in named if name.endswith(target.name)):
        path = absolute_path(name, session.cwd)
        kinship = target.kinship(session, path)
        if kinship <= Kinship.NAMESAKE and not is_argument and target.path.endswith("/" + name):
            # A shell may have been in a folder below the session's.
            guesses = (target.path, absolute_path(target.relative, session.cwd))
            within = [it for it in guesses if it.startswith(absolute_path("", session.cwd) + "/")]
            kinship = max((kinship, *(target.kinship(session, it) for it in within)))
        if kinship > Kinship.NAMESAKE:
            return True
        if kinship == Kinship.NAMESAKE:
            namesakes[path] = session
    return False


def rounds(waiting: list[Mention], since: float | None = None) -> Iterator[list[Session]]:
    """Ever more of the sessions, going back in time. Those that worked on the file at the same time come together."""
    size = 1
    while waiting or since is not None:
        taken = 0 if since is not None else size
        start = min([mention.first for mention in waiting[:taken]] + ([] if since is None else [since]))
        while taken < len(waiting) and waiting[taken].last >= start - _OVERLAP_SECONDS:
            start = min(start, waiting[taken].first)
            taken += 1
        yield [mention.session for mention in waiting[:taken]]
        waiting, size, since = waiting[taken:], size * 2, None


class Steps:
    """The file steps of several sessions as one sequence."""

    def __init__(self, env: Environment, name: str = "") -> None:
        """With a file's `name`, those on other files are dropped."""
        self._env = env
        self._name = name
        self._steps: dict[str, list[FileStep]] = {}
        self._prompts: dict[str, Prompts] = {}
        #: By locator, the time of each event.
        self.times: dict[str, list[str]] = {}
        self.sessions: list[Session] = []

    def add(self, sessions: Iterable[Session], required: Session | None = None) -> None:
        for known in (session for session in sessions if session.locator not in self._steps):
            try:
                self._read(known)
            except UnreadableError as error:
                if known is required:
                    raise
                self._env.warn(str(error))

    def _read(self, known: Session) -> None:
        loaded = load_transcript(known, with_files=True)
        names = {self._name}

        def is_wanted(path: str) -> bool:
            return not self._name or posixpath.basename(path) in names

        steps = file_steps(loaded, is_wanted)
        if self._name:
            origins = with_origins({step.path for step in steps if is_wanted(step.path)}, steps)
            if others := set(map(posixpath.basename, origins)) - names:
                names |= others
                steps = file_steps(loaded, is_wanted)
        self._steps[known.locator] = [
            step
            for step in steps
            if isinstance(step, Command) or is_wanted(step.path) or (isinstance(step, Edit) and step.moved_from)
        ]
        self._prompts[known.locator] = Prompts(loaded)
        self.times[known.locator] = [event.timestamp for event in loaded.events]
        self.sessions.append(loaded.session)

    def merged(self) -> list[FileStep]:
        """A call that a fork copied, or that a parent repeats of its subagent's, counts once."""
        order = sorted(self.sessions, key=lambda it: (it.subagent, bool(it.origin), it.started, it.updated))
        steps = [step for session in order for step in self._steps[session.locator]]
        if len(order) < 2:
            return steps
        keys = [key_of(step.call) for step in steps]
        owners: dict[int, Event] = {}
        for key, step in sorted(zip(keys, steps, strict=True), key=lambda entry: entry[1].is_relayed):
            owners.setdefault(key, step.call)
        kept = [step for key, step in zip(keys, steps, strict=True) if owners[key] is step.call]
        return sorted(kept, key=lambda step: step.time)

    def prompt_events(self, session: Session) -> list[int]:
        return self._prompts[session.locator].events

    def prompt_of(self, step: FileStep) -> str:
        return self._prompts[step.session.locator].behind(step.call)
