"""An error line without what differs from one time to the next: paths, numbers, versions, hashes and branches."""

from __future__ import annotations

import re

from dejavu._base.text.matching import word_set

PATH = "<path>"
NUMBER = "<n>"
_LONGEST_LINE_CHARS = 600
_MOST_WORDS = 40
_FILE = r"[\w@.+-]*\w\.(?:[cm]?[jt]sx?|py[ic]?|go|rs|rb|java|kt|c|h|cc|[ch]pp|cs|php|sh|md|json|ya?ml|toml|txt|lock"
_FILE += r"|cfg|ini|env|csv|log|sql|xml|html|css|swift|vue|conf|db|exe|so|tf)"
_RULES = tuple(
    (re.compile(pattern), stand_in)
    for pattern, stand_in in (
        (r"^\s*(?:\[[\w:. -]+\]\s+|e +|vet: |npm (?:err!|error) )", ""),
        (r"^(?:\(eval\)|(?:/\S+/)?(?:ba|z|da)?sh):(?: line)? ?\d*:?\s*", ""),
        (r"^(\S+): (?:command )?not found$", r"command not found: \1"),
        (r"\b[a-z]+://[^\s'\"]+", PATH),
        (r"[^\s:]+(?=: (?:no such file|is a directory|not a directory|permission denied$))", PATH),
        (r"(?:(?<=no such file or directory: )|(?<=no matches found: ))\S+", PATH),
        (r"(?:(?<=branch )|(?<=ref )|(?<=pathspec ))['\"][^'\"]+['\"]", PATH),
        # A quoted name like '@scope/kit' or 'lodash/fp' is a package, and tells two errors apart.
        (r"(?:(?<=module ['\"])|(?<=package ['\"]))(@?\w[\w-]*)/([\w-]+)(?=['\"])", r"\1_\2"),
        (r"(?<![\w@.~+*:-])(?:[a-z]:)?[\w@.~+*-]*(?:[/\\]+[\w@.~+*-]+)+/?", PATH),
        (rf"(?<![\w@.+-]){_FILE}\b", PATH),
        (r"\b(?:https?|status|status code|error):? ([45]\d\d)\b", r"http_\1"),
        (r"\b(?:0x[\da-f]+|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=[a-f]*\d)[\da-f]{7,})\b", NUMBER),
        (r"\b(python|node|go|ruby|java)\d[\d.]*\b", rf"\1 {NUMBER}"),
        (r"\bv?\d+(?:[.:,t_-]\d+)*(?:-?(?:alpha|beta|rc|dev|post|a|b)\.?\d*|[kmg]i?b|[mnµ]?s|z)?\b", NUMBER),
    )
)  # fmt: skip
_WORD = re.compile(r"<path>|<n>|\w+(?:['’.-]\w+)*")
#: Words that any error may hold, so that they cannot tell one from another.
_COMMON_WORDS = frozenset(
    "a an the is was in on at to of for with by from and or not no be has it this error errors err failed fail fails "
    "failure fatal exception warning exit exited code status line file command test tests cannot can't could unable "
    f"found unexpected expected invalid traceback most recent call last {PATH} {NUMBER}".split()
)
#: What runners and assertions say of any failure.
_GENERAL_WORDS = word_set(
    "s summary task script process returned non-zero finished completed some all build setup run running make "
    "elifecycle lifecycle see above below details more files suite suites passed pass failing failures total "
    "problem problems warnings issue issues skipped assert assertion assertionerror expect received true false none "
    "null undefined values strictly deep-equal equal deeply check checks lint aborting due previous"
)
_MATCHER = re.compile(r"expect received.*|assertionerror expected .*")


def signature_of(line: str) -> str:
    """Lower-case words and stand-ins with one space between them. Where the error was reported is left out."""
    text = line[:_LONGEST_LINE_CHARS].casefold()
    for pattern, stand_in in _RULES:
        text = pattern.sub(stand_in, text)
    words: list[str] = []
    for word in _WORD.findall(text):
        # A path with its line and column is one place.
        if word not in (PATH, NUMBER) or (words and words[-1] != word and words[-1] != PATH):
            words.append(word)
    return " ".join(words[:_MOST_WORDS])


def telling_words(signature: str) -> list[str]:
    return [word for word in signature.split() if word not in _COMMON_WORDS]


def is_general(line: str) -> bool:
    """Whether failures with nothing in common print it, so that no fix can be looked up by it."""
    signature = _MATCHER.sub("", signature_of(re.sub(r"\bscript \S+ exited|^make\S*: \*\*\* \[.*\]", "", line)))
    return _GENERAL_WORDS.issuperset(telling_words(signature))
