"""Codex's rollout files. A thread has several after a rewind, and may have a compressed copy of each."""

from __future__ import annotations

import os

from dejavu._base.ids import is_uuid
from dejavu._base.model import Store
from dejavu._sources.agents.codex import ARCHIVE, FOLDERS
from dejavu._sources.files import stem, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore

THREAD_IN_NAME = slice(len("rollout-2026-01-01T00-00-00-"), len("rollout-2026-01-01T00-00-00-") + 36)


def ids_in_name(path: str) -> tuple[str, str]:
    """The thread and the rollout that a file is named after. They differ after a rewind."""
    name = stem(path).lower()
    if not is_uuid(name[-36:]):
        return "", ""
    rewound = name[-37:-36] == "_" and is_uuid(name[-73:-37])
    return name[-73:-37] if rewound else name[-36:], name[-36:]


def all_rollouts(store: Store, problems: list[SkippedStore]) -> dict[str, int]:
    found: dict[str, int] = {}
    for folder in FOLDERS:
        found |= walk(store, os.path.join(store.path, folder), (".jsonl", ".jsonl.zst"), problems)
    return found


def age_order(path: str) -> tuple[str, bool, bool]:
    """Sorts a thread's files oldest first; among copies of one file, the plain and live one comes last."""
    return stem(path), not path.endswith(".zst"), os.path.basename(os.path.dirname(path)) != ARCHIVE


def current_rollouts(store: Store, problems: list[SkippedStore]) -> dict[str, int]:
    """The newest file of each thread, with a stamp that covers all its files."""
    found = all_rollouts(store, problems)
    newest: dict[str, str] = {}
    for path in list(found):
        thread = path[path.rfind(os.sep) + 1 :][THREAD_IN_NAME]
        if len(thread) < 36:
            thread = path.removesuffix(".zst")
        other = newest.setdefault(thread, path)
        if other is not path:
            older, newest[thread] = sorted((other, path), key=age_order)
            found[newest[thread]] ^= found.pop(older)
    return found
