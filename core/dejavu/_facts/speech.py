"""The rows of what was said in a session."""

from __future__ import annotations

import marshal
from collections import Counter
from itertools import pairwise, takewhile

from dejavu._base.model import ASSISTANT, IN_TOOL, TOOL_CALL, USER, Event
from dejavu._base.text.units import shorten
from dejavu._base.times import to_epoch
from dejavu._facts import prose
from dejavu._facts.keys import key_of
from dejavu._facts.requests import is_go_ahead
from dejavu._facts.rows import MessageRow, PromptRow, QuoteRow, SummaryRow
from dejavu._sessions.transcript import Transcript
from dejavu._sources.content import IMAGE
from dejavu._sources.replies import as_prose, proposes_plan
from dejavu._sources.requests import is_pasted, request_in, without_command, written_lines
from dejavu._sources.titles import says_nothing, tells_as_talk

_PROMPT_CHARS = 300
_CORRECTION_CHARS = 1200
_OUTCOME_CHARS = 240
_QUOTE_CHARS = 2000
_SUMMARY_CHARS = 320
_GIST_CHARS = 280
#: A request that comes later than this is other work than the first prompt's.
_PROMPTS_BEFORE_REQUEST = 3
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
                "outcome": _outcome(said[-1], turn, _OUTCOME_CHARS) if said[-1].kind == ASSISTANT else "",
                "assents": prose.assents(text),
                "corrects": start > 0 and prose.corrects(text),
                "goes_on": is_go_ahead(text[:_QUOTE_CHARS]) or prose.thanks(text),
                "is_answer": turn[0].note == IN_TOOL,
                "gist": "" if (gist := _gist(request_in(text), _GIST_CHARS)) == text else gist,
            }
        )
    return rows


def shortened(prompts: list[PromptRow]) -> list[PromptRow]:
    return [
        {**prompt, "text": shorten(prompt["text"], _CORRECTION_CHARS if prompt["corrects"] else _PROMPT_CHARS)}
        for prompt in prompts
    ]


def quote_rows(events: list[Event], prompts: list[PromptRow]) -> list[QuoteRow]:
    """The request, and the last reply."""
    rows: list[QuoteRow] = []
    if prompts:
        event, text = _request(prompts)
        summary = _gist(text, _SUMMARY_CHARS)
        rows.append({"kind": "goal", "event": event, "text": shorten(text, _QUOTE_CHARS), "summary": summary})
    if reply := _last_reply(events[: _end_of_work(prompts)]) or _last_reply(events):
        text = shorten(reply.text.strip(), _QUOTE_CHARS)
        answered = [prompt for prompt in prompts if prompt["event"] < reply.index]
        summary = _after_finding(_outcome(reply, events, _SUMMARY_CHARS), answered)
        rows.append({"kind": "lastReply", "event": reply.index, "text": text, "summary": summary})
    return rows


def _gist(request: str, cap: int) -> str:
    """A log that was pasted before the question is not what was asked."""
    written = "\n".join(written_lines(request[:_QUOTE_CHARS])) if is_pasted(request) else request
    return prose.summary(written or request, cap)


def _request(prompts: list[PromptRow]) -> tuple[int, str]:
    """The first prompt that asks for something. If that is a bare command or a chore, also the one that says more."""
    first, *later = [prompt for prompt in prompts if not prompt["assents"]] or prompts
    text = request_in(first["text"])
    if says_nothing(text):
        for prompt in later[:_PROMPTS_BEFORE_REQUEST]:
            if not prompt["corrects"] and not says_nothing(prompt["text"]):
                request = request_in(prompt["text"])
                if not first["calls"] and not without_command(text):
                    return prompt["event"], request
                return first["event"], f"{text}\n\nThen: {request}"
    return first["event"], text


def _end_of_work(prompts: list[PromptRow]) -> int | None:
    """The event at which the closing thanks begin, whose replies report nothing."""
    closing = list(takewhile(lambda prompt: not prompt["calls"] and prose.thanks(prompt["text"]), reversed(prompts)))
    return closing[-1]["event"] if closing else None


def _last_reply(events: list[Event]) -> Event | None:
    return next((event for event in reversed(events) if event.kind == ASSISTANT and event.is_speech), None)


def _outcome(reply: Event, around: list[Event], cap: int) -> str:
    if proposes_plan(reply, around):
        return prose.plan_summary(reply.text, cap)
    return prose.finding(as_prose(reply.text), cap)


def _after_finding(summary: str, prompts: list[PromptRow]) -> str:
    """The reply to a closing chore, such as "Pushed.", follows what was found before it."""
    if len(prompts) < 2 or tells_as_talk(summary) or not says_nothing(prompts[-1]["text"]):
        return summary
    found = prose.whole_sentences(prompts[-2]["outcome"], _OUTCOME_CHARS)
    is_finding = tells_as_talk(found) and not any(text.startswith(prose.PLAN_LABEL) for text in (found, summary))
    return f"{found} Then: {summary}" if is_finding else summary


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
