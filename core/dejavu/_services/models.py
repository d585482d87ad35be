"""Asking a language model. Every prompt leaves through `Model.ask`, which masks secrets first.

answer = Model(env, model_settings(env)).ask("Answer in one line.", "What is a WAL?")
"""

from __future__ import annotations

from dejavu._base.credentials.detector import mask_secrets
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._services import codex, pi
from dejavu._services.harness import termination_as_interrupt
from dejavu._services.model_settings import ModelSettings
from dejavu._services.replies import ModelAnswer

RUDDR_PROVIDERS = ("codex", "claude", "pi", "omp", "opencode", "hermes", "openclaw")
DEFAULT_WINDOW_TOKENS = 128_000
DEFAULT_TIMEOUT_SECONDS = 120
_LONGEST_TIMEOUT_SECONDS = 86_400


class Model:
    """A model and the route to it. Making one raises if there is no such route, and sends nothing."""

    def __init__(self, env: Environment, settings: ModelSettings) -> None:
        self._env = env
        self.settings = settings
        self._legacy = pi.PiModel(None, None, None)
        if settings.harness == "ruddr" and settings.provider == "droid":
            raise DejavuError("Ruddr cannot run Droid without saving the prompt as a session: choose another provider")
        if settings.harness == "ruddr" and settings.provider not in RUDDR_PROVIDERS:
            raise DejavuError(f"Ruddr has no provider {settings.provider!r}: choose from {', '.join(RUDDR_PROVIDERS)}")
        if settings.harness == "ruddr" or settings.provider == "codex":
            self.transport = settings.harness
        elif settings.effort:
            raise DejavuError(f"{settings.name} is reached through Pi's settings, which take no effort: remove it")
        else:
            self._legacy = pi.look_up(env, settings)
            self.transport = "http" if self._legacy.endpoint else "pi"
        self.window_tokens = self._legacy.window or DEFAULT_WINDOW_TOKENS

    @property
    def has_placeholder_key(self) -> bool:
        """Whether the endpoint's key is one that no real service accepts."""
        key = self._legacy.endpoint.headers.get("Authorization", "") if self._legacy.endpoint else ""
        return key.removeprefix("Bearer ").startswith(("sk-dummy", "sk-fake", "test-", "dummy"))

    def ask(self, instructions: str, prompt: str) -> ModelAnswer:
        """One attempt. The answer is trimmed and never empty; any failure is a `DejavuError`."""
        env = self._env
        settings = self.settings
        seconds = _timeout(self._env)
        instructions = mask_secrets(instructions)
        prompt = mask_secrets(prompt)
        with termination_as_interrupt():
            if self._legacy.endpoint:
                answer = pi.ask_endpoint(self._legacy.endpoint, settings, instructions, prompt, seconds)
            elif self.transport == "pi":
                answer = pi.ask_pi(env, settings, instructions, prompt, seconds)
            else:
                ask = codex.ask_codex if self.transport == "codex" else codex.ask_ruddr
                answer = ask(env, settings, f"{instructions}\n\n{prompt}", seconds)
        if not answer.text.strip():
            raise DejavuError(f"{settings.name} gave an empty answer")
        return ModelAnswer(answer.text.strip(), answer.usage)

    def cost(self, answer: ModelAnswer) -> float | None:
        """In dollars, where Pi's settings price the model."""
        if not (answer.usage and self._legacy.prices):
            return None
        price_in, price_out = self._legacy.prices
        return (answer.usage["inputTokens"] * price_in + answer.usage["outputTokens"] * price_out) / 1_000_000


def _timeout(env: Environment) -> float:
    text = env.get("DEJAVU_QUERY_TIMEOUT")
    try:
        seconds = float(text or DEFAULT_TIMEOUT_SECONDS)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= _LONGEST_TIMEOUT_SECONDS:
        raise DejavuError(f"DEJAVU_QUERY_TIMEOUT must be seconds, up to {_LONGEST_TIMEOUT_SECONDS}, not {text!r}")
    return seconds
