"""The desktop app's Cowork. Each task is `<account>/<organisation>/local_<id>`, with a `.claude` folder of its own."""

from __future__ import annotations

import os

from dejavu._base.disk import stamp_files, subfolders
from dejavu._base.model import ANY_FOLDER, Session, Store
from dejavu._sources.agents.claude import projects_of
from dejavu._sources.files import walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore


def task_folders(store: Store) -> list[str]:
    accounts = [entry.path for entry in os.scandir(store.path) if entry.is_dir()]
    groups = [os.path.join(account, name) for account in accounts for name in subfolders(account)]
    return [os.path.join(group, name) for group in groups for name in subfolders(group) if name.startswith("local_")]


def list_transcripts(store: Store, problems: list[SkippedStore]) -> dict[str, int]:
    """The rest of a task's folder is the user's uploads and its products, which can be many."""
    found: dict[str, int] = {}
    for task in task_folders(store):
        transcripts = walk(store, os.path.join(task, ".claude", "projects"), (".jsonl",), problems)
        about = stamp_files(task + ".json")
        found |= {path: hash((stamp, about)) for path, stamp in transcripts.items()}
    return found


def describe(session: Session) -> None:
    """A transcript names the folders of a virtual machine. The file beside the task has the user's, and the title."""
    from dejavu._sources.content import items_of, text_of
    from dejavu._sources.decoding import side_document

    about = side_document(os.path.dirname(os.path.dirname(projects_of(session))) + ".json")
    folders = tuple(filter(None, map(text_of, items_of(about.get("userSelectedFolders")))))
    if folders or not about:
        session.cwd = folders[0] if folders else ""
        session.roots += folders or (ANY_FOLDER,)
    if not session.subagent:
        session.title = text_of(about.get("title")) or session.title
