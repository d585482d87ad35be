"""Turning what the user wants to read into a page. All of it runs off the screen's thread."""

from collections.abc import Callable
from functools import partial

from _dejavu_ui.reader.look import Look
from _dejavu_ui.reader.overview_lines import overview_items
from _dejavu_ui.reader.overview_page import OverviewPage
from _dejavu_ui.reader.sheet import Sheet
from _dejavu_ui.reader.story_page import StoryPage
from _dejavu_ui.reader.wanted import Wanted
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._features.browser.catalog import Catalog
from dejavu._features.browser.passages import Reading
from dejavu._features.browser.states import States
from dejavu._features.browser.subjects import Subject, story_of
from dejavu._features.overview.overview import overview
from dejavu._sessions.locate import locate
from dejavu._sessions.transcript import load_transcript


class _AbandonedError(Exception):
    pass


def load_page(
    env: Environment, states: States, wanted: Wanted, look: Look, is_unwanted: Callable[[], bool]
) -> Sheet | OverviewPage | None:
    """With its first screen drawn already. None as soon as it is no longer wanted."""

    def check() -> None:
        if is_unwanted():
            raise _AbandonedError

    catalog = states.catalog
    session = wanted.session
    if isinstance(session, str):
        located = locate(env, session)
        session = located.session
        wanted = wanted._replace(event=located.event if wanted.event is None else wanted.event)
    try:
        if wanted.subject:
            return _story_page(env, catalog, wanted.subject, look)
        if wanted.is_overview:
            env.redactor.document(summary := overview(env, session))
            return OverviewPage(session, partial(overview_items, summary), look)
        transcript = wanted.transcript
        if not transcript or transcript.is_masked != env.redactor.is_on:
            transcript = load_transcript(session, check)
            transcript.mask(env.redactor)
        reading = Reading(transcript, wanted.sought, wanted.position, catalog, wanted.file)
        if not reading.matches and (stand_ins := env.redactor.sought(wanted.sought.terms, transcript.session)):
            sought = wanted.sought._replace(terms=tuple(stand_ins))
            reading = Reading(transcript, sought, wanted.position, catalog, wanted.file)
        return _sheet(
            reading, wanted, look, check, is_running=catalog.by_locator.get(session.locator) in states.running
        )
    except _AbandonedError:
        return None


def _story_page(env: Environment, catalog: Catalog, subject: Subject, look: Look) -> StoryPage:
    story = story_of(env, subject)
    paths = [part["path"] for part in story["sessions"]]
    known = catalog.by_locator
    sessions = [known[path].session if path in known else locate(env, path).session for path in paths]
    return StoryPage(subject, story, sessions, look)


def _sheet(reading: Reading, wanted: Wanted, look: Look, check: Callable[[], None], is_running: bool) -> Sheet:
    if not reading.passages:
        nothing = "No edit of that file is in this transcript." if wanted.file else "This session has no messages."
        raise DejavuError(reading.session.problem or nothing)
    sheet = Sheet(reading, look)
    sheet.layout.before_drawing = check
    if wanted.event is not None:
        sheet.go_to(reading.at_event(wanted.event))
    elif not wanted.keeps_place and (match := reading.best_match()) is not None:
        sheet.go_to_match(match)
    elif is_running and not wanted.file:
        sheet.go_to_end()
    sheet.in_view()
    sheet.layout.before_drawing = lambda: None
    return sheet
