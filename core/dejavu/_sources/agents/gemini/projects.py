"""Which folder a Gemini session belongs to. Its header has only a hash of the path."""

from __future__ import annotations

import os

from dejavu._base.disk import read_file
from dejavu._base.errors import UnreadableError
from dejavu._base.model import Session
from dejavu._sources.content import fields_of
from dejavu._sources.decoding import side_document


def project_folder(session: Session, project_hash: str) -> str:
    root = session.store.path
    slug = session.locator[len(root) + 1 :].partition(os.sep)[0]
    try:
        if folder := read_file(os.path.join(root, slug, ".project_root")).decode("utf-8", "replace").strip():
            return folder
    except (OSError, UnreadableError):
        pass
    import hashlib

    slugs = fields_of(side_document(os.path.join(os.path.dirname(root), "projects.json")).get("projects"))
    for folder, its_slug in slugs.items():  # Older versions use the hash as the slug.
        if its_slug == slug or hashlib.sha256(folder.encode()).hexdigest() in (project_hash, slug):
            return folder
    return ""
