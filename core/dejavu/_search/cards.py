"""How a result names a session, and says how to resume it."""

from __future__ import annotations

from dejavu._marks import marks_of
from dejavu._sources import SOURCES
from dejavu._sources.discovery import project_of
from dejavu._text.quoting import shell_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._environment import Environment
    from dejavu._session import Json, Session
    from dejavu._sources.base import Resume

UNKNOWN_DATE = "unknown"


def present(**values: object) -> Json:
    """The optional keys that apply. The others are absent, never null."""
    return {key: value for key, value in values.items() if value}


def reference(env: Environment, session: Session) -> Json:
    return {
        "source": session.source,
        "path": session.locator,
        **present(address=session.address),
        "project": project_of(session, env.home),
    }


def resume_of(session: Session) -> Resume | None:
    return None if session.subagent else SOURCES[session.source].resume(session)


def resume_command(session: Session, resume: Resume) -> str:
    """The whole line to paste: agents work in the folder that they are started from."""
    return f"cd {shell_word(session.cwd)} && {resume.shell()}" if session.cwd else resume.shell()


def card(env: Environment, session: Session, date: str) -> Json:
    resume, marks = resume_of(session), marks_of(env, session)
    return {
        **reference(env, session),
        "id": session.full_id,
        "date": date,
        **present(title=marks.name or session.title, pinned=marks.pinned, tags=list(marks.tags)),
        "openingPrompt": session.opening,
        **present(resume=resume and resume.shell(), resumeCommand=resume and resume_command(session, resume)),
        **present(forkOf=session.origin, subagent=session.subagent),
    }
