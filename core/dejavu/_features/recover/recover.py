"""`recover`: a file as history last saw it or at some moment, and the list of its versions."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from operator import itemgetter
from typing import TypeVar

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._base.text.amounts import plural
from dejavu._base.times import DAY_SECONDS, to_epoch
from dejavu._facts.files.steps import FileStep
from dejavu._facts.files.texts import Version
from dejavu._features.recover.history import rounds
from dejavu._features.recover.moments import time_named
from dejavu._features.recover.results import ListedVersion, Recovered, Versions
from dejavu._features.recover.timeline import Timeline, with_notes
from dejavu._sessions.locate import locate

Kept = TypeVar("Kept")

#: Most files that are missed were edited lately, and so few sessions are quick to search.
_RECENT_SECONDS = 30 * DAY_SECONDS


class _Cutoff:
    """A time, or an event of one session."""

    def __init__(self, time: float = math.inf, session: Session | None = None, event: int = 0) -> None:
        self.time = time
        self._locator = session and session.locator
        self._event = event

    def admits(self, step: FileStep, precedes: bool = False) -> bool:
        if step.session.locator == self._locator and step.call.index >= 0:
            return step.call.index - precedes <= self._event
        return step.time - precedes / 1000 <= self.time


class _Choice:
    """Of a file's versions, the one asked for and those that an answer names with it."""

    def __init__(self, versions: Iterable[Version], cutoff: _Cutoff | None) -> None:
        self.version: Version | None = None
        self.loss: Version | None = None
        self.last_whole: Version | None = None
        self.last_lost: Version | None = None
        self.next_whole: Version | None = None
        for version in with_notes(self._until(iter(versions), cutoff) if cutoff else versions):
            if version.is_loss and self.version and self.version.text.is_whole and self.version.change != "found":
                self.last_lost = self.version
            elif version.change in ("edited", "written"):
                self.last_lost = None
            if version.is_loss and self.version and not cutoff:  # What is wanted is the text that it took.
                self.loss = self.loss or version
            else:
                self.version, self.loss = version, None
            self.last_whole = version if version.text.is_whole else self.last_whole

    def _until(self, versions: Iterator[Version], cutoff: _Cutoff) -> Iterator[Version]:
        last = None
        for version in versions:
            if cutoff.admits(version.step, version.precedes):
                yield (last := version)
                continue
            # What a session's first step found was there when that session began.
            session = version.step.session
            is_first = not last or last.step.session is not session
            if is_first and version.change == "found" and (to_epoch(session.started) or 0) <= cutoff.time:
                yield (last := version)
            if not (last and last.text.is_whole):
                self.next_whole = next((it for it in chain([version], versions) if it.text.is_whole), None)
            return


def recover(
    env: Environment,
    path: str,
    *,
    session: str | None = None,
    at: str | None = None,
    partial: bool = False,
    use_index: bool = True,
) -> Recovered:
    """Its content is not masked: pass it through `printing.refuse_credentials` before it is shown."""
    named = locate(env, session, use_index) if session is not None else None
    event = named.event if named else None
    time = None
    if at is not None and named and at.strip().lstrip("#").isdecimal() and len(at) < 19:
        event = int(at.strip().lstrip("#"))
    elif at is not None and ("://" in at or "#event-" in at):
        named = locate(env, at, use_index)
        event = named.event
    elif at is not None:
        time = time_named(env, at)
    is_recent = use_index and time is None and not named
    since = max(0, env.clock() - _RECENT_SECONDS) if is_recent else 0
    timeline = Timeline(env, path, named.session if named else None, use_index, since)
    cutoff = _Cutoff(time) if time is not None else _at_event(timeline, event) if event is not None else None
    choice = _choose(timeline, cutoff)
    if not choice.version and not named:
        timeline.add_delegating()
        choice = _choice_in(timeline, cutoff)
    if not choice.version or (choice.version.text.is_absent and not (choice.last_whole or choice.next_whole)):
        timeline.refuse_folder()
    if not choice.version:
        raise timeline.never_seen(" by then" if cutoff else "")
    return _answer(env, timeline, choice, choice.version, partial)


def _at_event(timeline: Timeline, event: int) -> _Cutoff:
    session = timeline.steps.sessions[0]
    times = timeline.steps.times[session.locator]
    if event >= len(times):
        raise DejavuError(f"that session has {plural(len(times), 'event')}, so there is no #{event}")
    return _Cutoff(to_epoch(max(times[: event + 1]) or session.started) or 0, session, event)


