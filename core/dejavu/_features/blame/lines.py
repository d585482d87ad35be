"""`blame PATH`: the session behind each run of a file's lines."""

from __future__ import annotations

import math
import os
import re
from itertools import groupby

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, at_least, reason
from dejavu._base.paths import exists_as_spelt
from dejavu._base.programs import find_program
from dejavu._base.projects import roots_of
from dejavu._base.text.amounts import plural
from dejavu._features.blame import evidence
from dejavu._features.blame.authors import Authors
from dejavu._features.blame.changes import FileChange, committed_changes, text_alone, uncommitted_changes
from dejavu._features.blame.comparing import text_in
from dejavu._features.blame.matching import Claim
from dejavu._features.blame.moments import Moments
from dejavu._features.blame.results import FileBlame, Range
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._services.git import GitError, Repository
from dejavu._sessions.places import Places
from dejavu._sources import SOURCES

_LARGEST_BYTES = 8 << 20
_TEXT_ALONE = "the answer rests on the text alone"


def parse_target(env: Environment, target: str) -> tuple[str, int | None, int | None]:
    """`PATH[:LINE[-LINE]]` as its parts. Also reads the forms that compilers and code hosts print."""
    target = target if exists_as_spelt(env.expand(target)) else target.strip()
    if os.path.lexists(env.expand(target)):
        return target, None, None
    found = re.search(r"(?::|#L)(\d{1,9})(?:(?:[-,–]L?(\d{1,9}))|:\d{1,9})?:?$", target)
    if not found:
        return target, None, None
    return target[: found.start()], int(found[1]), int(found[2] or found[1])


def blame_file(
    env: Environment,
    path: str,
    start: int | None = None,
    end: int | None = None,
    *,
    rev: str | None = None,
    use_index: bool = True,
) -> FileBlame:
    """Lines count from 1. Without `start` it is the whole file, and an `end` past the last line stops there."""
    at_least(1, line=start)
    if start is not None and end is not None and end < start:
        raise DejavuError(f"the range {start}-{end} ends before it starts")
    if not path or "\0" in path:
        raise DejavuError("blame needs the path of a file")
    absolute = os.path.realpath(env.expand(path))
    top, repository, revision = _locate(env, absolute, rev)
    relative = os.path.relpath(absolute, top).replace(os.sep, "/")
    if repository and rev is not None:
        data = repository.file(revision, relative)
        if data is None:
            raise DejavuError(f"{relative} is not a file in {rev}")
    else:
        data = _read(path, absolute)
    text = _text(path, data)
    texts = text.removesuffix("\n").split("\n") if text else []
    if start is not None and start > len(texts):
        raise DejavuError(f"{path} has {plural(len(texts), 'line')}, so there is no line {start}")
    lines = range((start or 1) - 1, min(end or start or len(texts), len(texts)))
    changes = _from_git(env, repository, revision, relative, None if rev else text, lines) if repository else None
    is_text_only = changes is None and bool(roots_of(top)[0])
    if changes is None:
        latest = repository.commit(revision)[0].committed if repository and rev else math.inf
        changes = text_alone(relative, text, lines, latest)
    if repository and any(change.commit and not change.previous_path for change in changes) and repository.is_shallow():
        env.warn("this clone is shallow, so older lines are shown under its first commit")
    places = Places(env, top, repository)

    def question(view: IndexView) -> list[Range]:
        return _ranges(Authors(view, repository, places, changes), Moments(view), texts, lines)

    ranges, refreshed = query_index(env, list(SOURCES), question, use_index=use_index, needs_store=False)
    if masker := env.redactor.within(text):  # The lines that were asked for may be the middle of a private key.
        for run in ranges:
            run["text"] = [masker.text(line) for line in run["text"]]
    for run in ranges if is_text_only else ():
        run["commitUnknown"] = True
    return {"path": relative if repository else absolute, "ranges": ranges, "skippedStores": refreshed.skipped}


