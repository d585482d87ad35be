"""Which repository a folder belongs to. A linked worktree counts with its main repository."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.model import Session


def repository_for(session: Session) -> str:
    """The main working tree of the session's repository, or ""."""
    return repository_of(session.cwd) or session.repository


def remote_name(url: object) -> str:
    """A git remote as `host/owner/name`, whichever way it is reached. Any user name or token in it is left out."""
    if not isinstance(url, str):
        return ""
    scheme, _, address = url.strip().rpartition("://")
    host, _, path = address.rpartition("@")[2].partition("/" if scheme else ":")
    name = f"{host.partition(':')[0].lower()}/{path.strip('/')}" if path else host
    return name.rstrip("/").removesuffix(".git")


def repository_of(folder: str) -> str:
    """The main working tree of the repository that holds the folder, or "". Git is not run."""
    return roots_of(folder)[1]


def roots_of(folder: str) -> tuple[str, str]:
    """The top of the working tree that holds the folder, and the top of the main one; both "" outside a repository."""
    while os.path.isabs(folder) and "\0" not in folder:
        marker = os.path.join(folder, ".git")
        if os.path.isdir(marker):
            return folder, folder
        if os.path.isfile(marker):
            return folder, _main_tree(folder, marker) or folder
        folder, below = os.path.split(folder)
        if not below:
            break
    return "", ""


def _main_tree(folder: str, marker: str) -> str:
    try:
        with open(marker, encoding="utf-8", errors="replace") as file:
            link = file.readline(4096).removeprefix("gitdir:").strip()
    except OSError:
        return ""
    worktrees = os.path.dirname(os.path.normpath(os.path.join(folder, link)))
    if os.path.basename(worktrees) != "worktrees":  # A submodule is a repository of its own.
        return ""
    common = os.path.dirname(worktrees)
    return os.path.dirname(common) if os.path.basename(common) == ".git" else common
