"""One file's versions, over the sessions that were read so far."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Iterator

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import shorten
from dejavu._base.times import from_epoch_ms
from dejavu._facts.files.replay import Replay, with_origins
from dejavu._facts.files.steps import Command, Edit, FileStep
from dejavu._facts.files.texts import UNCHECKED, Version
from dejavu._features.recover.history import Mention, Steps, mentions
from dejavu._features.recover.results import Moment
from dejavu._features.recover.surroundings import Outside
from dejavu._features.recover.target import Kinship, Target
from dejavu._index.query import query_index, query_stale_index
from dejavu._index.view import IndexView
from dejavu._sessions.cards import card
from dejavu._sessions.results import Card
from dejavu._sources import SOURCES
from dejavu._sources.requests import request_in

_PROMPT_CHARS = 200
_NAMESAKES_SHOWN = 5
_FILES_SHOWN = 20


class Timeline:
    def __init__(self, env: Environment, path: str, session: Session | None, use_index: bool, since: float = 0) -> None:
        """Reads the named session with its subagents. The others that were active `since` wait in `mentions`."""
        self._env = env
        self._use_index = use_index
        self.since = since
        self.target = Target(env, path)
        if self.target.is_folder:
            raise DejavuError(f"{path} is a folder: name one file. {self._lost_within(path)}")
        if self.target.leads_to:
            env.warn(f"{path} is a link: edits that named {self.target.leads_to} are found only under that name")
        self.steps = Steps(env, self.target.name)
        self._around = Outside(env, self.target.place_of)
        self._namesakes: set[str] = set()
        self._cards: dict[str, Card] = {}
        self._prompts: dict[str, str] = {}

        def question(view: IndexView) -> tuple[list[Session], list[Mention]]:
            known = session and (view.by_locator(session.locator) or session)
            family = [known, *view.descendants_of(known)] if known else []
            return family, mentions(view, self.target, since, self._namesakes)

        (named, self.mentions), refreshed = query_index(
            env, list(SOURCES), question, use_index=use_index, needs_store=False
        )
        self.skipped = refreshed.skipped
        self.steps.add(named, required=named[0] if named else None)
        self.named = {it.locator for it in named}

    def look_further_back(self) -> None:
        def question(view: IndexView) -> list[Mention]:
            return mentions(view, self.target, 0, self._namesakes)

        found = query_stale_index(self._env, None, question) if self._use_index else None
        if found is None:
            found, _ = query_index(self._env, list(SOURCES), question, use_index=self._use_index, needs_store=False)
        self.mentions = found
        self.since = 0

    def add_delegating(self) -> None:
        """The index lacks the calls of a subagent that only its parent's records tell of. The facts have them."""
        from dejavu._features.recover.changed import sessions_editing

        self.steps.add(sessions_editing(self._env, self.target, self._use_index))

    def refuse_folder(self) -> None:
        """For a path of which no text is known. That of a folder which is gone looks like any other."""
        from dejavu._features.recover.changed import files_within

        if files := files_within(self._env, self.target, self._use_index):
            names = _listed(self.target.shown, files)
            raise DejavuError(f"{self.target.shown} was a folder: name one file. Agents edited {names}")

    def _lost_within(self, folder: str) -> str:
        """For someone who has forgotten the file's name."""
        from dejavu._features.recover.changed import files_within

        edited = files_within(self._env, self.target, self._use_index)
        if lost := [name for name in edited if not os.path.lexists(os.path.join(self.target.path, name))]:
            return f"Agents edited these, which are gone: {_listed(folder, lost)}"
        return "`dejavu diff` has all that a session changed"

    def copies(self, steps: list[FileStep]) -> list[str]:
        """The recorded paths that are the file, the one that is meant first: the last that was worked on.

        A copy that still exists is a file of its own, and one that is gone must have been edited to take precedence.
        """
        ranks: dict[str, tuple[bool, bool, bool, float]] = {}
        for step in (step for step in steps if not self.named or step.session.locator in self.named):
            kinship = self.target.kinship(step.session, step.path)
            if kinship > Kinship.NAMESAKE or (kinship and self.named):
                counts = kinship == Kinship.SAME or (kinship == Kinship.GONE and isinstance(step, Edit))
                is_at_top = bool(self.named) and kinship == Kinship.NAMESAKE and self._is_at_top(step)
                rank = (counts, kinship > Kinship.NAMESAKE or is_at_top, counts or isinstance(step, Edit), step.time)
                ranks[step.path] = max(rank, ranks.get(step.path, rank))
        for step in steps:  # A file may be known only as the source of a move, or as a part of a folder that was moved.
            if (isinstance(step, Command) and step.effect.source) or (isinstance(step, Edit) and step.moved_from):
                ranks.setdefault(self.target.path, (False, False, False, 0))
        return sorted(ranks, key=ranks.__getitem__, reverse=True)

    def is_in_place(self, version: Version) -> bool:
        """Whether no older version in another copy could take precedence."""
        kinship = self.target.kinship(version.step.session, version.path)
        return kinship == Kinship.SAME or (kinship == Kinship.GONE and version.change != "found")

    def _is_at_top(self, step: FileStep) -> bool:
        return step.path == f"{step.session.cwd}/{self.target.relative}".replace("\\", "/")

    def versions(self, path: str, steps: list[FileStep]) -> Iterator[Version]:
        replay = Replay(with_origins([path], steps), self._around)
        for version in (version for version in replay.versions(steps) if version.path == path):
            if UNCHECKED in version.text.doubts and not version.text.edits:
                version = version._replace(text=version.text._replace(missing=UNCHECKED, doubts=()))
            yield version

    def never_seen(self, when: str = "") -> DejavuError:
        who = "that session" if self.named else "history"
        problem = f"{who} never saw the text of {self.target.name if self.target.leads_to else self.target.shown}{when}"
        if self._namesakes and not self.mentions:
            others = ", ".join(sorted(self._namesakes)[:_NAMESAKES_SHOWN])
            return DejavuError(f"{problem}. If you mean a file in another folder, give its whole path: {others}")
        if when or self.named:
            return DejavuError(f"{problem}. `dejavu recover --list` shows what there is")
        return DejavuError(f"{problem}. It holds only text files that an agent read or edited, and no binary ones")

    def moment(self, version: Version) -> Moment:
        step, text = version.step, version.text
        session = step.session
        event = step.call.index - (version.precedes and step.call.index > 0)
        time = from_epoch_ms(step.time * 1000 - version.precedes)
        address = session.name_at(event)
        if session.locator not in self._cards:
            self._cards[session.locator] = card(self._env, session)
        moment: Moment = {
            "time": time,
            "session": self._cards[session.locator],
            "event": event,
            "address": address,
            "at": address if event >= 0 and session.address and not step.is_relayed else time,
            "recordedPath": version.path,
            "change": version.change,
            "whole": text.is_whole,
        }
        masker = self._env.redactor.of(session)
        if not text.is_whole:
            moment["missing"] = masker.cut_text(text.missing)
        if prompt := self.steps.prompt_of(step):
            if prompt not in self._prompts:
                self._prompts[prompt] = shorten(one_line(request_in(masker.text(prompt))), _PROMPT_CHARS)
            moment["prompt"] = self._prompts[prompt]
        if self.target.kinship(session, version.path) != Kinship.SAME:
            moment["elsewhere"] = True
        if step.call.abandoned:
            moment["abandoned"] = True
        return moment


def with_notes(versions: Iterable[Version]) -> Iterator[Version]:
    """Each version, with what was learned of it before the next."""
    last = None
    for version in versions:
        if version.change == "noted" and last:
            last = last._replace(text=version.text)
            continue
        if last:
            yield last
        last = version
    if last:
        yield last


def _listed(folder: str, files: list[str]) -> str:
    names = ", ".join(posixpath.normpath(f"{folder}/{name}") for name in files[:_FILES_SHOWN])
    return names + (f" and {len(files) - _FILES_SHOWN:,} more" if len(files) > _FILES_SHOWN else "")
