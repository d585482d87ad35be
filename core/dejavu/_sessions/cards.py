"""How a result names a session, and says how to resume it."""

from __future__ import annotations

from dejavu._sessions.marks import marks_of
from dejavu._sessions.resume import launch_of
from dejavu._sources.discovery import project_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.environment import Environment
    from dejavu._base.model import Json, Session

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
        **provenance(session),
    }


def provenance(session: Session) -> Json:
    """The keys that mark a session from an extra home, and one that its agent no longer has."""
    store = session.store
    return present(home=store.home) | ({store.status: True} if store.status else {})


def card(env: Environment, session: Session, date: str) -> Json:
    launch, marks = launch_of(env, session), marks_of(env, session)
    return {
        **reference(env, session),
        "id": session.full_id,
        "date": date,
        **present(title=marks.name or session.title, pinned=marks.pinned, tags=list(marks.tags)),
        "openingPrompt": session.opening,
        **present(resume=launch and launch.command, resumeCommand=launch and launch.line),
        **present(forkOf=session.origin, subagent=session.subagent),
    }
