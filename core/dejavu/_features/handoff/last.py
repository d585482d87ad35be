"""`last`: a session's card and its closing turns."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import THINKING, USER, Event
from dejavu._base.text.units import length
from dejavu._features.handoff.outline import Outlines
from dejavu._features.handoff.work_state import work_state_of
from dejavu._sessions.cards import card
from dejavu._sessions.locate import with_details
from dejavu._sessions.transcript import Transcript
from dejavu._sessions.window import TOOL_KINDS, Caps, warn_of_damage, window_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.handoff.choice import Choice, SessionRequest
    from dejavu._features.handoff.results import LastResult
    from dejavu._sessions.results import Card

LISTED = 5
TURNS = 12
BUDGET_CHARS = 8000
MAX_CHARS = 1500
TOOL_CHARS = 400


class Tail:
    """How much of a session's end is wanted."""

    def __init__(
        self,
        turns: int = TURNS,
        budget_chars: int = BUDGET_CHARS,
        max_chars: int = MAX_CHARS,
        tool_chars: int = TOOL_CHARS,
        tools: bool = False,
    ) -> None:
        self.turns = turns
        self.budget_chars = budget_chars
        self.tools = tools
        self.caps = Caps(min(max_chars, budget_chars), min(tool_chars, budget_chars))

    def of(self, events: list[Event]) -> list[Event]:
        taken: list[Event] = []
        left = self.budget_chars
        for event in reversed(events):
            if event.kind != THINKING and not event.injected and (self.tools or event.kind not in TOOL_KINDS):
                left -= min(length(event.body), self.caps.of(event) or 0)
                if left < 0 or len(taken) == self.turns:
                    break
                taken.append(event)
        return taken[::-1]


def list_last(env: Environment, request: SessionRequest, limit: int = LISTED) -> LastResult:
    choice = request.choose(limit)
    return _result(choice, [card(env, with_details(session), day) for session, day in choice.candidates[:limit]])


def last(env: Environment, request: SessionRequest, tail: Tail) -> LastResult:
    outlines = Outlines(with_tools=tail.tools)
    choice = request.choose(prepare=outlines.attempt)
    if not choice.candidates:
        return _result(choice, [])
    session, day = choice.candidates[0]
    outline = outlines.attempt(None, session)
    if isinstance(outline, DejavuError):
        raise outline
    warn_of_damage(env, Transcript(outline.session, []))
    result = _result(choice, [card(env, session if session.row else outline.session, outline.ended or day)])
    if last_request := _last_request(outline.events):
        result["sessions"][0]["lastRequest"] = env.redactor.of(outline.session).text(last_request)
    events = tail.of(outline.events)
    view = outline.view(env)
    view["events"], view["window"] = window_json(env, outline.session, events, tail.caps)
    result["standing"] = work_state_of(env, session, request.filters.use_index)
    result["tail"] = view
    result["tailStart"] = events[0].index if events else 0
    return result


def _last_request(events: list[Event]) -> str:
    return next((event.text.strip() for event in reversed(events) if event.kind == USER and event.is_speech), "")


def _result(choice: Choice, cards: list[Card]) -> LastResult:
    result: LastResult = {
        "sessions": cards,  # type: ignore[typeddict-item]
        "total": choice.total,
        "excludedCount": choice.excluded,
        "skippedStores": choice.skipped,
    }
    if choice.text_match:
        result["textMatch"] = choice.text_match
    return result
