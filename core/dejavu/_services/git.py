"""Asking the user's git about a repository. It is never let write, fetch, or run a program that is configured there."""

from __future__ import annotations

import codecs
import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.programs import find_program
from dejavu._base.projects import remote_name

_OPTIONS = ("--no-pager", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false")
#: A partial clone fetches what it lacks, unless no protocol is allowed.
_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}
#: Others, such as GIT_DIR inside a hook, would point git away from the folder that is asked about.
_KEPT_GIT_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
_BLAME = ("blame", "--incremental", "-w", "--encoding=UTF-8", "--no-textconv", "--no-ignore-revs-file")
_FILE_MODE = b"100"


class GitError(DejavuError):
    """Git cannot answer, as when a partial clone lacks a file's older versions."""


class GitCommit(NamedTuple):
    hash: str
    subject: str
    #: Epoch seconds. A rebase or an amendment moves only the second.
    authored: int
    committed: int


class Origin(NamedTuple):
    """The commit that brought a file into some state, and where that file was before."""

    commit: GitCommit
    path: str
    parent: str = ""
    parent_path: str = ""


class LogEntry(NamedTuple):
    hash: str
    authored: int
    committed: int


def repository_at(env: Environment, top: str) -> Repository | None:
    """None without a working tree, or without git."""
    program = find_program(env, "git") if top else ""
    return Repository(env, program, top) if program else None


