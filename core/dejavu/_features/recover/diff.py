"""`diff`: what a session, or a range of its events, changed in all."""

from __future__ import annotations

import math
import os
import posixpath
from collections import Counter
from collections.abc import Callable, Iterator

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._base.paths import is_local
from dejavu._base.projects import project_folder, roots_by_name, roots_of, tree_of
from dejavu._base.text.amounts import plural
from dejavu._base.times import to_epoch
from dejavu._facts.files.discards import is_disposable
from dejavu._facts.files.net import NetChange, is_active, net_changes
from dejavu._facts.files.steps import Command, Edit, FileStep
from dejavu._facts.files.texts import NO_BASE, Text, absent
from dejavu._features.overview.work import with_subagents
from dejavu._features.recover.folders import with_tracked_files
from dejavu._features.recover.history import Steps
from dejavu._features.recover.masking import line_masker
from dejavu._features.recover.patches import patch_of
from dejavu._features.recover.results import FilePatch, NetDiff
from dejavu._features.recover.surroundings import Outside, left_by
from dejavu._features.recover.target import has_files_of
from dejavu._search.touched import FileQuery
from dejavu._sessions.cards import card
from dejavu._sources.edits import absolute_path

_TAKEN_AS_NEW = "no earlier text of it is known, so it is taken to be new"


def net_diff(
    env: Environment,
    session: Session,
    *,
    events: range | None = None,
    file: str | None = None,
    reverse: bool = False,
    for_screen: bool = False,
    use_index: bool = True,
) -> NetDiff:
    """With its subagents' work. A range of one prompt stands for all that followed, up to the next.

    The patches are not masked: pass the result through `printing.refuse_credentials` before it is printed. Those
    `for_screen` are masked, and so cannot be applied.
    """
    session, subagents = with_subagents(env, session, use_index)
    history = Steps(env)
    history.add([session, *subagents], required=session)
    steps = history.merged()
    counts = _within(history, session, events) if events else is_active
    paths = _changed_paths([step for step in steps if counts(step)], session.cwd)
    root = _root(session, paths)
    inside = {path for path in paths if _tree(path, root) == root}
    top = _local_tree(env, session, root, steps)
    around = Outside(env, lambda path: (top, _below(root, path)) if top and _tree(path, root) == root else ("", ""))
    steps, reached = with_tracked_files(env, steps, counts, root, top)
    inside |= reached
    if file is not None:
        query = FileQuery(env, file)
        local = (top or root) + "/"
        wanted = {it for it in inside if query.is_named_by(it, "") or query.is_named_by(local + _below(root, it), "")}
        if not wanted:
            raise DejavuError(f"the session changed no file {file} in {root}")
    changes = net_changes(inside, steps, counts, around)
    changes = {path: change for path, change in changes.items() if _tree(path, root) == root}
    for path, change in changes.items():
        _complete(change, around, path)
    files = [
        patch
        for patch in _patches(changes, root, reverse)
        if file is None or wanted & {f"{root}/{patch['path']}", f"{root}/{patch.get('movedFrom')}"}
    ]
    for patch in files if for_screen else ():
        own = [changes[it] for it in changes if _below(root, it) in (patch["path"], patch.get("movedFrom"))]
        texts = [text.content or "" for change in own for text in (change.before, change.after)]
        patch["patch"] = line_masker(env, history.sessions, *texts)(patch["patch"])
    for masker in map(env.redactor.of, history.sessions):
        for patch in files:  # They quote commands, which were cut.
            patch["doubts"] = list(map(masker.cut_text, patch["doubts"]))
            if "missing" in patch:
                patch["missing"] = masker.cut_text(patch["missing"])
    outside = sorted({step.path for step in steps if isinstance(step, Edit) and counts(step)} - inside)
    return {"session": card(env, session), "root": root, "files": files, "outside": outside if file is None else []}


def _within(history: Steps, session: Session, events: range) -> Callable[[FileStep], bool]:
    """A subagent's steps count by their time."""
    times = history.times[session.locator]
    if events.start >= len(times):
        raise DejavuError(f"that session has {plural(len(times), 'event')}, so there is no #{events.start}")
    prompts = history.prompt_events(session)
    stop = events.stop
    if len(events) == 1 and events.start in prompts:
        stop = next((event for event in prompts if event > events.start), len(times))
    since = to_epoch(times[events.start]) or 0
    until = (stop < len(times) and to_epoch(times[stop])) or math.inf

    def counts(step: FileStep) -> bool:
        if step.session.locator == session.locator:
            return events.start <= step.call.index < stop
        return is_active(step) and since <= step.time < until

    return counts


