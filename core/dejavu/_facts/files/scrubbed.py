"""Which calls a scrub has changed. It takes lines out and leaves no mark, so their text would pass for a whole file.

The list holds digests of the calls as they are now, so a call that was restored is no longer on it.
"""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, UnreadableError, reason
from dejavu._base.files import write_private
from dejavu._base.model import Session
from dejavu._base.text.digest import digest
from dejavu._facts.files.steps import Command, FileStep, file_steps
from dejavu._sessions.transcript import load_transcript

_HEADING = "dejavu scrubbed calls, format 1"
#: A larger session is not loaded, and counts as scrubbed throughout.
_LARGEST_BYTES = 64 << 20


def digests_of(step: FileStep) -> set[str]:
    """Of the call and its result, which an archive's copy has too; and of what was recorded with them."""
    call = step.call
    told = digest(call.call_id, call.timestamp, call.body, *(result.text for result in step.results))
    return {told, digest(told, repr(call.files))}


def session_digest(session: Session) -> str:
    return digest(session.locator)


def digests_in(sessions: list[Session]) -> set[str]:
    found: set[str] = set()
    for session in filter(_is_small, sessions):
        try:
            steps = file_steps(load_transcript(session, with_files=True))
        except UnreadableError:
            continue
        found.update(*(digests_of(step) for step in steps if not isinstance(step, Command)))
    return found


def note_scrub(env: Environment, sessions: list[Session], before: set[str]) -> None:
    """`before` is what `digests_in` gave before the sessions were changed."""
    changed = digests_in(sessions) - before
    changed.update(session_digest(session) for session in sessions if not _is_small(session))
    if changed:
        write_private(_path(env), "\n".join([_HEADING, *sorted(changed | scrubbed_calls(env)), ""]).encode())


def scrubbed_calls(env: Environment) -> set[str]:
    try:
        with open(_path(env), encoding="ascii", errors="replace") as file:
            heading, _, digests = file.read().partition("\n")
    except (FileNotFoundError, NotADirectoryError):
        return set()
    except OSError as error:
        raise DejavuError(f"cannot read {_path(env)}: {reason(error)}") from error
    if heading != _HEADING:
        raise DejavuError(f"{_path(env)} is damaged, or was written by a newer dejavu: update to use it")
    return set(digests.split())


def _path(env: Environment) -> str:
    return os.path.join(env.data_folder, "scrubbed-calls.txt")


def _is_small(session: Session) -> bool:
    return not os.path.isfile(session.locator) or os.path.getsize(session.locator) <= _LARGEST_BYTES
