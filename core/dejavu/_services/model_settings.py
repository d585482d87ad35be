"""Which model to ask, and through what. Each setting comes from its flag, else its variable, else config.json."""

from __future__ import annotations

import re
from dataclasses import dataclass

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError

HARNESSES = ("codex", "ruddr")
DEFAULT_MODEL = "gpt-6-luna"
DEFAULT_CODEX_EFFORT = "medium"


@dataclass(frozen=True, slots=True)
class ModelSettings:
    harness: str
    provider: str
    id: str
    #: None leaves it to the provider.
    effort: str | None
    #: Pi's folder, which only the legacy routes read.
    agent_dir: str

    @property
    def name(self) -> str:
        return self.id if self.provider == "codex" else f"{self.provider}/{self.id}"


def model_settings(
    env: Environment,
    *,
    harness: str | None = None,
    model: str | None = None,
    effort: str | None = None,
    agent_dir: str | None = None,
) -> ModelSettings:
    """The settings in force, given the flags. Raises if one is invalid; starts and sends nothing."""
    configured = _configured(env)

    def chosen(field: str, flag: str | None) -> tuple[str | None, str]:
        variable = f"DEJAVU_QUERY_{field.upper()}"
        if flag is not None:
            return flag, f"--{field}"
        if env.get(variable):
            return env.get(variable), variable
        return configured.get(field), f"query.{field} in {env.config_path}"

    harness, origin = chosen("harness", harness)
    if harness is not None and harness not in HARNESSES:
        raise DejavuError(f"{origin} must be {' or '.join(HARNESSES)}, not {harness!r}")

    model, origin = chosen("model", model)
    model = DEFAULT_MODEL if model is None else model.strip()
    provider, model_id = model.split("/", 1) if "/" in model else ("codex", model)
    if not all(
        part.strip() and part.isprintable() and not part.lstrip().startswith("-") for part in (provider, model_id)
    ):
        raise DejavuError(f"{origin} must name a model as ID or PROVIDER/ID, not {model!r}")

    effort, origin = chosen("effort", effort)
    if effort is not None and not re.fullmatch(r"\w[\w-]*", effort, re.ASCII):
        raise DejavuError(f"{origin} must be a level such as low, medium or high, not {effort!r}")
    if effort is None and provider == "codex":
        effort = DEFAULT_CODEX_EFFORT

    return ModelSettings(harness or "codex", provider, model_id, effort, env.expand(agent_dir or "~/.pi/agent"))


def _configured(env: Environment) -> dict[str, str]:
    section = env.config.get("query", {})
    if not isinstance(section, dict):
        raise DejavuError(f'"query" in {env.config_path} must be an object')
    fields = {field: section[field] for field in ("harness", "model", "effort") if field in section}
    for field, value in fields.items():
        if not isinstance(value, str):
            raise DejavuError(f"query.{field} in {env.config_path} must be a string")
    return fields
