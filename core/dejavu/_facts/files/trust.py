"""Text in a transcript may be redacted, scrubbed, or without its line ends. This says when, and mends what it can."""

from __future__ import annotations

import re

from dejavu._facts.files import fitting
from dejavu._facts.files.steps import FileStep
from dejavu._facts.files.texts import ASSUMED_ENDS, Basis, Surroundings, Text
from dejavu._sources.file_records import Excerpt

#: What we and others put in the place of a secret.
_STAND_IN = re.compile(r"\[redacted[^\]\n]{0,40}\]|\[?REDACTED(?:_[A-Z]{1,20}){0,3}\]?")


def agrees(content: str, seen: Excerpt) -> bool:
    """Whether what was seen can be of this text."""
    if fitting.shows(content, seen):
        return True
    if not _has_stand_in(seen.text):
        return False
    shown = fitting.plain(seen.text).removesuffix("\n").split("\n")
    lines = fitting.plain(content).removesuffix("\n").split("\n")[seen.start :]
    if len(lines) < len(shown) or (seen.reaches_end and len(lines) > len(shown)):
        return False
    return all(line == other or _fills(line, _STAND_IN.split(other)) for line, other in zip(lines, shown, strict=False))


def taken(around: Surroundings, step: FileStep, path: str, seen: Excerpt, basis: Basis, known: Text) -> Text:
    """A whole text that an agent saw. `known` is an earlier one."""
    content = seen.text
    if basis == "backup":
        return Text(content, basis, missing="")
    if _has_stand_in(content) or "\ufffd" in content:
        for found in around.committed(path, step, 0):
            if agrees(found.content, seen):
                return found.as_text()
    doubts: tuple[str, ...] = ()
    if not seen.is_exact:
        model = known.content if ASSUMED_ENDS not in known.doubts else None
        model = model or next(around.models(path, step, content), None)
        content = fitting.styled(seen, model) if model else content
        doubts = () if model or "\r" in content else (ASSUMED_ENDS,)
    return Text(content, basis, missing=flaw(around, step, path, content, known), doubts=doubts)


def flaw(around: Surroundings, step: FileStep, path: str, brought: str, known: Text) -> str:
    """Why text that a step brought cannot be trusted. A stand-in in a line that the real file has is just a word."""
    if scrub := around.scrub_of(step):
        return scrub
    if not _has_stand_in(brought) and "\ufffd" not in brought:
        return ""
    marked = {line.strip() for line in brought.split("\n") if _STAND_IN.search(line) or "\ufffd" in line}
    real = [(known.is_whole and known.content) or "", *around.models(path, step)]
    for line in sorted(marked.difference(*({line.strip() for line in text.split("\n")} for text in real))):
        if _STAND_IN.search(line):
            return "the transcript has text redacted from it"
        return "it is not UTF-8, and the agent recorded it with some bytes lost"
    return ""


def _has_stand_in(text: str) -> bool:
    return "REDACTED" in text or "[redacted" in text


def _fills(line: str, pieces: list[str]) -> bool:
    return len(pieces) > 1 and line.startswith(pieces[0]) and line.endswith(pieces[-1])
