"""`memory list` and `memory show`."""

from __future__ import annotations

import os

from dejavu._base.errors import DejavuError, reason
from dejavu._features.memory.corpus import Corpus
from dejavu._features.memory.notes import Note
from dejavu._features.memory.results import NoteProject, NoteReference, ShownNote
from dejavu._sources.agents.claude.notes import CONTENTS_NOTE

_LISTED = 5


def list_projects(corpus: Corpus) -> list[NoteProject]:
    projects: dict[str, NoteProject] = {}
    for note in corpus.files:
        entry: NoteProject = {"project": note.project, "path": os.path.dirname(note.path), "files": 0}
        projects.setdefault(note.project, entry)["files"] += 1
    return sorted(projects.values(), key=lambda project: project["project"].casefold())


def reference(note: Note) -> NoteReference:
    return {"project": note.project, "name": note.name, "path": note.path}


def show_note(corpus: Corpus, selector: str) -> ShownNote:
    note = _select(corpus, selector)
    try:
        if not note.read():
            raise DejavuError(f"{selector} is gated, or its frontmatter is missing or malformed, so it is not shown")
    except OSError as error:
        raise DejavuError(f"cannot read {note.path}: {reason(error)}") from error
    return {"file": reference(note), "content": note.content}


def _select(corpus: Corpus, selector: str) -> Note:
    path = corpus.env.expand(selector)
    project, _, name = selector.partition("/")
    found = (
        [note for note in corpus.files + corpus.pages if note.path == path]
        or [note for note in corpus.files if note.label == selector or (selector and selector in note.project)]
        or [page for page in corpus.pages if page.label == selector]
        or [note for note in corpus.files if project and project in note.project and note.name == name]
    )
    if not found:
        raise DejavuError(f"no note is named {selector!r}: `dejavu memory list --files` shows their names")
    if len(found) == 1:
        return found[0]
    contents = [note for note in found if note.name == CONTENTS_NOTE]
    if not contents:
        labels = ", ".join(note.label for note in found[:_LISTED]) + (", …" if len(found) > _LISTED else "")
        raise DejavuError(f"{selector!r} fits {len(found)} notes: {labels}")
    if len({note.project for note in found}) > 1:
        corpus.env.warn(f"{selector!r} fits several projects; this is {contents[0].label}")
    return contents[0]
