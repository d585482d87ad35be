"""`hook install`, `status` and `uninstall`."""

from __future__ import annotations

import difflib
import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NotRequired, TypedDict

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.files import make_private_folder, remove_if_present, replace, write_private
from dejavu._base.text.quoting import shell_line
from dejavu._features.hooks import settings
from dejavu._features.hooks.run import TIMEOUT_SECONDS, own_command
from dejavu._sources import SOURCES
from dejavu._sources.discovery import source_names
from dejavu._sources.hooks import Hooks

FAILED = "failed"
_FILE = "file"
_NOTES_VERSION = 1


class HookState(TypedDict):
    source: str
    path: str
    #: installed, outdated, absent or failed
    state: str
    #: The change, as a unified diff.
    diff: NotRequired[str]
    error: NotRequired[str]
    advice: NotRequired[str]


class HookReport(TypedDict):
    hooks: list[HookState]
    dryRun: bool


class _Target:
    """One agent's file. A text of None stands for no file."""

    def __init__(self, env: Environment, source: str, hooks: Hooks) -> None:
        self.hooks = hooks
        self._words = own_command("run", "--agent", source)
        # What was there before an install, so that an uninstall leaves even an empty list in place.
        self._notes = Path(env.state_folder, "hooks", f"{source}.json")

    def read(self) -> str | None:
        path = Path(self.hooks.path)
        return path.read_bytes().decode() if path.exists() else None

    def state(self, text: str | None) -> str:
        if self.uninstalled(text) == text:
            return "absent"
        return "installed" if self.installed(text) == text else "outdated"

    def installed(self, text: str | None) -> str | None:
        if self.hooks.extension:
            return self.hooks.extension.replace("COMMAND", json.dumps(self._words))
        command = shell_line(self._words)
        groups = self.hooks.groups(command, TIMEOUT_SECONDS)
        text = text if text and text.strip() else settings.EMPTY
        if {(event, known) for event, _, _, known in settings.our_handlers(text)} == {(e, command) for e in groups}:
            return text
        return settings.with_groups(settings.without_ours(text, self._was_there()), groups)

    def uninstalled(self, text: str | None) -> str | None:
        if self.hooks.extension:
            return None
        if not (text and text.strip() and settings.our_handlers(text)):
            return text
        kept = self._was_there()
        text = settings.without_ours(text, kept)
        return None if text == settings.EMPTY and _FILE not in kept else text

    def _was_there(self) -> list[str]:
        return list(json.loads(self._notes.read_bytes())["wasThere"]) if self._notes.exists() else []

    def write(self, old: str | None, new: str | None) -> None:
        if self.state(old) == "absent" and not self.hooks.extension:
            was_there = [] if old is None else [_FILE, *settings.containers_in(old.strip() or settings.EMPTY)]
            write_private(str(self._notes), json.dumps({"version": _NOTES_VERSION, "wasThere": was_there}).encode())
        path = os.path.realpath(self.hooks.path)  # Settings are often a link into a repository of dotfiles.
        if new is None:
            remove_if_present(path)
            return
        make_private_folder(os.path.dirname(path))
        draft = f"{path}.dejavu"
        write_private(draft, new.encode())
        if old is not None:
            shutil.copymode(path, draft)
        replace(draft, path)


def install(env: Environment, source: str | None = None, dry_run: bool = False) -> HookReport:
    report = _apply(env, source, _Target.installed, dry_run)
    if not report["hooks"]:
        raise DejavuError(f"no agent that takes hooks was found; name one with --source: {', '.join(_supported(env))}")
    return report


def uninstall(env: Environment, source: str | None = None, dry_run: bool = False) -> HookReport:
    return _apply(env, source, _Target.uninstalled, dry_run)


def status(env: Environment, source: str | None = None) -> HookReport:
    return _apply(env, source, lambda _, text: text, dry_run=False)


def _supported(env: Environment) -> dict[str, Hooks]:
    return {name: hooks for name in SOURCES if (hooks := SOURCES[name].hooks(env))}


def _chosen(env: Environment, source: str | None) -> dict[str, Hooks]:
    supported = _supported(env)
    if source in (None, "all"):
        return {name: hooks for name, hooks in supported.items() if hooks.is_present}
    names = source_names(source)
    if others := [name for name in names if name not in supported]:
        raise DejavuError(f"there is no hook for {', '.join(others)}; choose from {', '.join(supported)}")
    return {name: supported[name] for name in names}


def _apply(
    env: Environment, source: str | None, change: Callable[[_Target, str | None], str | None], dry_run: bool
) -> HookReport:
    states = []
    for name, hooks in _chosen(env, source).items():
        target = _Target(env, name, hooks)
        state: HookState = {"source": name, "path": hooks.path, "state": FAILED}
        try:
            old = target.read()
            new = change(target, old)
            if new != old:
                state["diff"] = _diff(old, new)
                if not dry_run:
                    target.write(old, new)
            state["state"] = target.state(old if dry_run else new)
        except (OSError, ValueError) as error:
            state["error"] = f"{hooks.path} was left alone: {reason(error)}"
        if state["state"] == "installed" and hooks.advice:
            state["advice"] = hooks.advice
        states.append(state)
    return {"hooks": states, "dryRun": dry_run}


def _diff(old: str | None, new: str | None) -> str:
    """Without context, since settings can hold keys."""
    lines = difflib.unified_diff((old or "").splitlines(), (new or "").splitlines(), n=0, lineterm="")
    return "\n".join(list(lines)[2:])
