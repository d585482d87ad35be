"""The commits, branches and pull requests that a command line made, as far as it and its output show."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from dejavu._base.git_names import head_branch
from dejavu._base.paths import is_temporary
from dejavu._facts.failures.complaints import plain
from dejavu._facts.failures.shell import Part
from dejavu._sources.runs import Run

_COMMIT = "git commit"
#: These announce their commit as `git commit` does.
_COMMITTING = (_COMMIT, "git cherry-pick", "git revert", "git merge", "git rebase")
_OPENING_A_REQUEST = re.compile(r"\b(?:gh pr|glab mr) create\b")
_ANNOUNCED = re.compile(r"^\[[^\]\n]{1,300} ([0-9a-f]{7,64})\] (.*)", re.M)
_ON_BRANCH = re.compile(
    r"^Switched to (?:a new )?branch '([^'\n]{1,300})'|^\[([^\s\]]{1,300}) (?:\(root-commit\) )?[0-9a-f]{7,64}\] ", re.M
)
#: A line of `git log --oneline`, with any branch names.
_LOGGED = re.compile(r"^(?:\* )?([0-9a-f]{7,64}) (?:\((?:HEAD|origin/|tag: )[^)\n]{0,300}\) )?(.+)", re.M)
_STATISTICS = re.compile(r"^ (?:\d+ files? changed|(?:create|delete) mode \d)", re.M)
_REFUSED = re.compile(
    r"^(?:nothing (?:added )?to commit|no changes added|fatal: |error: (?!failed to push)|Aborting commit"
    r"|The following paths are ignored|husky - |.{0,100}\.{5}Failed$)",
    re.M,
)
_MESSAGE_FLAG = re.compile(r"-[aqnsSv]{0,5}m|--message")
#: A trailer, a tool's signature, or what closes a here-document.
_END_OF_MESSAGE = re.compile(r"^[ \t]{0,20}(?:[A-Z]\w{1,20}(?:-\w{1,20}){1,4}: |🤖|[A-Z_]{2,20}$|\)\"?$)", re.M)
_QUIET_FLAG = re.compile(r"-[ansSv]{0,5}q[ansSvmF]{0,5}|--quiet")
_NEW_BRANCH_FLAGS = {"git checkout": re.compile("-[bB]"), "git switch": re.compile("-c")}
_BRANCH_NAME = re.compile(r"\w[\w./+-]{0,299}")
_HEAD_FLAG = re.compile("--head|-H|--source-branch|-s")
_REQUEST_ADDRESS = re.compile(r"^https?://\S{1,300}/(?:pull|merge_requests)/\d+$", re.M)


@dataclass(frozen=True, slots=True)
class MadeCommit:
    #: As short as git printed it; "" if it printed none.
    hash: str
    #: "" if neither the command nor its output holds it.
    subject: str
    #: It replaced the commit before it.
    amends: bool = False
    #: Where the line's `cd` or `-C` had led; "" for the folder that the line started in.
    folder: str = ""
    #: The first paragraph under its subject, if the command holds that.
    body: str = ""


def commits_of(run: Run, parts: Sequence[Part], cwd: str = "") -> list[MadeCommit]:
    """In order. Those of a repository that was set up for an experiment are left out."""
    committing = [part for part in parts if part.name in _COMMITTING]
    if not committing or any(_is_experiment(part, parts, cwd) for part in committing):
        return []
    output = plain(run.output())
    bodies = {_subject(part): _body(part) for part in committing}
    if announced := _ANNOUNCED.findall(output):
        amends = any("--amend" in part.words for part in committing)
        folder = _folder(committing[0])
        return [MadeCommit(name, it.strip(), amends, folder, bodies.get(it.strip(), "")) for name, it in announced]
    logged = {subject.strip(): name for name, subject in reversed(_LOGGED.findall(output))}
    commits = []
    for part in committing:
        subject = _subject(part)
        if part.name == _COMMIT and _has_worked(run, parts, part, output, subject in logged):
            amends = "--amend" in part.words
            commits.append(MadeCommit(logged.get(subject, ""), subject, amends, _folder(part), bodies[subject]))
    return commits


def pull_requests_of(run: Run, parts: Sequence[Part]) -> list[tuple[str, str, str]]:
    """Each as its address, its title, and its head branch if the command names that."""
    creating = [part for part in parts if _OPENING_A_REQUEST.match(" ".join(part.words[part.start :]))]
    output = plain(run.output()) if creating else ""
    if "already exists" in output:  # The address that follows is that of an older one.
        return []
    addresses = list(dict.fromkeys(_REQUEST_ADDRESS.findall(output)))
    titles = [_value_after(part, re.compile("--title|-t")) for part in creating]
    heads = [head_branch(_value_after(part, _HEAD_FLAG)) for part in creating]
    return list(zip(addresses, titles, ["" if "$" in head else head for head in heads], strict=False))


def branches_of(run: Run, parts: Sequence[Part], cwd: str) -> list[str]:
    """The branches that git says it switched to, or committed on."""
    moving = [part for part in parts if part.name in (*_COMMITTING, *_NEW_BRANCH_FLAGS) or _checks_out(part)]
    if not moving or any(_is_experiment(part, parts, cwd) for part in moving):
        return []
    output = plain(run.output())
    said = [switched or committed for switched, committed in _ON_BRANCH.findall(output)]
    if run.failed or "fatal: " in output:
        return said
    # Told to be quiet, or with its output cut, git makes a branch without a word.
    made = (_value_after(part, _NEW_BRANCH_FLAGS[part.name]) for part in moving if part.name in _NEW_BRANCH_FLAGS)
    return said + [name for name in made if name not in said and _BRANCH_NAME.fullmatch(name)]


def _checks_out(part: Part) -> bool:
    return part.words[part.start : part.start + 3] in (["gh", "pr", "checkout"], ["glab", "mr", "checkout"])


def _folder(part: Part) -> str:
    return _value_after(part, re.compile("-C")) or part.folder


def _is_experiment(part: Part, parts: Sequence[Part], cwd: str) -> bool:
    folder = _folder(part)
    if is_temporary(folder + "/") and not is_temporary(cwd + "/"):
        return True
    return "$" in folder and any("mktemp" in word for other in parts for word in other.words)


def _has_worked(run: Run, parts: Sequence[Part], part: Part, output: str, is_logged: bool) -> bool:
    """For a commit that git did not announce: it was told to be quiet, or its output was cut."""
    if _STATISTICS.search(output) and not _REFUSED.search(output):
        return True
    if not run.failed and not part.status_is_hidden:
        return True
    is_silent = any(map(_QUIET_FLAG.fullmatch, part.words)) or "/dev/null" in part.words
    return (is_logged or (is_silent and not run.failed)) and not _REFUSED.search(output)


def _subject(part: Part) -> str:
    return _message(part).partition("\n")[0].strip()


def _body(part: Part) -> str:
    """Each further `-m` is a paragraph."""
    later = [_unquoted(word) for flag, word in pairwise(part.words) if _MESSAGE_FLAG.fullmatch(flag)][1:]
    text = "\n\n".join([_message(part).partition("\n")[2], *(word for word in later if not word.startswith("$"))])
    first, *rest = _END_OF_MESSAGE.split(text, 1)[0].strip().removesuffix(')"').strip().split("\n\n")
    return "\n\n".join([first, *rest[:1]]) if first.endswith(":") else first


def _message(part: Part) -> str:
    """An argument or a here-document."""
    message = _value_after(part, _MESSAGE_FLAG)
    if not message or message.startswith("$("):
        message = part.text.partition("<< ")[2]
    elif message.startswith("$"):
        return ""
    return message.strip()


def _value_after(part: Part, flag: re.Pattern[str]) -> str:
    words = part.words[part.start :]
    for word, following in zip(words, [*words[1:], ""], strict=True):
        name, has_value, value = word.partition("=")
        if flag.fullmatch(name):
            return _unquoted(value if has_value else following)
    return ""


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word.strip("'\"")
