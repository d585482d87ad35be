"""Copilot Chat in VS Code, Insiders and VSCodium, and on their servers."""

from __future__ import annotations

import os
from collections.abc import Iterable

from dejavu._base.disk import subfolders
from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._sources.base import Source
from dejavu._sources.editors import is_on_server, program_of, user_folders, usual_user_folder
from dejavu._sources.files import walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.results import SkippedStore
    from dejavu._sources.scrubbing import Scrubber
    from dejavu._sources.sink import Sink

_USUAL = ("Code", "Code - Insiders", "VSCodium")
_EDITORS = (*_USUAL, "Code - OSS")
#: Below a workspace's folder. The extension writes these where it runs, and the window keeps the whole chat.
TRANSCRIPTS = os.path.join("GitHub.copilot-chat", "transcripts")


class VSCode(Source):
    name = "vscode"
    title = "Copilot Chat"
    keeps_shell = True

    def stores(self, env: Environment) -> list[Store]:
        stores = []
        users = user_folders(env, _EDITORS)
        for user in dict.fromkeys([*(usual_user_folder(env, editor) for editor in _USUAL), *users]):
            store = Store(self.name, os.path.join(user, "workspaceStorage"))
            store.fallback = store.is_partial = is_on_server(user)
            stores.append(store)
            if user in users:  # Opening a folder in an empty window copies its chats to that workspace.
                stores.append(
                    Store(self.name, os.path.join(user, "globalStorage", "emptyWindowChatSessions"), "", True)
                )
        return stores

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        found: dict[str, int] = {}
        for folder in chat_folders(store):
            if chats := walk(store, folder, (".json", ".jsonl"), problems):
                from dejavu._sources.workspaces import stamp_workspace

                workspace = stamp_workspace(os.path.dirname(folder))
                found |= {path: hash((stamp, workspace)) for path, stamp in chats.items()}
        # Opening an older `.json` chat copies it to `.jsonl`.
        found = {path: stamp for path, stamp in found.items() if path + "l" not in found}
        latest = _latest_copies(found)
        if is_on_server(store.path) and store.path.endswith("workspaceStorage"):
            transcripts: dict[str, int] = {}
            for folder in chat_folders(store, TRANSCRIPTS):
                transcripts |= walk(store, folder, (".jsonl",), problems)
            found |= transcripts
            latest = _latest_copies(transcripts) | latest
        return {path: found[path] for path in latest.values()}

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        from dejavu._sources.agents.vscode.reader import read_chat

        if _is_transcript(sink.session.locator):
            from dejavu._sources.agents.vscode.transcripts import read_transcript

            return read_transcript(sink)
        return read_chat(sink)

    def files_of(self, session: Session) -> list[str]:
        workspace = os.path.join(os.path.dirname(os.path.dirname(session.locator)), "workspace.json")
        if _is_transcript(session.locator):
            workspace = naming_file(session.locator)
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


def naming_file(transcript: str) -> str:
    """All that a server keeps of a workspace is in this file: its id and its last name."""
    return os.path.join(os.path.dirname(transcript).removesuffix(TRANSCRIPTS), "meta.json")


def _is_transcript(path: str) -> bool:
    return os.path.dirname(path).endswith(TRANSCRIPTS)


def _latest_copies(paths: Iterable[str]) -> dict[str, str]:
    """By the chat's id. Adding a folder to a workspace, or saving it, copies every chat and keeps the original."""
    latest: dict[str, str] = {}
    for path in paths:
        chat = path.rpartition(os.sep)[2].rpartition(".")[0]
        latest[chat] = max(latest[chat], path, key=_last_written) if chat in latest else path
    return latest


def _last_written(path: str) -> tuple[int, int, str]:
    try:
        info = os.stat(path)
    except OSError:
        return 0, 0, path
    return info.st_mtime_ns, info.st_size, path
