"""Codex's history.jsonl. It names no folder, but the state database may still know the thread's."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

from dejavu._base.disk import names_in
from dejavu._base.errors import UnreadableError
from dejavu._base.model import Json, Session
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.times import from_epoch_ms
from dejavu._sources.agents.codex import ARCHIVE
from dejavu._sources.agents.codex.rollouts import THREAD_IN_NAME
from dejavu._sources.database import split_locator
from dejavu._sources.prompt_log import PromptLog, names_of
from dejavu._sources.sink import Sink


class CodexPromptLog(PromptLog):
    id_key = b'"session_id":'

    def transcript_folders(self) -> list[str]:
        level = [os.path.join(self.transcripts.path, "sessions")]
        folders = [os.path.join(self.transcripts.path, ARCHIVE), *level]
        for _ in ("year", "month", "day"):
            level = [folder + os.sep + name for folder in level for name in names_of(folder) if name.isdecimal()]
        return folders + level

    def id_of_file(self, name: str) -> str:
        return name[THREAD_IN_NAME] if name.endswith((".jsonl", ".jsonl.zst")) else ""

    def prompt(self, session: Session, record: Json) -> tuple[str, str]:
        text = record["text"]
        seconds = record.get("ts")
        return text if isinstance(text, str) else "", from_epoch_ms(seconds * 1000 if type(seconds) is int else None)

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        session = sink.session
        session.id = split_locator(session.locator)[1]
        session.cwd = self._folder_of(session.id)
        if session.store.exclusions and not session.cwd:  # It may have been in an excluded project.
            session.stub = True
            return None
        return super().read(sink)

    def _folder_of(self, thread: str) -> str:
        home = self.transcripts.path
        folder = ""
        for name in names_in(home, ".sqlite"):
            if name.startswith("state_"):
                with suppress(UnreadableError), ReadOnlyDatabase(os.path.join(home, name)) as database:
                    for (cwd,) in database.execute("SELECT cwd FROM threads WHERE id = ?", (thread,)):
                        folder = cwd if isinstance(cwd, str) else folder
        return folder
