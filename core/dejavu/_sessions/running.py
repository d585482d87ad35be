"""Which sessions a live process has, and what it is doing. Looking starts, wakes and locks nothing."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._base.text.quoting import percent_encode
from dejavu._sources import SOURCES
from dejavu._sources.base import Source
from dejavu._sources.discovery import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sources.running import Running

#: Where two processes have one session, the first of these counts.
_BY_NEED = ("waiting", "working", "idle")


def running_sessions(env: Environment) -> dict[str, Running]:
    """By address, those that wait first. It reads no index, and is cheap enough to ask every second.

    It holds no text of a session. One that is new, or of an excluded project, is among them but not in the index.
    """
    sources = list(filter(tells_status, SOURCES))
    found: dict[str, Running] = {}
    for running in _running_in(env, places(env, sources), "", with_panes=True):
        found.setdefault(f"dejavu://{running['source']}/{percent_encode(running['id'])}", running)
    return found


def tells_status(source: str) -> bool:
    return type(SOURCES[source]).running is not Source.running


def running_of(env: Environment, session: Session) -> Running | None:
    """Without its pane. For a session that does not run, it costs a look into one folder."""
    if not session.id or session.subagent or session.store.status:
        return None
    return _first(_running_in(env, [session.store], session.id), session.id)


def running_named(env: Environment, source: str, session_id: str) -> Running | None:
    """As `running_of`, in whichever store has the id."""
    return _first(_running_in(env, places(env, [source]), session_id), session_id) if session_id else None


def running_in_pane(env: Environment, session: Session) -> Running | None:
    """As `running_of`, with its pane. Telling whose a pane is can take the other sessions too."""
    if running := running_of(env, session):
        return _first(_running_in(env, [session.store], "", with_panes=True), session.id) or running
    return None


def _running_in(env: Environment, stores: Iterable[Store], only: str, with_panes: bool = False) -> list[Running]:
    found = [it for store in stores for it in SOURCES[store.source].running(env, store, only, with_panes)]
    return sorted(found, key=lambda running: (_BY_NEED.index(running["status"]), "pane" not in running))


def _first(found: list[Running], session_id: str) -> Running | None:
    return next((running for running in found if running["id"] == session_id), None)
