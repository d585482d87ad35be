"""An export as Markdown. Whatever a viewer would run, fetch or let spill over is fenced."""

from __future__ import annotations

import re

from markdown_it import MarkdownIt

from dejavu._base.model import THINKING, Json
from dejavu._base.text.inert import inert
from dejavu._features.export.document import facts_of, time_of
from dejavu._features.export.results import ExportDocument
from dejavu._features.export.steps import ExportStep, turns_of

_PARSER = MarkdownIt("commonmark").enable("table")
_ACTIVE = ("html_block", "html_inline", "image")
_END = "\n\n***"


def as_markdown(document: ExportDocument) -> str:
    facts = "\n".join(f"- {name}: {_escaped(value)}" for name, value in facts_of(document))
    sections = [f"# {_escaped(document['title'])}", facts]
    for turn in turns_of(document):
        first = turn.steps[0].event
        if turn.speaker:
            heading = (turn.speaker, f"#{first['index']}", time_of(first.get("timestamp", "")))
            sections.append("## " + _escaped(" · ".join(filter(None, heading))))
        sections += map(_step, turn.steps)
    return "\n\n".join(sections)


def _step(step: ExportStep) -> str:
    event = step.event
    if step.is_tool:
        summary, text, language = step.call()
        title = f"**{_escaped(step.name)}**" + (f" {_escaped(summary)}" if language == "diff" else "")
        outputs = [_fenced(inert(result["output"]), "text") for result in step.results if result["output"].strip()]
        parts = [title + (f" ({step.failure})" if step.failure else ""), text and _fenced(text, language), *outputs]
        return "\n\n".join(filter(None, parts))
    text = inert(event["text"])
    if event.get("injected") or event["kind"] == THINKING:
        return f"*{'Reasoning' if event['kind'] == THINKING else 'Injected text'}*\n\n{_fenced(text, 'text')}"
    return text.strip("\n") if _is_harmless(text) else _fenced(text, "text")


def _is_harmless(text: str) -> bool:
    """Whether it holds no HTML, image or link definition, and leaves no fence open."""
    if not any(mark in text for mark in ("<", "![", "]:", "```", "~~~")):
        return True
    found: Json = {}
    tokens = _PARSER.parse(text + _END, found)
    kinds = {part.type for token in tokens for part in (token, *(token.children or ()))}
    return kinds.isdisjoint(_ACTIVE) and tokens[-1].type == "hr" and not found.get("references")


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{language}\n{text.strip(chr(10))}\n{fence}"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*\[\]<&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
