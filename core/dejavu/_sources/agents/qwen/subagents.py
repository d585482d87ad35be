"""Each subagent has a transcript in `subagents/<parent's id>`, and beside that a file that says what it was for."""

from __future__ import annotations

import os

from dejavu._base.disk import names_in
from dejavu._base.model import Json
from dejavu._sources.content import text_of
from dejavu._sources.decoding import side_document
from dejavu._sources.files import stem
from dejavu._sources.sink import Sink

_ABOUT = ".meta.json"


def subagents_folder(transcript: str) -> str:
    return os.path.join(transcript.rpartition(f"{os.sep}chats{os.sep}")[0], "subagents", stem(transcript))


def about_subagent(transcript: str) -> Json:
    return side_document(transcript.removesuffix(".jsonl") + _ABOUT)


def link_subagents(sink: Sink) -> None:
    folder = subagents_folder(sink.session.locator)
    for name in names_in(folder, _ABOUT):
        if call_id := text_of(side_document(os.path.join(folder, name)).get("toolUseId")):
            sink.spawned(call_id, f"{sink.session.id}/{name.removesuffix(_ABOUT)}")
