"""agy's history.jsonl. On some installs every conversation's own log stays empty."""

from __future__ import annotations

import os
from collections.abc import Callable

from dejavu._base.model import Json, Session, Store
from dejavu._base.times import from_epoch_ms
from dejavu._sources.prompt_log import PromptLog


class AgyPromptLog(PromptLog):
    id_key = b'"conversationId":'
    id_is_last = True

    def __init__(self, transcripts: Store, path: str, list_logs: Callable[[], dict[str, int]]) -> None:
        super().__init__(transcripts, path)
        self._list_logs = list_logs

    def transcript_folders(self) -> list[str]:
        return [self.transcripts.path]

    def ids_with_transcripts(self) -> set[str]:
        folder = self.transcripts.path
        logs = self._list_logs() if os.path.isdir(folder) else {}
        return {log[len(folder) + 1 :].partition(os.sep)[0] for log in logs}

    def prompt(self, session: Session, record: Json) -> tuple[str, str]:
        from dejavu._sources.content import text_of

        session.cwd = session.cwd or text_of(record.get("workspace"))
        return text_of(record.get("display")), from_epoch_ms(record.get("timestamp"))
