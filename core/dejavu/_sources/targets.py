"""Which files a tool call is about. Indexing asks for every call, so the first question is cheap."""

from __future__ import annotations

from collections.abc import Mapping

_PATH_KEYS = (
    "file_path", "path", "filePath", "notebook_path", "absolute_path", "AbsolutePath", "TargetFile", "Path",
    "target_file",
)  # fmt: skip
_FOLDER_KEYS = (
    "workdir", "cwd", "Cwd", "working_directory", "workingDirectory", "working_dir", "directory", "dir_path",
)  # fmt: skip
COMMAND_KEYS = ("command", "cmd", "CommandLine")
PATCH_KEYS = ("patchText", "patch", "input")
_RUNS_SOMETHING = frozenset((*COMMAND_KEYS, "commands", *PATCH_KEYS))
_NAMES_A_PATH = frozenset(_PATH_KEYS)
PATCH_START = "*** Begin Patch"
NEW_KEYS = (
    "new_string", "newString", "newText", "new_text", "new_str", "ReplacementContent", "new_source", "insert_text",
    "replace", "code_edit", "newCode",
)  # fmt: skip
CONTENT_KEYS = ("content", "file_text", "CodeContent", "contents")
EDIT_LIST_KEYS = ("edits", "ReplacementChunks", "replacements")
_CHANGES_A_FILE = frozenset((*NEW_KEYS, *CONTENT_KEYS, *EDIT_LIST_KEYS, *PATCH_KEYS, "diff"))


def target_of(arguments: object) -> str | None:
    """The path that a call names; "" for a command or patch, whose text names its files; None for anything else."""
    if not isinstance(arguments, dict):
        return "" if isinstance(arguments, (str, list)) else None
    if not _NAMES_A_PATH.isdisjoint(arguments):
        for key in _PATH_KEYS:
            if isinstance(path := arguments.get(key), str) and path:
                return path
    return None if _RUNS_SOMETHING.isdisjoint(arguments) else ""


def writes_file(arguments: object) -> bool:
    """Whether a call that names a path brings text for it."""
    return isinstance(arguments, dict) and not _CHANGES_A_FILE.isdisjoint(arguments)


def folder_named(fields: Mapping[str, object]) -> str:
    """Where a call asks to be run; "" if it does not say."""
    return next((folder for key in _FOLDER_KEYS if isinstance(folder := fields.get(key), str) and folder), "")


def patched_paths(text: str) -> list[str]:
    """The files that a patch changes, also where it is a string inside a script."""
    import re

    return re.findall(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)(?:\\n|\n|$)", text)


def paths_in(text: str) -> list[str]:
    """What may be files in a command or patch. The text that a here-document writes is left out."""
    import re

    if PATCH_START in text:
        return patched_paths(text)
    if "<<" in text:
        text = re.sub(r"""(?s)<<-? *['"]?(\w{1,40})['"]?([^\n]{0,300})\n.*?(?:\n\s*\1\b|\Z)""", r"\2", text)
    quoted = re.findall(r"""['"]([^'"\n]{1,300})['"]""", text)
    return [*quoted, *re.findall(r"""[^\s'"`;|&<>(){}=,:]+""", text.replace("\\n", " ").replace('\\"', " "))]
