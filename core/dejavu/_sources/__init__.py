"""The agents. Nothing outside this package knows their names or formats."""

from __future__ import annotations

from dejavu._sources.agy import Agy
from dejavu._sources.aider import Aider
from dejavu._sources.claude import Claude
from dejavu._sources.codex import Codex
from dejavu._sources.copilot import Copilot
from dejavu._sources.cursor import Cursor
from dejavu._sources.droid import Droid
from dejavu._sources.gemini import Gemini
from dejavu._sources.hermes import Hermes
from dejavu._sources.omp import Omp
from dejavu._sources.openclaw import OpenClaw
from dejavu._sources.opencode import OpenCode
from dejavu._sources.pi import Pi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sources.base import Source

_AGENTS = (Claude, Codex, Pi, Omp, OpenCode, Droid, OpenClaw, Hermes, Agy, Gemini, Copilot, Cursor, Aider)
#: By name, in discovery order.
SOURCES: dict[str, Source] = {agent.name: agent() for agent in _AGENTS}
