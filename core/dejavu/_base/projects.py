"""Which repository a folder belongs to. A linked worktree counts with its main repository."""

from __future__ import annotations

import os

from dejavu._base.model import Session
from dejavu._base.paths import is_within, plain_path

#: Folders in which tools keep a repository's worktrees, below the repository or beside it.
_WORKTREE_FOLDERS = (
    "/.claude/worktrees/",
    "/.qwen/worktrees/",
    "/.gemini/worktrees/",
    "/.kilo/worktrees/",
    "/.worktrees/",
    ".worktrees/",
    "/.conductor/",
)


def repository_for(session: Session) -> str:
    """The main working tree of the session's repository, or ""."""
    return repository_of(session.cwd) or session.repository


def project_folder(session: Session, home: str) -> str:
    """The folder that a session is counted under: its repository, or else its own folder."""
    repository = repository_for(session)
    return plain_path(session.cwd if not repository or holds_home(repository, home) else repository)


def holds_home(repository: str, home: str) -> bool:
    """Those who keep their home under git do not mean everything in it as one project."""
    return is_within(home, repository) or is_within(os.path.realpath(home), repository)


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


def roots_by_name(folder: str) -> tuple[str, str]:
    """As `roots_of`, for a worktree that is gone or lies on another machine."""
    path = folder.replace("\\", "/")
    for name in _WORKTREE_FOLDERS:
        main, found, below = path.partition(name)
        if found and below and main:
            return folder[: len(main + name + below.partition("/")[0])], folder[: len(main)]
    return "", ""


def roots_of(folder: str) -> tuple[str, str]:
    """The top of the working tree that holds the folder, and the top of the main one; both "" outside a repository."""
    by_name = roots_by_name(folder)
    if by_name[0] and not os.path.isdir(by_name[0]):
        return by_name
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
