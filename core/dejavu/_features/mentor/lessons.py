"""What one session teaches: the errors that occurred in it, what was done until they passed, and what was practised."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from dejavu._base.credentials.detector import may_give_away
from dejavu._base.errors import UnreadableError, reason
from dejavu._base.model import Event, Json, Session
from dejavu._base.results import SkippedStore
from dejavu._features.mentor.reading import read_work
from dejavu._features.mentor.steps import Change, safe_line, short_line, steps_of
from dejavu._features.mentor.store import digest
from dejavu._sessions.failures import programs
from dejavu._sessions.failures.classes import USAGE
from dejavu._sessions.failures.diagnosis import Diagnosis, diagnose, hides_status
from dejavu._sessions.failures.programs import ACT, CHECKS, LOOK
from dejavu._sessions.failures.shell import Part, parts_of
from dejavu._sessions.failures.signature import signature_of
from dejavu._sessions.masking import Masker, strings_in
from dejavu._sources.base import MALFORMED
from dejavu._sources.decoding import has_msgspec
from dejavu._sources.discovery import reader_of
from dejavu._sources.runs import Run, work_of

#: A call id this long is random, so that only a copy of the call shares it.
_RANDOM_ID_CHARS = 20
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
    steps: list[str] | None = None


@dataclass(slots=True)
class Lesson:
    session: Session
    summary: str = ""
    occurrences: list[Occurrence] = field(default_factory=list)
    #: For each Concept: how many of its commands ran, whether one passed, and when the last one ran.
    practice: dict[str, tuple[int, bool, str]] = field(default_factory=dict)
    #: The checks that passed, which may have failed in an earlier session.
    passed: set[str] = field(default_factory=set)


@dataclass(slots=True)
class _Failure:
    occurrence: Occurrence
    part: Part
    filters: list[str]
    unconfined: bool
    #: How many changes came before it.
    changes: int


def lessons_of(sessions: list[Session]) -> tuple[list[Lesson], list[SkippedStore]]:
    """A worker's job. Returns the lessons, and the sessions that could not be read."""
    has_msgspec(sum(session.size for session in sessions))
    lessons, problems = [], []
    labels: dict[str, dict[str, Json]] = {}
    for session in sessions:
        try:
            events, prompt = read_work(session)
        except (UnreadableError, MemoryError, *MALFORMED) as error:
            problems.append(session.store.problem(reason(error.__cause__ or error), session.locator))
        else:
            if not session.row:
                _label(session, labels)
                problems += [session.store.problem(session.problem, session.locator)] * bool(session.problem)
            lessons.append(_lesson_of(session, events, prompt))
    return lessons, problems


def _lesson_of(session: Session, events: list[Event], prompt: str) -> Lesson:
    """An error can repeat a credential that only its command gives away. Such a session is studied twice."""
    lesson = _Study(session).of(events, prompt)
    if not lesson.occurrences:
        return lesson
    texts = [prompt, *(text for event in events for text in (event.text, *strings_in(event.input)))]
    kept = [lesson.summary]
    for occurrence in lesson.occurrences:
        kept += [occurrence.description, occurrence.command, *occurrence.signatures[1:], *(occurrence.steps or ())]
    if not (masker := Masker(may_give_away("\n".join(kept), texts))):
        return lesson
    for event in events:
        event.text, event.input = masker.text(event.text), masker.value(event.input)
    lesson = _Study(session).of(events, prompt)
    lesson.summary = lesson.summary and safe_line(masker.start(session.title or prompt or _UNTITLED))
    return lesson


def _label(session: Session, labels: dict[str, dict[str, Json]]) -> None:
    """Add what the agent keeps outside the transcript, as the index would have. `labels` are by store."""
    if session.store.path not in labels:
        labels[session.store.path] = reader_of(session.store).labels(session.store)
    for name, value in labels[session.store.path].get(session.id, {}).items() if not session.part else ():
        setattr(session, name, value or getattr(session, name))


