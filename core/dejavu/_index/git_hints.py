"""The branches and pull requests that a session's commands may have reached.

Only the facts say whether they did. These hints tell which few sessions are worth reading for that, so they err on the
side of too many.
"""

from __future__ import annotations

import re

#: A line's results follow it within this many, also when calls run side by side or are waited for.
RESULTS_AFTER_GIT = 12

_VERBS = ("commit", "checkout", "switch", "cherry-pick", "revert", "rebase", "merge", "gh pr ", "glab mr ")
_NAME = r"[^\s'\"\\;&|<>()]{1,300}"
_IN_COMMAND = re.compile(rf"(?:checkout|switch) (?:-\S{{1,20}} ){{0,3}}-[bBcC] ['\"]?({_NAME})")
#: Each begins with a literal, which makes a search quick. Output may be inside JSON, so none expects a line's start.
_IN_OUTPUT = (
    re.compile(r"Switched to (?:a new )?branch '([^'\n]{1,300})'"),
    re.compile(r"\[([^\s\]]{1,300}) (?:\(root-commit\) )?[0-9a-f]{7,64}\] "),
    re.compile(r"(http[^\s\"\\]{1,300}/(?:pull|merge_requests)/\d+)(?=[\r\n\\\"\x1b]|$)"),
)


def runs_git(command: str) -> bool:
    if "git " in command:
        return any(verb in command for verb in _VERBS)
    return "gh pr " in command or "glab mr " in command


def hints_in_command(command: str) -> list[str]:
    return _IN_COMMAND.findall(command)


def hints_in_output(output: str) -> list[str]:
    return [hint for pattern in _IN_OUTPUT for hint in pattern.findall(output)]
