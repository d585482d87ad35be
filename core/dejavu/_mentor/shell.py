"""Taking a command line apart into its commands, and telling whether two of them are the same check.

This is no shell parser: what it misreads costs one lesson, and nothing here is ever run.
"""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache

from dejavu._mentor import programs
from dejavu._mentor.programs import ACT, CHECKS, LOOK

_LONGEST_LINE_CHARS = 20_000
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-? *\\?['"]?(\w+)['"]?([^\n]*)\n""")
_TOKEN = re.compile(
    r"""&&|\|\||\|&?|[;\n()]|\#[^\n]*|(?:&>|\d?[<>]+&?)|"""
    r"""(?:[^\s;&|()<>'"\\$]+|'[^']*'|"(?:[^"\\]|\\.)*+"|\\.|\$\((?:[^()]|\([^()]*\))*+\)|[$'"])++|&""",
    re.S,
)
_SEPARATORS = frozenset(("&&", "||", "|", "|&", ";", "\n", "(", ")", "&"))
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_VERSIONED = re.compile(r"(python|pip)[\d.]*(?:\.exe)?|py")
_PREFIXES = frozenset(
    ("env", "time", "sudo", "exec", "nohup", "npx", "bunx", "uvx", "if", "then", "else", "do", "!", "{", "timeout")
)
_TWO_WORD_PREFIXES = frozenset(
    (f"{program} {verb}" for verb, names in (("run", "uv poetry pipenv pdm"), ("exec", "mise bundle pnpm npm"))
     for program in names.split())
) | {"python -m"}  # fmt: skip
#: Their value picks some of the tests.
_FILTER_FLAGS = frozenset(("-run", "-k", "-t", "-m", "--grep", "--filter", "--testNamePattern"))
#: Their value says how to run, not what.
_SETTING_FLAGS = frozenset(("-C", "-count", "-timeout", "--timeout", "-n", "-j", "--tb", "--maxfail", "--reporter"))
_EVERYTHING = frozenset((".", "..."))
#: What follows these differs from one attempt to the next, such as a commit's message.
_SAME_WHATEVER_FOLLOWS = frozenset(("commit", "push", "pull", "rebase", "merge", "cherry-pick", "create", "publish"))
_GIVING_UP = frozenset(("--abort", "--help", "--version", "--dry-run", "--collect-only"))


class Part:
    """One command of a command line."""

    __slots__ = ("words", "start", "follower", "folder", "program", "name", "targets", "filters", "role", "concept")

    def __init__(self, tokens: list[str], follower: str, folder: str) -> None:
        #: As typed, and where among them the program stands, after variables and wrappers.
        self.words, self.start = tokens, _program_at(tokens)
        #: The operator after it; "" at the end.
        self.follower = follower
        #: Where an earlier `cd` of the line has led; "" for the session's folder.
        self.folder = folder
        path = tokens[self.start].strip("'\"") if self.start < len(tokens) else ":"
        self.program = program = _program_name(path)
        flags, self.filters, plain, writes = _sorted_out(tokens[self.start + 1 :], program)
        count = programs.verb_count(program, plain)
        verbs, self.targets = plain[:count], plain[count:]
        #: The program with its verbs.
        self.name = " ".join([program, *(verb for verb in verbs if verb != "run" or count == 1)])
        role = LOOK if _GIVING_UP.intersection(flags) else programs.role_of(program, verbs, flags, bool(self.targets))
        self.role = ACT if role == LOOK and (writes or "--abort" in flags) else role
        if _GIVING_UP.intersection(flags):
            self.name += " " + min(_GIVING_UP.intersection(flags))
        elif verbs and verbs[-1] in _SAME_WHATEVER_FOLLOWS:
            self.targets, self.filters = [], []
        self.concept = programs.concept_of(program, "/" in path)

    @property
    def text(self) -> str:
        return " ".join(self.words).replace(">& ", ">&").removesuffix(" 2>&1")

    @property
    def identity(self) -> str:
        """Equal for the same check, however it was wrapped."""
        return "\0".join([self.folder, self.name, *sorted(self.targets), *self.filters])

    def covers(self, failed: Part) -> bool:
        """Whether this passing shows that the other would pass too."""
        if self.name != failed.name or not (
            self.folder in ("", failed.folder) or _is_below(failed.folder, self.folder)
        ):
            return False
        if self.filters and self.filters != failed.filters:
            return False
        if self.role not in CHECKS:
            return sorted(self.targets) == sorted(failed.targets)
        mine, theirs = (list(map(_as_folder, part.targets)) for part in (self, failed))
        if not mine or not _EVERYTHING.isdisjoint(mine):
            return True
        return bool(theirs) and all(any(it == own or _is_below(it, own) for own in mine) for it in theirs)


