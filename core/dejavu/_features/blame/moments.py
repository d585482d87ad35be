"""What led to a call, and what the agent said of it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from dejavu._base.model import USER, Session
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import shorten
from dejavu._features.blame.results import AuthorCard, Moment
from dejavu._features.blame.writes import Call
from dejavu._index.blocks import DIALOGUE
from dejavu._index.view import IndexView
from dejavu._sessions.cards import card

_SAID_CHARS = 400
#: A prompt with fewer words, such as "yes, do that", does not say what was wanted.
_TELLING_WORDS = 7
_PROMPTS_BACK = 4
_MOST_ANCESTORS = 8
_NAME = re.compile(r"\w{4,60}")


class _Message(NamedTuple):
    position: int
    timestamp: str
    is_prompt: bool
    text: str


class Moments:
    def __init__(self, view: IndexView) -> None:
        self._view = view
        self._dialogues: dict[tuple[int, bool], list[_Message]] = {}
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
        address = call.session.address or call.session.locator
        if call.event >= 0:
            moment["event"] = call.event
            address += f"#event-{call.event}"
        moment["address"] = address
        if call.timestamp:
            moment["timestamp"] = call.timestamp
        messages = self._dialogue(call.session, call.event < 0)
        at = bisect_right(messages, call.position, key=lambda message: message.position)
        prompts = self._prompts_before(call, messages[:at])
        if prompts:
            moment["prompt"] = self._short(call, prompts[0])
            telling = next((prompt for prompt in prompts if len(prompt.split()) >= _TELLING_WORDS), prompts[0])
            if telling is not prompts[0]:
                moment["earlierPrompt"] = self._short(call, telling)
        if reply := _reply(messages, at, set(_NAME.findall(" ".join(subject)))):
            moment["reply"] = self._short(call, reply)
        return moment

    def _short(self, call: Call, text: str) -> str:
        for session in (call.session, self.owner(call.session)):
            text = self._view.env.redactor.of(session).text(text)
        return shorten(one_line(text), _SAID_CHARS)

    def _prompts_before(self, call: Call, messages: list[_Message]) -> list[str]:
        """The user's last few, the latest first. A subagent's own prompts are its parent's words."""
        owner = self.owner(call.session)
        if owner is not call.session and call.timestamp:
            messages = [message for message in self._dialogue(owner, False) if message.timestamp <= call.timestamp]
        return [message.text for message in reversed(messages) if message.is_prompt][:_PROMPTS_BACK]

    def _dialogue(self, session: Session, with_abandoned: bool) -> list[_Message]:
        key = (session.row, with_abandoned)
        if key not in self._dialogues:
            left_out = set() if with_abandoned else self._view.abandoned(session)
            self._dialogues[key] = sorted(
                _Message(position, block.timestamps[at], block.tags[at] == USER, block.text(at))
                for block in self._view.blocks(DIALOGUE, session)
                for at, position in enumerate(block.positions)
                if position not in left_out
            )
        return self._dialogues[key]


def _reply(messages: list[_Message], at: int, names: set[str]) -> str:
    """Of the turn's paragraphs, the one that shares most names with the code. The words just before it get a start."""
    first = last = at
    while first and not messages[first - 1].is_prompt:
        first -= 1
    while last < len(messages) and not messages[last].is_prompt:
        last += 1
    best = (-1.0, "")
    for number in range(first, last):
        for paragraph in re.split(r"\n(?:\n|(?=[-*] |\d\. ))", messages[number].text):
            shared = names.intersection(_NAME.findall(paragraph, 0, _SAID_CHARS))
            # An ordinary word says less than `max_retries` or `parseURL`.
            score = sum(0.25 if name.isalpha() and name[1:].islower() else 1.0 for name in shared)
            score += 1.5 if number == at - 1 else 0.5 / (1 + abs(number - at))
            if score > best[0] and paragraph.strip():
                best = (score, paragraph)
    return best[1]
