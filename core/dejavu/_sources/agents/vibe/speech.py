"""What both of Vibe's formats share. A session that is resumed or forked is copied as bare texts."""

from __future__ import annotations

import re

from dejavu._base.model import USER
from dejavu._sources.content import between, fields_of, is_injected, items_of, say_summary
from dejavu._sources.questions import say_answers
from dejavu._sources.sink import Sink

CONTINUATION = "You are continuing a trajectory after a context compaction."
_ADDED = (
    CONTINUATION, "Runtime notification:\n", "Manual `!` command result", "<skill_content", "<loop_instructions>",
    "<vibe_warning>", "<vibe_stop_event>", "<user_cancellation>",
)  # fmt: skip
_SKILL_LOADED = re.compile(r"Skill '[^'\n]{1,100}' is already loaded earlier in this conversation")
_ATTACHED = re.compile(r"\n\n(?=file://\S{1,2000}\n```)")


def is_added(text: str) -> bool:
    return text.startswith(_ADDED) or is_injected(text) or bool(_SKILL_LOADED.match(text))


def say_user_text(sink: Sink, text: str, injected: bool) -> None:
    if text.startswith((CONTINUATION, "</previous_user_messages>")) and "<compaction_summary>" in text:
        say_summary(sink, between(text, "<compaction_summary>", "</compaction_summary>").strip())
    elif injected or is_added(text):
        sink.say(USER, text, injected=True)
    else:
        typed, *attached = _ATTACHED.split(text, maxsplit=1)
        sink.aside(USER, "".join(attached))
        sink.say(USER, typed)


def say_listed_answers(sink: Sink, listed: object) -> None:
    say_answers(sink, (fields_of(it).get("answer") for it in items_of(listed)))
