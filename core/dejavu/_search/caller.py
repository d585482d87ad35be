"""Which session is calling us. An agent that looks for earlier work does not want its own conversation back."""

from __future__ import annotations

from dejavu._base.times import from_epoch_ms
from dejavu._sources import SOURCES
from dejavu._sources.files import is_uuid, is_uuid_start, is_within, stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from dejavu._base.environment import Environment
    from dejavu._base.model import Session
    from dejavu._index.view import IndexView

_MIN_PREFIX_CHARS = 8
#: A session that has said nothing for longer is not taken for the caller on a guess.
_GUESS_WITHIN_SECONDS = 3 * 3600


class Caller:
    """What the environment says of the calling agent. Make it once, outside the index's transaction."""

    def __init__(self, env: Environment) -> None:
        self._env = env
        named = {name: source.calling(env) for name, source in SOURCES.items()}
        #: Ids and paths.
        self.names = [value for values in named.values() for value in values]
        self._nameless = [
            name for name, source in SOURCES.items() if env.get(source.shell_variable) and not named[name]
        ]
        #: The sources in which its session may lie.
        self.sources = [name for name in SOURCES if named[name] or name in self._nameless]

    def sessions(self, view: IndexView) -> list[Session]:
        """The calling sessions that the view shows, each before its subagents."""
        named = [session for name in self.names for session in sessions_named(view, name)]
        return named + [session for source in self._nameless for session in self._guess(view, source)]

    def excluded_rows(self, view: IndexView, also: Iterable[str] = ()) -> set[int]:
        """The rows of the calling sessions, and of those that `--exclude-session` values name."""
        return {
            session.row for session in self.sessions(view) + [it for name in also for it in sessions_named(view, name)]
        }

    def _guess(self, view: IndexView, source: str) -> list[Session]:
        """For an agent that gives no id: its session that spoke last, in this folder or one above it."""
        cutoff = from_epoch_ms((self._env.clock() - _GUESS_WITHIN_SECONDS) * 1000)
        for session in list(view.select("updated >= ? AND NOT subagent ORDER BY updated DESC", cutoff)):
            if session.source == source and session.cwd and is_within(self._env.cwd, session.cwd):
                return [session]
        return []


def sessions_named(view: IndexView, name: str) -> list[Session]:
    """The sessions that a path, locator, address, file stem, id or id prefix names. It may well be none."""
    from dejavu._base.text.quoting import percent_decode
    from dejavu._index.database import stored

    if not name.strip() or "\0" in name:
        return []
    if name.startswith("dejavu://"):
        address = name.partition("#")[0]
        session_id = percent_decode([*address.split("/"), ""][3])
        sessions = view.select("id IN (?, ?)", stored(session_id), stored(session_id.lower()))
        return [it for it in sessions if f"{it.address}/".lower().startswith(f"{address}/".lower())]
    path, lower = view.env.expand(name), name.lower()
    is_prefix = len(name) >= _MIN_PREFIX_CHARS and is_uuid_start(name)
    condition = "(instr(locator, ?1) OR instr(locator, ?2) OR instr(id, ?2) OR id = ?1 OR locator = ?3)"
    found = [
        session
        for session in view.select(condition, stored(name), stored(lower), stored(path))
        if name in (session.locator, session.id, session.full_id, stem(session.locator))
        or session.locator == path
        or (is_prefix and session.id.startswith(lower))
        or (is_uuid(name) and stem(session.locator).lower().endswith(lower))
    ]
    return sorted(found, key=lambda session: session.subagent)
