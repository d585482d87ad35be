"""The path of a project, which Cursor keeps as a lossy slug and as an MD5."""

from __future__ import annotations

import hashlib
import itertools
import os
import re
from collections.abc import Iterator

from dejavu._base.disk import subfolders
from dejavu._sources.content import text_of
from dejavu._sources.decoding import side_document

_PUNCTUATION = re.compile(r"[^A-Za-z0-9]+")
_DRIVE = re.compile(r"([A-Za-z])-(.+)")
#: Each of a slug's last dashes doubles the spellings to try for a folder that is gone.
_DOUBTFUL_DASHES = 8


def project_path(folder: str, digest: str = "") -> str:
    """The path that a folder of `projects` stands for: the one with that MD5, or without one the only such folder."""
    slug = _slug(os.path.basename(folder))
    trusted = text_of(side_document(os.path.join(folder, ".workspace-trusted")).get("workspacePath"))
    if trusted and (not digest or _md5(trusted) == digest):
        return trusted
    folders = [path for root, rest in _roots(slug, os.sep) for path in _folders_named(root, rest)]
    if not digest:
        return folders[0] if len({os.path.normcase(path) for path in folders}) == 1 else ""
    return next((path for path in itertools.chain(folders, _spellings(slug)) if _md5(path) == digest), "")


def _roots(slug: str, separator: str) -> list[tuple[str, str]]:
    """Where a path may start, each with the rest of the slug. On Windows that is a drive, in either case."""
    if separator == "/":
        return [("/", slug)]
    drive = _DRIVE.fullmatch(slug)
    return [(f"{letter}:\\", drive[2]) for letter in (drive[1].upper(), drive[1].lower())] if drive else []


def _spellings(slug: str) -> Iterator[str]:
    for separator in "/\\":
        for root, rest in _roots(slug, separator):
            first, *names = rest.rsplit("-", _DOUBTFUL_DASHES)
            start = root + first.replace("-", separator)
            for gaps in itertools.product((separator, "-"), repeat=len(names)):
                yield start + "".join(gap + name for gap, name in zip(gaps, names, strict=True))


def _folders_named(folder: str, rest: str) -> Iterator[str]:
    for name in subfolders(folder):
        slug = _slug(name)
        if slug and rest == slug:
            yield os.path.join(folder, name)
        elif slug and rest.startswith(slug + "-"):
            yield from _folders_named(os.path.join(folder, name), rest[len(slug) + 1 :])


def _slug(name: str) -> str:
    return _PUNCTUATION.sub("-", name).strip("-")


def _md5(path: str) -> str:
    return hashlib.md5(os.fsencode(path), usedforsecurity=False).hexdigest()
