"""An export as one HTML page. It has no script, and its policy forbids loading anything.

`frame.page` takes parts that are made apart from each other, so a page may as well have no transcript.
"""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.model import TOOL_CALL
from dejavu._base.paths import name_of
from dejavu._base.text.amounts import plural
from dejavu._features.export.document import time_of
from dejavu._features.export.excerpt import overview_of_excerpt
from dejavu._features.export.html.frame import page
from dejavu._features.export.html.outline import outline_html
from dejavu._features.export.html.overview import overview_html
from dejavu._features.export.html.transcript import chapters_of, transcript_html
from dejavu._features.export.html.veil import Veil
from dejavu._features.export.results import ExportDocument
from dejavu._features.overview.overview import overview
from dejavu._features.overview.results import Overview
from dejavu._features.overview.sections import active_time, spending
from dejavu._features.overview.wording import day_name
from dejavu._sessions.cards import project_named
from dejavu._sessions.transcript import Transcript, mask_events
from dejavu._sources import SOURCES

_LEFT_OUT = (
    "Text that the agent's program injected and files that a tool only read are left out, "
    "long input and output is cut, and the home folder is written as ~."
)


def as_html(
    env: Environment, loaded: Transcript, document: ExportDocument, chosen: list[int], *, tools: bool, use_index: bool
) -> str:
    """The chosen events are all that the overview may tell of, and the document's are shown. It masks `loaded`."""
    session = loaded.session
    is_excerpt = len(chosen) < len(loaded.events)
    done = overview_of_excerpt(env, loaded, chosen) if is_excerpt else overview(env, session, use_index)
    env.redactor.document(done)
    if not tools:
        done["failedCommands"] = []  # They quote commands and their output.
    veil = Veil(env.redactor.of(session), session.cwd, env.home)
    events = [loaded.events[entry["index"]] for entry in document["events"]]
    events = [event for event in events if not event.injected]
    mask_events(events, env.redactor.of(session))
    agent = SOURCES[session.source].title
    chapters = chapters_of(events)
    prompts = sum(bool(chapter.prompt) for chapter in chapters)
    calls = sum(loaded.events[number].kind == TOOL_CALL for number in chosen)
    place = [agent, name_of(veil.line(project_named(document))), document.get("branch", ""), _period(done)]
    effort = [
        f"An excerpt: {len(chosen):,} of {plural(len(loaded.events), 'event')}" if is_excerpt else "",
        plural(prompts, "prompt") if prompts else "",
        plural(calls, "tool call") if calls else "",
        active_time(done),
        *spending(done),
    ]
    masking = "Detected credentials are masked." if document["redacted"] else "Credentials are not masked."
    return page(
        veil.line(document["title"]),
        [list(map(veil.line, facts)) for facts in (place, effort)],
        overview=overview_html(done, veil, {event.index for event in events}),
        outline=outline_html(chapters, done, veil),
        transcript=transcript_html(chapters, agent, done["failures"], veil, chosen),
        notes=[f"{masking} {_LEFT_OUT} Times are UTC.", veil.line(document.get("address", ""))],
    )


def _period(done: Overview) -> str:
    start, end = time_of(done["startedAt"]), time_of(done["endedAt"])
    if not start:
        return ""
    until = "" if end == start else f"–{end[11:]}" if end[:10] == start[:10] else f" to {day_name(end)}, {end[11:]}"
    return f"{day_name(start)}, {start[11:]}{until} UTC"
