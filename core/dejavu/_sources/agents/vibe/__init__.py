"""Mistral Vibe: the snapshots of release 3, and the logs of the releases before it."""

from __future__ import annotations

import os

from dejavu._base.disk import files_below, side_bytes
from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._sources.base import Resume
from dejavu._sources.files import in_folders, walk
from dejavu._sources.jsonl import JsonlSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.results import SkippedStore
    from dejavu._sources.sink import Sink

META = "meta.json"
POINTER = "CURRENT"
_LOG = "messages.jsonl"
_SAVE_VARIABLE = "VIBE_SESSION_LOGGING__SAVE_DIR"


class Vibe(JsonlSource):
    name = "vibe"
    title = "Mistral Vibe"
    markers = (".vibe/logs/session",)
    home_variable = ("VIBE_HOME", ".vibe")
    start_command = ("vibe",)
    folder_flag = "--add-dir"
    reader_class = "vibe.older.OlderReader"
    scrubber_class = "vibe.scrubbing.VibeScrubber"
    store_below = ("logs", "session")
    skills_below = ("skills",)

    def stores(self, env: Environment) -> list[Store]:
        [usual] = super().stores(env)
        moved = env.get(_SAVE_VARIABLE) or _save_folder(self.path_in(env, "config.toml"), usual.path)
        if not moved or env.expand(moved) == usual.path:
            return [usual]
        return [Store(self.name, env.expand(moved), usual.profile), usual]

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        found = in_folders(store, store.path, _LOG, META, problems)
        for log in list(found):
            found |= in_folders(store, os.path.join(os.path.dirname(log), "agents"), _LOG, META, problems)
        for pointer, stamp in in_folders(store, os.path.join(store.path, "unified"), POINTER, META, problems).items():
            journals = walk(store, os.path.join(os.path.dirname(pointer), "journal"), (".jsonl",), problems)
            found[pointer] = hash((stamp, *sorted(journals.values())))
        return found

    def identify(self, session: Session) -> None:
        """Only a snapshot's folder is named with the whole id."""
        folder, name = os.path.split(session.locator)
        session.id = os.path.basename(folder) if name == POINTER else ""

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        if not sink.session.locator.endswith(POINTER):
            return super().read(sink, cursor)
        from dejavu._sources.agents.vibe.reader import read_session

        self.identify(sink.session)
        return read_session(sink)

    def side_paths(self, session: Session) -> list[str]:
        folder = os.path.dirname(session.locator)
        return [path for path in files_below(folder) if not path.startswith(os.path.join(folder, "agents", ""))]

    def resume(self, session: Session) -> Resume | None:
        if not session.id or session.id.startswith("-"):
            return None
        store = session.store
        variables = self.profile_variables(session)
        if not store.path.endswith(os.path.join(store.profile or ".vibe", *self.store_below)):
            variables[_SAVE_VARIABLE] = store.path
        return Resume(["vibe", "--resume", session.id], variables)


def _save_folder(config: str, usual: str) -> str:
    """Older releases wrote the default into the settings, and a search should not load a parser for that."""
    data = side_bytes(config)
    if b"save_dir" not in data or os.fsencode(f'\nsave_dir = "{usual}"') in data:
        return ""
    import tomllib

    try:
        folder = tomllib.loads(data.decode("utf-8-sig"))["session_logging"]["save_dir"]
    except (ValueError, LookupError, TypeError):
        return ""
    return folder if isinstance(folder, str) else ""
