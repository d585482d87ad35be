"""What a run of steps changed in all: each file before the first, and after the last."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable

from dejavu._facts.files import fitting, trust
from dejavu._facts.files.comparing import changed_blocks, lines_with_ends
from dejavu._facts.files.replay import Replay
from dejavu._facts.files.steps import Command, Edit, FileStep, file_steps
from dejavu._facts.files.texts import Surroundings, Text, absent
from dejavu._facts.rows import EditRow, NetChangeRow
from dejavu._sessions.transcript import Transcript

_SHARED = "something else changed it between the session's edits, and the two cannot be told apart"
_SHARED_NEW = "the session made it, and the patch also holds what something else then changed in it"


class NetChange:
    def __init__(self, before: Text) -> None:
        self.before = self.after = before
        self.moved_from = ""
        self.steps: list[FileStep] = []
        #: Between two of the steps, something else changed the file.
        self.is_shared = False
        #: The command that changed it last, or may have.
        self.last_command: Command | None = None

    @property
    def missing(self) -> str:
        """Why the change is not known; "" if it is."""
        if self.is_shared:
            return _SHARED
        return next((text.missing for text in (self.after, self.before) if not text.is_absent and text.missing), "")

    def undone(self, text: str, around: Surroundings) -> str | None:
        """A text without the steps' edits. None if there are others, or if the text does not hold them."""
        for step in reversed(self.steps):
            if not isinstance(step, Edit) or (earlier := fitting.unmade(step, text)) is None:
                return None
            if trust.flaw(around, step, step.path, "\n".join(step.edit.removed), Text(text, missing="")):
                return None
            text = earlier
        return text


def net_changes(
    paths: Iterable[str], steps: list[FileStep], counts: Callable[[FileStep], bool], around: Surroundings
) -> dict[str, NetChange]:
    """By path, of the steps that count."""
    changes: dict[str, NetChange] = {}
    may_be_own: set[str] = set()
    for version in Replay(paths, around).versions(steps):
        step, path = version.step, version.path
        change = changes.get(path)
        if version.change == "noted" and isinstance(step, Command) and counts(step):
            may_be_own.add(path)
            if change:
                change.last_command = step
        elif version.change in ("found", "noted"):
            # What the file is found to hold after a command of the session is that command's work.
            is_due = change and (path in may_be_own or not (change.after.is_whole or change.after.is_absent))
            if change and is_due and counts(step) and version.text.is_whole:
                change.after = version.text
        elif counts(step):
            if not change:
                is_moved_in = _origin(step, path) and version.previous.content is None
                change = changes[path] = NetChange(absent() if is_moved_in else version.previous)
            contents = (change.after.content, version.previous.content)
            change.is_shared |= None not in contents and contents[0] != contents[1] and path not in may_be_own
            change.after = version.text
            change.steps.append(step)
            change.last_command = step if isinstance(step, Command) else None
            change.moved_from = change.moved_from or _origin(step, path)
            may_be_own.discard(path)
    for change in changes.values():
        _settle(change, around)
    return changes


def _origin(step: FileStep, path: str) -> str:
    if isinstance(step, Command) and step.effect.kind == "move" and step.effect.covers(path):
        return step.effect.source + path[len(step.path) :]
    return step.moved_from if isinstance(step, Edit) and step.path == path else ""


def _settle(change: NetChange, around: Surroundings) -> None:
    """Where the first text is unknown, or others' changes lie between, the edits are taken out of the last one."""
    is_start_known = change.before.is_whole or change.before.is_absent
    if change.after.is_whole and (change.is_shared or not is_start_known):
        if (content := change.undone(change.after.content or "", around)) is not None:
            change.before = change.after._replace(content=content)
            change.is_shared = False
        elif change.before.is_absent:  # To undo its making is to delete it, whoever else wrote in it.
            change.after = change.after._replace(doubts=(*change.after.doubts, _SHARED_NEW))
            change.is_shared = False


def line_counts(before: str, after: str) -> tuple[int, int]:
    """Added and removed."""
    blocks = changed_blocks(lines_with_ends(before), lines_with_ends(after))
    return sum(len(block.new) for block in blocks), sum(len(block.old) for block in blocks)


def is_active(step: FileStep) -> bool:
    return step.call.index >= 0


def net_rows(loaded: Transcript, edits: list[EditRow]) -> list[NetChangeRow]:
    """For the files whose first and last text the transcript itself tells. One edit alone is its own net change."""
    edits = [edit for edit in edits if edit["event"] >= 0]
    counts = Counter(edit["path"] for edit in edits)
    paths = {edit["path"] for edit in edits if counts[edit["path"]] > 1 or edit["action"] != "edit"}
    steps = file_steps(loaded, paths.__contains__) if paths else []
    rows: list[NetChangeRow] = []
    for path, change in net_changes(paths, steps, is_active, Surroundings()).items():
        if path in paths and not change.missing:
            added, removed = line_counts(change.before.content or "", change.after.content or "")
            rows.append({"path": path, "edits": counts[path], "added": added, "removed": removed})
    return rows
