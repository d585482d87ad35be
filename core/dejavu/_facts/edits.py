"""Whether an edit happened: the one rule for it."""

from __future__ import annotations

from dejavu._base.model import Event
from dejavu._facts.keys import key_of
from dejavu._facts.rows import EditRow
from dejavu._sessions.steps import Step
from dejavu._sources.edits import FileEdit, absolute_path, edits_of
from dejavu._sources.runs import was_stopped


def edits_made(call: Step, has_results: bool) -> list[FileEdit]:
    """What the agent recorded as changed, or else those of the call's edits that went through.

    A call without a result was cut off, or still waits for approval, unless no call of its session `has_results`.
    """
    if call.event.edits is not None:
        return call.event.edits
    edits = edits_of(call.event.name, call.event.input)
    if not call.results:
        return [] if has_results else edits
    failure = next((result for result in call.results if result.is_error), None)
    if failure is None:
        return edits
    # A command that saves a file and then fails to run it has still saved it.
    return [edit for edit in edits if edit.is_saved_by_shell and not was_stopped(failure)]


def edits_by_call(calls: list[Step], has_results: bool = False) -> dict[Event, list[FileEdit]]:
    """Of all of a session's calls, or of some of a session that `has_results`."""
    has_results = has_results or any(call.results for call in calls)
    return {call.event: edits for call in calls if (edits := edits_made(call, has_results))}


def edit_rows(edited: dict[Event, list[FileEdit]], cwd: str) -> list[EditRow]:
    return [
        {
            "event": call.index,
            "position": call.position,
            "time": call.timestamp,
            "key": key_of(call),
            "path": absolute_path(edit.path, cwd),
            "action": edit.action,
            "added": len(edit.added),
            "removed": len(edit.removed),
        }
        for call, edits in edited.items()
        for edit in edits
    ]
