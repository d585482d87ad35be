"""What the verbs of `memory` return."""

from typing import NotRequired, TypedDict


class NoteProject(TypedDict):
    project: str
    path: str
    files: int


class NoteReference(TypedDict):
    project: str
    name: str
    path: str


class ShownNote(TypedDict):
    file: NoteReference
    content: str


class NoteHit(NoteReference):
    count: int
    snippets: list[str]
    description: str | None
    type: str | None
    source: str
    match: str
    similarity: NotRequired[float]


class QueueReport(TypedDict):
    collected: int
    embedded: int
    submitted: int
    discarded: int
    failed: int
    notes: list[str]


class EmbedReport(TypedDict):
    sync: dict[str, int]
    advance: NotRequired[QueueReport]
    #: Counts of files, and of passages by their state: of all notes, and of the wiki's alone.
    status: dict[str, int]
    wiki: dict[str, int]
    model: str
    local: bool
