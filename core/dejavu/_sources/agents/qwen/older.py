"""A session of an early Qwen Code: Gemini CLI's older document, in a folder named by a hash of the project's path."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from itertools import chain

from dejavu._base.disk import names_in, subfolders
from dejavu._base.model import ANY_FOLDER
from dejavu._base.text.matching import to_utf8
from dejavu._sources.agents.gemini.reader import read_document
from dejavu._sources.content import text_of
from dejavu._sources.named_folders import folders_named_in
from dejavu._sources.scrubbing import first_record
from dejavu._sources.sink import Sink


def read_older(sink: Sink) -> None:
    session = sink.session
    digest = os.path.basename(os.path.dirname(os.path.dirname(session.locator)))
    folders = chain(folders_named_in(session.locator), _later_folders(os.path.dirname(session.store.path)))
    session.cwd = next((folder for folder in folders if hashlib.sha256(to_utf8(folder)).hexdigest() == digest), "")
    read_document(sink, "qwen")
    if not session.cwd:
        session.roots += (ANY_FOLDER,)


def _later_folders(root: str) -> Iterator[str]:
    """Those in which a later release ran, which records them."""
    for project in subfolders(os.path.join(root, "projects")):
        chats = os.path.join(root, "projects", project, "chats")
        headers = (first_record(os.path.join(chats, name)) for name in names_in(chats, ".jsonl"))
        yield next(filter(None, (text_of(header.get("cwd")) for header in headers)), "")
