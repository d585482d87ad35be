"""The sessions that ran a commit's `git commit`."""

from __future__ import annotations

from dejavu._base.times import from_epoch_ms, to_epoch
from dejavu._facts.prose import short_line
from dejavu._facts.queries import Facts, SessionFacts, query_facts
from dejavu._facts.rows import CommitRow
from dejavu._features.blame import candidates
from dejavu._features.blame.matching import CLOCK_SLACK_SECONDS
from dejavu._features.blame.squeezing import plain_part
from dejavu._features.blame.writes import Call
from dejavu._index.view import IndexView
from dejavu._services.git import GitCommit
from dejavu._sessions.places import Places

#: A subject as short as "Fix the tests" is used again and again.
_TELLING_SUBJECT_CHARS = 25
#: How long a session may work on after its last message.
_SILENCE_SECONDS = 3600


def committers(view: IndexView, places: Places, commit: GitCommit) -> list[tuple[Call, str]]:
    """Each call that made the commit, or the one that it was before a rebase, with the evidence."""
    until = commit.committed + CLOCK_SLACK_SECONDS
    subject = plain_part(commit.subject)
    naming = [session.row for session, _ in candidates.by_text(view, [subject] if len(subject) >= 6 else [], until)]

    def question(facts: Facts) -> list[tuple[Call, str]]:
        for problem in facts.skipped:
            view.env.warn(problem["error"])
        return [
            (call, evidence)
            for own in map(facts.of, facts.sessions)
            for made in own.rows["commits"]
            if (call := Call(own.session, made)).time <= until and (evidence := _evidence(places, commit, own, made))
        ]

    sessions = view.sessions([*_active_at(view, commit), *naming]).values()
    return query_facts(view.env, sessions, question, use_index=view.is_lasting)


def _active_at(view: IndexView, commit: GitCommit) -> list[int]:
    spans = [
        (from_epoch_ms((time - _SILENCE_SECONDS) * 1000), from_epoch_ms((time + CLOCK_SLACK_SECONDS) * 1000))
        for time in (commit.authored, commit.committed)
    ]
    return list({row for start, end in spans for row in view.rows_active_between(start, end)})


def _evidence(places: Places, commit: GitCommit, facts: SessionFacts, made: CommitRow) -> str:
    if made["hash"] and commit.hash.startswith(made["hash"]):
        return f"its `git commit` printed {made['hash']}"
    if made["subject"] != short_line(facts.masker.text(commit.subject)) or places.is_unrelated(made["folder"]):
        return ""
    began = (to_epoch(made["time"]) or 0) - CLOCK_SLACK_SECONDS
    ended = (to_epoch(made["ended"]) or began) + CLOCK_SLACK_SECONDS
    if began <= commit.authored <= ended or began <= commit.committed <= ended:
        return "its `git commit` had this subject, at the commit's time"
    return "its `git commit` had this subject" if len(commit.subject) >= _TELLING_SUBJECT_CHARS else ""
