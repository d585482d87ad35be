"""What led to a call, and what the agent said of it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import attrgetter, itemgetter
from typing import NamedTuple

from dejavu._base.model import USER, Session
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import shorten
from dejavu._facts.queries import Facts, query_facts
from dejavu._facts.requests import request_behind, rewound_request
from dejavu._facts.rows import PromptRow, Rows
from dejavu._features.blame.replies import SAID_CHARS, Replies
from dejavu._features.blame.results import AuthorCard, Moment
from dejavu._features.blame.writes import Call
from dejavu._index.blocks import DIALOGUE
from dejavu._index.view import IndexView
from dejavu._sessions.cards import card
from dejavu._sources.requests import request_in

_MOST_ANCESTORS = 8
_POSITION = attrgetter("position")


class _Message(NamedTuple):
    position: int
    is_prompt: bool
    text: str


class _Dialogue:
    """A session's messages, in order."""

    def __init__(self, messages: list[_Message]) -> None:
        self._messages = messages
        self._starts = [at for at, message in enumerate(messages) if message.is_prompt]
        self.prompts = [messages[at] for at in self._starts]
        self._replies: dict[int, Replies] = {}

    def whole(self, prompt: PromptRow) -> str:
        """A row has only the start of its text, which may be all wrapper."""
        at = bisect_left(self.prompts, prompt["position"], key=_POSITION)
        return next((it.text for it in self.prompts[at : at + 1] if it.position == prompt["position"]), prompt["text"])

    def reply_about(self, code: str, position: int) -> str:
        at = bisect_right(self._messages, position, key=_POSITION)
        turn = bisect_left(self._starts, at)
        first = self._starts[turn - 1] + 1 if turn else 0
        if turn not in self._replies:
            last = self._starts[turn] if turn < len(self._starts) else len(self._messages)
            self._replies[turn] = Replies([message.text for message in self._messages[first:last]])
        return self._replies[turn].about(code, at - first)


class Moments:
    def __init__(self, view: IndexView) -> None:
        self._view = view
        self._dialogues: dict[tuple[int, bool], _Dialogue] = {}
        self._rows: dict[int, Rows | None] = {}
        self._quotes: dict[tuple[int, str], str] = {}
        self._owners: dict[int, Session] = {}
        self._cards: dict[int, AuthorCard] = {}

    def owner(self, session: Session) -> Session:
        """The session that the user had: for a subagent, the one that started it."""
        if session.row not in self._owners:
            owner = session
            for _ in range(_MOST_ANCESTORS):
                kin = self._view.by_id(owner.parent) if owner.subagent and owner.parent else []
                owner = next((other for other in kin if other.source == owner.source and not other.part), owner)
            self._owners[session.row] = owner
        return self._owners[session.row]

    def card(self, session: Session) -> AuthorCard:
        if session.row not in self._cards:
            owner = self.owner(session)
            result: AuthorCard = {**card(self._view.env, owner)}  # type: ignore[typeddict-item]
            if owner is not session:
                result["subagentId"] = session.full_id
            self._cards[session.row] = result
        return self._cards[session.row]

    def of(self, call: Call, subject: Iterable[str]) -> Moment:
        """`subject` is the text that a reply should be about."""
        moment: Moment = {}
        if call.event >= 0:
            moment["event"] = call.event
        moment["address"] = call.session.name_at(call.event)
        if call.timestamp:
            moment["timestamp"] = call.timestamp
        asked, go_ahead = self._rewound_request(call) if call.event < 0 else self._request(call)
        if asked:
            moment["prompt"] = self._short(call, asked)
        if go_ahead:
            moment["earlierPrompt"] = moment["prompt"]
            moment["goAhead"] = self._short(call, go_ahead)
        if reply := self._dialogue(call.session, call.event < 0).reply_about(" ".join(subject), call.position):
            moment["reply"] = self._short(call, reply)
        return moment

    def _short(self, call: Call, text: str) -> str:
        """Remembered, since a long prompt is slow to mask and may stand behind thousands of calls."""
        key = (call.session.row, text)
        if key not in self._quotes:
            for session in (call.session, self.owner(call.session)):
                text = self._view.env.redactor.of(session).text(text)
            self._quotes[key] = shorten(one_line(request_in(text)), SAID_CHARS)
        return self._quotes[key]

    def _request(self, call: Call) -> tuple[str, str]:
        """The prompt that asked, and any later go-ahead. A subagent's own prompts are its parent's words."""
        owner = self.owner(call.session) if call.timestamp else call.session
        if not (rows := self._rows_of(owner)):
            return "", ""
        event = call.event if owner is call.session else _start_of(call, rows)
        if not (request := request_behind(rows, event)):
            return "", ""
        dialogue = self._dialogue(owner, False)
        return dialogue.whole(request.asked), dialogue.whole(request.go_ahead) if request.go_ahead else ""

    def _rewound_request(self, call: Call) -> tuple[str, str]:
        """The facts have no rows for the prompts of a branch that was left."""
        if self.owner(call.session) is not call.session and call.timestamp:
            return self._request(call)
        prompts = self._dialogue(call.session, True).prompts
        texts = [prompt.text for prompt in prompts[: bisect_right(prompts, call.position, key=_POSITION)]] or [""]
        asked = rewound_request(texts)
        return asked, "" if asked is texts[-1] else texts[-1]

    def _rows_of(self, session: Session) -> Rows | None:
        def question(facts: Facts) -> Rows | None:
            if not facts.has(session):
                return None
            rows = facts.of(session).rows
            for table in ("prompts", "edits", "commits", "subagents"):
                rows[table]  # A table is fetched when first asked for, which works only within the question.
            return rows

        if session.row not in self._rows:
            self._rows[session.row] = query_facts(self._view.env, [session], question, use_index=self._view.is_lasting)
        return self._rows[session.row]

    def _dialogue(self, session: Session, with_abandoned: bool) -> _Dialogue:
        key = (session.row, with_abandoned)
        if key not in self._dialogues:
            left_out = set() if with_abandoned else self._view.abandoned(session)
            messages = (
                _Message(position, block.tags[at] == USER, block.text(at))
                for block in self._view.blocks(DIALOGUE, session)
                for at, position in enumerate(block.positions)
                if position not in left_out
            )
            self._dialogues[key] = _Dialogue(sorted(messages))
        return self._dialogues[key]


def _start_of(call: Call, parent: Rows) -> int:
    """The parent's event that a subagent's call goes back to. The user may have spoken since it was started."""
    started = [row["event"] for row in parent["subagents"] if row["child"] == call.session.full_id]
    if len(started) == 1:
        return started[0]
    at = bisect_right(parent["prompts"], call.timestamp, key=itemgetter("time"))
    return parent["prompts"][at - 1]["event"] if at else -1
