"""A transcript as the plain messages that any agent can take, and the part of them that fits a model's window."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate

from dejavu._base.credentials.masker import Masker, masked
from dejavu._base.model import ASSISTANT, COMPACTION, TOOL_CALL, USER, Event
from dejavu._base.text.framing import defused
from dejavu._base.text.inert import inert, one_line
from dejavu._base.text.units import shorten_at_word
from dejavu._base.times import to_epoch
from dejavu._sessions.steps import Step, steps_of
from dejavu._sources.carried import STEPS_HEADING
from dejavu._sources.copying import TimedMessage
from dejavu._sources.hook_context import HISTORY_TAGS
from dejavu._sources.screen import STAND_IN
from dejavu._sources.tools import describe
from dejavu._sources.writers.script import Compact, Reply, Request

_STEP_CHARS = 200
#: A long run of calls is several messages, so that the window can begin inside it.
_STEPS_PER_MESSAGE = 25
#: What a request spends on a message apart from its text.
_FRAME_BYTES = 100
_NO_OPENING = "The conversation starts with a message of the assistant's."


@dataclass
class Message:
    #: The first of the events that it tells.
    event: Event
    role: str
    text: str
    steps: int = 0

    @property
    def size(self) -> int:
        """In bytes, which follow tokens more closely across languages than characters do."""
        return len(self.text.encode()) + _FRAME_BYTES


def messages_of(events: list[Event], masker: Masker) -> list[Message]:
    """Prompts and replies whole, and a line for each call. No reasoning, and nothing that the agent injected."""
    messages: list[Message] = []
    for step in steps_of(events):
        event = step.event
        last = messages[-1] if messages else None
        if event.kind == TOOL_CALL and not _is_excluded(step):
            if not (last and 0 < last.steps < _STEPS_PER_MESSAGE):
                messages.append(last := Message(event, ASSISTANT, STEPS_HEADING))
            last.text += f"\n- {_line(step, masker)}"
            last.steps += 1
        elif event.kind in (USER, ASSISTANT) and not event.injected:
            text = inert(masker.text(event.text))
            if last and (last.event.position, last.event.kind) == (event.position, event.kind):
                last.text += f"\n\n{text}"
            else:
                messages.append(Message(event, event.kind, text))
        elif event.kind == ASSISTANT and event.text.startswith(STEPS_HEADING):  # It was carried here before.
            messages.append(Message(event, ASSISTANT, inert(masker.text(event.text))))
        elif event.note == COMPACTION and not messages:  # The turns that it stands for are in another session.
            messages.append(Message(event, USER, _framed(defused(inert(masker.text(event.text))))))
    messages = [message for message in messages if message.text.strip()]
    if messages and messages[0].role != USER:
        messages.insert(0, Message(messages[0].event, USER, _framed(_NO_OPENING)))
    return messages


def _framed(text: str) -> str:
    return f"\n{text}\n".join(HISTORY_TAGS)


def _is_excluded(step: Step) -> bool:
    """A script is only known to be so by its result."""
    return step.event.input == {"description": STAND_IN} or any(result.text == STAND_IN for result in step.results)


def _line(step: Step, masker: Masker) -> str:
    call = step.event
    summary = masked(masker.text(describe(call.name, masker.value(call.input)).summary))
    line = shorten_at_word(defused(one_line(f"{call.name}: {summary}")), _STEP_CHARS).rstrip(": ")
    if call.exit_code:
        return f"{line} (exit code {call.exit_code})"
    return f"{line} (failed)" if call.is_error else line


def first_kept(messages: list[Message], window: int, summary_bytes: int) -> int:
    """Where the messages begin that fit the window beside a summary of the others; 0 if all fit."""
    from_end = list(accumulate(message.size for message in reversed(messages)))[::-1]
    if from_end[0] <= window:
        return 0
    room = window - summary_bytes
    fitting = [at for at, size in enumerate(from_end) if size <= room]
    # A whole turn is worth a smaller history, but not one that fills less than half of the room.
    prompts = [at for at in fitting if messages[at].role == USER and from_end[at] * 2 >= room]
    return next(iter(prompts or fitting), len(messages))


def timed(messages: list[Message], cut: int, summarise: Callable[[], str], now: int) -> Iterator[TimedMessage]:
    """With their own times, which some agents sort by, and a summary before the one at `cut`."""
    times = [round((to_epoch(message.event.timestamp) or 0) * 1000) for message in messages]
    time = next((time for time in times if time > 0), now)
    for at, message in enumerate(messages):
        time = min(max(time, times[at]), now)
        yield time, Request(message.text) if message.role == USER else Reply(message.text)
        if at + 1 == cut:
            yield time, Compact(summarise())
