"""An export as Markdown. Whatever a viewer would run, fetch or let spill over is fenced."""

from __future__ import annotations

from markdown_it import MarkdownIt

from dejavu._base.model import THINKING, USER, Json
from dejavu._base.text.escaping import escaped, fenced, heading, list_item, paragraph, strong
from dejavu._base.text.inert import inert, one_line
from dejavu._features.export.document import facts_of, time_of
from dejavu._features.export.results import ExportDocument
from dejavu._features.export.steps import ExportStep, turns_of

_PARSER = MarkdownIt("commonmark").enable("table")
_ACTIVE = ("html_block", "html_inline", "image")
_PLAIN = {"paragraph_open", "paragraph_close", "inline", "text", "softbreak"}
_END = "\n\n***"


def as_markdown(document: ExportDocument) -> str:
    facts = "\n".join(list_item(f"{name}: {value}") for name, value in facts_of(document))
    sections = [heading(1, document["title"]), facts]
    for turn in turns_of(document):
        first = turn.steps[0].event
        if turn.speaker:
            parts = (turn.speaker, f"#{first['index']}", time_of(first.get("timestamp", "")))
            sections.append(heading(2, " · ".join(filter(None, parts))))
        sections += map(_step, turn.steps)
    return "\n\n".join(sections)


def _step(step: ExportStep) -> str:
    event = step.event
    if step.is_tool:
        summary, text, language = step.call()
        title = strong(step.name) + (f" {escaped(summary)}" if language == "diff" else "")
        outputs = [fenced(inert(result["output"]), "text") for result in step.results if result["output"].strip()]
        parts = [title + (f" ({step.failure})" if step.failure else ""), text and fenced(text, language), *outputs]
        return "\n\n".join(filter(None, parts))
    text = inert(event["text"])
    if event.get("injected") or event["kind"] == THINKING:
        return f"*{'Reasoning' if event['kind'] == THINKING else 'Injected text'}*\n\n{fenced(text, 'text')}"
    if not _is_harmless(text):
        return fenced(text, "text")
    # An agent writes Markdown on purpose. A prompt is shown as it was typed.
    if event["kind"] != USER or _is_plain(text):
        return text.strip("\n")
    return paragraph(text) if text.strip("\n") == one_line(text) else fenced(text, "text")


def _is_plain(text: str) -> bool:
    kinds = {part.type for token in _PARSER.parse(text) for part in (token, *(token.children or ()))}
    return kinds <= _PLAIN and escaped(text) == one_line(text)


def _is_harmless(text: str) -> bool:
    """Whether it holds no HTML, image or link definition, and leaves no fence open."""
    if not any(mark in text for mark in ("<", "![", "]:", "```", "~~~")):
        return True
    found: Json = {}
    tokens = _PARSER.parse(text + _END, found)
    kinds = {part.type for token in tokens for part in (token, *(token.children or ()))}
    return kinds.isdisjoint(_ACTIVE) and tokens[-1].type == "hr" and not found.get("references")
