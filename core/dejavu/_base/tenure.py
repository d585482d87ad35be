"""Since when a folder has held the repository that it holds now. A path outlives a repository, so we take notes.

The notes name nothing: paths and remotes stand in them as digests. Git is not run.
"""

from __future__ import annotations

import os

from dejavu._base.disk import side_bytes
from dejavu._base.environment import Environment
from dejavu._base.files import write_private
from dejavu._base.paths import system_key
from dejavu._base.projects import remote_name, repository_of
from dejavu._base.text.digest import digest

#: Git writes these when it makes or clones a repository, and then leaves them alone.
_WRITTEN_ONCE = ("description", "hooks", "info/exclude")
_NO_REPOSITORY = "none"


class Tenure:
    def __init__(self, since: float = 0, earlier: float = 0, remotes: frozenset[str] = frozenset()) -> None:
        #: In epoch seconds; 0 if nothing suggests that the folder ever held something else.
        self.since = since
        #: From then up to `since` it is known to have held another repository.
        self.earlier = earlier
        self.remotes = remotes


def tenure_of(env: Environment, folder: str) -> Tenure:
    """For the top of a working tree, or a folder that may once have been one."""
    note = _note_path(env, folder)
    known = _read(note)
    made, traits, remotes = _look_at(folder)
    if known is None:
        if not traits:
            return Tenure(remotes=remotes)
        since = earlier = _oldest_sign(folder, made)
    else:
        since, earlier, known_traits = known
        traits = traits or {_NO_REPOSITORY}
        if traits == known_traits or not os.path.isdir(folder):
            return Tenure(since, earlier, remotes)
        if traits.isdisjoint(known_traits):
            # One that is older than its predecessor was moved here.
            since = made if made > since else max(since, _changed_by(folder))
    _write(note, " ".join([repr(since), repr(earlier), *sorted(traits)]))
    return Tenure(since, earlier, remotes)


def note_member(env: Environment, folder: str, repository: str) -> None:
    """Once a subfolder or worktree is gone, nothing else tells that it was no repository of its own."""
    if not was_member(env, folder, repository):
        _write(_note_path(env, folder, repository), "")


def was_member(env: Environment, folder: str, repository: str) -> bool:
    return os.path.exists(_note_path(env, folder, repository))


def _note_path(env: Environment, *folders: str) -> str:
    return os.path.join(env.state_folder, "repositories", digest(*(ascii(system_key(path)) for path in folders)))


def _read(note: str) -> tuple[float, float, set[str]] | None:
    try:
        since, earlier, *traits = side_bytes(note).decode().split()
        return float(since), float(earlier), set(traits)
    except ValueError:
        return None


def _write(note: str, text: str) -> None:
    try:
        write_private(note, text.encode())
    except OSError:  # What the repository itself shows still holds.
        pass


def _look_at(folder: str) -> tuple[float, set[str], frozenset[str]]:
    """When the repository was made, its traits, and its remotes. A copy or a new clone shares a trait with it."""
    marker = os.path.join(folder, ".git")
    if os.path.isfile(marker) and (main := repository_of(folder)) != folder:
        return _time_of(marker), {digest(ascii(main))}, frozenset()
    git = _git_folder(folder)
    if not os.path.isfile(os.path.join(git, "HEAD")):
        return 0, set(), frozenset() if git == folder else remotes_of(folder)
    remotes = remotes_of(folder)
    times = [time for name in _WRITTEN_ONCE if (time := _time_of(os.path.join(git, name)))]
    traits = {*remotes, *map(repr, times), _first_log_entry(git)} - {""}
    return min(times, default=0) or _logged_time(git), set(map(digest, traits)), remotes


def remotes_of(repository: str) -> frozenset[str]:
    """In lower case."""
    settings = (line.partition("=") for line in _text(_git_folder(repository), "config").splitlines())
    return frozenset(remote_name(url).lower() for key, _, url in settings if key.strip() == "url")


def checkout_of(tree: str) -> tuple[str, float]:
    """The branch of a working tree, "" if it is on none; and when a commit, pull or checkout last moved it."""
    git = _git_folder(tree)
    branch = _text(git, "HEAD").strip().partition("ref: refs/heads/")[2]
    # With the `reftable` format, this file holds a dummy.
    return "" if branch == ".invalid" else branch, _time_of(os.path.join(git, "logs", "HEAD"))


def commits_made_in(tree: str) -> list[str]:
    """The hashes of the commits that were made in this very working tree, and not fetched."""
    log = side_bytes(os.path.join(_git_folder(tree), "logs", "HEAD")).decode("utf-8", "replace")
    return [line.split(" ")[1] for line in log.split("\n") if "\tcommit" in line and " " in line]


def _git_folder(folder: str) -> str:
    """A submodule's lies elsewhere, and a bare repository is its own."""
    marker = os.path.join(folder, ".git")
    if os.path.isfile(marker):
        return os.path.join(folder, _text(marker).removeprefix("gitdir:").strip().replace("\0", ""))
    return marker if os.path.isdir(marker) else folder


def _changed_by(folder: str) -> float:
    """The latest that it can have been moved here or changed. On Windows only the folder above it shows a move."""
    if os.name == "nt":
        return max(_time_of(folder), _time_of(os.path.dirname(folder)))
    return _time_of(folder, "st_ctime")


def _oldest_sign(folder: str, made: float) -> float:
    """Work often starts before `git init`, and a repository that was copied is older than its files."""
    try:
        names = os.listdir(folder)
    except OSError:
        names = []
    # Unpacking can set a file's other times back, but not this one.
    times = [_time_of(os.path.join(folder, name), "st_ctime") for name in names]
    return min([made, *filter(None, (*times, _logged_time(_git_folder(folder))))])


def _first_log_entry(git: str) -> str:
    return _text(git, "logs", "HEAD").partition("\n")[0]


def _logged_time(git: str) -> float:
    """Rounded up, since the log has whole seconds."""
    seconds = _first_log_entry(git).partition("> ")[2].partition(" ")[0]
    return int(seconds) + 1 if seconds.isdecimal() and len(seconds) < 12 else 0


def _text(*path: str) -> str:
    return side_bytes(os.path.join(*path), 65_536).decode("utf-8", "replace")


def _time_of(path: str, kind: str = "st_mtime") -> float:
    try:
        return float(getattr(os.lstat(path), kind))
    except OSError:
        return 0
