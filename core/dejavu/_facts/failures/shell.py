"""Taking a command line apart into its commands.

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
from dejavu._facts.failures.arguments import Arguments, may_wrap, program_at, sorted_out
from dejavu._facts.failures.programs import ACT, LOOK
from dejavu._sources.commands import shell_lines

_LONGEST_LINE_CHARS = 20_000
_TOKEN = re.compile(
    r"""&&|\|\||\|&?|[;\n()]|\#[^\n]*|(?:&>|\d?[<>]+&?)|"""
    r"""(?>[^\s;&|()<>'"\\$]+|'[^']*'|"(?>[^"\\]|\\.)*+"|\\.|\$\((?>[^()]|\([^()]*\))*+\)|[$'"])++|&""",
    re.S,
)
_DOCUMENT_WORD = re.compile(r"…\d{1,10}…")
_SEPARATORS = frozenset(("&&", "||", "|", "|&", ";", "\n", "(", ")", "&", ""))
#: Without any of this, a line's tokens are its words.
_SYNTAX = re.compile(r"""[;|()<>'"\\$#\n]|&(?<! &)(?<! &&)|&&\S""")
_VERSIONED = re.compile(r"(python|pip)[\d.]*(?:\.exe)?|py")
_GIVING_UP = frozenset(("--abort", "--help", "--version", "--dry-run", "--collect-only", "--list", "--listTests"))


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
        self._arguments: Arguments | None = None
        program, self.concept, role, is_wrapper = _program(tokens[0])
        if is_wrapper:
            self.start = program_at(tokens)
            program, self.concept, role, _ = _program(tokens[self.start] if self.start < len(tokens) else ":")
            if tokens[self.start - 1] == "-m" and self.start:
                self.concept = "python"
        #: The program, and the program with its verbs.
        self.program = self.name = program
        if not role:
            flags, _, verbs, targets, _ = self._sorted()
            self.name = " ".join([program, *(verb for verb in verbs if verb != "run" or len(verbs) == 1)])
            role = programs.role_of(program, verbs, flags, bool(targets))
        if role != LOOK and not _GIVING_UP.isdisjoint(tokens):
            self.name += " " + min(_GIVING_UP.intersection(tokens))
            role = ACT if "--abort" in tokens else LOOK
        self.role = ACT if role == LOOK and (">" in tokens or ">>" in tokens) and _writes(tokens) else role

    def _sorted(self) -> Arguments:
        self._arguments = self._arguments or sorted_out(self.words[self.start + 1 :], self.program)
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
    def scope(self) -> list[str]:
        """The options that choose a package or a variant, or leave something out. A wrapper's count too."""
        wrapped = sorted_out(self.words[1 : self.start], self.words[0]).scope if self.start > 1 else []
        return wrapped + self._sorted().scope

    @property
    def is_inline_script(self) -> bool:
        is_given_code = self.program in programs.INTERPRETERS and not {"-c", "-e", "-"}.isdisjoint(self.words)
        return self.has_document or (is_given_code and not any("i" in flag for flag in self.flags))

    @property
    def text(self) -> str:
        text = " ".join(self.words).replace(">& ", ">&").removesuffix(" 2>&1")
        return _DOCUMENT_WORD.sub(lambda word: f"<< {self._bodies.get(word[0], '')}", text) if self._bodies else text

    @property
    def identity(self) -> str:
        """Equal for the same check, however it was wrapped."""
        return "\0".join([self.folder, self.name, *sorted(self.targets), *self.filters, *self.scope])


def parts_of(line: str, cwd: str = "", start: str = "") -> list[Part]:
    """`start` is the folder in which the line was run, if that is not the session's."""
    bodies: dict[str, str] = {}
    if "<<" in line:
        line = _without_here_documents(line, bodies)
    line = line[:_LONGEST_LINE_CHARS]
    words = _TOKEN.findall(line.replace("\\\n", " ")) if _SYNTAX.search(line) else line.split()
    words.append("")
    parts: list[Part] = []
    tokens: list[str] = []
    folder = _entered(start, "", cwd) if start not in ("", cwd) else ""
    for token in words:
        if token not in _SEPARATORS:
            if token[0] != "#":
                tokens.append(token)
        elif tokens:
            parts.append(part := Part(tokens, token, folder, bodies))
            if part.program == "cd" and part.targets:
                folder = _entered(part.targets[0], folder, cwd)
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


def _entered(path: str, folder: str, cwd: str) -> str:
    folder = posixpath.normpath(posixpath.join(cwd, folder, path))
    return "" if folder in (cwd, ".") else folder.removeprefix(cwd + "/")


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
    return name, programs.concept_of(name, "/" in word), programs.fixed_role(name), may_wrap(word, name)


def _writes(tokens: list[str]) -> bool:
    return any(word in (">", ">>") and path != "/dev/null" for word, path in pairwise(tokens))
