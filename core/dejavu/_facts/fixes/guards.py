"""Steps that may have been right once, but are never advice: an agent would obey without knowing why."""

from __future__ import annotations

import re

from dejavu._facts.files.discards import GIT, may_destroy

EDIT = "edit "
_TURNS_OFF = (
    r"skip|ignore|insecure|unsafe|danger|bypass|disable|exclude|deselect|uninstall|on[-_]error"
    r"|no[-_]?(?:\w{1,20}[-_])?(?:verif|check|sign|hook|strict|frozen|sandbox|validat|sum|lint|cov)"
)
#: Options and variables that turn a check off, whichever program has them.
_SWITCHES_OFF = re.compile(
    rf"(?:(?<!\S)-[-D]|\b(?=\w+=))[\w.-]{{0,40}}?(?:{_TURNS_OFF})"
    r"|(?<!\S)--[\w-]{0,40}?(?:force(?!-recreate|-reinstall)|allow|admin|quiet|legacy-peer|break-system|trusted-host"
    r"|update-?snap|pass-?with)"
    r"|(?:\bci|husky|lefthook|verify|check|checking|gpg\.?sign|strict|strict-ssl|unauthorized|sumdb|vet)"
    r"[= ](?:0|false|off|no)\b|hookspath|safe\.directory|-A ?warnings|-Wno-",
    re.I,
)
_FORCES = re.compile(
    rf"{GIT}commit .*(?<!\S)-\w*n\b|\b(?:git|npm|pnpm|yarn|bun|docker) (?:\S+ ){{1,8}}-f(?: |$)(?!\S+\.ya?ml)"
    r"|\bGIT_CONFIG\w+=.* git |\.git/(?:hooks|\S*\.lock)|\bpre-commit uninstall|(?<!\S)-x (?:test|check|lint)\b"
    r"|\bcurl (?:\S+ ){0,8}-\w*k\b|\b(?:jest|vitest|test) (?:\S+ ){0,8}-u\b|-k not |\bchmod (?:-R )?(?:0?777|a\+rw)"
    r"|\b(?:sudo|doas|p?kill(?:all)?|fuser|taskkill|unlink|force-unlock|mise trust|direnv allow)\b"
    r"|^run outside the sandbox: "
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
        unquoted = step.replace('"', "").replace("'", "")
        return bool(_SWITCHES_OFF.search(unquoted) or _FORCES.search(unquoted))
    file, _, change = step.partition(": ")
    removed, _, added = ("", "", change) if change.startswith("add ") else change.partition(" → ")
    is_list_of_ignored = file.endswith("ignore") and not file.endswith(".gitignore")
    return bool(added and is_list_of_ignored) or len(_SILENCES.findall(added)) > len(_SILENCES.findall(removed))


def is_harmful(step: str) -> bool:
    return discards_work(step) or defeats_a_guard(step)
