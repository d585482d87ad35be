"""OpenCode: databases of versions 1 and 2, and the JSON files that came before them."""

from __future__ import annotations

import os

from dejavu._base.disk import names_in
from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._sources.base import Resume
from dejavu._sources.database import DatabaseSource, split_locator
from dejavu._sources.files import may_exist

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from dejavu._base.results import SkippedStore
    from dejavu._sources.hooks import Hooks
    from dejavu._sources.running import Running
    from dejavu._sources.sink import Sink

_STORAGE = "storage"
_DATA_HOME = os.path.join(".local", "share")


class OpenCode(DatabaseSource):
    """Its program, folder and database all bear its name, as do those of the agents that derive from it."""

    database_variable = "OPENCODE_DB"
    name = "opencode"
    title = "OpenCode"
    path_keeps = "/:;,?@&=+$"
    session_variables: tuple[str, ...] = ("OPENCODE_SESSION_ID",)
    shell_variable = "OPENCODE"
    home_variable = ("XDG_DATA_HOME", ".local", "share")
    start_command = ("opencode", "--prompt")
    scrubber_class = "opencode.scrubbing.OpenCodeScrubber"
    rows_reader = "opencode.tables.read_tables"

    def stores(self, env: Environment) -> list[Store]:
        folder = self.path_in(env, self.name)
        chosen = env.get(self.database_variable)
        if chosen == ":memory:":
            return []
        main = f"{self.name}.db"
        present = names_in(folder, "") if may_exist(env, folder) else []
        names = [chosen] if chosen else [main, *(name for name in present if name.endswith(".db") and name != main)]
        usual = os.path.join(env.home, _DATA_HOME, self.name)
        paths = [os.path.normpath(os.path.join(folder, name)) for name in names]
        stores = [Store(self.name, path, "" if path == os.path.join(usual, main) else path) for path in paths]
        storage = os.path.join(folder, _STORAGE)
        if not chosen and present and os.path.isdir(os.path.join(storage, "session")):
            stores.append(Store(self.name, storage, "" if folder == usual else os.path.dirname(folder), fallback=True))
        return stores

    def stamp(self, store: Store) -> int | None:
        return None if _is_storage(store.path) else super().stamp(store)

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        if not _is_storage(store.path):
            return super().list_sessions(store, problems)
        from dejavu._sources.agents.opencode.changes import in_storage

        return self.by_locator(store, in_storage(store))

    def fingerprints(self, database: sqlite3.Connection) -> dict[str, int]:
        from dejavu._sources.agents.opencode.changes import in_database

        return in_database(database)

    def read(self, sink: Sink, cursor: object = None) -> object:
        session = sink.session
        if os.path.dirname(os.path.dirname(session.locator)) == os.path.join(session.store.path, "session"):
            path = session.store.path
            session.id = os.path.basename(session.locator).removesuffix(".json")
        else:
            path, session.id = split_locator(session.locator)
        if not _is_storage(path):
            return super().read(sink)
        from dejavu._sources.agents.opencode.storage import read_storage

        read_storage(path, sink)
        return None

    def skills_folder(self, env: Environment) -> str:
        return os.path.join(env.path("XDG_CONFIG_HOME", ".config"), self.name, "skills")

    def hooks(self, env: Environment) -> Hooks | None:
        from dejavu._sources.agents.opencode.hooks import OpenCodeHooks

        return OpenCodeHooks(os.path.join(env.path("XDG_CONFIG_HOME", ".config"), self.name, "plugins", "dejavu.js"))

    def is_set_up(self, env: Environment) -> bool:
        return super().is_set_up(env) or any(os.path.exists(store.path) for store in self.stores(env))

    def running(self, env: Environment, store: Store, only: str, with_panes: bool) -> list[Running]:
        if not os.path.exists(store.path + "-wal"):  # Then no process has the database open.
            return []
        from dejavu._sources.agents.opencode.status import running_in

        return running_in(self.name, store.path, only)

    def resume(self, session: Session) -> Resume | None:
        path = session.store.path
        profile = session.store.profile
        if not (session.id.startswith("ses_") and session.id.isascii() and session.id.isidentifier()):
            return None
        if _is_storage(path):
            variables = {"XDG_DATA_HOME": profile} if profile else {}
        else:
            is_usual = not profile and path.endswith(os.path.join(_DATA_HOME, self.name, f"{self.name}.db"))
            variables = {} if is_usual else {self.database_variable: path}
        return Resume([self.name, "--session", session.id], variables)


def _is_storage(path: str) -> bool:
    return os.path.basename(path) == _STORAGE and os.path.isdir(path)
