"""Finding the sessions below `~/.cursor`. This runs before most searches."""

from __future__ import annotations

import os

from dejavu._base.disk import stamp_files, subfolders
from dejavu._base.model import Store
from dejavu._base.sqlite import stamp_database
from dejavu._sources.files import walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore

CHAT_DATABASE = "store.db"


def list_cli_sessions(store: Store, problems: list[SkippedStore]) -> dict[str, int]:
    """The transcripts in `projects`; or in `chats`, the databases of those whose transcript is absent or empty."""
    projects = [entry.path for entry in os.scandir(store.path) if entry.is_dir()]
    if os.path.basename(store.path) != "chats":
        found = _transcripts(store, projects, problems)
        chats = _databases(_beside(store, "chats"))
        for path, stamp in found.items():
            if database := chats.get(_id_in(path)):  # The title is kept there.
                found[path] = hash((stamp, _stamp_chat(database)))
        return found
    written = {_id_in(path) for path in _transcripts(store, _beside(store, "projects"), []) if _has_content(path)}
    unwritten = (path for name, path in _databases(projects).items() if name not in written)
    return {path: _stamp_chat(path) for path in unwritten if _has_content(path)}


def chat_folder(store: Store, chat: str) -> str:
    """Where the CLI keeps a chat, in a folder that is named by the MD5 of the project's path; "" if it has none."""
    folders = (os.path.join(project, chat) for project in _beside(store, "chats"))
    return next(filter(os.path.isdir, folders), "")


def _stamp_chat(database: str) -> int:
    return hash((stamp_database(database), stamp_files(os.path.join(os.path.dirname(database), "meta.json"))))


def _beside(store: Store, name: str) -> list[str]:
    root = os.path.join(os.path.dirname(store.path), name)
    return [os.path.join(root, project) for project in subfolders(root)]


def _transcripts(store: Store, projects: list[str], problems: list[SkippedStore]) -> dict[str, int]:
    found: dict[str, int] = {}
    for project in projects:
        found |= walk(store, os.path.join(project, "agent-transcripts"), (".jsonl", ".txt"), problems)
    as_json = {_id_in(path) for path in found if path.endswith(".jsonl")}
    return {path: stamp for path, stamp in found.items() if path.endswith(".jsonl") or _id_in(path) not in as_json}


def _databases(projects: list[str]) -> dict[str, str]:
    return {name: os.path.join(project, name, CHAT_DATABASE) for project in projects for name in subfolders(project)}


def _id_in(transcript: str) -> str:
    return transcript.rpartition(os.sep)[2].rpartition(".")[0]


def _has_content(path: str) -> bool:
    try:
        return os.path.getsize(path) > 0
    except OSError:
        return False
