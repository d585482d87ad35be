"""What a session did, as a few short lines that the ranker reads beside the dialogue.

The facts know this exactly, but take a second and slower reading of a session. These lines are picked as the index is
made, each from one call or result alone, so they are the same whether a session is read whole or as it grows.

A line is kept whole or not at all, since half a credential could be neither masked nor scrubbed.
"""

from __future__ import annotations

import re

from dejavu._base.text.matching import word_set
from dejavu._sources.targets import COMMAND_KEYS, PATCH_START, patched_paths, writes_file

_LONGEST_CHARS = 300
_MOST_ERRORS = 3
#: Of a long output, only so much at either end is looked at.
_END_CHARS = 1500
#: Of every result, so much of the end is searched for a sign of failure.
_VERDICT_CHARS = 300
#: These only look, and are most of all commands.
_LOOKING = word_set("awk cat deja dejavu echo find grep head jq ls nl printf pwd rg sed sleep tail tree wc which")
_GIT_LOOKING = word_set("blame branch diff grep log ls-files remote rev-parse show status")
#: The first line of a commit's message or a pull request's title, also where a here-document gives it.
_SUBJECT = re.compile(r""" (?:-a?m|--title) (?:"\$\(cat <<.{1,24}\n\s{0,20}(.+)|"([^"\n]+)|'([^'\n]+))""")
_TROUBLE = re.compile(r"error|fatal|fail|panic|exception|cannot|can't|could not|not found|no such|denied|missing")


def deeds_in_call(arguments: object, target: str, text: str) -> list[str]:
    """The files that it changes, or its command and the subjects in that. `target` is what `target_of` says."""
    if target:
        return _short([target]) if writes_file(arguments) else []
    if PATCH_START in text:
        return _short(patched_paths(text))
    command = _command(arguments, text)
    subjects = []
    if "commit" in command or " create " in command:
        subjects = ["".join(groups) for groups in _SUBJECT.findall(command)]
    line = command.partition("\n")[0]
    if line.endswith("\\"):  # Its last word may go on.
        line = line.rpartition(" ")[0]
    if line.startswith("cd "):
        line = line.partition("&& ")[2]
    program, _, rest = line.partition(" ")
    if program in _LOOKING or (program == "git" and rest.partition(" ")[0] in _GIT_LOOKING):
        return _short(subjects)
    return _short([line, *(subject for subject in subjects if subject not in line or len(line) > _LONGEST_CHARS)])


def _command(arguments: object, text: str) -> str:
    if isinstance(arguments, dict):
        for key in COMMAND_KEYS:
            if command := arguments.get(key):
                if isinstance(command, list):  # Mostly a shell, its flag and the script.
                    return str(command[-1]) if command[1:2] in (["-c"], ["-lc"]) else text
                return str(command)
    return text


def errors_in(output: str, is_error: bool) -> list[str]:
    """The first lines that complain. Not every agent marks a failure, and a pipe hides one, so the end may tell."""
    if not is_error:
        end = output[-_VERDICT_CHARS:]
        # A search for one letter is many times quicker, and mostly settles it.
        if not (("F" in end and "FAIL" in end) or (":" in end and ("rror: " in end or "fatal: " in end))):
            return []
        return _short([line for line in _ends(output) if _is_plain_error(line)])[:_MOST_ERRORS]
    lines = _short(_ends(output))
    return [line for line in lines if _TROUBLE.search(line.lower())][:_MOST_ERRORS] or lines[-2:]


def _is_plain_error(line: str) -> bool:
    """At the start of a line, where source code that was printed does not have it."""
    start = line[:30]
    return start[:1] not in " \t+0123456789" and ("rror: " in start or "fatal: " in start or "FAIL" in start)


def _ends(output: str) -> list[str]:
    """The whole lines there that have several words. One without may be part of a private key."""
    if len(output) <= 2 * _END_CHARS:
        lines = output.split("\n")
    else:
        lines = output[:_END_CHARS].split("\n")[:-1] + output[-_END_CHARS:].split("\n")[1:]
    return [line for line in lines if " " in line.strip()]


def _short(lines: list[str]) -> list[str]:
    return [line for line in lines if 0 < len(line) <= _LONGEST_CHARS]
