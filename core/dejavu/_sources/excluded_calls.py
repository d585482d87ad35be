"""Which tool calls reach into an excluded folder, by the paths that they name and the folder that they run in."""

from __future__ import annotations

import posixpath
import re

from dejavu._sources.commands import commands_and_patch, shell_lines
from dejavu._sources.content import fields_of, items_of
from dejavu._sources.excluded import Exclusions
from dejavu._sources.files import path_in_uri
from dejavu._sources.targets import PATCH_START, folder_named, patched_paths, target_of

#: Arguments that hold paths. Any other may be the text of a file, which can name a folder without touching it.
_PATH_KEY = re.compile(r"(?i)(?:path|file|dir|directory|directorie|folder|uri|glob|include)s?$")
_SCRIPT_FOLDER = re.compile(r"""\b(?:workdir|cwd)["']?\s*:\s*["'`]([^"'`\n]{1,500})""")
_SCRIPT_PATH = re.compile(r"""\b(?:file_)?path["']?\s*:\s*["'`]([^"'`\n]{1,500})""")
_WORD = re.compile(r"""(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'|\\ |[^\s'"`;|&<>(),=])+|[;|&()]""")
_WITHIN_QUOTES = re.compile(r"""[^\s'"`;|&<>(),=]+""")
_HOME = re.compile(r"(?:~|\$HOME|\$\{HOME\}|\$env:USERPROFILE|%USERPROFILE%)(?=/|$)")
_ROOTED = re.compile(r"/|[A-Za-z]:/")
_LEADING_PATH = re.compile(r"(?m)^[ \t]*((?:[A-Za-z]:)?[^\s:/\\]{0,255}[/\\][^\s:]{0,1000}).*")
_CHANGES_FOLDER = ("cd", "pushd", "Set-Location")


class Reach:
    """Judges one session's calls, in their order."""

    def __init__(self, exclusions: Exclusions, home: str, keeps_shell: bool) -> None:
        self._exclusions = exclusions
        self._home = home.replace("\\", "/")
        self._keeps_shell = keeps_shell
        #: Where the last command left a shell that outlives its call.
        self._shell_folder = ""

    def is_excluded(self, arguments: object, folder: str) -> bool:
        fields = fields_of(arguments)
        commands, patch = commands_and_patch(arguments, fields)
        chosen = folder_named(fields)
        if commands and not chosen:
            folder = self._shell_folder or folder
        folder = self._resolved(chosen, folder)
        paths = [*_paths_among(fields), *patched_paths(patch)]
        folders = [folder]
        if isinstance(arguments, str) and not patch:
            folders += [self._resolved(named, folder) for named in _SCRIPT_FOLDER.findall(arguments)]
            paths += _SCRIPT_PATH.findall(arguments)
            commands = commands or (arguments,)
        # Every command is followed, since any of them may move the shell.
        runs_there = [self._runs_there(command, start) for command in commands for start in folders]
        if any(runs_there) or any(self._holds(path, folder) for path in paths):
            return True
        return not (commands or paths) and self._exclusions.cover_folder(folder)

    def without_listed_files(self, output: str, folder: str, stand_in: str) -> str:
        """A search from above prints lines of the folder's files, each after its path."""
        if not self._exclusions.may_be_named_in(output):
            return output
        folder = self._shell_folder or folder
        return _LEADING_PATH.sub(lambda line: stand_in if self._holds(line[1], folder) else line[0], output)

    def _runs_there(self, command: str, folder: str) -> bool:
        is_there = self._exclusions.cover_folder(folder)
        for line in shell_lines(command):
            previous = ""
            for written in _WORD.findall(line.text):
                word = written.replace('"', "").replace("'", "").replace("\\ ", " ")
                if previous in (*_CHANGES_FOLDER, "-C"):
                    target = self._resolved(word, folder)
                    is_there = is_there or self._exclusions.cover_folder(target)
                    folder = folder if previous == "-C" else target
                elif not is_there:
                    inner = _WITHIN_QUOTES.findall(written) if word != written else []
                    is_there = any(self._holds(path, folder) for path in (word, *inner))
                previous = word
            # A script in a here-document opens files too.
            quoted = (word[1:-1] for text in line.document for word in _WORD.findall(text) if word[0] in "\"'")
            is_there = is_there or any(self._holds(path, folder) for path in quoted if "/" in path)
        if self._keeps_shell:
            self._shell_folder = folder
        return is_there

    def _holds(self, path: str, folder: str) -> bool:
        path = path_in_uri(path) or path
        if "://" in path or not path:
            return False
        resolved = self._resolved(path, folder)
        if path.endswith(("/", "\\")):
            return self._exclusions.cover_folder(resolved)
        return self._exclusions.cover_path(resolved)

    def _resolved(self, path: str, folder: str) -> str:
        """With forward slashes, since the session may be another system's."""
        path = path.replace("\\", "/")
        if home := _HOME.match(path):
            path = self._home + path[home.end() :]
        if not _ROOTED.match(path):
            path = posixpath.join(folder.replace("\\", "/"), path)
        return posixpath.normpath(path)


def is_script(arguments: object) -> bool:
    """It may work out its commands and paths as it runs."""
    return isinstance(arguments, str) and "tools." in arguments and not arguments.lstrip().startswith(PATCH_START)


def _paths_among(fields: dict[str, object]) -> list[str]:
    paths = [target_of(fields) or ""]
    for key, value in fields.items():
        values = items_of(value) or [value]
        if _PATH_KEY.search(key) or (key == "pattern" and "*" in str(value) and "/" in str(value)):
            paths += [item for item in values if isinstance(item, str)]
        paths += [target_of(item) or "" for item in values if isinstance(item, dict)]
    return list(filter(None, paths))
