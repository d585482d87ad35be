"""OpenClaw's layout before its database: a JSONL file for each session, and their keys in `sessions.json`."""

from __future__ import annotations

import os

from dejavu._base.disk import stamp_files
from dejavu._base.model import Json, Session, Store
from dejavu._sources.files import stem
from dejavu._sources.jsonl import JsonlSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore


class OlderLayout(JsonlSource):
    name = "openclaw"
    markers = (".openclaw/agents/*/sessions",)
    reader_class = "openclaw.reader.OpenClawReader"

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        # Traces and checkpoints, such as `<id>.trajectory.jsonl`, repeat a transcript.
        names = (name for name in os.listdir(store.path) if name.endswith(".jsonl"))
        paths = (os.path.join(store.path, name) for name in names if not _is_copy(name))
        return {path: stamp_files(path) for path in paths}

    def identify(self, session: Session) -> None:
        session.id = stem(session.locator).partition("-topic-")[0]

    def label_files(self, store: Store) -> list[str]:
        return [os.path.join(store.path, "sessions.json")]

    def labels(self, store: Store) -> dict[str, Json]:
        from dejavu._sources.content import text_of

        entries = _entries(store)
        return {
            entry["sessionId"]: {
                "title": text_of(entry.get("label") or entry.get("displayName")),
                "parent": entries.get(text_of(entry.get("spawnedBy")), {}).get("sessionId", ""),
                "subagent": ":subagent:" in key,
            }
            for key, entry in entries.items()
        }


def session_key(session: Session) -> str:
    return next((key for key, entry in _entries(session.store).items() if entry["sessionId"] == session.id), "")


def _entries(store: Store) -> dict[str, Json]:
    from dejavu._sources.decoding import side_document

    entries = side_document(os.path.join(store.path, "sessions.json")).items()
    return {key: entry for key, entry in entries if isinstance(entry, dict) and isinstance(entry.get("sessionId"), str)}


def _is_copy(name: str) -> bool:
    return ".trajectory." in name or ".checkpoint." in name
