"""Finding the repository of a worktree that is gone, by the remote that its sessions recorded."""

from __future__ import annotations

from dejavu._base.projects import repository_of
from dejavu._index.database import Transaction

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3


def link_repositories(connection: sqlite3.Connection) -> None:
    """A folder counts with the nearest other one that is named after its remote, and has no other remote."""
    query = "SELECT cwd, max(remote), min(repository) FROM sessions WHERE typeof(cwd) = 'text' GROUP BY cwd"
    folders = connection.execute(query).fetchall()
    by_name: dict[str, list[tuple[str, str]]] = {}
    for folder, remote, _ in folders:
        by_name.setdefault(_last_name(folder), []).append((folder, remote))
    links = []
    for folder, remote, repository in folders:
        if repository or not remote or _last_name(folder) == _last_name(remote) or repository_of(folder):
            continue
        namesakes = [other for other, its_remote in by_name.get(_last_name(remote), ()) if _may_be(its_remote, remote)]
        if namesakes:
            links.append((max(namesakes, key=lambda other: _shared_names(other, folder)), folder))
    if links:
        with Transaction(connection):
            connection.executemany("UPDATE sessions SET repository = ? WHERE cwd = ? AND repository = ''", links)


def _may_be(remote: str, wanted: str) -> bool:
    """A fork, or a repository that changed its owner, keeps the name."""
    return not remote or _last_name(remote) == _last_name(wanted)


def _last_name(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2].lower()


def _shared_names(one: str, other: str) -> int:
    pairs = zip(one.replace("\\", "/").split("/"), other.replace("\\", "/").split("/"), strict=False)
    return sum(name == twin for name, twin in pairs)
