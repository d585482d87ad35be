"""Cutting a note into the passages that are embedded, with secrets masked or the whole passage withheld."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from dejavu._base.credentials.detector import mask_secrets
from dejavu._base.credentials.masker import Masker
from dejavu._base.credentials.scan import credentials_in
from dejavu._base.text.matching import to_utf8
from dejavu._features.memory.notes import WIKI, Note

_LONGEST_PARAGRAPH_CHARS = 4000
_PASSAGE_BYTES = 1600
#: By the least length of the whole token.
_TOKEN_PREFIXES = {
    20: ("AKIA", "ASIA", "glpat-", "xoxb-", "xoxp-", "tvly-"),
    24: ("sk-",),
    30: ("ghp_", "gho_", "ghs_", "github_pat_", "hf_"),
    35: ("AIza",),
    40: ("eyJ",),
}
_LONG_TOKEN = re.compile(r"[A-Za-z0-9_-]{20,}")
_BASE64_LINE = re.compile(r"[\s>]*[A-Za-z0-9+/=]+\s*")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")


@dataclass(frozen=True)
class NotePassage:
    title: str
    #: The part of the title that is in words: a page's own title, and the description.
    topic: str
    text: str

    @cached_property
    def hash(self) -> bytes:
        return hashlib.sha256(to_utf8(f"{self.title}\n{self.text}")).digest()

    @property
    def is_withheld(self) -> bool:
        return looks_like_credential(self.title) or looks_like_credential(self.text)


def looks_like_credential(text: str) -> bool:
    """Unlike the detector, this does not ask whether a value is plausible."""
    return ("-----BEGIN" in text and "PRIVATE KEY" in text) or any(
        len(token) >= least and token.startswith(prefixes)
        for token in _LONG_TOKEN.findall(text)
        for least, prefixes in _TOKEN_PREFIXES.items()
    )


def passages_of(note: Note) -> dict[bytes, NotePassage]:
    """By hash, in the note's order."""
    if note.source == WIKI:
        title = f"{note.title} [wiki:{note.stem}]" if note.title else f"{note.stem} [wiki]"
    else:
        title = f"{note.stem} [{note.project}]"
    masker = Masker(credentials_in([note.content]))

    def masked(text: str) -> str:
        """What looks like a credential is left as it is, so that its passage is withheld."""
        return text if looks_like_credential(text) else mask_secrets(masker.text(text))

    description = masked(note.description or "")
    title = masked(title) + (f": {description}" if description else "")
    texts = [text for section in _sections(note.head.body) for text in _grouped(*section, masked)]
    topic = ". ".join(filter(None, (masked(note.title or "") if note.source == WIKI else "", description)))
    passages = (NotePassage(title, topic, text) for text in texts or ([""] if description else []))
    return {passage.hash: passage for passage in passages}


def _sections(body: str) -> Iterator[tuple[str, list[str]]]:
    heading = ""
    open_fence = ""
    paragraphs: list[list[str]] = [[]]
    for line in body.split("\n"):
        if open_fence:
            if line.strip().startswith(open_fence) and not line.strip().strip(open_fence[0]):
                open_fence = ""
        elif line.startswith("#") and "-----BEGIN" not in line:
            yield heading, _with_keys_whole(paragraphs)
            heading = line.rstrip()
            paragraphs = [[]]
            continue
        elif not line.strip():
            paragraphs.append([])
            continue
        elif fence := _FENCE.match(line):
            open_fence = fence[1]
        paragraphs[-1].append(line)
    yield heading, _with_keys_whole(paragraphs)


def _with_keys_whole(paragraphs: list[list[str]]) -> list[str]:
    """An encrypted private key has a blank line, which must not set its second half free."""
    texts: list[str] = []
    for lines in filter(None, paragraphs):
        if texts and texts[-1].rfind("-----BEGIN") > texts[-1].rfind("-----END") and _BASE64_LINE.fullmatch(lines[0]):
            texts[-1] += "\n\n" + "\n".join(lines)
        else:
            texts.append("\n".join(lines))
    return texts


def _grouped(heading: str, paragraphs: list[str], masked: Callable[[str], str]) -> Iterator[str]:
    opening = [masked(heading)] if heading else []
    group = list(opening)
    for piece in (piece for paragraph in paragraphs for piece in _pieces(masked(paragraph.rstrip()))):
        if len(group) > len(opening) and len(to_utf8("\n\n".join([*group, piece]))) > _PASSAGE_BYTES:
            yield "\n\n".join(group)
            group = list(opening)
        group.append(piece)
    if group:
        yield "\n\n".join(group)


def _pieces(paragraph: str) -> Iterator[str]:
    start = 0
    whole = looks_like_credential(paragraph)
    while len(paragraph) - start > _LONGEST_PARAGRAPH_CHARS and not whole:
        line_end = paragraph.rfind("\n", start + 1, start + _LONGEST_PARAGRAPH_CHARS + 1)
        end = line_end if line_end > 0 else start + _LONGEST_PARAGRAPH_CHARS
        yield paragraph[start:end]
        start = end + (line_end > 0)
    yield paragraph[start:]
