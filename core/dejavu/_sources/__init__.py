"""The agents. Nothing outside this package knows their names or formats."""

from __future__ import annotations

from dejavu._sources.agents.agy import Agy
from dejavu._sources.agents.aider import Aider
from dejavu._sources.agents.claude import Claude
from dejavu._sources.agents.cline import Cline
from dejavu._sources.agents.codex import Codex
from dejavu._sources.agents.copilot import Copilot
from dejavu._sources.agents.crush import Crush
from dejavu._sources.agents.cursor import Cursor
from dejavu._sources.agents.deepseek import DeepSeek
from dejavu._sources.agents.droid import Droid
from dejavu._sources.agents.gemini import Gemini
from dejavu._sources.agents.goose import Goose
from dejavu._sources.agents.grok import Grok
from dejavu._sources.agents.hermes import Hermes
from dejavu._sources.agents.kilo import Kilo
from dejavu._sources.agents.kimi import Kimi
from dejavu._sources.agents.omp import Omp
from dejavu._sources.agents.openclaw import OpenClaw
from dejavu._sources.agents.opencode import OpenCode
from dejavu._sources.agents.pi import Pi
from dejavu._sources.agents.qwen import Qwen
from dejavu._sources.agents.vibe import Vibe
from dejavu._sources.agents.vscode import VSCode
from dejavu._sources.base import Source

_AGENTS = (
    Claude, Codex, Pi, Omp, OpenCode, Droid, OpenClaw, Hermes, Agy, Gemini, Copilot, Cursor, Aider,
    VSCode, Cline, Qwen, Kilo, DeepSeek, Goose, Grok, Kimi, Vibe, Crush,
)  # fmt: skip
#: By name, in discovery order.
SOURCES: dict[str, Source] = {agent.name: agent() for agent in _AGENTS}
