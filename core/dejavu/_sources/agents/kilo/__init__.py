"""Kilo: its CLI and extension share a database that derives from OpenCode's."""

from __future__ import annotations

from dejavu._sources.agents.opencode import OpenCode


class Kilo(OpenCode):
    name = "kilo"
    title = "Kilo"
    database_variable = "KILO_DB"
    session_variables = ()
    shell_variable = "KILO"
    start_command = ("kilo", "--prompt")
    scrubber_class = "kilo.scrubbing.KiloScrubber"
