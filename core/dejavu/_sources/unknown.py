"""How a reader reports a session in a format that it does not know."""

from __future__ import annotations

from dejavu._base.model import Session


def check_version(session: Session, version: object, newest: int) -> bool:
    """Whether it is known. One that is not becomes the session's problem. The oldest files have no version."""
    if version is None or (isinstance(version, int) and version <= newest):
        return True
    session.problem = f"its format is newer than version {newest}, the last that dejavu knows"
    return False


def note_unknown_records(session: Session) -> None:
    session.problem = session.problem or "none of its records is of a known kind"