def _choose(timeline: Timeline, cutoff: _Cutoff | None) -> _Choice:
    """Reads earlier sessions until they can no longer change the answer."""
    own = [step.time for step in timeline.steps.merged() if step.path.endswith("/" + timeline.target.name)]
    until = cutoff.time if cutoff else max(own, default=math.inf)
    waiting = [mention for mention in timeline.mentions if mention.first <= until]
    choice = _Choice((), cutoff)
    for sessions in rounds(waiting, min(own, default=until) if timeline.named else None):
        timeline.steps.add(sessions)
        choice = _choice_in(timeline, cutoff)
        read = {session.locator for session in timeline.steps.sessions}
        unread = max((mention.last for mention in waiting if mention.session.locator not in read), default=0)
        unread = max(unread, timeline.since)
        text = choice.version.text if choice.version else None
        is_there = choice.version and (timeline.named or timeline.is_in_place(choice.version))
        if text and text.is_whole and is_there and (not text.commit or text.commit.time > unread):
            return choice
    if timeline.since:
        timeline.look_further_back()
        return _choose(timeline, cutoff)
    return choice


def _choice_in(timeline: Timeline, cutoff: _Cutoff | None) -> _Choice:
    steps = timeline.steps.merged()
    if timeline.named and not cutoff:
        steps = steps[: max((at + 1 for at, it in enumerate(steps) if it.session.locator in timeline.named), default=0)]
    copies = timeline.copies([step for step in steps if not cutoff or cutoff.admits(step)]) or timeline.copies(steps)
    choices = (_Choice(timeline.versions(path, steps), cutoff) for path in copies)
    return next((choice for choice in choices if choice.version), None) or _Choice((), cutoff)


def _answer(env: Environment, timeline: Timeline, choice: _Choice, version: Version, partial: bool) -> Recovered:
    text = version.text
    result: Recovered = {
        "path": timeline.target.shown,
        **timeline.moment(version),  # type: ignore[typeddict-item]
        "basis": text.basis,
        "edits": text.edits,
        "doubts": list(map(env.redactor.of(version.step.session).cut_text, text.doubts)),
        "skippedStores": timeline.skipped,
    }
    if text.commit:
        result["commit"] = text.commit.hash
    if text.content is not None and text.is_whole:
        result["content"] = text.content
    elif text.content is not None and partial:
        result["partialContent"] = text.content
    if choice.loss:
        result["lost"] = timeline.moment(choice.loss)
    nearest = choice.last_lost if text.is_whole else choice.last_whole or choice.next_whole
    if nearest and nearest.text.content != text.content:
        result["nearest"] = timeline.moment(nearest)
    return result


def list_versions(env: Environment, path: str, *, session: str | None = None, use_index: bool = True) -> Versions:
    """`recover(env, version["recordedPath"], at=version["at"])` gives the content of one."""
    timeline = Timeline(env, path, None if session is None else locate(env, session, use_index).session, use_index)
    versions = read_versions(timeline, lambda version: listed(timeline, version))
    return {"path": timeline.target.shown, "versions": versions, "skippedStores": timeline.skipped}


def read_versions(timeline: Timeline, keep: Callable[[Version], Kept]) -> list[Kept]:
    """What is kept of each, newest first. All their texts at once might not fit into memory."""

    def replay() -> list[tuple[float, Kept]]:
        steps = timeline.steps.merged()
        return [
            (version.step.time - version.precedes / 1000, keep(version))
            for path in timeline.copies(steps)
            for version in with_notes(timeline.versions(path, steps))
            if not timeline.named or version.step.session.locator in timeline.named
        ]

    timeline.steps.add(mention.session for mention in timeline.mentions)
    if not (found := replay()) and not timeline.named:
        timeline.add_delegating()
        found = replay()
    if not found:
        raise timeline.never_seen()
    found.sort(key=itemgetter(0))
    return [kept for _, kept in reversed(found)]


def listed(timeline: Timeline, version: Version) -> ListedVersion:
    about: ListedVersion = {**timeline.moment(version)}  # type: ignore[typeddict-item]
    if (content := version.text.content) is not None:
        about["lines"] = content.count("\n") + (content[-1:] not in ("", "\n"))
    return about
