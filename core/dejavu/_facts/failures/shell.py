"""Taking a command line apart into its commands, and telling whether two of them are the same check.

This is no shell parser: what it misreads costs one lesson, and nothing here is ever run.
"""

from __future__ import annotations

import posixpath
import re
import zlib
from functools import lru_cache
from itertools import pairwise

from dejavu._base.text.matching import to_utf8
from dejavu._facts.failures import programs
from dejavu._facts.failures.programs import ACT, CHECKS, LOOK
from dejavu._sources.commands import shell_lines

_LONGEST_LINE_CHARS = 20_000
_MOST_TARGETS = 50
_TOKEN = re.compile(
    r"""&&|\|\||\|&?|[;\n()]|\#[^\n]*|(?:&>|\d?[<>]+&?)|"""
    r"""(?:[^\s;&|()<>'"\\$]+|'[^']*'|"(?:[^"\\]|\\.)*+"|\\.|\$\((?:[^()]|\([^()]*\))*+\)|[$'"])++|&""",
    re.S,
)
_DOCUMENT_WORD = re.compile(r"…\d{1,10}…")
_SEPARATORS = frozenset(("&&", "||", "|", "|&", ";", "\n", "(", ")", "&", ""))
#: Without any of this, a line's tokens are its words.
_SYNTAX = re.compile(r"""[;|()<>'"\\$#\n]|&(?<! &)(?<! &&)|&&\S""")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_VERSIONED = re.compile(r"(python|pip)[\d.]*(?:\.exe)?|py")
_PREFIXES = frozenset(
    ("env", "time", "sudo", "exec", "nohup", "npx", "bunx", "uvx", "if", "then", "else", "do", "!", "{", "timeout")
)
#: With this word after them, they run the program that follows.
_WRAPPERS = {
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm"), "run"),
    **dict.fromkeys(("mise", "bundle", "pnpm", "npm"), "exec"),
    "python": "-m",
}
#: Their value picks some of the tests.
_FILTER_FLAGS = frozenset(("-run", "-k", "-t", "-m", "--grep", "--filter", "--testNamePattern"))
#: Their value says how to run, not what.
_SETTING_FLAGS = frozenset(("-C", "-count", "-timeout", "--timeout", "-j", "--tb", "--maxfail", "--reporter"))
_INTERPRETERS = frozenset(("python", "node", "ruby", "sh", "bash"))
_EVERYTHING = frozenset((".", "..."))
#: What follows these differs from one attempt to the next, such as a commit's message.
_SAME_WHATEVER_FOLLOWS = frozenset(("commit", "push", "pull", "rebase", "merge", "cherry-pick", "create", "publish"))
_GIVING_UP = frozenset(("--abort", "--help", "--version", "--dry-run", "--collect-only"))

#: The flags, the test filters, the verbs, and the other words.
_Arguments = tuple[list[str], list[str], list[str], list[str]]


class Part:
    """One command of a command line. Nearly all of them pass, so the arguments are sorted out only on demand."""

    __slots__ = (
        "words", "start", "follower", "status_is_hidden", "folder", "program", "name", "role", "concept", "_arguments",
        "_bodies",
    )  # fmt: skip

    def __init__(self, tokens: list[str], follower: str, folder: str, bodies: dict[str, str]) -> None:
        """`bodies` are the line's here-documents, by the word that stands for each."""
        self._bodies = bodies
        #: As typed.
        self.words = tokens
        #: Where among them the program stands, after variables and wrappers.
        self.start = 0
        #: The operator after it; "" at the end.
        self.follower = follower
        #: The line can succeed although this part fails, as in `pytest | tail`.
        self.status_is_hidden = False
        #: Where an earlier `cd` of the line has led; "" for the session's folder.
        self.folder = folder
        self._arguments: _Arguments | None = None
        program, self.concept, role, may_wrap = _program(tokens[0])
        if may_wrap:
            self.start = _program_at(tokens)
            program, self.concept, role, _ = _program(tokens[self.start] if self.start < len(tokens) else ":")
            if tokens[self.start - 1] == "-m" and self.start:
                self.concept = "python"
        #: The program, and the program with its verbs.
        self.program = self.name = program
        if not role:
            flags, _, verbs, targets = self._sorted()
            self.name = " ".join([program, *(verb for verb in verbs if verb != "run" or len(verbs) == 1)])
            role = programs.role_of(program, verbs, flags, bool(targets))
        if role != LOOK and not _GIVING_UP.isdisjoint(tokens):
            self.name += " " + min(_GIVING_UP.intersection(tokens))
            role = ACT if "--abort" in tokens else LOOK
        self.role = ACT if role == LOOK and (">" in tokens or ">>" in tokens) and _writes(tokens) else role

    def _sorted(self) -> _Arguments:
        self._arguments = self._arguments or _sorted_out(self.words[self.start + 1 :], self.program)
        return self._arguments

    @property
    def flags(self) -> list[str]:
        return self._sorted()[0]

    @property
    def prepares_shell(self) -> bool:
        return self.program in programs.PREPARING and "install" not in self.words

    @property
    def has_document(self) -> bool:
        return any(word in self._bodies for word in self.words)

    @property
    def filters(self) -> list[str]:
        return self._sorted()[1]

    @property
    def targets(self) -> list[str]:
        return self._sorted()[3]

    @property
    def text(self) -> str:
        text = " ".join(self.words).replace(">& ", ">&").removesuffix(" 2>&1")
        return _DOCUMENT_WORD.sub(lambda word: f"<< {self._bodies.get(word[0], '')}", text) if self._bodies else text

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
        mine = [_as_folder(target) for target in self.targets[:_MOST_TARGETS]]
        theirs = [_as_folder(target) for target in failed.targets[:_MOST_TARGETS]]
        if not mine or not _EVERYTHING.isdisjoint(mine):
            return True
        return bool(theirs) and all(any(path == own or _is_below(path, own) for own in mine) for path in theirs)


