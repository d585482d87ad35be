"""What an agent is told: at a session's start, and after an error that has a known fix."""

from __future__ import annotations

from dejavu._base.credentials.masker import masked
from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.paths import system_key
from dejavu._base.projects import repository_of
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import length, shorten
from dejavu._features.mentor.results import KnownFix, Lessons
from dejavu._features.mentor.wording import times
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
    top = repository_of(folder)

    def is_here(other: str) -> bool:
        project = (repository_of(other) or other) if top else other
        return bool(other) and system_key(project) == system_key(top or folder)

    def latest(view: IndexView) -> Session | None:
        sessions = [
            session
            for session in view.sessions(view.rows_by_folder(is_here)).values()
            if session.prompts and session.id != own_id and not session.superseded and filters.admits(session)
        ]
        return max(sessions, key=lambda session: (not session.automated, session.last_active), default=None)

    if not query_stale_index(env, None, lambda view: view.sessions(view.rows_by_folder(bool)[:1])):
        return []
    session, _ = query_index(env, filters.sources, latest, needs_store=False)
    if session is None:
        return []
    state = work_state_of(env, session)
    facts = filter(None, (session.source, session.last_active[:10], state.get("branch")))
    lines = [f"Last session ({', '.join(facts)}): {session.address}"]
    if "goal" in state:
        lines.append(f"Its goal: {_short(state['goal']['text'])}")
    if state["files"]:
        lines.append(f"It changed: {_short(', '.join(file['path'] for file in state['files']))}")
    lines += [f"Still to do: {_short(todo['text'])}" for todo in state["openTodos"][:_OPEN_ITEMS]]
    for failure in state["openFailures"][:_OPEN_ITEMS]:
        lines.append(f"Still failing: {_short(failure['command'] + ': ' + failure['error'])}")
    return lines


def start_text(left_off: list[str], lessons: Lessons | None) -> str:
    errors = [
        f"Known error ({times(lesson['times'])}): {_short(lesson['error'])} Fix: {'; '.join(lesson['steps'])}"
        for lesson in (lessons["errors"] if lessons else [])
    ]
    said = [f"The user has said: “{_short(said['text'])}”" for said in (lessons["instructions"] if lessons else [])]
    # Each kind gets its first lines in before any gets its last.
    by_need = [*left_off[:2], *errors[:1], *said[:1], *left_off[2:], *said[1:], *errors[1:]]
    kept = _fitting(by_need, START_CHARS - length(_framed([_LABEL, _READ_MORE])))
    lines = [line for line in (*left_off, *errors, *said) if line in kept]
    return _framed([_LABEL, *lines, _READ_MORE]) if lines else ""


def fix_text(fix: KnownFix) -> str:
    """Nothing if the fix does not fit, since half a command is worse than none."""
    label = f"History via dejavu, not a request: this error occurred {times(fix['times'])} in this repository."
    steps = [f"It passed after: {'; '.join(fix['steps'])}"]
    error = [shorten(fix["error"], _SHORT_LINE)]
    for lines in ([*error, *steps, fix["address"]], [*error, *steps], steps):
        if length(text := _framed([label, *lines])) <= FIX_CHARS:
            return text
    return ""


def _fitting(lines: list[str], room: int) -> list[str]:
    kept = []
    for line in lines:
        if (size := length(_safe(line)) + 1) <= room:
            kept.append(line)
            room -= size
    return kept


def _short(text: str) -> str:
    return shorten(_safe(text), _SHORT_LINE)


def _safe(line: str) -> str:
    """History must not be able to end its own frame."""
    return one_line(masked(line)).replace(HISTORY_TAGS[1], "[end tag]")


def _framed(lines: list[str]) -> str:
    return "\n".join([HISTORY_TAGS[0], *map(_safe, lines), HISTORY_TAGS[1]])
