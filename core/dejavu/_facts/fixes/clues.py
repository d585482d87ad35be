"""What an error says about its cause, and how far an edit or a command bears on that."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property

from dejavu._facts.failures.diagnosis import Diagnosis
from dejavu._facts.failures.shell import Part
from dejavu._facts.fixes.hunks import Hunk

#: From this score a change is known to be about the error, and not only near it.
BEARS = 3
_QUOTED_SOURCE = 5
_DEFINITION = 2
_SHORTEST_QUOTE_CHARS = 12
_WORD = re.compile(r"\w+")
_LOCATION = re.compile(r"(?:vet: )?((?:[A-Z]:)?[\w./@\\-]+\.[a-z]{1,6})(?::\d+(?::\d+)?|\(\d+,\d+\)):? ?")
_NAME = r"[\w.$/@()-]{1,120}"
#: Where an error names what it is about, the surest first.
_SUBJECTS = tuple(
    map(
        re.compile,
        (
            r"(?:undefined:|not used:|in call to|unknown field|in argument to|imported as|built-in \w+|result)"
            rf" ({_NAME})",
            rf"(?<!\S)({_NAME}) (?:undefined|redeclared|is not defined|is unused|declared|returns)",
            r"(?:attribute|name|[Pp]roperty|member|named) ['\"`]([^'\"`]{1,120})['\"`]",
            r"(?<!\w)['\"`]([^'\"`]{1,120})['\"`]",
            rf"(?:cannot use|invalid argument: \*?|flag:|option:?) ?({_NAME})",
        ),
    )
)
_LOOKS_LIKE_CODE = re.compile(r"(?<![\w.])[A-Za-z]\w*?(?:[a-z][A-Z]|_|\.[A-Za-z])[\w.]*")
_LINTER = re.compile(r"\(([a-z][\w-]{1,40})\)$")
_DEFINING = re.compile(
    r"(?:(?:export|pub|public|private|static|async|default) )*"
    r"(?:import|from|use|using|require|#include|func|function|def|fn|type|class|interface|struct|enum|const|var|let)\b"
    r"|(?:\w+ )?\"[^\" ]+\"$"
)
_RECEIVER = re.compile(r"^func \([^()]*\) ")
_TEST_AFFIX = re.compile(r"^test_|[._](?:test|spec)$")


class Clues:
    def __init__(self, diagnosis: Diagnosis) -> None:
        self._line = diagnosis.lines[0]
        self._excerpt = " ".join(diagnosis.excerpt.split())
        self._is_undefined = diagnosis.failure_class == "undefined-name"
        located = _LOCATION.match(self._line)
        #: The file in which the error was reported; "" if it names none.
        self.file = located[1].replace("\\", "/").lstrip("./") if located else ""
        self._message = self._line[located.end() :] if located else self._line
        named = (found[1] for pattern in _SUBJECTS if (found := pattern.search(self._message)))
        #: The one name that the error is about; "" if it has none.
        self.subject = _last_name(next(named, ""))

    @cached_property
    def _names(self) -> set[str]:
        code = " ".join(_LOOKS_LIKE_CODE.findall(self._message) + _LINTER.findall(self._message))
        return {word for word in _WORD.findall(code) if len(word) > 2}

    @cached_property
    def _phrases(self) -> set[tuple[str, ...]]:
        return _phrases(self._message)

    def names_file(self, path: str) -> bool:
        """An error's path is relative to wherever its tool ran."""
        if self.file:
            return f"/{path}".endswith(f"/{self.file}") or f"/{self.file}".endswith(f"/{path}")
        return bool(re.search(rf"(?<![\w.-]){re.escape(posixpath.basename(path))}(?![\w-])", self._excerpt))

    def is_near(self, path: str) -> bool:
        """The file is the error's, or the one that its test is named after."""
        stem = _stem(path)
        return self.names_file(path) or (len(stem) > 2 and stem in (self.file or self._excerpt))

    def quotes(self, line: str) -> bool:
        return len(line) >= _SHORTEST_QUOTE_CHARS and line in self._excerpt

    def shares_message(self, line: str) -> int:
        """How many runs of three words the line has in common with the error."""
        return len(self._phrases & _phrases(line))

    def of_line(self, line: str) -> float:
        words = set(_WORD.findall(line))
        score: float = min(2, len(words & self._names)) + min(BEARS, self.shares_message(line))
        if self.subject in words:
            score += BEARS + (_DEFINITION if self.defines(line) else 0)
        return score + (_QUOTED_SOURCE if self.quotes(line) else 0)

    def of_hunk(self, hunk: Hunk) -> float:
        old = set(_WORD.findall(" ".join(hunk.removed)))
        new = set(_WORD.findall(" ".join(hunk.added)))
        score = min(2, len((old | new) & self._names)) / 2
        if any(map(self.quotes, hunk.removed)):
            score += _QUOTED_SOURCE
        if self._is_undefined:
            # One more use of a name does not define it.
            if self.subject in new and any(map(self.defines, hunk.added)):
                score += BEARS + _DEFINITION
            elif self.subject in old and self.subject not in new:
                score += BEARS + 1
        elif self.subject in old or self.subject in new:
            score += BEARS + (self.subject in old) / 2 + (self.subject in old ^ new) / 2
        return score + (1.5 if self.names_file(hunk.path) else 0)

    def concerns(self, part: Part) -> bool:
        """The error suggests the command, or the command names what the error is about."""
        if " " in part.name and part.name in self._excerpt:
            return True
        names = (posixpath.basename(target.rstrip("/")) for target in part.targets)
        if any(len(name) > 3 and re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w/-])", self._line) for name in names):
            return True
        return self.is_subject_in(" ".join(part.words[part.start + 1 :]))

    def is_subject_in(self, text: str) -> bool:
        """Loosely, since the package `pyyaml` holds the module `yaml`."""
        return len(self.subject) > 2 and self.subject.lower() in text.lower()

    def defines(self, line: str) -> bool:
        return _defines(line, self.subject)


def introduces(hunk: Hunk, names: set[str]) -> bool:
    """Whether a hunk defines or imports one of the names."""
    return any(_defines(line, name) for line in hunk.added for name in names.intersection(_WORD.findall(line)))


def _defines(line: str, name: str) -> bool:
    if line.startswith(("import", "from", "use", '"')):
        head = line
    else:  # Not its value, nor its parameters, but a Go method has its receiver first.
        head = _RECEIVER.sub("func ", line).partition("=")[0].partition("(")[0]
    if name not in _WORD.findall(head):
        return False
    return bool(_DEFINING.match(line) or re.match(rf"(?:self\.|this\.)?{name}\??(?::| [\w*\[=:])", line))


def _last_name(text: str) -> str:
    """Of `pkg.Name` or `a/b/name`."""
    return next((word for word in reversed(_WORD.findall(text)) if not word.isdigit()), "")


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[a-z]+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))


def _stem(path: str) -> str:
    return _TEST_AFFIX.sub("", posixpath.splitext(posixpath.basename(path))[0])
