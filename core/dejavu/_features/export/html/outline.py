"""The list of prompts to jump through, each with what came of it."""

from __future__ import annotations

from collections.abc import Sequence

from dejavu._base.text.amounts import plural
from dejavu._facts.prose import finding
from dejavu._features.export.document import time_of
from dejavu._features.export.html.frame import element
from dejavu._features.export.html.transcript import Chapter
from dejavu._features.export.html.veil import Veil
from dejavu._features.overview.results import Overview
from dejavu._features.overview.wording import day_name, in_project
from dejavu._sources.replies import as_prose
from dejavu._sources.titles import title_of

#: A prompt such as "yes, do it" says nothing without its reply.
_TERSE_CHARS = 20
_OUTCOME_CHARS = 100


def outline_html(chapters: Sequence[Chapter], overview: Overview, veil: Veil) -> str:
    """Nothing for a single prompt."""
    asked = [chapter for chapter in chapters if chapter.prompt]
    if len(asked) < 2:
        return ""
    ends = [*(chapter.first.index for chapter in asked[1:]), float("inf")]
    is_one_day = asked[0].first.timestamp[:10] == asked[-1].first.timestamp[:10]
    entries = "\n".join(_entry(it, end, overview, veil, is_one_day) for it, end in zip(asked, ends, strict=True))
    return f'<nav><a class="home" href="#top">Overview</a><h2>{len(asked)} prompts</h2><ol>{entries}</ol></nav>'


def _entry(chapter: Chapter, end: float, overview: Overview, veil: Veil, is_one_day: bool) -> str:
    start = chapter.first.index
    text = veil.text("\n".join(event.text for event in chapter.prompt))
    counts = {
        "file": sum(any(start <= event < end for event in file["events"]) for file in in_project(overview["files"])),
        "commit": sum(start <= commit["event"] < end for commit in overview["commits"]),
        "pull request": sum(start <= request["event"] < end for request in overview["pullRequests"]),
    }
    time = time_of(chapter.first.timestamp)
    when = time[11:] if is_one_day else f"{day_name(time, year=False)} {time[11:]}".strip()
    facts = [when, *(plural(count, name) for name, count in counts.items() if count)]
    title = veil.line(title_of(text))
    outcome = _outcome(chapter, veil) if len(title) < _TERSE_CHARS else ""
    label = f"<span>{element('b', title)} {element('span', outcome)}</span>"
    label += element("small", " · ".join(filter(None, facts)))
    return f'<li><a href="#event-{start}">{label}</a></li>'


def _outcome(chapter: Chapter, veil: Veil) -> str:
    replies = [step.event.text for step in chapter.steps if step.event.is_speech]
    found = veil.line(finding(as_prose(veil.text(replies[-1])), _OUTCOME_CHARS)) if replies else ""
    return found and f"→ {found}"
