"""One note: a file of a project's memory, or a page of the wiki."""

from __future__ import annotations

import os

from dejavu._base.credentials.masker import Masker
from dejavu._base.credentials.redactor import Redactor
from dejavu._base.text.matching import fold
from dejavu._base.text.plainfile import decode_plain
from dejavu._features.memory.frontmatter import Frontmatter
from dejavu._features.memory.gates import has_marker, is_gated_page, is_marked_note
from dejavu._sources.agents.claude.notes import CONTENTS_NOTE

MEMORY = "memory"
WIKI = "wiki"
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)
_READ_BYTES = 32 << 10


class Note:
    __slots__ = ("source", "project", "name", "path", "content", "_head")

    def __init__(self, source: str, project: str, name: str, path: str) -> None:
        self.source = source
        self.project = project
        self.name = name
        self.path = path
        #: Empty until it is read, and for a gated page always.
        self.content = ""
        self._head: Frontmatter | None = None

    def read(self) -> bool:
        """Read it afresh, or raise OSError. False for a gated page, of which nothing is kept."""
        self.content = ""
        self._head = None
        if self.source == WIKI and has_marker(self.name):
            return False
        content = decode_plain(_read_bytes(self.path))
        if self.source == WIKI:
            head = Frontmatter(content)
            if is_gated_page(head):
                return False
            self._head = head
        self.content = content
        return True

    def mask(self, redactor: Redactor) -> Masker:
        """Once it is only to be shown. Returns what masks any part that was taken of it before."""
        masker = redactor.within(self.content)
        if (content := masker.text(self.content)) != self.content:
            self.content = content
            self._head = None
        return masker

    @property
    def head(self) -> Frontmatter:
        if self._head is None:
            self._head = Frontmatter(self.content)
        return self._head

    @property
    def stem(self) -> str:
        return self.name.removesuffix(".md")

    @property
    def label(self) -> str:
        return f"wiki:{self.stem}" if self.source == WIKI else f"{self.project}/{self.name}"

    @property
    def title(self) -> str | None:
        return self.head.value("title" if self.source == WIKI else "name")

    @property
    def description(self) -> str | None:
        return (self.head.value("summary") if self.source == WIKI else None) or self.head.value("description")

    @property
    def type(self) -> str | None:
        return self.head.value("kind") if self.source == WIKI else self.head.value("type", any_depth=True)

    @property
    def is_keyword_only(self) -> bool:
        return self.source == MEMORY and (self.name == CONTENTS_NOTE or is_marked_note(self.name, self.head))

    def passes(self, project: str | None, type: str | None) -> bool:
        if type is not None and not (self.type and fold(type) == fold(self.type)):
            return False
        if not project:
            return True
        scopes = self.head.values("scope") if self.source == WIKI else []
        keys = ["".join(char if char.isascii() and char.isalnum() else "-" for char in scope) for scope in scopes]
        return any(fold(project) in fold(name) for name in (self.project, *scopes, *keys))


def _read_bytes(path: str) -> bytes:
    """Three system calls for most notes, where `open` makes six. A search reads thousands."""
    descriptor = os.open(path, _READ_FLAGS)
    try:
        pieces = [os.read(descriptor, _READ_BYTES)]
        while len(pieces[-1]) == _READ_BYTES:
            pieces.append(os.read(descriptor, _READ_BYTES))
        return b"".join(pieces)
    finally:
        os.close(descriptor)
