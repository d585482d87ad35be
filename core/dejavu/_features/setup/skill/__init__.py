"""The skill that teaches an agent to use dejavu, and placing it where each agent loads it."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path

from dejavu._base import user_files
from dejavu._base.disk import read_file
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.programs import find_program
from dejavu._base.text.plainfile import decode_as
from dejavu._features.setup.results import SkillAction, SkillReport
from dejavu._sources import SOURCES
from dejavu._sources.discovery import source_names

ABSENT = "absent"
CURRENT = "current"
OUTDATED = "outdated"
EDITED = "edited"
#: The last line of an installed copy. It tells any release's untouched copy from one that the user changed.
_SEAL = "<!-- dejavu keeps this file up to date until you edit it. {} -->\n"
_SEALED = re.compile(r"(.*\n)\n<!-- dejavu keeps this file up to date until you edit it\. (\w+) -->\s*", re.S)


def skill_text() -> str:
    return Path(__file__).with_name("SKILL.md").read_text("utf-8")


def skill_paths(env: Environment, agents: str | None = None) -> dict[str, str]:
    """Where the skill belongs for the named agents, or else for those that the user has."""
    folders = {name: folder for name, source in SOURCES.items() if (folder := source.skills_folder(env))}
    names = (
        source_names(agents) if agents is not None else [folder for folder in folders if SOURCES[folder].is_set_up(env)]
    )
    if agents is not None and folders.keys().isdisjoint(names):
        raise DejavuError(f"{agents} has no skills; `dejavu skill print` gives the text for its instructions")
    return {name: os.path.join(folders[name], "dejavu", "SKILL.md") for name in names if name in folders}


def state_of(path: str) -> str:
    try:
        text = decode_as(read_file(path), "utf-8")
    except (FileNotFoundError, NotADirectoryError):
        return ABSENT
    except (OSError, DejavuError):
        return EDITED
    sealed = _SEALED.fullmatch(text)
    if sealed and _digest(sealed[1]) == sealed[2]:
        return CURRENT if sealed[1] == skill_text() else OUTDATED
    return CURRENT if text == skill_text() else EDITED


def install(env: Environment, agents: str | None = None, force: bool = False) -> SkillReport:
    def place(path: str, state: str) -> str:
        if state == CURRENT:
            return "unchanged"
        text = skill_text()
        os.makedirs(os.path.dirname(path), exist_ok=True)
        user_files.rewrite(path, f"{text}\n{_SEAL.format(_digest(text))}".encode())
        return "installed" if state == ABSENT else "updated"

    paths = skill_paths(env, agents)
    if not paths:
        raise DejavuError("no agent with skills was found; name one with --source, or use `dejavu skill print`")
    if not find_program(env, "dejavu"):
        env.warn("`dejavu` is not on the PATH, so agents will not be able to run it")
    return _for_each(paths, place, force)


def uninstall(env: Environment, agents: str | None = None, force: bool = False) -> SkillReport:
    def remove(path: str, state: str) -> str:
        if state == ABSENT:
            return ABSENT
        if state == EDITED:  # If it is a link, what it leads to is the user's own.
            os.remove(path)
        else:
            user_files.remove(path)
        folder = os.path.dirname(path)
        if not os.path.islink(folder) and not os.listdir(folder):
            os.rmdir(folder)
        return "removed"

    paths = skill_paths(env, agents or "all")
    return _for_each({name: path for name, path in paths.items() if agents or os.path.lexists(path)}, remove, force)


def _for_each(paths: dict[str, str], change: Callable[[str, str], str], force: bool) -> SkillReport:
    skills: list[SkillAction] = []
    failures = []
    for source, path in paths.items():
        state = state_of(path)
        try:
            action = "kept" if state == EDITED and not force else change(path, state)
            skills.append({"source": source, "path": path, "action": action})
        except OSError as error:
            failures.append(f"{path}: {reason(error)}")
    if failures:
        done = f"; done for {', '.join(skill['source'] for skill in skills)}" if skills else ""
        raise DejavuError(f"cannot change {'; '.join(failures)}{done}")
    return {"skills": skills}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