def _changed_paths(steps: list[FileStep], cwd: str) -> set[str]:
    paths: set[str] = set()
    for step in steps:
        if isinstance(step, Edit):
            paths.update(filter(None, (step.path, step.moved_from)))
        elif isinstance(step, Command) and step.effect.kind in ("delete", "move", "copy", "rewrite", "overwrite"):
            named = (step.path, step.effect.source if step.effect.kind == "move" else "")
            paths.update(it for it in named if it and step.effect.is_one_file and not is_disposable(it, cwd))
    return paths


def _below(root: str, path: str) -> str:
    return path.removeprefix(root.rstrip("/") + "/")


def _tree(path: str, root: str) -> str:
    """The working tree that holds a path. Agents keep worktrees inside the main one."""
    folder = posixpath.dirname(path)
    if root == "." and not path.startswith(("/", "~", "../")) and ":" not in path:  # The session's folder is unknown.
        return root
    if inner := roots_by_name(folder)[0]:
        return absolute_path("", inner)
    return root if path.startswith(root.rstrip("/") + "/") else absolute_path("", tree_of(folder) or folder)


def _root(session: Session, paths: set[str]) -> str:
    """The session's own working tree, unless all of its work was in another."""
    own = absolute_path("", tree_of(session.cwd) or session.cwd)
    trees = Counter(_tree(path, own) for path in sorted(paths))
    return own if own in trees else next((tree for tree, _ in trees.most_common() if tree_of(tree)), own)


def _local_tree(env: Environment, session: Session, root: str, steps: list[FileStep]) -> str:
    """Where git can be asked: in the tree itself, in its main one, or in the clone that we are run in."""
    for folder in (root, roots_of(root)[1], project_folder(session, env.home)):
        if folder and is_local(folder) and os.path.exists(os.path.join(folder, ".git")):
            return folder
    here = "" if is_local(root) and os.path.isdir(root) else roots_of(env.cwd)[0]
    return (
        here
        if here and has_files_of(here, root, (step.path for step in steps if not isinstance(step, Command)), 1)
        else ""
    )


def _complete(change: NetChange, around: Outside, path: str) -> None:
    """What history lacks: the disk may still hold the edits, and a file that git never had was new."""
    first = change.steps[0]
    if change.last_command and (left := left_by(change.last_command, path)) is not None:
        change.after = Text(left, "disk", missing="")
    present = around.on_disk(path) if change.missing and not change.after.is_absent else None
    if present is not None and (earlier := change.undone(present, around)) is not None:
        change.after = Text(present, "disk", missing="")
        change.before = change.after._replace(content=earlier)
        change.is_shared = False
    if change.before.content is not None or change.before.missing != NO_BASE:
        return
    if isinstance(first, Edit) and first.edit.action == "write" and around.is_tracked(path, first) is False:
        change.before = absent()
    elif _may_create(first):
        change.before = absent()._replace(doubts=(_TAKEN_AS_NEW,))
    elif change.after.is_absent:
        change.before = Text(missing="it was deleted, and is binary or has no text in history or git")


def _may_create(step: FileStep) -> bool:
    if isinstance(step, Command):
        return step.effect.kind in ("overwrite", "copy")
    return isinstance(step, Edit) and step.edit.action == "write"


def _patches(changes: dict[str, NetChange], root: str, reverse: bool) -> Iterator[FilePatch]:
    moves = {
        path: change.moved_from
        for path, change in changes.items()
        if change.before.is_absent and change.after.is_whole and (source := changes.get(change.moved_from))
        if source.after.is_absent and source.before.is_whole
    }
    moves = {path: source for source, path in {source: path for path, source in moves.items()}.items()}
    sources = set(moves.values())
    for path, change in sorted(changes.items()):
        before = changes[moves[path]].before if path in moves else change.before
        sides = [(_below(root, moves.get(path, path)), before), (_below(root, path), change.after)]
        (old_path, old), (new_path, new) = reversed(sides) if reverse else sides
        missing = "" if path in moves else change.missing
        if path in sources or (not missing and (old_path, old.content) == (new_path, new.content)):
            continue
        result: FilePatch = {
            "path": new_path,
            "added": 0,
            "removed": 0,
            "whole": not missing,
            "patch": "",
            "basis": before.basis if before.content is not None else change.after.basis,
            "doubts": list(dict.fromkeys(before.doubts + change.after.doubts)),
        }
        if missing:
            edits = [step.edit for step in change.steps if isinstance(step, Edit)]
            sums = sum(len(edit.added) for edit in edits), sum(len(edit.removed) for edit in edits)
            result["added"], result["removed"] = sums[::-1] if reverse else sums
            result["missing"] = missing
        else:
            result["patch"], result["added"], result["removed"] = patch_of(old_path, new_path, old.content, new.content)
        if old_path != new_path:
            result["movedFrom"] = old_path
        yield result
