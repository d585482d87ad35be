"""Which repository a folder belongs to. A worktree counts with its main repository, also once it is removed."""

from __future__ import annotations

import os
from collections.abc import Iterable

from dejavu._base.disk import subfolders
from dejavu._base.model import Session
from dejavu._base.paths import is_local, is_within, name_of, path_key, plain_path

#: Folders in which tools keep a repository's worktrees, below the repository or beside it.
_WORKTREE_FOLDERS = (
    "/.claude/worktrees/",
    "/.qwen/worktrees/",
    "/.gemini/worktrees/",
    "/.kilo/worktrees/",
    "/.kilocode/worktrees/",
    "/.worktrees/",
    ".worktrees/",
    "/.conductor/",
)
#: These follow a repository's name, but also words such as `agent` or `my`, so they need to be borne out.
_SUFFIXES = ("-worktrees/", "__worktrees/", "_worktrees/", "-wt/", "-wt-")
#: Where tools keep the workspaces of all repositories, as `<repository>/<workspace>`.
_SHELVES_BY_NAME = (
    "/conductor/workspaces/",
    "/orca/workspaces/",
    "/.cursor/worktrees/",
    "/.windsurf/worktrees/",
    "/.superset/worktrees/",
    "/.t3/worktrees/",
    "/.grok/worktrees/",
    "/.vibe/worktrees/",
    "/.claude-worktrees/",
    "/antigravity/worktrees/",
    "/copilot-worktrees/",
    "/emdash/worktrees/",
    "/share/opencode/worktree/",
    "/share/kilo/worktree/",
)
#: The same, as `<workspace>/<repository>`.
_SHELVES_BY_ID = ("/.codex/worktrees/", "/.cline/worktrees/", "/vibe-kanban/worktrees/", "/.vibe-kanban/worktrees/")
#: The shelves that add a hash to the repository's name, with its number of digits.
_HASH_DIGITS = {"/emdash/worktrees/": 8, "/.vibe/worktrees/": 12}


class Workspace:
    """A worktree that git no longer vouches for, and whose path only hints at its repository."""

    __slots__ = ("tree", "name", "shelf", "is_by_id", "beside")

    def __init__(self, tree: str, name: str, shelf: str = "", is_by_id: bool = False, beside: str = "") -> None:
        self.tree = tree
        #: What the repository is called.
        self.name = name
        #: The tool's folder of workspaces, with its closing slash; or else where the repository would be.
        self.shelf = shelf
        self.beside = beside
        self.is_by_id = is_by_id

    @property
    def stand_in(self) -> str:
        """What it and its like are counted under while the repository is unknown."""
        return self.shelf + self.name if self.shelf else ""

    def may_be_of(self, repository: str) -> bool:
        """By the paths alone. Another user's repository is not meant, whatever its name."""
        if self.beside:
            return path_key(repository) == path_key(self.beside)
        homes = {home_in(self.tree), home_in(repository)} - {""}
        name = name_of(repository).removesuffix(".git")
        if self._is_on("/.grok/worktrees/"):
            above = name_of(repository.replace("\\", "/").rpartition("/")[0])
            return len(homes) < 2 and _letters(self.name) in (_letters(name), _letters(above + name))
        return len(homes) < 2 and path_key(name) in map(path_key, self.names())

    def names(self) -> set[str]:
        """Cursor adds the kind of window to the name, others a hash, and Grok the folder above, with `-` for `_`."""
        if self._is_on("/.cursor/worktrees/"):
            return {self.name, self.name.partition("__")[0] or self.name}
        if self._is_on("/.grok/worktrees/"):
            words = self.name.split("-")
            return {joint.join(words[at:]) for at in range(len(words)) for joint in "-_"} - {""}
        start, _, end = self.name.rpartition("-")
        is_hash_long = any(self._is_on(shelf) and len(end) == digits for shelf, digits in _HASH_DIGITS.items())
        return {self.name, start} if is_hash_long and not end.strip("0123456789abcdef") else {self.name}

    def _is_on(self, shelf: str) -> bool:
        return self.shelf.replace("\\", "/").endswith(shelf)

    def repositories_of_siblings(self) -> set[str]:
        """Those of the workspaces that the tool still keeps under the same name."""
        if not self.shelf or not is_local(self.shelf):
            return set()
        if self.is_by_id:
            trees = [os.path.join(self.shelf, name, self.name) for name in subfolders(self.shelf)]
        else:
            trees = [os.path.join(self.stand_in, name) for name in subfolders(self.stand_in)]
        return set(map(_main_tree, trees)) - {""}


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def workspace_at(folder: str) -> Workspace | None:
    """The removed workspace that held the folder. A tool may leave the folder itself behind."""
    if "work" not in folder and "-wt" not in folder:
        return None
    workspace = _on_shelf(folder) or _beside_repository(folder)
    while workspace and len(folder) >= len(workspace.tree):  # A branch with a slash puts the top further down.
        if _is_checkout(folder):
            return None
        folder = os.path.dirname(folder)
    return workspace


