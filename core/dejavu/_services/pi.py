"""The legacy routes: a provider of Pi's, called directly where it speaks OpenAI's chat API, else through `pi`."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from typing import Any

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.text.plainfile import read_optional
from dejavu._services.codex import last_complaint
from dejavu._services.harness import Harness, throwaway_folder
from dejavu._services.model_settings import ModelSettings
from dejavu._services.replies import ModelAnswer, dig, dig_list, is_number, parse_json, usage_from

_MOST_OUTPUT_TOKENS = 4096
_STRING = r'("(?:\\.|[^"\\])*")'
#: `$$` and `$!` stand for their second character, and the others name a variable.
_REFERENCE = re.compile(r"\$([$!])|\$\{([A-Za-z_]\w*)\}|\$([A-Za-z_]\w*)", re.ASCII)
#: Nothing of the user's Pi may see the transcript, or act on what it says.
_BARE = ("--no-session", "--no-tools", "--no-skills", "--no-prompt-templates", "--no-context-files", "--no-extensions")
_NO_MCP = "--no-mcp"


@dataclass(frozen=True, slots=True)
class Endpoint:
    base_url: str
    headers: dict[str, str] = field(repr=False)
    #: The body's field that caps the answer, and the cap.
    output_cap: dict[str, int]


@dataclass(frozen=True, slots=True)
class PiModel:
    #: None if only `pi` can call it.
    endpoint: Endpoint | None
    window: int | None
    #: Dollars for a million tokens in, and for a million out.
    prices: tuple[float, float] | None


def look_up(env: Environment, model: ModelSettings) -> PiModel:
    provider = dig(_read(model.agent_dir, "models.json"), "providers", model.provider)
    entry = next((entry for entry in dig_list(provider, "models") if dig(entry, "id") == model.id), None)
    prices = dig(entry, "cost", "input"), dig(entry, "cost", "output")
    direct = env.get("DEJAVU_QUERY_VIA_PI") in ("", "0") and isinstance(provider, dict)
    return PiModel(
        _endpoint(env, model, provider, entry or {}) if direct else None,
        _positive(dig(entry, "contextWindow")),
        prices if all(map(is_number, prices)) else None,
    )


def _endpoint(env: Environment, model: ModelSettings, provider: Any, entry: Any) -> Endpoint | None:
    own = {**provider, **entry}
    if not isinstance(own.get("baseUrl"), str) or own.get("api") not in (None, "openai-completions"):
        return None
    login = dig(_read(model.agent_dir, "auth.json"), model.provider)
    if dig(login, "type") == "api_key":
        key = _resolved(env, login.get("key"))
    else:
        key = env.get(re.sub(r"\W", "_", model.provider.upper()) + "_API_KEY") or _resolved(env, provider.get("apiKey"))
    headers = {"Authorization": key and f"Bearer {key}"}
    for given in (provider.get("headers"), entry.get("headers")):
        headers |= {name: _resolved(env, value) for name, value in given.items()} if isinstance(given, dict) else {}
    if not all(headers.values()):
        return None
    cap_field = dig(entry, "compat", "maxTokensField") or dig(provider, "compat", "maxTokensField") or "max_tokens"
    cap = min(_positive(entry.get("maxTokens")) or _MOST_OUTPUT_TOKENS, _MOST_OUTPUT_TOKENS)
    return Endpoint(own["baseUrl"], headers, {str(cap_field): cap})


def _resolved(env: Environment, value: object) -> str:
    """A literal, or the variables that it names. Empty for an unset variable, and for a `!command`, which is Pi's."""
    if not isinstance(value, str) or value.startswith("!"):
        return ""
    if not all(env.get(braced or bare) for escaped, braced, bare in _REFERENCE.findall(value) if not escaped):
        return ""
    return (env.get(value) or _REFERENCE.sub(lambda match: match[1] or env.get(match[2] or match[3]), value)).strip()


def _positive(value: Any) -> int | None:
    return int(value) if is_number(value) and value >= 1 else None


def _read(folder: str, name: str) -> Any:
    """Pi allows `//` comments and trailing commas."""
    path = os.path.join(folder, name)
    text = read_optional(path)
    for extra in (r"//[^\n]*", r",(?=\s*[}\]])"):
        text = re.sub(f"{_STRING}|{extra}", lambda match: match[1] or "", text)
    document = parse_json(text.strip() or "{}")
    if not isinstance(document, dict):
        raise DejavuError(f"{path} does not hold a JSON object")
    return document


def ask_endpoint(
    endpoint: Endpoint, model: ModelSettings, instructions: str, prompt: str, seconds: float
) -> ModelAnswer:
    from dejavu._services.web import Service

    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": prompt}]
    body = {"model": model.id, "messages": messages, "stream": False, **endpoint.output_cap}
    with Service(endpoint.base_url) as service:
        reply = service.call("/chat/completions", endpoint.headers, body, seconds)
    text = dig(reply, "choices", 0, "message", "content")
    usage = usage_from(reply.get("usage"), "prompt_tokens", "completion_tokens")
    return ModelAnswer(text if isinstance(text, str) else "", usage)


def ask_pi(env: Environment, model: ModelSettings, instructions: str, prompt: str, seconds: float) -> ModelAnswer:
    remedy = (
        f"install Pi, or give {model.provider} a baseUrl and a key in {os.path.join(model.agent_dir, 'models.json')}"
    )
    pi = Harness(env, "pi", remedy, seconds)
    # On Windows `pi` is a batch file, whose arguments end at a line break.
    words = ["--print", *_BARE, "--model", model.name, "--system-prompt", " ".join(instructions.split())]
    with throwaway_folder() as folder:
        ran = pi.run([*words, _NO_MCP], folder, prompt, PI_CODING_AGENT_DIR=model.agent_dir)
        if ran.code and f"Unknown option: {_NO_MCP}" in ran.err:  # A Pi from before it had MCP. It sent nothing.
            ran = pi.run(words, folder, prompt, PI_CODING_AGENT_DIR=model.agent_dir)
    if ran.code:
        raise DejavuError(f"pi failed: {last_complaint(ran, prompt) or f'exit code {ran.code}'}")
    return ModelAnswer(ran.out)
