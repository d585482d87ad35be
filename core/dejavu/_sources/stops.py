"""The marks that agents leave where a turn stopped before its end."""

from __future__ import annotations

from dejavu._base.model import Event
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.questions import is_question_tool

_INTERRUPTIONS = ("[Request interrupted by user", "The operation was aborted")


def is_interruption(event: Event) -> bool:
    return event.injected and event.text.lstrip().startswith(_INTERRUPTIONS)


def question_in(call: Event) -> str | None:
    """What a call asks the user; None if it is no such call."""
    if not is_question_tool(call.name):
        return None
    fields = fields_of(parsed_if_json(call.input))
    first = next(iter(items_of(fields.get("questions"))), fields)
    return text_of(fields_of(first).get("question"))
