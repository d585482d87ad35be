"""Which folder a Gemini session belongs to. Its header has only a hash of the path."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator

from dejavu._base.disk import side_bytes, subfolders
from dejavu._base.model import Session
from dejavu._base.text.matching import to_utf8
from dejavu._sources.content import fields_of
from dejavu._sources.decoding import side_document


def project_folder(session: Session, project_hash: str) -> str:
    root = session.store.path
    slug = session.locator[len(root) + 1 :].partition(os.sep)[0]
    if folder := side_bytes(os.path.join(root, slug, ".project_root")).decode("utf-8", "replace").strip():
        return folder
    slugs = fields_of(side_document(os.path.join(os.path.dirname(root), "projects.json")).get("projects"))
    for folder in [*slugs, *_known_folders(os.path.dirname(root))]:  # Older versions use the hash as the slug.
        if slugs.get(folder) == slug or hashlib.sha256(to_utf8(folder)).hexdigest() in (project_hash, slug):
            return folder
    return ""


def _known_folders(settings: str) -> Iterator[str]:
    """The trusted folders, and those just below each, since a parent is often trusted for all its projects."""
    for folder in side_document(os.path.join(settings, "trustedFolders.json")):
        yield folder
        yield os.path.dirname(folder)
        yield from (os.path.join(folder, name) for name in subfolders(folder))
