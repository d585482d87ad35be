"""A session's numbered prompts and replies, if possible without parsing it again.

The sessions that rank best are the longest, and nearly all of their bytes are tool output. So the first reading leaves
an outline: each event's number, and where its text lies in the index.
"""

from __future__ import annotations

import stringzilla as sz

from dejavu._base.errors import DejavuError
from dejavu._base.model import ASSISTANT, USER, Event
from dejavu._index.blocks import DIALOGUE
from dejavu._index.derived import Derived
from dejavu._sessions import transcript
from dejavu._sessions.window import view_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.environment import Environment
    from dejavu._base.model import Session
    from dejavu._index.view import IndexView
    from dejavu._sessions.results import View

    #: Indexed messages by position and role.
    Messages = dict[tuple[int, str | None], str]

_OUTLINE = "outline"
_OUTLINES_KEPT = 500
#: The one stand-in for an attachment that says nothing of the user's.
_IMAGE = "[image]"


class Dialogue:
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


def read_dialogue(env: Environment, session: Session) -> Dialogue:
    """From the store itself, with every kind of event."""
    loaded = transcript.load_transcript(session)
    ended = next((event.timestamp for event in reversed(loaded.events) if event.timestamp), "")
    return Dialogue(loaded.session, loaded.events, view_json(env, loaded)["counts"], ended)


class Dialogues:
    """For use in a question to the index, which may be asked twice: each version of a session is read once."""

    def __init__(self, env: Environment, use_outlines: bool) -> None:
        self._env = env
        self._use_outlines = use_outlines
        self._known: dict[tuple[str, int], Dialogue | DejavuError] = {}

    def attempt(self, view: IndexView | None, session: Session) -> Dialogue | DejavuError:
        key = (session.locator, session.stamp)
        if key not in self._known:
            try:
                outlined = view and self._use_outlines and _outlined(view, session)
                self._known[key] = outlined or read_dialogue(self._env, session)
            except DejavuError as error:
                self._known[key] = error
        return self._known[key]


def _outlined(view: IndexView, session: Session) -> Dialogue:
    messages: Messages = {}
    checksum = 0
    for block in view.blocks(DIALOGUE, session):
        checksum = sz.hash(b"\0".join(block.texts), checksum)
        texts = [text.decode("utf-8", "replace") for text in block.texts]
        messages.update(zip(zip(block.positions, block.tags, strict=True), texts, strict=True))
    with Derived(view.env) as cache:
        outline = cache.get(_OUTLINE, session)
        if outline and outline[0] == checksum:
            return Dialogue(session, [_event(entry, messages) for entry in outline[1]], *outline[2:])
        dialogue = read_dialogue(view.env, session)
        said = (event for event in dialogue.events if event.kind in (USER, ASSISTANT) and not event.injected)
        entries = [_entry(event, messages) for event in said]
        if None not in entries:
            cache.put([(_OUTLINE, session, (checksum, entries, dialogue.counts, dialogue.ended))])
            cache.keep_newest(_OUTLINE, _OUTLINES_KEPT)
        return dialogue


def _entry(event: Event, messages: Messages) -> tuple[Any, ...] | None:
    """None if the index lacks some of the event's text."""
    message = messages.get((event.position, event.kind), "")
    spans: list[tuple[int, int] | None] = []
    for piece in [event.text] if event.text in message else event.text.split("\n"):
        start = message.find(piece)
        if start < 0 and piece != _IMAGE:
            return None
        spans.append(None if start < 0 else (start, start + len(piece)))
    whole = event.text == message
    return event.index, event.kind, event.position, event.timestamp, event.ref, event.note, None if whole else spans


def _event(entry: tuple[Any, ...], messages: Messages) -> Event:
    index, kind, position, timestamp, ref, note, spans = entry
    text = messages.get((position, kind), "")
    if spans:
        text = "\n".join([text[span[0] : span[1]] if span else _IMAGE for span in spans])
    event = Event(kind, text, position, timestamp, ref)
    event.index = index
    event.note = note
    return event
