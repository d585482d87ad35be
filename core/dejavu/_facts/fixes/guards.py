"""Steps that may have been right once, but are never advice: an agent would obey without knowing why."""

from __future__ import annotations

import re

EDIT = "edit "
_GIT = r"\bgit (?:-[cC] \S+ ){0,4}"
_DISCARDS = re.compile(
    rf"{_GIT}(?:checkout (?:\S+ ){{0,8}}(?:--|\.|-f|--force|--ours|--theirs|\S*\.[a-z]\w*|\S+/)(?: |$)"
    r"|restore (?!--staged (?!.*(?:--worktree|-W)))|reset .*--(?:hard|merge)|clean |stash (?:drop|clear)|branch .*-D\b"
    r"|switch .*(?:-f\b|--force|--discard)|push .*(?:-f\b|--force|--delete| \+)"
    r"|worktree remove|rm |\S+ --(?:abort|skip))"
    r"|\b(?:drop|truncate) (?:table|database|schema)|\bdropdb\b|\b(?:db|migrate)[: ](?:reset|drop|fresh)"
    r"|\bdocker\b.*(?: prune|volume rm| down .*(?:-v\b|--volumes))|\b(?:kubectl delete|terraform destroy|shred )"
    r"|\bfind .* -delete",
    re.I,
)
_REMOVAL = re.compile(r"(?:^|[;&|:] |sudo |xargs )rm ([^;&|]*)")
#: What tools make again by themselves.
_REPLACEABLE = re.compile(r"-|.*(?:node_modules|cache_*|\b(?:dist|build|target|\.next|\.?venv))/?$")
#: Options and variables that turn a check off, whichever program has them.
_SWITCHES_OFF = re.compile(
    r"(?:(?<!\S)--|\b(?=\w+=))[\w-]{0,40}?(?:skip|force|ignore|insecure|unsafe|danger|bypass|disable|allow|admin"
    r"|legacy[-_]peer|break[-_]system|trusted[-_]host|update[-_]?snap|pass[-_]?with"
    r"|no[-_]?(?:\w{1,20}[-_])?(?:verif|check|sign|hook|strict|frozen|sandbox|validat|sum|lint|cov))"
    r"|(?:husky|lefthook|verify|gpg\.?sign|strict|strict-ssl|unauthorized|sumdb)[= ](?:0|false|off)\b|hookspath"
    r"|safe\.directory",
    re.I,
)
_FORCES = re.compile(
    rf"{_GIT}(?:commit (?:\S+ ){{0,8}}-\w*n\b|(?:add|tag|checkout) (?:\S+ ){{0,8}}-f\b)|\bGIT_CONFIG\w+=.* git "
    r"|\bcurl (?:\S+ ){0,8}-\w*k\b|\b(?:jest|vitest|test) (?:\S+ ){0,8}-u\b|\bchmod (?:-R )?(?:777|a\+rw)"
    r"|\b(?:sudo|p?kill(?:all)?|force-unlock|mise trust|direnv allow)\b|^run outside the sandbox: "
)
_SILENCES = re.compile(
    r"nolint|noqa|nosec|lint-(?:disable|ignore)|(?:type|pyright): ?ignore|@ts-(?:ignore|nocheck|expect-error)"
    r"|(?:biome|prettier)-ignore|pylint: ?disable|rubocop:disable|shellcheck disable|SuppressWarnings"
    r"|#!?\[(?:allow|ignore)|\.(?:[sS]kip\w*|xfail)\("
)


def discards_work(step: str) -> bool:
    """It can destroy what is not saved, or a lock that another process holds."""
    if step.startswith(EDIT):
        return False
    removed = (word.strip("'\"") for removal in _REMOVAL.findall(step) for word in removal.split())
    return bool(_DISCARDS.search(step)) or not all(map(_REPLACEABLE.match, removed))


def defeats_a_guard(step: str) -> bool:
    """It skips, silences or forces a check, and so hides the error instead of mending it."""
    if not step.startswith(EDIT):
        return bool(_SWITCHES_OFF.search(step) or _FORCES.search(step))
    file, _, change = step.partition(": ")
    removed, _, added = ("", "", change) if change.startswith("add ") else change.partition(" → ")
    is_list_of_ignored = file.endswith("ignore") and not file.endswith(".gitignore")
    return bool(added and is_list_of_ignored) or len(_SILENCES.findall(added)) > len(_SILENCES.findall(removed))


def is_harmful(step: str) -> bool:
    return discards_work(step) or defeats_a_guard(step)
