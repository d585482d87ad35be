"""agy, the Antigravity CLI, and the editor that keeps its logs the same way."""

from __future__ import annotations

import os
import stat
from functools import partial

from dejavu._base.disk import names_in, stamp_of
from dejavu._base.environment import Environment
from dejavu._base.errors import reason
from dejavu._base.model import Json, Session, Store
from dejavu._sources.base import Resume
from dejavu._sources.jsonl import JsonlSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore

_CLI = "antigravity-cli"
_ROOTS = (_CLI, "antigravity", "antigravity-ide")
#: In order of preference: the second has its long fields cut.
_LOGS = [os.path.join(".system_generated", "logs", name) for name in ("transcript_full.jsonl", "transcript.jsonl")]
SUMMARIES = "conversation_summaries.db"
HISTORY = "history.jsonl"
ANNOTATIONS = "annotations"
LAST_CONVERSATIONS = os.path.join("cache", "last_conversations.json")


class Agy(JsonlSource):
    name = "agy"
    title = "Antigravity"
    markers = tuple(f"{root}/brain" for root in _ROOTS)
    session_variables = ("ANTIGRAVITY_CONVERSATION_ID",)
    start_command = ("agy", "--prompt-interactive")
    resume_command = ("agy", "--conversation")
    reader_class = "agy.reader.AgyReader"
    scrubber_class = "agy.scrubbing.AgyScrubber"

    def stores(self, env: Environment) -> list[Store]:
        # An editor's root can be a copy of another.
        return [Store(self.name, os.path.join(env.home, ".gemini", root, "brain"), "", root != _CLI) for root in _ROOTS]

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        found = {}
        for name in os.listdir(store.path):
            for log in _LOGS:
                path = f"{store.path}{os.sep}{name}{os.sep}{log}"
                try:
                    info = os.stat(path)
                except (FileNotFoundError, NotADirectoryError):
                    continue
                except OSError as error:
                    problems.append(store.problem(reason(error), os.path.join(store.path, name)))
                    break
                if stat.S_ISREG(info.st_mode) and info.st_size:
                    found[path] = stamp_of(info)
                    break
        return found

    def identify(self, session: Session) -> None:
        session.id = session.locator[len(session.store.path) + 1 :].partition(os.sep)[0]

    def prompt_log(self, store: Store) -> Store | None:
        path = os.path.join(os.path.dirname(store.path), HISTORY)
        if not os.path.exists(path):
            return None
        from dejavu._sources.agents.agy.prompt_log import AgyPromptLog

        return AgyPromptLog(store, path, partial(self.list_sessions, store, [])).as_store()

    def label_files(self, store: Store) -> list[str]:
        root = os.path.dirname(store.path)
        notes = [os.path.join(ANNOTATIONS, name) for name in names_in(os.path.join(root, ANNOTATIONS), ".pbtxt")]
        return [
            os.path.join(root, name) for name in (SUMMARIES, SUMMARIES + "-wal", HISTORY, LAST_CONVERSATIONS, *notes)
        ]

    def labels(self, store: Store) -> dict[str, Json]:
        from dejavu._sources.agents.agy.labels import read_labels

        return read_labels(store)

    def side_paths(self, session: Session) -> list[str]:
        root = os.path.dirname(session.store.path)
        state = [os.path.join(root, "conversations", session.id + ending) for ending in (".db", ".db-wal", ".pb")]
        return [
            os.path.join(session.store.path, session.id),
            os.path.join(root, ANNOTATIONS, f"{session.id}.pbtxt"),
            *state,
        ]

    def skills_folder(self, env: Environment) -> str:
        return os.path.join(env.home, ".gemini", "config", "skills")

    def resume(self, session: Session) -> Resume | None:
        return super().resume(session) if os.path.basename(os.path.dirname(session.store.path)) == _CLI else None
