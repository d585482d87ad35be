"""The calls with which an agent asks the user something. Their results are the user's words."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.model import IN_TOOL, USER
from dejavu._sources.content import joined_texts
from dejavu._sources.sink import Sink

#: These hold up the turn until the user answers, whatever their case and underscores.
_TOOLS = ("askuserquestion", "askuser", "requestuserinput", "question", "askfollowupquestion")


def is_question_tool(name: str) -> bool:
    return name.replace("_", "").lower() in _TOOLS


def say_answers(sink: Sink, answers: Iterable[object], block: int | None = None) -> None:
    """Each text among them, and in those that are lists, on a line of its own."""
    sink.say(USER, joined_texts(answers), block, note=IN_TOOL)


class OpenQuestions:
    """For an agent whose results do not name their tool. The answer may come in a later read, so keep `state`."""

    def __init__(self, state: Iterable[str]) -> None:
        self._call_ids = set(state)

    @property
    def state(self) -> list[str]:
        return sorted(self._call_ids)

    def note(self, call_id: str, name: str) -> None:
        """Takes any call."""
        if is_question_tool(name):
            self._call_ids.add(call_id)

    def close(self, call_id: str) -> bool:
        """Takes any result. Returns whether it is a question's."""
        was_open = call_id in self._call_ids
        self._call_ids.discard(call_id)
        return was_open
