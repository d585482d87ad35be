"""The user's rules file, which keeps chosen notes out of searches or away from embedding."""

from __future__ import annotations

import os
import re
from unicodedata import normalize

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.text.plainfile import read_plain
from dejavu._features.memory.notes import Note

#: Neither searched nor sent, vectors kept; keyword only, vectors dropped; vectors kept, nothing more sent.
OFF, SKIP, FREEZE = ACTIONS = ("off", "skip", "freeze")
_VARIABLE = "DEJAVU_MEMORY_RULES"
_FILE_NAME = "memory-rules"
_PAGE = "wiki:"
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def rules_paths(env: Environment) -> list[str]:
    """The first that exists holds the rules."""
    if named := env.get(_VARIABLE):
        return [env.expand(named)]
    folders = (env.config_folder, os.path.join(env.home, ".config", "dejavu"))
    return [os.path.join(folder, _FILE_NAME) for folder in folders]


class Rules:
    def __init__(self, env: Environment) -> None:
        self._rules: list[tuple[str, re.Pattern[str]]] = []
        self._real_folders: dict[str, str] = {}
        named = env.get(_VARIABLE)
        for path in rules_paths(env):
            try:
                self._parse(env, path, read_plain(path))
                return
            except OSError as error:
                # Going on without the rules would send what they keep private.
                if named or os.path.islink(path) or not isinstance(error, (FileNotFoundError, NotADirectoryError)):
                    raise DejavuError(f"cannot read the rules in {path}: {reason(error)}") from error

    def _parse(self, env: Environment, path: str, text: str) -> None:
        for number, line in enumerate(map(str.strip, text.split("\n")), 1):
            if not line or line[0] == "#":
                continue
            action, pattern = [*line.split(None, 1), ""][:2]
            # Either a comment follows the pattern, or a folder's name has a `#`.
            globs = [_glob(env, spelling) for spelling in {pattern, re.split(r"(?<!\s)\s++#", pattern)[0]}]
            if action.lower() not in ACTIONS or not all(globs):
                raise DejavuError(
                    f"{path}, line {number}: write off, skip or freeze, then wiki:<page>, an absolute path or a ~/ path"
                )
            self._rules.append((action.lower(), re.compile("|".join(globs), re.DOTALL)))

    def action(self, note: Note) -> str:
        """That of the last rule which matches; "" if none does."""
        if not self._rules:
            return ""
        folder = os.path.dirname(note.path)
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        names = set(map(_comparable, (note.path, os.path.join(self._real_folders[folder], note.name), note.label)))
        return next((action for action, glob in reversed(self._rules) if any(map(glob.fullmatch, names))), "")


def _comparable(path: str) -> str:
    return normalize("NFC", path.replace(os.sep, "/")).casefold()


def _glob(env: Environment, pattern: str) -> str:
    """As a regular expression; "" if it is malformed."""
    if pattern.startswith(("~/", "~" + os.sep)):
        pattern = env.home.rstrip("/" + os.sep) + pattern[1:]
    is_page = pattern.lower().startswith(_PAGE) and len(pattern) > len(_PAGE)
    if not (is_page or os.path.isabs(pattern)):
        return ""
    pattern = _comparable(pattern)
    if is_page:
        pattern = _PAGE + pattern.removeprefix(_PAGE).strip().removesuffix(".md")
    pieces = re.split(r"(\*\*/|\*\*|\*|\?)", pattern + ("**" if pattern.endswith("/") else ""))
    # Without a wildcard, a folder's name can only have been meant to cover it.
    return "".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces) + (
        "(?:/.*)?" if len(pieces) == 1 else ""
    )
