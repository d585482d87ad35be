"""A session's numbered prompts and replies, if possible without parsing it again.

The sessions that rank best are the longest, and nearly all of their bytes are tool output. So the numbers come from the
facts, and the texts from the index.
"""

from __future__ import annotations

import marshal

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Event, Session
from dejavu._facts.keys import key_of
from dejavu._facts.queries import query_facts
from dejavu._index.blocks import DIALOGUE
from dejavu._index.view import IndexView
from dejavu._sessions import transcript
from dejavu._sessions.window import view_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sessions.results import View


class Outline:
    def __init__(self, session: Session, events: list[Event], counts: dict[str, int], ended: str) -> None:
        self.session = session
        #: At least what the user and the agent said on the active branch.
        self.events = events
        #: Of all events, and when the last of them happened.
        self.counts = counts
        self.ended = ended

    def view(self, env: Environment) -> View:
        """Still without events."""
        return {**view_json(env, transcript.Transcript(self.session, [])), "counts": self.counts}


class Outlines:
    """For use in a question to the index, which may be asked twice: each version of a session is read once."""

    def __init__(self, with_tools: bool = False) -> None:
        self._with_tools = with_tools
        self._known: dict[tuple[str, int], Outline | DejavuError] = {}

    def attempt(self, view: IndexView | None, session: Session) -> Outline | DejavuError:
        key = (session.locator, session.stamp)
        if key not in self._known:
            try:
                outline = _from_facts(view, session) if view and view.is_lasting and not self._with_tools else None
                self._known[key] = outline or _read(session)
            except DejavuError as error:
                self._known[key] = error
        return self._known[key]


def _read(session: Session) -> Outline:
    """From the store itself, with every kind of event."""
    loaded = transcript.load_transcript(session)
    ended = next((event.timestamp for event in reversed(loaded.events) if event.timestamp), "")
    return Outline(loaded.session, loaded.events, loaded.counts(), ended)


def _from_facts(view: IndexView, session: Session) -> Outline | None:
    """None if the index lacks some of the text, as when the session grew between the two readings."""
    rows, summary = query_facts(
        view.env, [session], lambda facts: (facts.of(session).rows["messages"], facts.of(session).summary)
    )
    indexed: dict[tuple[int, str | None], bytes] = {}
    for block in view.blocks(DIALOGUE, session):
        indexed.update(zip(zip(block.positions, block.tags, strict=True), block.texts, strict=True))
    events = []
    for row in (row for row in rows if row["event"] >= 0):
        text = row["text"] or indexed.get((row["position"], row["role"]), b"").decode("utf-8", "replace")
        event = Event(row["role"], text, row["position"], row["time"], marshal.loads(row["ref"]))
        if key_of(event) != row["key"]:
            return None
        event.index = row["event"]
        event.note = row["note"]
        events.append(event)
    return Outline(session, events, marshal.loads(summary["counts"]), summary["last_time"])
