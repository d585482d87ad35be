"""Mistral Vibe: the snapshots of release 3, and the logs of the releases before it."""

from __future__ import annotations

import os

from dejavu._base.disk import files_below, side_bytes
from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._sources.files import in_folders, may_exist, walk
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
    resume_command = ("vibe", "--resume")
    folder_flag = "--add-dir"
    reader_class = "vibe.older.OlderReader"
    scrubber_class = "vibe.scrubbing.VibeScrubber"
    store_below = ("logs", "session")
    skills_below = ("skills",)

    def stores(self, env: Environment) -> list[Store]:
        [usual] = super().stores(env)
        config = self.path_in(env, "config.toml")
        named = env.get(_SAVE_VARIABLE) or (_save_folder(config, usual.path) if may_exist(env, config) else "")
        moved = env.expand(named) if named and named.isprintable() else usual.path
        return [usual] if moved == usual.path else [Store(self.name, moved, usual.profile), usual]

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
        own = (path for path in files_below(folder) if not path.startswith(os.path.join(folder, "agents", "")))
        return [path for path in own if not path.endswith(".tmp")]  # A draft of the next `META` holds settings too.

    def without_settings(self, path: str) -> bytes | None:
        from dejavu._sources.agents.vibe.older import meta_without_settings

        return meta_without_settings(path) if os.path.basename(path) == META else None

    def profile_variables(self, session: Session) -> dict[str, str]:
        store = session.store
        variables = super().profile_variables(session)
        if not store.path.endswith(os.path.join(store.profile or ".vibe", *self.store_below)):
            variables[_SAVE_VARIABLE] = store.path
        return variables


def _save_folder(config: str, usual: str) -> str:
    """Older releases wrote the default into the settings, and a search should not load a parser for that."""
    data = side_bytes(config)
    if b"save_dir" not in data or os.fsencode(f'\nsave_dir = "{usual}"') in data:
        return ""
    from dejavu._sources.content import fields_of, text_of
    from dejavu._sources.decoding import toml_settings

    return text_of(fields_of(toml_settings(config).get("session_logging")).get("save_dir"))
