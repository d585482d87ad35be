"""Whether a command throws work away, rather than tidies up.

A mark in a list should be right, so `throws_work_away` wants evidence. Advice must be safe, so for `may_destroy`, which
includes it, a suspicion is enough.
"""

from __future__ import annotations

import re

from dejavu._base.paths import is_temporary
from dejavu._base.text.matching import word_set
from dejavu._facts.failures.shell import Part, parts_of
from dejavu._facts.files.effects import Effect, arguments_of, effects_of

#: What tools make, and make again.
_MADE_FOLDERS = word_set(
    "node_modules dist build out target coverage htmlcov __pycache__ .next .nuxt .turbo .cache .venv venv .tox .vite "
    ".pytest_cache .mypy_cache .ruff_cache .gradle .wrangler .svelte-kit .parcel-cache DerivedData Caches obj "
    "tmp temp .tmp scratch scratchpad logs test-results playwright-report"
)
_MADE_FILE = re.compile(
    r"\.(?:log|tmp|temp|bak|orig|rej|pyc|o|out|test|exe|pid|sock|lock|lockb|swp|prof|tsbuildinfo|egg-info|DS_Store"
    r"|coverage|tgz|zip|gz|db-wal|db-shm)\*?$|-lock\.(?:json|yaml)$|(?:^|[._-])(?:tmp|temp|scratch|cache)(?:$|[._*-])"
    r"|(?:go|mod)cache"
)
_MAKERS = word_set("mkdir touch cp mktemp ln curl wget")

GIT = r"\bgit (?:-[cC] \S+ ){0,4}"
#: Wherever they stand, also in quotes, and whether what they destroy is a file or not.
_SUSPECTS = re.compile(
    rf"{GIT}(?:checkout (?:\S+ ){{0,8}}(?:--|\.|-f|--force|--ours|--theirs|\S*\.[a-z]\w*|\S+/)(?: |$)"
    r"|restore (?!--staged (?!.*(?:--worktree|-W)))|reset .*--(?:hard|merge)|clean |stash (?:drop|clear)|branch .*-D\b"
    r"|switch .*(?:-f\b|--force|--discard)|push .*(?:-f\b|--force|--delete| \+)"
    r"|worktree remove|rm |\S+ --(?:abort|skip))"
    r"|\b(?:drop|truncate) (?:table|database|schema)|\bdropdb\b|\b(?:db|migrate)[: ](?:reset|drop|fresh)"
    r"|\bdocker\b.*(?: prune|volume rm| down .*(?:-v\b|--volumes))|\b(?:kubectl delete|terraform destroy|shred )"
    r"|\bfind .* -delete",
    re.I,
)
_REMOVAL = re.compile(r"(?:^|[;&|:] |sudo |xargs |/bin/)rm ([^;&|]*)")
#: The few that are safe to remove in any project. A lock or a log may be another process's.
_REPLACEABLE = re.compile(r"-|.*(?:node_modules|cache_*|\b(?:dist|build|target|\.next|\.?venv))/?$")


def throws_work_away(effects: list[tuple[Part, Effect]], parts: list[Part], cwd: str) -> bool:
    return any(_is_loss(part, effect, parts, cwd) for part, effect in effects)


def may_destroy(line: str) -> bool:
    """Anywhere, it could destroy what is not saved, or a lock that another process holds."""
    removed = (word.strip("'\"") for removal in _REMOVAL.findall(line) for word in removal.split())
    if _SUSPECTS.search(line) or not all(map(_REPLACEABLE.match, removed)):
        return True
    parts = parts_of(line)
    return throws_work_away(list(effects_of(parts, "", failed=False, output="")), parts, "")


def is_disposable(path: str, cwd: str) -> bool:
    """A project may itself lie in a temporary folder, or in one called `build`."""
    inside = path.removeprefix(cwd.replace("\\", "/").rstrip("/") + "/") if cwd else path
    if inside == path and is_temporary(path):
        return True
    names = inside.split("/")
    is_unknown = names[0].startswith("$") and "HOME" not in names[0]  # Mostly a folder that the same line made.
    return is_unknown or not _MADE_FOLDERS.isdisjoint(names) or bool(_MADE_FILE.search(names[-1]))


def _is_loss(part: Part, effect: Effect, parts: list[Part], cwd: str) -> bool:
    if effect.kind in ("revert", "clean", "drop"):
        return not (part.folder and is_disposable(part.folder + "/", cwd))
    empties = effect.kind == "overwrite" and part.program in (":", "true", "truncate")
    if not (effect.kind == "delete" or empties) or is_disposable(effect.target, cwd):
        return False
    name = effect.target.rpartition("/")[2]
    return not any(_makes(other, name) for other in parts[: parts.index(part)])


def _makes(part: Part, name: str) -> bool:
    if part.program in _MAKERS:
        return any(word.rstrip("/").endswith(name) for word in arguments_of(part)[-1:])
    return any(sign in part.words and part.words[part.words.index(sign) + 1 :][:1] == [name] for sign in (">", "-o"))