class Repository:
    def __init__(self, env: Environment, program: str, top: str) -> None:
        self.top = top
        self._env = env
        self._program = program
        inherited = {
            name: value
            for name, value in env.variables.items()
            if not name.startswith("GIT_") or name in _KEPT_GIT_VARIABLES
        }
        self._variables = inherited | _VARIABLES

    def resolve(self, revision: str) -> str:
        """The hash of the commit that a revision names, or ""."""
        if revision.startswith(("-", "^")) or "\0" in revision:
            return ""
        found = self._run("rev-parse", "--quiet", "--verify", revision, may_miss=True).decode().strip()
        return found and self._run("rev-parse", "-q", "--verify", found + "^{commit}", may_miss=True).decode().strip()

    def require(self, revision: str) -> str:
        if found := self.resolve(revision.strip()):
            return found
        hint = "; this clone is shallow, so try `git fetch --unshallow`" if self.is_shallow() else ""
        raise DejavuError(f"{self.top} has no commit {revision!r}{hint}")

    def is_shallow(self) -> bool:
        return self._run("rev-parse", "--is-shallow-repository").strip() == b"true"

    def first_commit(self) -> str:
        head = self.resolve("HEAD")
        return head and self._run("rev-list", "--first-parent", "--max-parents=0", head).decode().strip()

    def remotes(self) -> set[str]:
        listed = self._run("config", "--local", "--get-regexp", r"^remote\..*\.url$", may_miss=True)
        return {remote_name(line.partition(" ")[2]) for line in os.fsdecode(listed).splitlines()}

    def commit(self, commit_hash: str) -> tuple[GitCommit, str]:
        """A commit, and the hash of its first parent, which a shallow clone may lack."""
        header, _, message = self._run("cat-file", "commit", commit_hash).partition(b"\n\n")
        fields: dict[str, str] = {}
        for line in header.decode(errors="replace").split("\n"):
            name, _, value = line.partition(" ")
            fields.setdefault(name, value)
        subject = _decoded(message, fields.get("encoding", "utf-8")).strip().partition("\n")[0]
        commit = GitCommit(
            commit_hash, subject, _time_in(fields.get("author", "")), _time_in(fields.get("committer", ""))
        )
        return commit, fields.get("parent", "")

    def log(self, path: str, tips: Iterable[str], most: int) -> list[LogEntry]:
        """The commits that changed a file, the latest first. A tip that does not exist is passed over."""
        options = ("--ignore-missing", f"--max-count={most}", "--date-order", "--format=%at %ct")
        words = self._run("rev-list", *options, *tips, "--", path).decode().split()
        return list(map(LogEntry, words[1::4], map(int, words[2::4]), map(int, words[3::4])))

    def paths_at(self, moment: float) -> list[str]:
        """The files of the last commit before it."""
        commit = self._run("rev-list", "-1", f"--before=@{int(moment)}", "HEAD", may_miss=True).decode().strip()
        listing = self._run("ls-tree", "-r", "-z", "--name-only", "--full-tree", commit) if commit else b""
        return [os.fsdecode(path) for path in listing.split(b"\0") if path]

    def changed_files(self, commit: GitCommit, parent: str) -> list[Origin]:
        """A deleted file has no `path`, and a new one no `parent_path`."""
        sides = (parent, commit.hash) if parent else ("--root", commit.hash)
        words = iter(self._run("diff-tree", "-r", "-z", "-M", "--no-commit-id", "--raw", *sides).split(b"\0")[:-1])
        origins = []
        for header in words:
            old_mode, new_mode, _, _, status = header[1:].split()
            old_path = os.fsdecode(next(words))
            new_path = os.fsdecode(next(words)) if status.startswith(b"R") else old_path
            path = new_path if new_mode.startswith(_FILE_MODE) else ""
            parent_path = old_path if old_mode.startswith(_FILE_MODE) else ""
            if path or parent_path:
                origins.append(Origin(commit, path, parent, parent_path))
        return origins

    def file(self, commit_hash: str, path: str) -> bytes | None:
        """Like `files`, but None only if the commit has no such file. One that this clone lacks is an error."""
        (content,) = self.files([(commit_hash, path)])
        is_named = content is None and commit_hash and "\n" not in path
        if is_named and self._run("ls-tree", commit_hash, "--", path).startswith(_FILE_MODE):
            raise self.lacks(path)
        return content

    def lacks(self, path: str) -> GitError:
        return self._failure(f"this clone lacks a version of {path}")

    def files(self, wanted: Iterable[tuple[str, str]]) -> Iterator[bytes | None]:
        """The content of each (commit, path), as it is stored; None where there is none. One is in memory at a time."""
        with self._start("cat-file", "--batch") as git:
            assert git.stdin and git.stdout
            for commit, path in wanted:
                if not commit or not path or "\n" in path:
                    yield None
                    continue
                with suppress(OSError):  # If git has ended, the answer's absence says so.
                    os.write(git.stdin.fileno(), os.fsencode(f"{commit}:{path}\n"))
                if not (header := git.stdout.readline()):
                    raise self.lacks(path)
                *_, kind, size = header.split()
                content = git.stdout.read(int(size) + 1)[:-1] if size.isdigit() else None
                yield content if kind == b"blob" else None

    def blame(self, commit_hash: str, path: str, first: int, last: int) -> Iterator[tuple[Origin, int, int, int]]:
        """For each run of lines: its origin, where it starts there and here, and its length. Lines count from 0.

        Only commits are blamed, since for a working tree git would run the repository's filters.
        """
        known: dict[bytes, dict[bytes, bytes]] = {}
        entry: list[bytes] = []
        for line in self._blamed(f"-L{first + 1},{last + 1}", commit_hash, "--", path).split(b"\n")[:-1]:
            if not entry:
                entry = line.split()
                known.setdefault(entry[0], {})[b"previous"] = b""
                continue
            name, _, value = line.partition(b" ")
            known[entry[0]][name] = value
            if name == b"filename":
                yield _origin(entry[0].decode(), known[entry[0]]), int(entry[1]) - 1, int(entry[2]) - 1, int(entry[3])
                entry = []

    def _blamed(self, *words: str) -> bytes:
        """Git gives up on a list of commits to ignore that it cannot read, so it is then asked without."""
        try:
            return self._run(*_BLAME, *(f"--ignore-revs-file={path}" for path in self._ignore_lists), *words)
        except GitError:
            if not self._ignore_lists:
                raise
        output = self._run(*_BLAME, *words)
        self._env.warn("git cannot use the file that blame.ignoreRevsFile names, so no commit is ignored")
        return output

    @cached_property
    def _ignore_lists(self) -> list[str]:
        """A user's own configuration often names a file that only some of their repositories have."""
        listed = self._run("config", "-z", "--path", "--get-all", "blame.ignoreRevsFile", may_miss=True)
        paths: list[str] = []
        for path in os.fsdecode(listed).split("\0")[:-1]:
            paths = [*paths, path] if path else []
        return [path for path in paths if os.path.isfile(os.path.join(self.top, path))]

    def _start(self, *words: str, errors: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        command = [self._program, "-C", self.top, *_OPTIONS, *words]
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, env=self._variables)
        except OSError as error:
            raise GitError(f"cannot run {self._program}: {reason(error)}") from error

    def _run(self, *words: str, may_miss: bool = False) -> bytes:
        """With `may_miss`, git's way to say that there is no such thing gives an empty answer."""
        with self._start(*words, errors=subprocess.PIPE) as git:
            output, errors = git.communicate()
        if git.returncode == 0:
            return output
        if may_miss and git.returncode == 1:
            return b""
        complaint = " ".join(errors.decode(errors="replace").split()).removeprefix("fatal: ")
        if "promisor" in complaint or "lazy fetching" in complaint:
            complaint = "this partial clone lacks some of its history, and dejavu never fetches"
        raise self._failure(complaint or f"it exited with {git.returncode}")

    def _failure(self, complaint: str) -> GitError:
        return GitError(f"git cannot read {self.top}: {complaint}")


def _decoded(message: bytes, encoding: str) -> str:
    try:
        return message.decode(encoding, errors="replace")
    except (LookupError, ValueError):
        return message.decode(errors="replace")


def _origin(commit_hash: str, fields: dict[bytes, bytes]) -> Origin:
    subject = fields[b"summary"].decode(errors="replace")
    commit = GitCommit(commit_hash, subject, int(fields[b"author-time"]), int(fields[b"committer-time"]))
    parent, _, parent_path = fields[b"previous"].partition(b" ")
    return Origin(commit, _unquoted(fields[b"filename"]), parent.decode(), _unquoted(parent_path))


def _unquoted(path: bytes) -> str:
    if path.startswith(b'"'):
        path = codecs.decode(path[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(path)


def _time_in(signature: str) -> int:
    seconds = signature.rpartition("> ")[2].partition(" ")[0]
    return int(seconds) if seconds.isdecimal() else 0
