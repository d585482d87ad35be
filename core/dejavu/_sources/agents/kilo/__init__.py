"""Kilo: its CLI and extension share a database that derives from OpenCode's."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._sources.agents.opencode import OpenCode
from dejavu._sources.hooks import Hooks


class Kilo(OpenCode):
    name = "kilo"
    title = "Kilo"
    database_variable = "KILO_DB"
    session_variables = ()
    shell_variable = "KILO"
    start_command = ("kilo", "--prompt")
    scrubber_class = "kilo.scrubbing.KiloScrubber"

    def hooks(self, env: Environment) -> Hooks | None:
        return None  # OpenCode's plugin has not been tried in it.
