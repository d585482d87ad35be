"""aider, which keeps one Markdown file of sessions in each project, and no list of those projects."""

from __future__ import annotations

import os

from dejavu._base.disk import side_bytes, stamp_files
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Store
from dejavu._sources.base import Source
from dejavu._sources.database import join_locator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.results import SkippedStore
    from dejavu._sources.sink import Sink

_HISTORY = ".aider.chat.history.md"
_SETTINGS = ".aider.conf.yml"


class Aider(Source):
    name = title = "aider"
    scrubber_class = "aider.scrubbing.AiderScrubber"

    def stores(self, env: Environment) -> list[Store]:
        if env.get("AIDER_CHAT_HISTORY_FILE"):
            nearby = [env.path("AIDER_CHAT_HISTORY_FILE")]
        else:
            nearby = [os.path.join(folder, _HISTORY) for folder in (env.cwd, _repository_root(env.cwd))]
            nearby += _moved_by_settings(env)
        listed = [os.path.join(folder, _HISTORY) for folder in _configured_folders(env)]
        return [Store(self.name, path) for path in dict.fromkeys(listed + nearby)]

    def stamp(self, store: Store) -> int | None:
        return stamp_files(store.path)

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        from dejavu._sources.agents.aider.chats import chats_in

        return {join_locator(self.name, store.path, key): chat.stamp for key, chat in chats_in(store.path).items()}

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        from dejavu._sources.agents.aider.reader import read_chat

        read_chat(sink)
        return None


def _moved_by_settings(env: Environment) -> list[str]:
    settings = side_bytes(os.path.join(env.home, _SETTINGS)) if _SETTINGS in env.names_in(env.home) else b""
    for line in settings.decode("utf-8-sig", "replace").splitlines():
        key, _, value = line.partition(":")
        path = value.partition(" #")[0].strip().strip("\"'")
        if key == "chat-history-file" and path and path.isprintable():
            return [env.expand(path)]
    return []


def _repository_root(start: str) -> str:
    folder = start
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return start
        folder = os.path.dirname(folder)
    return folder


def _configured_folders(env: Environment) -> list[str]:
    if (section := env.setting("aider")) is None:
        return []
    folders = section.get("folders", []) if isinstance(section, dict) and section.keys() <= {"folders"} else None
    if not isinstance(folders, list) or not all(
        isinstance(name, str) and name and "\0" not in name for name in folders
    ):
        raise DejavuError(f'{env.config_path}: "aider" must look like {{"folders": ["~/code/app"]}}')
    return list(map(env.configured_path, folders))
