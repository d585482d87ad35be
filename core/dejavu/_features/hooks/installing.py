"""`hook install`, `status` and `uninstall`."""

from __future__ import annotations

import difflib
from collections.abc import Callable
from typing import NotRequired, TypedDict

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, UnreadableError, reason
from dejavu._features.hooks.targets import Target, target_of
from dejavu._sources import SOURCES
from dejavu._sources.discovery import source_names
from dejavu._sources.hooks import Hooks

FAILED = "failed"


class HookState(TypedDict):
    source: str
    path: str
    #: installed, outdated, absent or failed
    state: str
    #: The change to our entries, as a unified diff.
    diff: NotRequired[str]
    error: NotRequired[str]
    #: Why the agent does not run what is installed: disabled or untrusted. `advice` then has the remedy.
    inactive: NotRequired[str]
    advice: NotRequired[str]


class HookReport(TypedDict):
    hooks: list[HookState]
    dryRun: bool


def install(env: Environment, source: str | None = None, dry_run: bool = False) -> HookReport:
    report = _apply(env, source, lambda target, text: target.installed(text), dry_run)
    if not report["hooks"]:
        raise DejavuError(f"no agent that takes hooks was found; name one with --source: {', '.join(_supported(env))}")
    return report


def uninstall(env: Environment, source: str | None = None, dry_run: bool = False) -> HookReport:
    return _apply(env, source, lambda target, text: target.uninstalled(text), dry_run)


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
    env: Environment, source: str | None, change: Callable[[Target, str | None], str | None], dry_run: bool
) -> HookReport:
    states = []
    for name, hooks in _chosen(env, source).items():
        target = target_of(env, name, hooks)
        state: HookState = {"source": name, "path": hooks.path, "state": FAILED}
        try:
            old = target.read()
            new = change(target, old)
            if new != old:
                state["diff"] = _diff(target.our_lines(old), target.our_lines(new))
                if not dry_run:
                    target.write(old, new)
            now = old if dry_run else new
            state["state"] = target.state(now)
            if now and state["state"] != "absent" and (obstacle := target.obstacle(now)):
                state["inactive"], state["advice"] = obstacle
        except (OSError, ValueError, UnreadableError) as error:
            state["error"] = f"{hooks.path} was left alone: {reason(error)}"
        states.append(state)
    return {"hooks": states, "dryRun": dry_run}


def _diff(old: list[str], new: list[str]) -> str:
    return "\n".join(list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:])
