"""Kilo: its CLI and extension share a database that derives from OpenCode's."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.model import Store
from dejavu._sources.agents.opencode import OpenCode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sources.scrubbing import Scrubber


class Kilo(OpenCode):
    name = "kilo"
    title = "Kilo"
    database_variable = "KILO_DB"
    session_variables = ()
    shell_variable = "KILO"
    start_command = ("kilo", "--prompt")

    def scrubber(self, env: Environment, store: Store) -> Scrubber:
        from dejavu._sources.agents.kilo.scrubbing import KiloScrubber

        return KiloScrubber(env, store)
