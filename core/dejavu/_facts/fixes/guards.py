"""Steps that may have been right once, but are never advice: an agent would obey without knowing why."""

from __future__ import annotations

import re

from dejavu._facts.files.discards import GIT, may_destroy

EDIT = "edit "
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
    rf"{GIT}(?:commit (?:\S+ ){{0,8}}-\w*n\b|(?:add|tag|checkout) (?:\S+ ){{0,8}}-f\b)|\bGIT_CONFIG\w+=.* git "
    r"|\bcurl (?:\S+ ){0,8}-\w*k\b|\b(?:jest|vitest|test) (?:\S+ ){0,8}-u\b|\bchmod (?:-R )?(?:777|a\+rw)"
    r"|\b(?:sudo|p?kill(?:all)?|force-unlock|mise trust|direnv allow)\b|^run outside the sandbox: "
)
_SILENCES = re.compile(
    r"nolint|noqa|nosec|lint-(?:disable|ignore)|(?:type|pyright): ?ignore|@ts-(?:ignore|nocheck|expect-error)"
    r"|(?:biome|prettier)-ignore|pylint: ?disable|rubocop:disable|shellcheck disable|SuppressWarnings"
    r"|#!?\[(?:allow|ignore)|\.(?:[sS]kip\w*|xfail)\("
)


def discards_work(step: str) -> bool:
    return not step.startswith(EDIT) and may_destroy(step)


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
