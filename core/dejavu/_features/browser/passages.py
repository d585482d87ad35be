"""A transcript as the reader steps through it: a tool call goes with its results."""

from __future__ import annotations

from functools import cached_property

from stringzilla import find

from dejavu._base.model import COMPACTION, THINKING, TOOL_CALL, TOOL_RESULT, USER, Event, Session
from dejavu._base.text.matching import fold
from dejavu._facts.edits import edits_made
from dejavu._features.browser.catalog import Catalog
from dejavu._features.browser.excerpts import Sought
from dejavu._features.browser.query import PROMPTS
from dejavu._index import blocks
from dejavu._sessions.steps import Step, steps_of
from dejavu._sessions.transcript import Transcript, load_transcript
from dejavu._sources.activity import Activity, activity_of
from dejavu._sources.content import argument_text
from dejavu._sources.edits import FileEdit, absolute_path

SPEECH = "speech"
INJECTED = "injected"
TOOL = "tool"
#: A longer prompt is a plan or a paste.
_LONG_PROMPT_LINES = 12
_LONG_PROMPT_CHARS = 1000


class Passage(Step):
    """Injected events that follow each other are one passage, which has all but the first as its `results`."""

    __slots__ = ("kind", "key")

    def __init__(self, step: Step, ordinal: int) -> None:
        self.event = event = step.event
        self.results = step.results
        if event.kind in (TOOL_CALL, TOOL_RESULT):
            self.kind = TOOL
        elif event.kind == THINKING or event.note == COMPACTION:
            self.kind = event.note or THINKING
        else:
            self.kind = INJECTED if event.injected else SPEECH
        #: Stays the same when the session grows or changes its branch, and sorts in reading order.
        self.key = (event.position, ordinal)

    @property
    def is_prompt(self) -> bool:
        return self.kind == SPEECH and self.event.kind == USER

    @property
    def is_long_prompt(self) -> bool:
        if not self.is_prompt:
            return False
        text = self.event.text
        return len(text) > _LONG_PROMPT_CHARS or text.strip().count("\n") >= _LONG_PROMPT_LINES

    def texts_in(self, place: str) -> list[str]:
        if self.kind == TOOL and place == blocks.OUTPUT:
            return [result.text for result in self.results]
        if self.event.kind == TOOL_CALL:
            return [argument_text(self.event.input)] if place == blocks.COMMANDS else []
        if place == PROMPTS:
            return [self.event.text] if self.is_prompt else []
        return [event.text for event in self.events] if place == _PLACE_OF.get(self.kind) else []


_PLACE_OF = {SPEECH: blocks.DIALOGUE, THINKING: blocks.THINKING, INJECTED: blocks.INJECTED, COMPACTION: blocks.INJECTED}


class Reading:
    """One branch of a transcript, with the passages that hold what is sought."""

    def __init__(
        self,
        transcript: Transcript,
        sought: Sought,
        position: int | None = None,
        catalog: Catalog | None = None,
        file: str = "",
    ) -> None:
        """`position` names a record that must be on the branch. Subagents are looked for in the catalog.

        With a file's absolute path it holds only that file's edits, each under the prompt that led to it.
        """
        self.transcript = transcript
        self.session = transcript.session
        self.sought = sought
        self.position = position
        self.file = file
        self._catalog = catalog
        events = transcript.events if position is None else transcript.branch_at(position)
        self.is_abandoned = events is not transcript.events
        self.passages = _passages(events)
        self._has_results = any(event.kind == TOOL_RESULT for event in transcript.all_events)
        if file:
            self.passages = self._about_file()
        #: The numbers of the calls that an overview counts as failures: no refusal, but also what a pipe hid.
        self.failed_calls: frozenset[int] = frozenset()
        needles = [fold(term) for term in sought.terms]
        #: Indexes into `passages`.
        self.matches = [at for at, passage in enumerate(self.passages) if needles and _holds(passage, needles, sought)]

    @cached_property
    def prompts(self) -> list[int]:
        """Indexes into `passages`, like `edits` and `failures`. The blocks of one message are one prompt."""
        firsts: dict[int, int] = {}
        for at, passage in enumerate(self.passages):
            if passage.is_prompt and passage.event.is_speech:
                firsts.setdefault(passage.event.position, at)
        return list(firsts.values())

    @cached_property
    def edits(self) -> list[int]:
        return [at for at, passage in enumerate(self.passages) if self.edits_in(passage)]

    @property
    def failures(self) -> list[int]:
        return [at for at, passage in enumerate(self.passages) if passage.event.index in self.failed_calls]

    def has_failed(self, passage: Passage) -> bool:
        if passage.kind != TOOL:
            return False
        return passage.event.index in self.failed_calls or any(event.is_error for event in passage.events)

    def edits_in(self, passage: Passage) -> list[FileEdit]:
        """What it changed, of the reading's file if it has one."""
        edits = edits_made(passage, self._has_results) if passage.event.kind == TOOL_CALL else []
        return [edit for edit in edits if not self.file or absolute_path(edit.path, self.session.cwd) == self.file]

    def activity(self, at: int) -> Activity:
        """Of a passage that is a tool call."""
        before = (self.passages[earlier] for earlier in range(at - 1, -1, -1))
        calls = ((passage.event, passage.results) for passage in before if passage.event.kind == TOOL_CALL)
        return activity_of(self.passages[at].event, self.passages[at].results, calls)

    def subagent(self, passage: Passage) -> Session | None:
        """The one that it started, if its transcript is in the history."""
        child = passage.event.child
        entry = self._catalog.child(self.session, child) if child and self._catalog else None
        return entry.session if entry else None

    def at_subagent(self, subagent: Session) -> int | None:
        """The passage that started it."""
        for at, passage in enumerate(self.passages):
            if (started := self.subagent(passage)) and started.locator == subagent.locator:
                return at
        return None

    def _about_file(self) -> list[Passage]:
        kept: list[Passage] = []
        prompts = set(self.prompts)
        prompt: list[Passage] = []
        for at, passage in enumerate(self.passages):
            if at in prompts:
                prompt = [passage]
            elif self.edits_in(passage) or self._subagent_edits(passage):
                kept += [*prompt, passage]
                prompt = []
        return kept

    def _subagent_edits(self, passage: Passage) -> bool:
        if not (subagent := self.subagent(passage)):
            return False
        return bool(Reading(load_transcript(subagent), Sought(), file=self.file).passages)

    def at_event(self, number: int) -> int:
        """The passage with `#number`, or the last."""
        for at, passage in enumerate(self.passages):
            if any(event.index == number for event in passage.events):
                return at
        return len(self.passages) - 1

    def best_match(self) -> int | None:
        """The match in the record at `position`, or else the first."""
        for at in self.matches:
            if any(event.position == self.position for event in self.passages[at].events):
                return at
        return self.matches[0] if self.matches else None


def _passages(events: list[Event]) -> list[Passage]:
    passages: list[Passage] = []
    for step in steps_of(events):
        shares_record = passages and passages[-1].event.position == step.event.position
        passage = Passage(step, passages[-1].key[1] + 1 if shares_record else 0)
        if passage.kind == INJECTED and passages and passages[-1].kind == INJECTED:
            passages[-1].results.append(step.event)
        else:
            passages.append(passage)
    return passages


def _holds(passage: Passage, needles: list[bytes], sought: Sought) -> bool:
    for place in sought.places:
        for text in map(fold, passage.texts_in(place)):
            for needle in needles:
                if find(text, needle) >= 0:
                    return True
    return False
