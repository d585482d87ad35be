"""The sessions that ran a commit's `git commit`."""

from __future__ import annotations

from collections.abc import Iterator

from dejavu._base.model import Session
from dejavu._base.times import from_epoch_ms, to_epoch
from dejavu._features.blame import candidates
from dejavu._features.blame.authors import calls_at
from dejavu._features.blame.git import Commit
from dejavu._features.blame.matching import CLOCK_SLACK_SECONDS
from dejavu._features.blame.places import Places
from dejavu._features.blame.writes import Call
from dejavu._index.view import IndexView
from dejavu._sessions.commits import commits_of
from dejavu._sessions.failures.shell import parts_of
from dejavu._sources.edits import absolute_path
from dejavu._sources.runs import Run, work_of

#: A subject as short as "Fix the tests" is used again and again.
_TELLING_SUBJECT_CHARS = 25
#: How long a session may work on after its last message.
_SILENCE_SECONDS = 3600


def committers(view: IndexView, places: Places, commit: Commit) -> Iterator[tuple[Call, str]]:
    """Each call that made the commit, or the one that it was before a rebase, with the evidence."""
    until = commit.committed + CLOCK_SLACK_SECONDS
    positions: dict[int, set[int]] = {}
    for row, position, _, _ in candidates.calls_with(view, [b"commit"], until, _active_at(view, commit)):
        positions.setdefault(row, set()).add(position)
    subject = candidates.plain_part(commit.subject)
    for session, own in candidates.by_text(view, [subject] if len(subject) >= 6 else [], until):
        positions.setdefault(session.row, set()).update(own)
    for row, session in view.sessions(positions).items():
        for run in work_of(calls_at(view, session, positions[row])):
            if isinstance(run, Run) and (evidence := _evidence(places, commit, session, run)):
                yield Call(session, run.call), evidence


def _active_at(view: IndexView, commit: Commit) -> list[int]:
    spans = [
        (from_epoch_ms((time - _SILENCE_SECONDS) * 1000), from_epoch_ms((time + CLOCK_SLACK_SECONDS) * 1000))
        for time in (commit.authored, commit.committed)
    ]
    return list({row for start, end in spans for row in view.rows_active_between(start, end)})


def _evidence(places: Places, commit: Commit, session: Session, run: Run) -> str:
    began = (to_epoch(run.call.timestamp) or 0) - CLOCK_SLACK_SECONDS
    ended = (to_epoch(run.results[-1].timestamp) or began) + CLOCK_SLACK_SECONDS
    is_on_time = began <= commit.authored <= ended or began <= commit.committed <= ended
    for made in commits_of(run, parts_of(run.command, session.cwd), session.cwd):
        if made.hash and commit.hash.startswith(made.hash):
            return f"its `git commit` printed {made.hash}"
        if made.subject != commit.subject or places.is_unrelated(absolute_path(made.folder, session.cwd)):
            continue
        if is_on_time:
            return "its `git commit` had this subject, at the commit's time"
        if len(commit.subject) >= _TELLING_SUBJECT_CHARS:
            return "its `git commit` had this subject"
    return ""