def _locate(env: Environment, absolute: str, rev: str | None) -> tuple[str, Repository | None, str]:
    """The folder that the file's path counts from; and if git can read a repository there, that and the commit."""
    top = roots_of(os.path.dirname(absolute))[0]
    program = find_program(env, "git")
    if top and program:
        repository = Repository(env, program, top)
        if rev is not None:
            return top, repository, repository.require(rev)
        try:
            return top, repository, repository.resolve("HEAD")
        except GitError as error:
            env.warn(f"{error}; so {_TEXT_ALONE}")
    elif rev is not None:
        raise DejavuError("--rev needs git, which is not on PATH" if top else f"{absolute} is in no git repository")
    elif top:
        env.warn(f"git is not on PATH, so {_TEXT_ALONE}")
    return top or os.path.dirname(absolute), None, ""


def _from_git(
    env: Environment, repository: Repository, revision: str, path: str, working: str | None, lines: range
) -> list[FileChange] | None:
    """For the `working` text, or without one the file in that commit. None if git cannot say."""
    try:
        if working is None:
            return committed_changes(repository, revision, path, {line: [line] for line in lines})
        return uncommitted_changes(repository, revision, path, working, lines)
    except GitError as error:
        env.warn(f"{error}; so {_TEXT_ALONE}")
        return None


def _read(path: str, absolute: str) -> bytes:
    if os.path.exists(absolute) and not os.path.isfile(absolute):
        raise DejavuError(f"{path} is not a file; to find the sessions behind a folder, search for its name")
    try:
        with open(absolute, "rb") as file:
            return file.read(_LARGEST_BYTES + 1)
    except FileNotFoundError as error:
        raise DejavuError(f"there is no file {path}; for one that was deleted, add --rev") from error
    except OSError as error:
        raise DejavuError(f"cannot read {path}: {reason(error)}") from error


def _text(path: str, data: bytes) -> str:
    text = text_in(data)
    if text is None:
        raise DejavuError(f"{path} is a binary file")
    if len(data) > _LARGEST_BYTES:
        raise DejavuError(f"{path} is larger than {_LARGEST_BYTES >> 20} MB, the most that blame reads")
    return text


def _ranges(authors: Authors, moments: Moments, texts: list[str], lines: range) -> list[Range]:
    answers: dict[int, tuple[FileChange, Claim | None]] = {}
    for change, claims in authors.claims.items():
        for there, own_lines in change.asked.items():
            for line in own_lines:
                if line not in answers or (there in claims and not answers[line][1]):
                    answers[line] = (change, claims.get(there))
    for line in lines[1:]:  # A blank line is not worth a range of its own.
        is_blank = not texts[line].strip() and line in answers and line - 1 in answers
        if is_blank and not answers[line][1] and answers[line][0].commit == answers[line - 1][0].commit:
            answers[line] = answers[line - 1]

    def identity(line: int) -> object:
        change, claim = answers.get(line, (None, None))
        return change and change.commit, claim and (claim.write.call, claim.is_copy)

    ranges = []
    for _, group in groupby(lines, identity):
        run = list(group)
        result: Range = {"start": run[0] + 1, "end": run[-1] + 1, "text": texts[run[0] : run[-1] + 1]}
        if run[0] in answers:
            _explain(result, *answers[run[0]], moments)
        ranges.append(result)
    return ranges


def _explain(result: Range, change: FileChange, claim: Claim | None, moments: Moments) -> None:
    if change.commit:
        result["commit"] = change.commit.hash
        result["subject"] = change.commit.subject
    if claim:
        result["session"] = moments.card(claim.write.call.session)
        result.update(moments.of(claim.write.call, [change.path, *result["text"]]))  # type: ignore[typeddict-item]
        if claim.is_copy:
            result["copied"] = True
        result["evidence"] = evidence.of_claim(claim, change)
