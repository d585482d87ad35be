"""Kilo: its CLI and extension share a database that derives from OpenCode's. Earlier ones kept tasks as Cline did."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._sources.agents.cline import holds_tasks, list_tasks, with_side_files
from dejavu._sources.agents.opencode import OpenCode
from dejavu._sources.base import Resume
from dejavu._sources.editors import PROGRAMS, flatpak_folders, user_folders
from dejavu._sources.files import folder_in_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore
    from dejavu._sources.hooks import Hooks
    from dejavu._sources.sink import Sink


class Kilo(OpenCode):
    name = "kilo"
    title = "Kilo"
    database_variable = "KILO_DB"
    session_variables = ()
    shell_variable = "KILO"
    start_command = ("kilo", "--prompt")
    scrubber_class = "kilo.scrubbing.KiloScrubber"

    def stores(self, env: Environment) -> list[Store]:
        databases = (os.path.join(folder, "data", "kilo", "kilo.db") for folder in flatpak_folders(env))
        in_flatpaks = [Store(self.name, path, path) for path in databases if os.path.exists(path)]
        tasks = [Store(self.name, os.path.join(folder, "tasks"), fallback=True) for folder in _older_folders(env)]
        return super().stores(env) + in_flatpaks + tasks

    def stamp(self, store: Store) -> int | None:
        return None if holds_tasks(store) else super().stamp(store)

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        return list_tasks(store) if holds_tasks(store) else super().list_sessions(store, problems)

    def read(self, sink: Sink, cursor: object = None) -> object:
        if holds_tasks(sink.session.store):
            from dejavu._sources.agents.kilo.tasks import read_kilo_task

            read_kilo_task(sink)
            return None
        return super().read(sink, cursor)

    def files_of(self, session: Session) -> list[str]:
        return with_side_files(session.locator) if holds_tasks(session.store) else []

    def hooks(self, env: Environment) -> Hooks | None:
        return None  # OpenCode's plugin has not been tried in it.

    def resume(self, session: Session) -> Resume | None:
        return None if holds_tasks(session.store) else super().resume(session)

    def why_not_resumable(self, session: Session) -> str:
        return "it is a task of an older Kilo, which today's has not imported" if holds_tasks(session.store) else ""


def _older_folders(env: Environment) -> list[str]:
    folders: list[str] = []
    for user in user_folders(env, PROGRAMS):
        if os.path.isdir(folder := os.path.join(user, "globalStorage", "kilocode.kilo-code")):
            settings = os.path.join(user, "settings.json")
            folders += filter(None, [folder_in_settings(env, settings, "kilo-code.customStoragePath"), folder])
    if ".kilocode" in env.names_in(env.home):
        folders.append(os.path.join(env.home, ".kilocode", "cli", "global"))
    return folders
