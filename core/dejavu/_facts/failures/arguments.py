"""Sorting out the words of one command: what wraps its program, and what that is asked to do."""

from __future__ import annotations

import re
from typing import NamedTuple

from dejavu._base.text.matching import word_set
from dejavu._facts.failures import programs

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_PYTHON = re.compile(r"python[\d.]*(?:\.exe)?|py")
_PREFIXES = word_set(
    "env time sudo exec nohup npx pnpx bunx uvx if then else do ! { timeout gtimeout nice stdbuf caffeinate xvfb-run "
    "cross-env corepack"
)
#: With one of these words after them, they run the program that follows.
_WRAPPERS = {
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pixi"), ("run",)),
    **dict.fromkeys(("mise", "bundle", "pnpm", "npm", "yarn"), ("exec", "dlx", "x")),
    "bun": ("x",),
    "python": ("-m",),
    "rtk": ("proxy", "err"),
}
#: They run what follows `--`.
_LOADERS = word_set("dotenv dotenvx doppler infisical op mise")
#: They run an installed checker by its bare name.
_PACKAGE_MANAGERS = word_set("pnpm yarn bun")
#: Their value picks some of the tests.
_FILTER_FLAGS = word_set("-run -k -t -m -g --grep --testNamePattern --test-name-pattern")
#: Their value says how to run, not what.
_SETTING_FLAGS = word_set(
    "-count -timeout --timeout -j --tb --maxfail --reporter --maxWorkers --workers --with --extra --group --python"
)
#: Their value picks a package or a variant, or leaves something out. So do the switches, which have no value.
_SCOPE_FLAGS = word_set(
    "-C --dir --cwd --prefix --directory --filter -F --workspace --package --project --manifest-path -tags --features "
    "--config --ignore --deselect --exclude -skip --skip --shard --testPathIgnorePatterns"
)
_SCOPE_SWITCHES = word_set("--lib --doc --bins --no-run --ignored -short --changed --onlyChanged --exit-zero")
_OWN_SCOPE_FLAGS = frozenset((("npm", "-w"), ("cargo", "-p"), ("cargo", "--test"), ("tsc", "-p")))
#: The word that makes a checker do what it is for, and is no file.
_OWN_VERBS = {"vitest": "run", "golangci-lint": "run", "cargo": "run", "ty": "check"}
#: What follows these differs from one attempt to the next, such as a commit's message.
_SAME_WHATEVER_FOLLOWS = word_set("commit push pull rebase merge cherry-pick create publish")


class Arguments(NamedTuple):
    flags: list[str]
    filters: list[str]
    verbs: list[str]
    targets: list[str]
    #: Each as `flag=value`.
    scope: list[str]


def may_wrap(word: str, program: str) -> bool:
    return word in _PREFIXES or program in _WRAPPERS or program in _LOADERS or bool(_ASSIGNMENT.match(word))


def program_at(words: list[str]) -> int:
    """Where the program stands, after variables and wrappers."""
    at = 0
    while at < len(words):
        word = words[at]
        if word in _PREFIXES or ("=" in word and _ASSIGNMENT.match(word)) or (at and word[0] in "-0123456789"):
            at += 2 if word.startswith("--") and (word in _SETTING_FLAGS or word in _SCOPE_FLAGS) else 1
        elif (inner := _wrapped_at(words, at)) > at:
            at = inner
        else:
            break
    return at


def _wrapped_at(words: list[str], at: int) -> int:
    """Where the command that this word runs begins; `at` if it runs none."""
    program = words[at].strip("'\"").rpartition("/")[2]
    program = "python" if _PYTHON.fullmatch(program) else program
    if program in _LOADERS and "--" in (near := words[at : at + 8]) and (program != "mise" or near[1] in ("exec", "x")):
        return at + near.index("--") + 1
    if program not in _WRAPPERS:
        return at
    verb = at + 1
    while verb < len(words) and words[verb].partition("=")[0] in _SCOPE_FLAGS:
        verb += 1 if "=" in words[verb] else 2
    if verb + 1 < len(words) and words[verb] in _WRAPPERS[program]:
        return verb + 1
    if verb < len(words) and (program == "rtk" or (program in _PACKAGE_MANAGERS and programs.is_checker(words[verb]))):
        return verb
    return at


def sorted_out(words: list[str], program: str) -> Arguments:
    flags: list[str] = []
    filters: list[str] = []
    scope: list[str] = []
    plain: list[str] = []
    previous = " "
    for word in words:
        if previous in _FILTER_FLAGS:
            filters.append(word.strip("'\""))
        elif word[0] == "-":
            flag, _, value = word.partition("=")
            flags.append(flag)
            if value and flag in _FILTER_FLAGS:
                filters.append(value.strip("'\""))
            elif flag in _SCOPE_SWITCHES or (value and _is_scope(program, flag)):
                scope.append(flag + "=" + value.strip("'\""))
        elif word[-1] in "<>&" or previous[-1] in ">&":
            pass
        elif _is_scope(program, previous):
            scope.append(previous + "=" + word.strip("'\""))
        elif not _is_setting(program, previous, word):
            plain.append(word.strip("'\""))
        previous = word
    count = programs.verb_count(program, plain)
    if count and plain[:count][-1] in _SAME_WHATEVER_FOLLOWS:
        return Arguments(flags, [], plain[:count], [], [])
    has_own_verb = count < len(plain) and plain[count] == _OWN_VERBS.get(program)
    return Arguments(flags, filters, plain[:count], plain[count + has_own_verb :], scope)


def _is_scope(program: str, flag: str) -> bool:
    return flag in _SCOPE_FLAGS or (program, flag) in _OWN_SCOPE_FLAGS


def _is_setting(program: str, flag: str, word: str) -> bool:
    if program in programs.INTERPRETERS and flag[:2] == "--" and "=" not in flag:  # The script's option, not a file.
        return word.isalnum()
    return flag in _SETTING_FLAGS or (flag == "-n" and word.isdigit()) or (flag == "-c" and program == "git")
