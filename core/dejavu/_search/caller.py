"""Which session is calling us. An agent that looks for earlier work does not want its own conversation back."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.paths import is_within
from dejavu._base.times import from_epoch_ms
from dejavu._index.view import IndexView
from dejavu._sessions.names import sessions_named
from dejavu._sources import SOURCES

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
            session.row
            for session in self.sessions(view) + [session for name in also for session in sessions_named(view, name)]
        }

    def _guess(self, view: IndexView, source: str) -> list[Session]:
        """For an agent that gives no id: its session that spoke last, in this folder or one above it."""
        cutoff = from_epoch_ms((self._env.clock() - _GUESS_WITHIN_SECONDS) * 1000)
        for session in view.active_since(cutoff):
            if (
                session.source == source
                and not session.subagent
                and session.cwd
                and is_within(self._env.cwd, session.cwd)
            ):
                return [session]
        return []
