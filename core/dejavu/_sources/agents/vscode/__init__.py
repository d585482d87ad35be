"""Copilot Chat in VS Code, Insiders and VSCodium."""

from __future__ import annotations

import os

from dejavu._base.disk import subfolders
from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._sources.base import Source
from dejavu._sources.editors import program_of, user_folders
from dejavu._sources.files import walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.results import SkippedStore
    from dejavu._sources.scrubbing import Scrubber
    from dejavu._sources.sink import Sink

_EDITORS = ("Code", "Code - Insiders", "VSCodium")


class VSCode(Source):
    name = "vscode"
    title = "Copilot Chat"
    keeps_shell = True

    def stores(self, env: Environment) -> list[Store]:
        stores = []
        for user in user_folders(env, _EDITORS):
            stores.append(Store(self.name, os.path.join(user, "workspaceStorage")))
            if os.path.isdir(user):
                stores.append(Store(self.name, os.path.join(user, "globalStorage", "emptyWindowChatSessions")))
        return stores

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        found: dict[str, int] = {}
        for folder in chat_folders(store):
            if chats := walk(store, folder, (".json", ".jsonl"), problems):
                from dejavu._sources.workspaces import stamp_workspace

                workspace = stamp_workspace(os.path.dirname(folder))
                found |= {path: hash((stamp, workspace)) for path, stamp in chats.items()}
        # Opening an older `.json` chat copies it to `.jsonl`.
        return {path: stamp for path, stamp in found.items() if path + "l" not in found}

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        from dejavu._sources.agents.vscode.reader import read_chat

        return read_chat(sink)

    def files_of(self, session: Session) -> list[str]:
        workspace = os.path.join(os.path.dirname(os.path.dirname(session.locator)), "workspace.json")
        return [session.locator, workspace] if os.path.exists(workspace) else [session.locator]

    def skills_folder(self, env: Environment) -> str:
        return os.path.join(env.home, ".copilot", "skills")

    def is_set_up(self, env: Environment) -> bool:
        users = user_folders(env, _EDITORS)
        return any(os.path.isdir(os.path.join(user, "globalStorage", "github.copilot-chat")) for user in users)

    def editor(self, session: Session) -> str:
        return program_of(session.store.path)

    def scrubber(self, env: Environment, store: Store) -> Scrubber:
        from dejavu._sources.agents.vscode.scrubbing import VSCodeScrubber

        return VSCodeScrubber(env, store)


def chat_folders(store: Store, name: str = "chatSessions") -> list[str]:
    if not store.path.endswith("workspaceStorage"):
        return [store.path]
    return [os.path.join(store.path, workspace, name) for workspace in subfolders(store.path)]
