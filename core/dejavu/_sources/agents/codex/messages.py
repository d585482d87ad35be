"""Codex's dialogue, which is stored in up to three forms and mixed with injected parts."""

from __future__ import annotations

from dejavu._base.model import USER
from dejavu._sources.content import IMAGE, is_injected, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._sources.sink import Sink

#: The forms of a message: a response item, a legacy event, a completed item.
ITEM, EVENT, COMPLETED = 1, 2, 4
_IMAGE_PARTS = ("input_image", "local_image", "image")
_IMAGE_TAGS = ("<image name=", "<image>", "</image>")
_EDITOR_CONTEXT = ("# Context from my IDE setup", "# Files mentioned by the user")
_EDITOR_REQUEST = "## My request for Codex:"
HEAD_CHARS, _REMEMBERED = 160, 4


class CodexDialogue:
    """Says each message once, in whichever form comes first."""

    def __init__(self, sink: Sink, state: Any = None) -> None:
        self._sink = sink
        #: The latest speaker, and the start of each of their latest messages with the forms seen of it.
        self._role: str = state[0] if state else ""
        self._recent: list[list[Any]] = state[1] if state else []

    @property
    def state(self) -> Any:
        return self._role, self._recent

    def message(self, role: str, content: Any, form: int) -> bool:
        """Whether this is a new message that somebody said."""
        if role != USER and (text := _only_text(content)):  # The commonest by far, and never wrapped.
            if self._is_repeat(role, text, form):
                return False
            self._sink.say(role, text)
            return True
        texts, shown = [], []
        for part in [{"text": content}] if isinstance(content, str) else content or ():
            text = text_of(part.get("text"))
            if part.get("type") in _IMAGE_PARTS:
                shown.append(IMAGE)
            elif role == USER and form == ITEM and is_wrapper(text):
                if not text.startswith(_IMAGE_TAGS):
                    self._sink.aside(role, text)
            elif text.strip():
                texts.append(text)
                shown.append(text)
        if not shown or self._is_repeat(role, "".join(texts), form):
            return False
        if not texts:
            self._sink.attachment(role, "\n".join(shown))
            return True
        if role == USER and texts[0].lstrip().startswith(_EDITOR_CONTEXT) and _EDITOR_REQUEST in texts[0]:
            context, _, request = texts[0].partition(_EDITOR_REQUEST)
            self._sink.aside(role, context)
            texts[0] = shown[shown.index(texts[0])] = request.strip()
        if role == USER and is_injected(texts[0]):
            return False
        self._sink.say(role, " ".join(texts), shown="\n".join(shown) if len(shown) > 1 else "")
        return True

    def _is_repeat(self, role: str, text: str, form: int) -> bool:
        head = text[:HEAD_CHARS]
        if role != self._role:
            self._role, self._recent = role, []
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


def is_wrapper(text: str) -> bool:
    """Codex wraps what it injects in a snake_case tag. If a person typed one, the message's event still says it."""
    text = text.strip()
    if is_injected(text) or text.startswith(_IMAGE_TAGS):
        return True
    tag = text[1:64].partition(">")[0].partition(" ")[0]
    return text.startswith("<") and "_" in tag and tag != "pasted_content" and text.endswith(f"</{tag}>")
