"""OpenClaw: a database for each of its agents, and the JSONL files that came before."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.model import Json, Session, Store
from dejavu._sources.base import Resume, Source, is_plain_id
from dejavu._sources.database import DatabaseSource
from dejavu._sources.files import folders_in, may_exist

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from typing import Any

    from dejavu._base.results import SkippedStore
    from dejavu._sources.sink import Sink

_STATE = ".openclaw"
#: Under its earlier names.
_EARLIER_STATES = (".clawdbot", ".moltbot")


class OpenClaw(DatabaseSource):
    name = "openclaw"
    title = "OpenClaw"
    home_variable = ("OPENCLAW_HOME",)
    start_command = ("openclaw", "tui", "--message")
    scrubber_class = "openclaw.scrubbing.OpenClawScrubber"
    rows_reader = "openclaw.tables.read_tables"

    def stores(self, env: Environment) -> list[Store]:
        databases = []
        older = []
        for state, profile in _state_folders(env):
            for name in folders_in(env, os.path.join(state, "agents")) or ["main"]:
                agent = os.path.join(state, "agents", name)
                databases.append(Store(self.name, os.path.join(agent, "agent", "openclaw-agent.sqlite"), profile))
                if may_exist(env, agent) and os.path.isdir(folder := os.path.join(agent, "sessions")):
                    older.append(Store(self.name, folder, profile, fallback=True))
        return databases + older

    def claim(self, path: str) -> Store | None:
        return _older().claim(path)

    def stamp(self, store: Store) -> int | None:
        return None if _is_older(store) else super().stamp(store)

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        return _older().list_sessions(store, problems) if _is_older(store) else super().list_sessions(store, problems)

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        return _older().read(sink, cursor) if _is_older(sink.session.store) else super().read(sink)

    def fingerprints(self, database: sqlite3.Connection) -> dict[str, int]:
        from dejavu._sources.agents.openclaw.changes import fingerprints

        return fingerprints(database)

    def label_files(self, store: Store) -> list[str]:
        return _older().label_files(store) if _is_older(store) else []

    def labels(self, store: Store) -> dict[str, Json]:
        return _older().labels(store) if _is_older(store) else {}

    def skills_folder(self, env: Environment) -> str:
        return os.path.join(_state_folders(env)[0][0], "skills")

    def resume(self, session: Session) -> Resume | None:
        from dejavu._sources.agents.openclaw.older import session_key

        key = session_key(session) if _is_older(session.store) else session.resume_key
        if not is_plain_id(key):
            return None
        profile = session.store.profile
        if os.path.isabs(profile):
            return Resume(["openclaw", "resume", key], {"OPENCLAW_STATE_DIR": profile})
        return Resume(["openclaw", *(["--profile", profile] if profile else []), "resume", key])


def _state_folders(env: Environment) -> list[tuple[str, str]]:
    """Each with what reaches it: nothing, a profile's name, or its own path."""
    if env.get("OPENCLAW_STATE_DIR"):
        folder = env.path("OPENCLAW_STATE_DIR")
        return [(folder, "" if folder == os.path.join(env.home, _STATE) else folder)]
    home = env.path("OPENCLAW_HOME")
    in_home = env.names_in(home)
    names = sorted(name for name in in_home if name.startswith(_STATE + "-"))
    folders = {os.path.join(home, name): name[len(_STATE) + 1 :] for name in (_STATE, *names)}
    earlier = [os.path.join(home, name) for name in _EARLIER_STATES if name in in_home]
    found = [(folder, profile if home == env.home else folder) for folder, profile in folders.items()]
    return found + [(folder, folder) for folder in earlier if not os.path.islink(folder)]  # A move leaves a link.


def _older() -> Source:
    from dejavu._sources.agents.openclaw.older import OlderLayout

    return OlderLayout()


def _is_older(store: Store) -> bool:
    return os.path.basename(store.path) == "sessions"
