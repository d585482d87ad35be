"""The flags of every command that asks a language model."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._cli.command import Arguments, Flag
from dejavu._services.model_settings import ModelSettings, model_settings

MODEL_FLAGS = (
    Flag("--harness", "What runs the model: codex (the default) or ruddr", "NAME", choices=("codex", "ruddr")),
    Flag("--model", "ID or PROVIDER/ID; gpt-6-luna unless configured", "ID"),
    Flag("--effort", "How hard it reasons; medium for Codex unless configured", "LEVEL"),
    Flag("--agent-dir", "Pi's folder, for a provider set up there; ~/.pi/agent by default", "DIR"),
)


def settings_from(args: Arguments, env: Environment) -> ModelSettings:
    return model_settings(env, **{flag.key: args[flag.key] for flag in MODEL_FLAGS})
