"""The files that a command deleted or moved as a folder or by a pattern, which only git can list."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy

from dejavu._base.environment import Environment
from dejavu._facts.files.discards import is_disposable
from dejavu._facts.files.effects import Effect
from dejavu._facts.files.steps import Command, FileStep


def with_tracked_files(
    env: Environment, steps: list[FileStep], counts: Callable[[FileStep], bool], root: str, top: str
) -> tuple[list[FileStep], set[str]]:
    """The steps, with one before such a deletion for each file that git had then; and all the paths reached.

    `top` is where git can be asked about the working tree `root`.
    """
    result: list[FileStep] = []
    reached: set[str] = set()
    for step in steps:
        if isinstance(step, Command) and counts(step) and (taken := _taken(step, root)):
            for path in filter(Effect("delete", taken).covers, _tracked(env, step, root, top)):
                reached.add(path)
                if step.effect.kind == "move":
                    reached.add(step.path + path.removeprefix(taken))
                elif path != step.path:
                    result.append(single := copy(step))
                    single.path = path
                    single.effect = Effect("delete", path)
        result.append(step)
    return result, reached


def _taken(step: Command, root: str) -> str:
    """What it deleted or moved within the tree; "" if that is plainly one file, or no work."""
    effect = step.effect
    taken = {"delete": effect.target, "move": effect.source}.get(effect.kind, "")
    is_work = taken.startswith(root + "/") and not is_disposable(taken, step.session.cwd)
    is_unclear = effect.kind == "move" and "*" in taken
    return taken if is_work and not (effect.is_one_file or is_unclear) else ""


def _tracked(env: Environment, step: Command, root: str, top: str) -> list[str]:
    from dejavu._services.git import repository_at  # Slow to import, and often not needed.

    if repository := repository_at(env, top):
        return [f"{root}/{path}" for path in repository.paths_at(step.time)]
    env.warn("a command deleted or moved a folder; without git, the patch has only those of its files that were edited")
    return []
