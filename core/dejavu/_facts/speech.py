"""The rows of what was said in a session."""

from __future__ import annotations

import marshal
from collections import Counter
from itertools import pairwise

from dejavu._base.model import ASSISTANT, TOOL_CALL, USER, Event
from dejavu._base.text.units import shorten
from dejavu._base.times import to_epoch
from dejavu._facts import prose
from dejavu._facts.keys import key_of
from dejavu._facts.rows import MessageRow, PromptRow, QuoteRow, SummaryRow
from dejavu._sessions.transcript import Transcript
from dejavu._sources.content import IMAGE

_PROMPT_CHARS = 300
_CORRECTION_CHARS = 1200
_OUTCOME_CHARS = 200
_QUOTE_CHARS = 2000
_SUMMARY_CHARS = 320
#: A longer gap between two events is a pause.
_PAUSE_SECONDS = 600


def message_rows(events: list[Event]) -> list[MessageRow]:
    said = [event for event in events if event.kind in (USER, ASSISTANT) and not event.injected]
    blocks = Counter((event.position, event.kind) for event in said if event.is_speech)
    rows: list[MessageRow] = []
    previous = None
    for event in said:
        record = (event.position, event.kind)
        is_as_indexed = event.is_speech and blocks[record] == 1 and IMAGE not in event.text
        rows.append(
            {
                "event": event.index,
                "position": event.position,
                "time": event.timestamp,
                "key": key_of(event),
                "role": event.kind,
                "begins": event.is_speech and record != previous,
                "note": event.note,
                "ref": marshal.dumps(event.ref),
                "text": None if is_as_indexed else event.text,
            }
        )
        previous = record if event.is_speech else previous
    return rows


def prompt_rows(events: list[Event]) -> list[PromptRow]:
    """With their texts still whole. The blocks of one message are one prompt."""
    firsts: dict[int, int] = {}
    for event in events:
        if event.kind == USER and event.is_speech:
            firsts.setdefault(event.position, event.index)
    rows: list[PromptRow] = []
    for start, end in pairwise([*firsts.values(), len(events)]):
        turn = events[start:end]
        said = [event for event in turn if event.is_speech]
        text = "\n".join(event.text.strip() for event in said if event.kind == USER)
        rows.append(
            {
                "event": start,
                "position": turn[0].position,
                "time": turn[0].timestamp,
                "ended": max((event.timestamp for event in turn if not event.injected), default=""),
                "text": text,
                "calls": sum(event.kind == TOOL_CALL for event in turn),
                "outcome": prose.summary(said[-1].text, _OUTCOME_CHARS) if said[-1].kind == ASSISTANT else "",
                "assents": prose.assents(text),
                "corrects": start > 0 and prose.corrects(text),
            }
        )
    return rows


def shortened(prompts: list[PromptRow]) -> list[PromptRow]:
    return [
        {**prompt, "text": shorten(prompt["text"], _CORRECTION_CHARS if prompt["corrects"] else _PROMPT_CHARS)}
        for prompt in prompts
    ]


def quote_rows(events: list[Event], prompts: list[PromptRow]) -> list[QuoteRow]:
    """The first prompt that asks for something, and the last reply."""
    rows: list[QuoteRow] = []
    if goal := min(prompts, key=lambda prompt: prompt["assents"], default=None):
        rows.append({"kind": "goal", "event": goal["event"], "text": goal["text"], "summary": ""})
    if reply := next((event for event in reversed(events) if event.kind == ASSISTANT and event.is_speech), None):
        rows.append({"kind": "lastReply", "event": reply.index, "text": reply.text.strip(), "summary": ""})
    for row in rows:
        row["summary"] = prose.summary(row["text"], _SUMMARY_CHARS)
        row["text"] = shorten(row["text"], _QUOTE_CHARS)
    return rows


def summary_row(loaded: Transcript, quotes: list[QuoteRow], todos_event: int) -> SummaryRow:
    times = [event.timestamp for event in loaded.events if event.timestamp]
    gaps = (later - earlier for earlier, later in pairwise(sorted(filter(None, map(to_epoch, set(times))))))
    replied = next((quote["event"] for quote in quotes if quote["kind"] == "lastReply"), -1)
    prompts = (event.text for event in loaded.all_events if event.kind == USER and event.is_speech)
    return {
        "started": min(times, default=""),
        "ended": max(times, default=""),
        "last_time": times[-1] if times else "",
        "active_seconds": round(sum(gap for gap in gaps if gap <= _PAUSE_SECONDS)),
        "calls_after_reply": sum(event.kind == TOOL_CALL for event in loaded.events[replied + 1 :]),
        "todos_event": todos_event,
        "first_prompt": prose.short_line(next(prompts, "")),
        "counts": marshal.dumps(loaded.counts()),
    }
