"""Codex's dialogue, which is stored in several forms and mixed with injected parts."""

from __future__ import annotations

from dejavu._base.model import ASSISTANT, IN_TOOL, USER
from dejavu._sources.agents.codex.imported import FOLDED, IMPORT_END, Imported
from dejavu._sources.agents.codex.wrappers import (
    IMAGE_TAGS,
    PLAN_START,
    is_sent_by_program,
    is_wrapper,
    split_plan,
    split_request,
)
from dejavu._sources.content import IMAGE, is_injected, text_of
from dejavu._sources.sink import Sink

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


#: The forms of a message: a response item, a legacy event, a completed item, a thread's goal.
ITEM = 1
EVENT = 2
COMPLETED = 4
GOAL = 8
_IMAGE_PARTS = ("input_image", "local_image", "image")
HEAD_CHARS = 160
_REMEMBERED = 4


class CodexDialogue:
    """Says each message once, in whichever form comes first."""

    def __init__(self, sink: Sink, state: Any = None) -> None:
        self._sink = sink
        #: The latest speaker, and the start of each of their latest messages with the forms seen of it.
        self._role: str = state[0] if state else ""
        self._recent: list[list[Any]] = state[1] if state else []
        #: The form in which the turn's plan has been said, while its other form may still come.
        self._plan_form: int = state[2] if state else 0
        #: The thread's objective, which is repeated at every change of its status.
        self.goal: str = state[3] if state else ""
        #: A script of this turn may set the goal, which is then not the user's words.
        self.script_sets_goal: bool = state[4] if state else False
        self._imported = Imported(sink)

    @property
    def state(self) -> Any:
        return self._role, self._recent, self._plan_form, self.goal, self.script_sets_goal

    def message(self, role: str, content: Any, form: int) -> bool:
        """Whether this is a new message that somebody sent."""
        if role != USER and (text := _only_text(content)):  # The commonest by far.
            if form == ITEM and PLAN_START in text and self._reply_with_plan(text):
                return True
            if self._is_repeat(role, text, form):
                return False
            if FOLDED in text:
                self._imported.unfold(role, text)
            elif text != IMPORT_END:
                self._sink.say(role, text)
            return True
        parts = self._spoken_parts(role, content, form)
        texts = [part for part in parts if part is not None]
        if not parts or self._is_repeat(role, "".join(texts), form):
            return False
        if role == USER:
            self._plan_form = 0
            self.script_sets_goal = False
            parts = [part and self._without_context(part) for part in parts]
            texts = [part for part in parts if part]
        shown = [IMAGE if part is None else part for part in parts if part != ""]
        if not texts:
            self._sink.attachment(role, "\n".join(shown) or "[context]")
        elif role == USER and is_injected(texts[0]):
            return False
        elif role == USER and texts[0].startswith(FOLDED):
            self._imported.unfold(role, "\n\n".join(texts))
        elif role == USER and is_sent_by_program(texts[0]):
            self._sink.say(role, " ".join(texts), injected=True)
        else:
            self._sink.say(role, " ".join(texts), shown="\n".join(shown) if len(shown) > 1 else "")
        return True

    def set_goal(self, objective: str) -> None:
        if objective and objective != self.goal:
            self.goal = objective
            if self.script_sets_goal:
                self.script_sets_goal = False
            elif not self._is_repeat(USER, objective, GOAL):
                self._sink.say(USER, objective, injected=is_sent_by_program(objective))

    def reply_in_call(self, text: str) -> None:
        """A message to the user that is a tool's argument. Codex may store it as a reply too."""
        if text.strip() and not self._is_repeat(ASSISTANT, text, ITEM):
            self._sink.say(ASSISTANT, text, note=IN_TOOL)

    def plan(self, text: str) -> None:
        """A plan as an item of its own. The reply's response item holds it too, and its event does not."""
        if self._is_new_plan(COMPLETED):
            self._sink.say(ASSISTANT, text.strip())

    def _reply_with_plan(self, text: str) -> bool:
        around, plan = split_plan(text)
        if not plan:
            return False
        # A scrub can change one form and not the other, so they are paired by their place.
        twin = next((entry for entry in self._recent if self._role == ASSISTANT and not entry[1] & ITEM), None)
        if twin:
            twin[1] |= ITEM
        is_new = not twin and bool(around.strip()) and not self._is_repeat(ASSISTANT, around, ITEM)
        texts = [around.strip()] if is_new else []
        if self._is_new_plan(ITEM):
            texts.append(plan)
        self._sink.say(ASSISTANT, "\n\n".join(texts))
        return True

    def _is_new_plan(self, form: int) -> bool:
        is_new = self._plan_form in (0, form)
        self._plan_form = form if is_new else 0
        return is_new

    def _spoken_parts(self, role: str, content: Any, form: int) -> list[str | None]:
        """Its texts, with None for each image."""
        parts: list[str | None] = []
        for part in [{"text": content}] if isinstance(content, str) else content or ():
            text = text_of(part.get("text"))
            if part.get("type") in _IMAGE_PARTS:
                parts.append(None)
            elif role == USER and form == ITEM and is_wrapper(text):
                if not text.startswith(IMAGE_TAGS):
                    self._sink.aside(role, text)
            elif text.strip():
                parts.append(text)
        return parts

    def _without_context(self, text: str) -> str:
        context, request = split_request(text)
        self._sink.aside(USER, context)
        return request

    def _is_repeat(self, role: str, text: str, form: int) -> bool:
        head = text[:HEAD_CHARS]
        if role != self._role:
            self._role = role
            self._recent = []
        for entry in self._recent:
            if not entry[1] & form and (head == entry[0] or start_alike(head, entry[0])):
                entry[1] |= form
                return True
        self._recent.append([head, form])
        del self._recent[:-_REMEMBERED]
        return False


def _only_text(content: Any) -> str:
    """The text of a message that holds nothing else; "" for any other."""
    if type(content) is list and len(content) == 1 and content[0].get("type") not in _IMAGE_PARTS:
        content = content[0].get("text")
    return content if type(content) is str and not content.isspace() else ""


def start_alike(one: str, other: str) -> bool:
    """Forms join a message's parts differently, and an event leaves out tags, such as citations, that end an item."""
    if one[:1] != other[:1] and one[:1].strip() and other[:1].strip():
        return False
    shorter, longer = sorted(("".join(one.split()), "".join(other.split())), key=len)
    were_cut = len(one) == len(other) == HEAD_CHARS
    return shorter == longer or longer.startswith(shorter if were_cut else shorter + "<")
