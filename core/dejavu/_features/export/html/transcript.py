"""The conversation, as a chapter for each prompt."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from dejavu._base.model import THINKING, USER, Event
from dejavu._base.text.units import shorten
from dejavu._features.export.document import time_of
from dejavu._features.export.html.frame import anchor_of, element, fold
from dejavu._features.export.html.prose import prompt_html, reply_html
from dejavu._features.export.html.tools import ToolPainter
from dejavu._features.export.html.veil import Veil
from dejavu._features.overview.results import Failure
from dejavu._features.overview.wording import day_name
from dejavu._sessions.steps import Step, steps_of
from dejavu._sessions.window import TOOL_KINDS
from dejavu._sources.activity import is_plan
from dejavu._sources.replies import proposes_plan

_PREVIEW_CHARS = 160


class Chapter(NamedTuple):
    #: The blocks of one message. There are none before the first prompt.
    prompt: list[Event]
    steps: list[Step]

    @property
    def first(self) -> Event:
        return self.prompt[0] if self.prompt else self.steps[0].event


def chapters_of(events: Sequence[Event]) -> list[Chapter]:
    chapters: list[Chapter] = []
    for step in steps_of(events):
        event = step.event
        is_prompt = event.kind == USER
        if not chapters or (is_prompt and (chapters[-1].steps or chapters[-1].first.position != event.position)):
            chapters.append(Chapter([], []))
        if is_prompt:
            chapters[-1].prompt.append(event)
        else:
            chapters[-1].steps.append(step)
    return chapters


def transcript_html(
    chapters: Sequence[Chapter], agent: str, failures: Sequence[Failure], veil: Veil, chosen: Sequence[int]
) -> str:
    """`chosen` are the numbers of the events that were asked for. Where they skip some, the page says so."""
    steps = [step for chapter in chapters for step in chapter.steps]
    tools = ToolPainter([step for step in steps if step.event.kind in TOOL_KINDS], failures, veil)
    resumptions = [later for earlier, later in pairwise(chosen) if later > earlier + 1]

    def skipped(event: Event) -> str:
        is_after_gap = bool(resumptions) and resumptions[0] <= event.index
        resumptions[:] = [number for number in resumptions if number > event.index]
        return element("p", "Events are left out here", "skipped") if is_after_gap else ""

    def answer(chapter: Chapter) -> Iterator[str]:
        run: list[Step] = []
        around = [step.event for step in chapter.steps]
        for step in chapter.steps:
            gap, is_tool = skipped(step.event), step.event.kind in TOOL_KINDS
            if run and (gap or not is_tool):
                yield tools.run(run)
                run = []
            yield gap
            if is_tool:
                run.append(step)
            else:
                yield _said(step.event, around, veil)
        yield tools.run(run) if run else ""

    sections: list[str] = []
    for day, same_day in groupby(chapters, lambda chapter: chapter.first.timestamp[:10]):
        sections.append(element("p", veil.line(day_name(day)), "day") if sections else "")
        for chapter in same_day:
            gap = skipped(chapter.first)
            speaker = element("h3", agent, "speaker") if chapter.steps else ""
            parts = "\n".join(filter(None, [_prompt(chapter, veil), speaker, *answer(chapter)]))
            sections.append(f"{gap}<section>{parts}</section>")
    return "<main>" + "\n".join(sections) + "</main>"


def _prompt(chapter: Chapter, veil: Veil) -> str:
    if not chapter.prompt:
        return ""
    first = chapter.first
    link = f'<a href="#event-{first.index}">#{first.index}</a>'
    heading = f'<h2 class="speaker">User {element("small", time_of(first.timestamp)[11:])} {link}</h2>'
    blocks = ""
    for event in chapter.prompt:
        html = prompt_html(veil.text(event.text).strip("\n"), is_plan(event.text))
        blocks += f"<div{'' if event is first else anchor_of(event.index)}>{html}</div>"
    return f'<div class="prompt prose"{anchor_of(first.index)}>{heading}{blocks}</div>'


def _said(event: Event, around: list[Event], veil: Veil) -> str:
    text = veil.text(event.text).strip("\n")
    if event.kind == THINKING:
        preview = shorten(veil.line(text).replace("**", ""), _PREVIEW_CHARS)
        line = element("b", "Reasoning") + element("span", preview, "what")
        return fold("step thought", line, f'<div class="prose">{reply_html(text, False)}</div>', anchor_of(event.index))
    if proposes_plan(event, around):
        body = element("p", "Plan", "label") + reply_html(text, True)
        return f'<div class="plan prose"{anchor_of(event.index)}>{body}</div>'
    return f'<div class="prose"{anchor_of(event.index)}>{reply_html(text, False)}</div>'
