"""What one session teaches: its errors and what mended them, what the user asked for, and what was practised."""

from __future__ import annotations

from dataclasses import dataclass, field

from dejavu._base.credentials.detector import may_give_away
from dejavu._base.errors import UnreadableError, reason
from dejavu._base.model import USER, Event, Json, Session
from dejavu._base.results import SkippedStore
from dejavu._features.mentor.reading import read_work
from dejavu._features.mentor.sayings import Saying, sayings_in
from dejavu._features.mentor.steps import Changes, safe_line, short_line, steps_of
from dejavu._features.mentor.store import digest
from dejavu._sessions.failures import programs
from dejavu._sessions.failures.outcomes import Failure, outcomes_of
from dejavu._sessions.failures.programs import CHECKS, LOOK
from dejavu._sessions.failures.shell import Part
from dejavu._sessions.masking import Masker, strings_in
from dejavu._sources.base import MALFORMED
from dejavu._sources.decoding import has_msgspec
from dejavu._sources.discovery import reader_of
from dejavu._sources.runs import Run, work_of

_UNTITLED = "untitled session"


@dataclass(slots=True)
class Occurrence:
    """An error, from its first appearance until its check passed."""

    concept: str
    category: str
    failure_class: str
    description: str
    #: Of the error lines; the first is the Mistake's.
    signatures: list[str]
    command: str
    #: Empty for a command that only looked, whose error does not weigh on a Skill.
    check: str
    #: Equal in a fork that copied it.
    original: str
    time: str
    #: The record that shows the error, and its `#N` when the session was read.
    position: int
    call_id: str
    event: int
    #: None while the check has not passed.
    steps: list[str] | None


@dataclass(slots=True)
class Practice:
    """How a Concept's commands went in one session."""

    runs: int = 0
    has_passed: bool = False
    last_time: str = ""


@dataclass(slots=True)
class Findings:
    session: Session
    summary: str = ""
    occurrences: list[Occurrence] = field(default_factory=list)
    sayings: list[Saying] = field(default_factory=list)
    practice: dict[str, Practice] = field(default_factory=dict)
    #: The checks that passed, which may have failed in an earlier session.
    passed: set[str] = field(default_factory=set)

    def time_of(self, run: Run) -> str:
        return run.results[-1].timestamp or self.session.last_active

    def note_practice(self, concept: str, run: Run, has_passed: bool) -> None:
        practice = self.practice.setdefault(concept, Practice())
        practice.runs += 1
        practice.has_passed = practice.has_passed or has_passed
        practice.last_time = max(practice.last_time, self.time_of(run))


def study(sessions: list[Session]) -> tuple[list[Findings], list[SkippedStore]]:
    """A worker's job. Returns what each session teaches, and the sessions that could not be read."""
    has_msgspec(sum(session.size for session in sessions))
    findings = []
    problems = []
    labels: dict[str, dict[str, Json]] = {}
    for session in sessions:
        try:
            events = read_work(session)
        except (UnreadableError, MemoryError, *MALFORMED) as error:
            problems.append(session.store.problem(reason(error.__cause__ or error), session.locator))
            continue
        if not session.row:
            _label(session, labels)
            if session.problem:
                problems.append(session.store.problem(session.problem, session.locator))
        findings.append(_masked_findings(session, events))
    return findings, problems


def _label(session: Session, labels: dict[str, dict[str, Json]]) -> None:
    """Add what the agent keeps outside the transcript, as the index would have. `labels` are by store."""
    if session.store.path not in labels:
        labels[session.store.path] = reader_of(session.store).labels(session.store)
    for name, value in labels[session.store.path].get(session.id, {}).items() if not session.part else ():
        setattr(session, name, value or getattr(session, name))


def _masked_findings(session: Session, events: list[Event]) -> Findings:
    """An error can repeat a credential that only its command gives away. Such a session is studied twice."""
    findings = _findings(session, events)
    if not (findings.occurrences or findings.sayings):
        return findings
    texts = [text for event in events for text in (event.text, *strings_in(event.input))]
    kept = [findings.summary, *(saying.text for saying in findings.sayings)]
    for occurrence in findings.occurrences:
        kept += [occurrence.description, occurrence.command, *occurrence.signatures[1:], *(occurrence.steps or ())]
    masker = Masker(may_give_away("\n".join(kept), texts))
    if not masker:
        return findings
    title = masker.start(_title(session, events))
    for event in events:
        event.text = masker.text(event.text)
        event.input = masker.value(event.input)
    findings = _findings(session, events)
    findings.summary = safe_line(title)
    return findings


def _title(session: Session, events: list[Event]) -> str:
    return session.title or next((event.text for event in events if event.kind == USER), _UNTITLED)


def _findings(session: Session, events: list[Event]) -> Findings:
    findings = Findings(session, safe_line(_title(session, events)))
    outcomes = outcomes_of(work_of(events), session.cwd)
    changes = Changes(outcomes.changes, session.cwd)
    for failure in outcomes.failures:
        findings.occurrences.append(_occurrence(failure, findings.time_of(failure.tries[0].run), changes))
        for attempt in failure.tries:
            findings.note_practice(failure.diagnosis.concept, attempt.run, has_passed=False)
        if failure.passed:
            findings.note_practice(failure.diagnosis.concept, failure.passed.run, has_passed=True)
    checks = set()
    for run, part in outcomes.passes:
        if _is_practice(part):
            findings.note_practice(part.concept, run, has_passed=True)
        if part.role in CHECKS and part.concept in programs.CATEGORIES:
            checks.add(part.identity)
    findings.passed = set(map(digest, checks))
    # A subagent's prompts are another agent's words, and a headless run's are a program's.
    if not (session.subagent or session.automated):
        findings.sayings = sayings_in(event for event in events if event.kind == USER)
    return findings


def _is_practice(part: Part) -> bool:
    if part.concept == programs.SHELL:
        return part.program in programs.CONCEPT_OF_PROGRAM or "." in part.program
    return part.concept in programs.CATEGORIES


def _occurrence(failure: Failure, time: str, changes: Changes) -> Occurrence:
    diagnosis = failure.diagnosis
    run = failure.tries[0].run
    result = run.results[-1]
    return Occurrence(
        concept=diagnosis.concept,
        category=diagnosis.category,
        failure_class=diagnosis.failure_class,
        description=short_line(diagnosis.lines[0]),
        signatures=failure.signatures,
        command=safe_line(diagnosis.part.text),
        check="" if diagnosis.part.role == LOOK else digest(diagnosis.part.identity),
        original=digest(run.call.call_id, failure.signatures[0], "" if run.call.has_random_id else time),
        time=time,
        position=result.position,
        call_id=result.call_id,
        event=result.index,
        steps=steps_of(failure, changes),
    )
