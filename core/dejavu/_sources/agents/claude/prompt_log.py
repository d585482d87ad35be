"""Claude Code's history.jsonl, which its clean-up leaves alone."""

from __future__ import annotations

import os

from dejavu._base.disk import side_bytes
from dejavu._base.model import Json, Session
from dejavu._base.times import from_epoch_ms
from dejavu._sources.prompt_log import PromptLog, names_of


class ClaudePromptLog(PromptLog):
    id_key = b'"sessionId":'
    id_is_last = True

    def transcript_folders(self) -> list[str]:
        return [self.transcripts.path + os.sep + name for name in names_of(self.transcripts.path)]

    def id_of_file(self, name: str) -> str:
        return name[:-6] if name.endswith(".jsonl") else ""

    def prompt(self, session: Session, record: Json) -> tuple[str, str]:
        from dejavu._sources.content import fields_of, text_of

        session.cwd = session.cwd or text_of(record.get("project"))
        text = text_of(record.get("display"))
        if text.startswith("/rename "):
            session.title = text.removeprefix("/rename ").strip()
        for number, paste in fields_of(record.get("pastedContents")).items():
            paste = fields_of(paste)
            before, marker, rest = text.partition(f"[Pasted text #{number}")
            if marker and (pasted := text_of(paste.get("content")) or self._cached(text_of(paste.get("contentHash")))):
                text = "\n".join(filter(None, (before, pasted, rest.partition("]")[2])))
        return text, from_epoch_ms(record.get("timestamp"))

    def _cached(self, name: str) -> str:
        path = os.path.join(os.path.dirname(self.path), "paste-cache", f"{name}.txt")
        return side_bytes(path).decode("utf-8", "replace") if name.isalnum() else ""