def parts_of(line: str, cwd: str = "") -> list[Part]:
    bodies: dict[str, str] = {}
    if "<<" in line:
        line = _without_here_documents(line, bodies)
    line = line[:_LONGEST_LINE_CHARS]
    words = _TOKEN.findall(line.replace("\\\n", " ")) if _SYNTAX.search(line) else line.split()
    words.append("")
    parts: list[Part] = []
    tokens: list[str] = []
    folder = ""
    for token in words:
        if token not in _SEPARATORS:
            if token[0] != "#":
                tokens.append(token)
        elif tokens:
            parts.append(part := Part(tokens, token, folder, bodies))
            if part.program == "cd" and part.targets:
                folder = posixpath.normpath(posixpath.join(cwd, folder, part.targets[0]))
                folder = "" if folder in (cwd, ".") else folder.removeprefix(cwd + "/")
            tokens = []
        elif parts and parts[-1].follower == ")":
            parts[-1].follower = token
    if parts and parts[-1].follower != "&":
        parts[-1].follower = ""
    is_hidden = False
    for part in reversed(parts):
        is_hidden = is_hidden or part.follower not in ("&&", "")
        part.status_is_hidden = is_hidden
    return parts


def _without_here_documents(line: str, bodies: dict[str, str]) -> str:
    """Each document gives way to a word that differs when it does: two inline scripts are not the same check."""
    lines = []
    for found in shell_lines(line):
        if found.opening < 0:
            lines.append(found.text)
            continue
        body = "\n".join(found.document)
        word = f"…{zlib.crc32(to_utf8(body))}…"
        bodies[word] = body
        lines.append(f"{found.text[: found.opening]} {word} {found.text[found.opening :]}")
    return "\n".join(lines)


@lru_cache(maxsize=1024)
def _program(word: str) -> tuple[str, str, str, bool]:
    """Its name, its Concept, its role unless the arguments decide that, and whether a program may follow it."""
    name = ":" if word[-1] in "<>&" else word.strip("'\"").rpartition("/")[2]  # A subshell's redirection runs nothing.
    if versioned := _VERSIONED.fullmatch(name):
        name = versioned[1] or "python"
    may_wrap = word in _PREFIXES or name in _WRAPPERS or bool(_ASSIGNMENT.match(word))
    return name, programs.concept_of(name, "/" in word), programs.fixed_role(name), may_wrap


def _program_at(tokens: list[str]) -> int:
    at = 0
    while at < len(tokens):
        word = tokens[at]
        if word in _PREFIXES or ("=" in word and _ASSIGNMENT.match(word)) or (at and word[0] in "-0123456789"):
            at += 1
        elif at + 2 < len(tokens) and _WRAPPERS.get(_program(word)[0]) == tokens[at + 1]:
            at += 2
        else:
            break
    return at


def _writes(tokens: list[str]) -> bool:
    return any(word in (">", ">>") and path != "/dev/null" for word, path in pairwise(tokens))


def _sorted_out(words: list[str], program: str) -> _Arguments:
    flags: list[str] = []
    filters: list[str] = []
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
        elif not (word[-1] in "<>&" or previous[-1] in ">&" or _is_setting(program, previous, word)):
            plain.append(word.strip("'\""))
        previous = word
    count = programs.verb_count(program, plain)
    if count and plain[:count][-1] in _SAME_WHATEVER_FOLLOWS:
        return flags, [], plain[:count], []
    return flags, filters, plain[:count], plain[count:]


def _is_setting(program: str, flag: str, word: str) -> bool:
    if program in _INTERPRETERS and flag[:2] == "--" and "=" not in flag:  # An option of the script, not a file.
        return word.isalnum()
    return flag in _SETTING_FLAGS or (flag == "-n" and word.isdigit()) or (flag == "-c" and program == "git")


def _as_folder(target: str) -> str:
    return target.removeprefix("./").removesuffix("/...").rstrip("/") or "."


def _is_below(path: str, folder: str) -> bool:
    return path.startswith((folder + "/", folder + "::"))
