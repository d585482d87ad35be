"""Following files through steps in order, and what commands do to them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from dejavu._base.projects import tree_of
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import shorten
from dejavu._facts.files.effects import Effect
from dejavu._facts.files.following import FollowedFile
from dejavu._facts.files.steps import Command, Edit, FileStep, Read
from dejavu._facts.files.texts import Surroundings, Text, Version, absent
from dejavu._sources.edits import absolute_path

_TOUCHED = " ran on it, and may have changed it"
_COMMAND_CHARS = 80


class Replay:
    """Holds one text of each file. A file that one of them is moved to joins them."""

    def __init__(self, paths: Iterable[str], around: Surroundings) -> None:
        self._around = around
        self._files = {path: FollowedFile(path, around) for path in paths}
        self._stashed: dict[str, Text] = {}
        self._trees: dict[str, str] = {}

    def versions(self, steps: Iterable[FileStep]) -> Iterator[Version]:
        for step in steps:
            if isinstance(step, Command):
                yield from self._transfer(step) if step.effect.source else self._command(step)
            elif isinstance(step, Edit) and step.moved_from:
                yield from self._move(step) if self._files.keys() & {step.path, step.moved_from} else ()
            elif isinstance(step, Edit) and step.path in self._files:
                yield from self._files[step.path].edit(step)
            elif isinstance(step, Read) and step.path in self._files:
                yield from self._files[step.path].read(step)

    def _file(self, path: str) -> FollowedFile:
        return self._files.get(path) or self._files.setdefault(path, FollowedFile(path, self._around))

    def _move(self, step: Edit) -> Iterator[Version]:
        source = self._file(step.moved_from)
        *earlier, edited = source.edit(step)
        yield from earlier
        source.text = edited.previous
        yield source.set(step, "moved", absent(f"it was moved to {step.path}"))
        yield self._file(step.path).set(step, "written", edited.text)

    def _transfer(self, step: Command) -> Iterator[Version]:
        for source_path, target_path in transfers(step.effect, self._files):
            if step.effect.kind == "copy" and target_path not in self._files:
                continue
            source = self._file(source_path)
            if not source.since and step.effect.kind == "move":
                yield from source.find_original(step)
            text = source.text if source.text.content is not None else Text(missing=f"{_named(step)} replaced it")
            if step.effect.kind == "move":
                yield source.set(step, "moved", absent(f"{_named(step)} moved it"))
            yield self._file(target_path).set(step, "rewritten" if text.content is None else "written", text)

    def _command(self, step: Command) -> Iterator[Version]:
        cwd = step.session.cwd
        if not step.path and cwd not in self._trees:
            self._trees[cwd] = absolute_path("", tree_of(cwd) or cwd)
        effect = step.effect if step.path else step.effect._replace(target=self._trees[cwd])
        for file in [file for path, file in self._files.items() if effect.covers(path)]:
            if effect.kind == "touch" and file.text.content is not None:
                kept = [doubt for doubt in file.text.doubts if not doubt.endswith(_TOUCHED)]
                doubt = _named(step) + _TOUCHED
                yield file.set(step, "noted", file.text._replace(doubts=(*kept, doubt)))
            elif effect.kind == "switch":
                file.earliest_commit = 0
            elif effect.kind == "unstash" and file.path in self._stashed:
                yield file.set(step, "written", self._stashed.pop(file.path))
            elif effect.kind in ("revert", "stash"):
                yield from self._revert(step, file)
            elif effect.kind in ("delete", "clean", "overwrite", "rewrite"):
                yield from self._destroy(step, file)

    def _destroy(self, step: Command, file: FollowedFile) -> Iterator[Version]:
        kind = step.effect.kind
        if (not file.since and file.path != step.path) or (kind == "clean" and not self._is_untracked(step, file)):
            return
        if not file.since:
            yield from file.find_original(step)
        if kind == "overwrite":
            yield file.set(step, "overwritten", Text(missing=f"{_named(step)} overwrote it"))
        elif kind == "rewrite":
            yield file.set(step, "rewritten", Text(missing=f"{_named(step)} rewrote it"))
        elif not file.text.is_absent:
            yield file.set(step, "deleted", absent(f"{_named(step)} deleted it"))

    def _revert(self, step: Command, file: FollowedFile) -> Iterator[Version]:
        if not file.since or (file.path != step.path and self._is_untracked(step, file)):
            return
        latest = next(self._around.committed(file.path, step, 0), None)
        if latest is None or latest.content != file.text.content:
            if step.effect.kind == "stash":
                self._stashed[file.path] = file.text
            yield file.set(step, "reverted", Text(missing=f"{_named(step)} put back what git had"))
        file.earliest_commit = 0

    def _is_untracked(self, step: FileStep, file: FollowedFile) -> bool:
        is_tracked = self._around.is_tracked(file.path, step)
        return file.is_created if is_tracked is None else not is_tracked


def transfers(effect: Effect, paths: Iterable[str]) -> list[tuple[str, str]]:
    """Each source and target of a move or a copy, of which either is among the paths."""
    ends = (effect.source, effect.target)
    below = {path[len(end) :] for path in paths for end in ends if path == end or path.startswith(end + "/")}
    return [(effect.source + rest, effect.target + rest) for rest in sorted(below)]


def with_origins(paths: Iterable[str], steps: list[FileStep]) -> set[str]:
    """The paths, and those from which they were moved or copied."""
    found = set(paths)
    for step in reversed(steps):
        if isinstance(step, Edit) and step.moved_from and step.path in found:
            found.add(step.moved_from)
        elif isinstance(step, Command) and step.effect.source:
            found.update(source for source, target in transfers(step.effect, found) if target in found)
    return found


def _named(step: Command) -> str:
    return f"`{shorten(one_line(step.text), _COMMAND_CHARS)}`"
