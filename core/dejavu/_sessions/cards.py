"""How a result names a session, and says how to resume it."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.model import Json, Session
from dejavu._sessions.marks import Marks, marks_of
from dejavu._sessions.resume import editor_launch, launch_of
from dejavu._sessions.running import running_of
from dejavu._sources.discovery import folder_of, project_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sessions.results import Card, CardDetails, Provenance, Reference, SessionPlace

UNKNOWN_DATE = "unknown"


def present(**values: object) -> Json:
    """The optional keys that apply. The others are absent, never null."""
    return {key: value for key, value in values.items() if value}


def reference(env: Environment, session: Session) -> Reference:
    result: Reference = {
        "source": session.source,
        "path": session.locator,
        **place(env, session),  # type: ignore[typeddict-item]
    }
    if session.address:
        result["address"] = session.address
    return {**result, **provenance(session)}


def place(env: Environment, session: Session) -> SessionPlace:
    folder = folder_of(session, env.home)
    project = project_of(session, env.home)
    return {"project": folder} if folder == project else {"project": folder, "repository": project}


def project_named(result: SessionPlace) -> str:
    """What every view calls the project."""
    return result.get("repository") or result["project"]


def provenance(session: Session) -> Provenance:
    store = session.store
    result: Provenance = {}
    if store.home:
        result["home"] = store.home
    if store.status:
        result[store.status] = True
    return result


def card(env: Environment, session: Session, date: str = "") -> Card:
    """The date defaults to the day on which the session was last active."""
    return {
        **reference(env, session),
        "id": session.full_id,
        "date": date or session.last_active[:10] or UNKNOWN_DATE,
        "openingPrompt": env.redactor.heading(session.opening, session),
        **_details(env, session),
    }


def title_of(env: Environment, session: Session, marks: Marks) -> str:
    """The user's name for it, else the agent's, masked."""
    # Either may have been given outside the transcript, where no scan has seen it.
    return env.redactor.text(env.redactor.heading(marks.name or session.shown_title, session))


def _details(env: Environment, session: Session) -> CardDetails:
    marks = marks_of(env, session)
    result: CardDetails = {}
    if title := title_of(env, session, marks):
        result["title"] = title
    if marks.pinned:
        result["pinned"] = True
    if marks.tags:
        result["tags"] = list(marks.tags)
    if launch := launch_of(env, session):
        result["resume"] = launch.command
        result["resumeCommand"] = launch.line
    elif editor := editor_launch(env, session):
        result["openCommand"] = editor.line
    if session.origin:
        result["forkOf"] = session.origin
    if session.planned_in:
        result["plannedIn"] = session.planned_in
    if session.automated:
        result["automated"] = True
    if session.subagent:
        result["subagent"] = True
    if session.branch:
        result["branch"] = session.branch
    if running := running_of(env, session):
        result["status"] = running["status"]
        if "waitingFor" in running:
            result["waitingFor"] = running["waitingFor"]
    return result
