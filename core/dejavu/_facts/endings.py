"""Whether a session's last turn was cut off, or left the user something to decide."""

from __future__ import annotations

import re
from typing import Literal

from dejavu._base.model import ASSISTANT, THINKING, TOOL_CALL, TOOL_RESULT, USER, Event
from dejavu._facts import prose
from dejavu._facts.rows import EndingRow
from dejavu._sessions.transcript import Transcript
from dejavu._sources.replies import is_plan_tool
from dejavu._sources.stops import is_interruption, question_in

#: A question that matters closes the reply, but for its options or a line of advice.
_CLOSING_CHARS = 600
_LINES_AFTER = 1
_SENTENCE_GAP = re.compile(r"(?<=[.!?:]) +| [—–] ")
_MARKUP = re.compile(r"[*_`>#]")
#: As in `model?`, a question mark in code asks nothing.
_CODE = re.compile(r"`[^`\n]*`")
_OPTION = re.compile(r"(?:[-•]|\(?\w[.)]) ")
#: Finished work closes with an offer of more, or with a courtesy.
_OFFER = re.compile(
    r"\b(?:want|like|need) (?:me|us) to\b|\b(?:shall|should|can) (?:i|we)\b|^(?:do you )?want\b|^would you like\b"
    r"|^ready\b|\banything else\b|\bsomething else\b|\bnext\?|\bmakes? sense\b|\bhelp\b|\bwork on\b"
    r"|\bwhat(?:['’]s| is) next\b|\bwhat (?:would|do) you (?:like|want|need)\b"
    r"|\beverything looks? (?:good|right|correct|ok)",
    re.I,
)
#: Unless the work that was asked for has yet to begin, or turns on a choice.
_BLOCKS = re.compile(r"^(?:which|how (?:should|do|would))\b|\b(?:proceed|go ahead)\b", re.I)


def ending_rows(loaded: Transcript) -> list[EndingRow]:
    """There is none for a session that ends on a reply which asks nothing."""
    shown = [it for it in loaded.events if it.kind != THINKING and (not it.injected or is_interruption(it))]
    while shown and shown[-1].kind == USER and not shown[-1].injected and prose.thanks(shown[-1].text):
        shown.pop()
    if not shown:
        return []
    last = shown[-1]
    step = next((it for it in reversed(shown[-3:]) if it.kind in (TOOL_CALL, TOOL_RESULT)), None)
    has_spoken = last.kind in (USER, ASSISTANT) and not last.injected
    if step and is_plan_tool(step.name) and not (has_spoken and (last.kind == USER or step.kind == TOOL_RESULT)):
        # A plan that is carried out in a fresh session is stored as refused and interrupted.
        return [] if step.kind == TOOL_RESULT else [_row("question", step, "Is the plan approved?")]
    if last.kind == TOOL_CALL and (question := question_in(last)) is not None:
        return [_row("question", last, question)]
    was_stopped = loaded.stopped_at is not None and loaded.stopped_at > loaded.all_events[-1].position
    if has_spoken and last.kind == ASSISTANT and not was_stopped:
        question = _open_question(last.text)
        return [_row("question", last, question)] if question else []
    return [_row("interrupted", last, "")]


def _row(kind: Literal["question", "interrupted"], event: Event, text: str) -> EndingRow:
    return {"kind": kind, "event": event.index, "text": prose.short_line(text)}


def _plain(line: str) -> str:
    return _MARKUP.sub("", _CODE.sub(lambda code: code[0].replace("?", ""), line[-_CLOSING_CHARS:])).strip()


def _open_question(reply: str) -> str:
    closing = reply.rpartition("```")[2].strip().split("\n")
    size = after = 0
    for line in filter(None, map(_plain, reversed(closing))):
        questions = [it for it in _SENTENCE_GAP.split(line) if it.endswith(("?", "？"))]
        if questions:
            return next((it for it in questions if _BLOCKS.search(it) or not _OFFER.search(it)), "")
        size += len(line)
        after += not _OPTION.match(line)
        if size > _CLOSING_CHARS or after > _LINES_AFTER:
            break
    return ""
