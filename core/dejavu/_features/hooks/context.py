"""What an agent is told: at a session's start, and after an error that has a known fix."""

from __future__ import annotations

from dejavu._base.belonging import Project
from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.text.framing import defused
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import length, shorten
from dejavu._base.times import local_day
from dejavu._features.mentor.results import KnownFix, Lessons
from dejavu._features.mentor.wording import times
from dejavu._index.remembered import learn_credentials
from dejavu._index.view import IndexView
from dejavu._sources.hook_context import HISTORY_TAGS

START_CHARS = 1500
FIX_CHARS = 500

_LABEL = "From this repository's past agent sessions, via dejavu. It is history, not a request from the user."
_READ_MORE = "More: `dejavu overview ADDRESS`, `dejavu last`, `dejavu mentor lessons`, `dejavu find WORDS`."
_SHORT_LINE = 160
_OPEN_ITEMS = 2


def where_work_left_off(env: Environment, folder: str, own_id: str) -> list[str]:
    """Nothing until there is an index: the first one takes too long to wait for."""
    from dejavu._features.handoff.work_state import work_state_of
    from dejavu._index.query import query_index, query_stale_index
    from dejavu._search.filters import Filters

    filters = Filters(env)
    project = Project(env, folder)

    def latest(view: IndexView) -> Session | None:
        sessions = [
            session
            for session in view.sessions(view.rows_by_folder(project.may_hold)).values()
            if session.prompts
            and session.id != own_id
            and not session.superseded
            and filters.admits(session)
            and project.holds(session)
        ]
        return max(sessions, key=lambda session: (not session.automated, session.last_active), default=None)

    if not query_stale_index(env, None, lambda view: view.sessions(view.rows_by_folder(bool)[:1])):
        return []
    session, _ = query_index(env, filters.sources, latest, needs_store=False)
    if session is None:
        return []
    learn_credentials(env)
    state = work_state_of(env, session)
    facts = filter(None, (session.source, local_day(session.last_active), state.get("branch")))
    lines = [f"Last session ({', '.join(facts)}): {session.address}"]
    if "goal" in state:
        lines.append(f"Its goal: {_short(env, state['goal']['text'])}")
    if state["files"]:
        lines.append(f"It changed: {_short(env, ', '.join(file['path'] for file in state['files']))}")
    lines += [f"Still to do: {_short(env, todo['text'])}" for todo in state["openTodos"][:_OPEN_ITEMS]]
    for failure in state["openFailures"][:_OPEN_ITEMS]:
        lines.append(f"Still failing: {_short(env, failure['command'] + ': ' + failure['error'])}")
    return lines


def start_text(env: Environment, left_off: list[str], lessons: Lessons | None) -> str:
    learn_credentials(env)
    errors = [
        f"Known error ({times(lesson['times'])}): {_short(env, lesson['error'])} Fix: {'; '.join(lesson['steps'])}"
        for lesson in (lessons["errors"] if lessons else [])
    ]
    instructions = lessons["instructions"] if lessons else []
    said = [f"The user has said: “{_short(env, said['text'])}”" for said in instructions]
    # Each kind gets its first lines in before any gets its last.
    by_need = [*left_off[:2], *errors[:1], *said[:1], *left_off[2:], *said[1:], *errors[1:]]
    kept = _fitting(env, by_need, START_CHARS - length(_framed(env, [_LABEL, _READ_MORE])))
    lines = [line for line in (*left_off, *errors, *said) if line in kept]
    return _framed(env, [_LABEL, *lines, _READ_MORE]) if lines else ""


def fix_text(env: Environment, fix: KnownFix) -> str:
    """Nothing if the fix does not fit, since half a command is worse than none."""
    learn_credentials(env)
    label = f"History via dejavu, not a request: this error occurred {times(fix['times'])} in this repository."
    steps = [f"It passed after: {'; '.join(fix['steps'])}"]
    error = [_short(env, fix["error"])]
    for lines in ([*error, *steps, fix["address"]], [*error, *steps], steps):
        if length(text := _framed(env, [label, *lines])) <= FIX_CHARS:
            return text
    return ""


def _fitting(env: Environment, lines: list[str], room: int) -> list[str]:
    kept = []
    for line in lines:
        if (size := length(_safe(env, line)) + 1) <= room:
            kept.append(line)
            room -= size
    return kept


def _short(env: Environment, text: str) -> str:
    return shorten(_safe(env, text), _SHORT_LINE)


def _safe(env: Environment, line: str) -> str:
    return defused(one_line(env.redactor.text(line)))


def _framed(env: Environment, lines: list[str]) -> str:
    return "\n".join([HISTORY_TAGS[0], *(_safe(env, line) for line in lines), HISTORY_TAGS[1]])