def parts_of(line: str, cwd: str = "") -> tuple[Part, ...]:
    if "<<" in line:
        line = _without_here_documents(line)
    return _parts(line[:_LONGEST_LINE_CHARS], cwd)


@lru_cache(maxsize=512)
def _parts(line: str, cwd: str) -> tuple[Part, ...]:
    parts: list[Part] = []
    tokens: list[str] = []
    folder = ""
    for token in [*_TOKEN.findall(line.replace("\\\n", " ")), ""]:
        if token and token not in _SEPARATORS:
            if token[0] != "#":
                tokens.append(token)
        elif tokens:
            parts.append(part := Part(tokens, token, folder))
            if part.program == "cd" and part.targets:
                folder = posixpath.normpath(posixpath.join(cwd, folder, part.targets[0]))
                folder = "" if folder in (cwd, ".") else folder.removeprefix(cwd + "/")
            tokens = []
        elif parts and token and token != "\n" and parts[-1].follower == ")":
            parts[-1].follower = token
    if parts and parts[-1].follower != "&":
        parts[-1].follower = ""
    return tuple(parts)


def _without_here_documents(line: str) -> str:
    """Each document gives way to a word that differs when it does: two inline scripts are not the same check."""
    pieces, done = [], 0
    while opening := _HERE_DOCUMENT.search(line, done):
        end = opening.end() - 1
        while (end := line.find(opening[1], end + 1)) >= 0:
            after = end + len(opening[1])
            if line[after : after + 1] in ("", "\n") and not line[line.rfind("\n", 0, end) : end].strip():
                break
        body = line[opening.end() : end] if end >= 0 else line[opening.end() :]
        pieces += [line[done : opening.start()], f" …{len(body)}-characters {opening[2]}"]
        done = end + len(opening[1]) if end >= 0 else len(line)
    return "".join(pieces) + line[done:]


def _program_name(path: str) -> str:
    name = path.rpartition("/")[2]
    versioned = name[:1] == "p" and _VERSIONED.fullmatch(name)
    return (versioned[1] or "python") if versioned else name


def _program_at(tokens: list[str]) -> int:
    at = 0
    while at < len(tokens):
        word = tokens[at]
        if word in _PREFIXES or ("=" in word and _ASSIGNMENT.match(word)) or (at and word[0] in "-0123456789"):
            at += 1
        elif at + 2 < len(tokens) and f"{_program_name(word)} {tokens[at + 1]}" in _TWO_WORD_PREFIXES:
            at += 2
        else:
            break
    return at


def _sorted_out(words: list[str], program: str) -> tuple[list[str], list[str], list[str], bool]:
    """The flags, the test filters, the other words, and whether output goes to a file."""
    flags: list[str] = []
    filters: list[str] = []
    plain: list[str] = []
    writes, previous = False, ""
    for word in words:
        if previous and previous[-1] in "<>&":
            writes = writes or (previous in (">", ">>") and word != "/dev/null")
        elif previous in _FILTER_FLAGS:
            filters.append(word.strip("'\""))
        elif word[0] == "-":
            flag, _, value = word.partition("=")
            flags.append(flag)
            if value and flag in _FILTER_FLAGS:
                filters.append(value.strip("'\""))
        elif word[-1] not in "<>&" and previous not in _SETTING_FLAGS:
            if not (previous == "-c" and program == "git"):
                plain.append(word.strip("'\""))
        elif previous == "-n" and not word.isdigit():
            plain.append(word.strip("'\""))
        previous = word
    return flags, filters, plain, writes or program == "tee"


def _as_folder(target: str) -> str:
    return target.removeprefix("./").removesuffix("/...").rstrip("/") or "."


def _is_below(path: str, folder: str) -> bool:
    return path.startswith((folder + "/", folder + "::"))