class _Study:
    def __init__(self, session: Session) -> None:
        self._lesson = Lesson(session)
        self._changes: list[Change] = []
        self._passed: set[str] = set()
        #: By the name of the check, then by its identity and the error's signature.
        self._open: dict[str, dict[tuple[str, str], _Failure]] = {}

    def of(self, events: list[Event], prompt: str) -> Lesson:
        lesson, session = self._lesson, self._lesson.session
        for work in work_of(events):
            if isinstance(work, Run):
                self._ran(work, parts_of(work.command, session.cwd))
            else:
                self._changes.append(work)
        if lesson.practice:
            lesson.passed = set(map(digest, self._passed))
            lesson.summary = safe_line(session.title or prompt or _UNTITLED)
        return lesson

    def _ran(self, run: Run, parts: Sequence[Part]) -> None:
        diagnosis = diagnose(run, parts)
        time = run.results[-1].timestamp or self._lesson.session.last_active
        for at, part in enumerate(parts):
            if diagnosis and part is diagnosis.part:
                self._failed(run, diagnosis, time)
                if not hides_status(parts, at):
                    break
                continue
            if part.role == LOOK and (part.name not in self._open or part.program in programs.SHELL_WORDS):
                continue
            passed = _has_passed(run, parts, at, diagnosis)
            if passed and self._open.get(part.name):
                self._resolve(run, part)
            if part.role == ACT and (diagnosis or passed or not run.failed):
                self._changes.append(part)
            if passed and part.role != LOOK and part.concept in programs.CATEGORIES:
                self._practised(part, time)

    def _practised(self, part: Part, time: str) -> None:
        if part.concept != programs.SHELL or part.program in programs.CONCEPT_OF_PROGRAM or "." in part.program:
            self._note(part.concept, True, time)
        if part.role in CHECKS:
            self._passed.add(part.identity)

    def _note(self, concept: str, passed: bool, time: str) -> None:
        runs, has_passed, _ = self._lesson.practice.get(concept, (0, False, ""))
        self._lesson.practice[concept] = (runs + 1, has_passed or passed, time)

    def _failed(self, run: Run, diagnosis: Diagnosis, time: str) -> None:
        part, result, call_id = diagnosis.part, run.results[-1], run.call.call_id
        signatures = list(dict.fromkeys(filter(None, map(signature_of, diagnosis.lines))))
        if not signatures:
            return
        self._note(diagnosis.concept, False, time)
        waiting = self._open.setdefault(part.name, {})
        if any(key[1] == signatures[0] and (part.role in CHECKS or key[0] == part.identity) for key in waiting):
            return  # Trying again is no recurrence.
        check = "" if part.role == LOOK else digest(part.identity)
        is_random = len(call_id) >= _RANDOM_ID_CHARS and ":" not in call_id
        occurrence = Occurrence(
            diagnosis.concept, diagnosis.category, diagnosis.failure_class, short_line(diagnosis.lines[0]), signatures,
            safe_line(part.text), check, digest(call_id, signatures[0], "" if is_random else time),
            time, result.position, result.call_id, result.index,
        )  # fmt: skip
        self._lesson.occurrences.append(occurrence)
        waiting[part.identity, signatures[0]] = _Failure(
            occurrence, part, part.filters, run.unconfined, len(self._changes)
        )

    def _corrects(self, part: Part, failure: _Failure) -> bool:
        """Wrong arguments are mended by nearly the same ones, with nothing else changed."""
        if failure.occurrence.failure_class != USAGE or len(self._changes) > failure.changes:
            return False
        return not set(part.targets).isdisjoint(failure.part.targets)

    def _resolve(self, run: Run, part: Part) -> None:
        waiting, filters = self._open[part.name], part.filters
        for key, failure in [it for it in waiting.items() if not filters or it[1].filters == filters]:
            if part.covers(failure.part) or self._corrects(part, failure):
                del waiting[key]
                occurrence, changes = failure.occurrence, self._changes[failure.changes :]
                freed = run.unconfined and not failure.unconfined
                occurrence.steps = steps_of(occurrence, changes, failure.part, part, freed, self._lesson.session.cwd)
                self._note(occurrence.concept, True, run.results[-1].timestamp or occurrence.time)


def _has_passed(run: Run, parts: Sequence[Part], at: int, diagnosis: Diagnosis | None) -> bool:
    if parts[at].follower == "&" or (at and parts[at - 1].follower == "||"):
        return False
    if diagnosis:
        # Which of two checks printed an error is a guess, so neither counts as passed.
        return parts[at].role not in CHECKS and not hides_status(parts, at) and diagnosis.part.role in CHECKS
    if run.failed:  # As in `pytest | grep FAILED`, which fails when the tests pass.
        return parts[at].follower == "|" and parts[-1].program in programs.ANSWERS_WITH_STATUS and not run.output()
    # A part whose status is hidden has passed only if `diagnose` would have seen it fail.
    return (parts[at].role != LOOK and parts[at].concept != programs.SHELL) or not hides_status(parts, at)