def _on_shelf(folder: str) -> Workspace | None:
    path = folder.replace("\\", "/")
    for shelf in _SHELVES_BY_NAME + _SHELVES_BY_ID:
        above, found, below = path.partition(shelf)
        names = below.split("/")[:2]
        if len(names) == 2 and all(names):
            start = len(above + found)
            is_by_id = shelf in _SHELVES_BY_ID
            name = names[1] if is_by_id else names[0]
            return Workspace(folder[: start + len("/".join(names))], name, folder[:start], is_by_id)
    return None


def _beside_repository(folder: str) -> Workspace | None:
    for suffix in _SUFFIXES:
        tree, main = _split_at(folder, suffix)
        if tree and not main.endswith(("/", "\\")):
            return Workspace(tree, name_of(main), beside=main)
    return None


def is_stand_in(project: str) -> bool:
    """Whether a project's folder is a `Workspace.stand_in`."""
    above = project.replace("\\", "/").rpartition("/")[0]
    return f"/{above}/".endswith(_SHELVES_BY_NAME + _SHELVES_BY_ID)


def short_names(projects: Iterable[str]) -> dict[str, str]:
    """Each project's last name, with as many before it as tell it from another of that name on the same machine."""
    namesakes: dict[tuple[str, str], list[str]] = {}
    for project in set(projects):
        namesakes.setdefault((name_of(project), home_in(project)), []).append(project)
    names = {}
    for (name, _), group in namesakes.items():
        if len(group) == 1 or all(map(is_stand_in, group)):
            names.update(dict.fromkeys(group, name))
            continue
        parts = [project.replace("\\", "/").split("/") for project in group]
        count = 2
        while len({tuple(it[-count:]) for it in parts}) < len(group) and count < max(map(len, parts)):
            count += 1
        names.update({project: "/".join(it[-count:]) for project, it in zip(group, parts, strict=True)})
    return names


def _split_at(folder: str, marker: str) -> tuple[str, str]:
    """The folder up to the name after the marker, and up to the marker."""
    main, found, below = folder.replace("\\", "/").partition(marker)
    if not (found and below and main):
        return "", ""
    return folder[: len(main + marker + below.partition("/")[0])], folder[: len(main)]


def home_in(path: str) -> str:
    """The home that a path of any machine lies in, as far as its form tells."""
    names = path_key(path).split("/")
    if names[1:2] == ["root"]:
        return "/root"
    return "/".join(names[:3]) if len(names) > 2 and names[1] in ("users", "home") else ""


def _is_checkout(folder: str) -> bool:
    return is_local(folder) and os.path.exists(os.path.join(folder, ".git"))


def repository_for(folder: str, known: str, home: str) -> str:
    """The main working tree for a session's folder, or "". `known` is the session's `repository`."""
    found = repository_of(folder)
    if found and not holds_home(found, home) and not workspace_at(found):
        return found
    return "" if known and holds_home(known, home) else known


def project_at(folder: str, repository: str, home: str) -> str:
    """What work in a folder is counted under: its repository, the stand-in of a workspace, or else the folder."""
    if repository and not holds_home(repository, home):
        return repository
    workspace = workspace_at(folder)
    return (workspace and workspace.stand_in) or folder


def project_folder(session: Session, home: str) -> str:
    return plain_path(project_at(session.cwd, repository_for(session.cwd, session.repository, home), home))


def tree_of(folder: str) -> str:
    """The top of the working tree that holds the folder or once did, or ""."""
    workspace = workspace_at(folder)
    return workspace.tree if workspace and not roots_by_name(folder)[0] else roots_of(folder)[0]


def linked_repository(folder: str) -> str:
    """The main working tree, if the folder is in a worktree that git links to it now."""
    tree, main = roots_of(folder) if is_local(folder) else ("", "")
    return main if tree != main and _is_checkout(tree) else ""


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
    if "worktrees" in folder or ".conductor" in folder:
        for name in _WORKTREE_FOLDERS:
            tree, main = _split_at(folder, name)
            if tree:
                return _roots_below(folder, tree, main)
    workspace = _beside_repository(folder)
    if workspace and _is_checkout(workspace.beside):
        return workspace.tree, _main_tree(workspace.beside) or workspace.beside
    return "", ""


def _roots_below(folder: str, tree: str, main: str) -> tuple[str, str]:
    """A home, or a folder of repositories, may keep the worktrees of them all, as `<repository>/<worktree>`."""
    if _is_checkout(main):
        return tree, _main_tree(main) or main
    if _is_checkout(inner := os.path.join(main, name_of(tree))):
        return _split_at(folder, "/" + tree[len(main) + 1 :].replace("\\", "/") + "/")[0] or tree, inner
    return ("", "") if home_in(main) == path_key(main) else (tree, main)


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
            return folder, _main_tree(folder) or folder
        folder, below = os.path.split(folder)
        if not below:
            break
    return "", ""


def _main_tree(folder: str) -> str:
    try:
        with open(os.path.join(folder, ".git"), encoding="utf-8", errors="replace") as file:
            link = file.readline(4096).removeprefix("gitdir:").strip()
    except (OSError, ValueError):
        return ""
    worktrees = os.path.dirname(os.path.normpath(os.path.join(folder, link)))
    if os.path.basename(worktrees) != "worktrees":  # A submodule is a repository of its own.
        return ""
    common = os.path.dirname(worktrees)
    return os.path.dirname(common) if os.path.basename(common) in (".git", ".bare") else common
