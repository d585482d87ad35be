"""Asking a model through `codex exec`, or through Ruddr, with everything but the prompt switched off."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._services.harness import Finished, Harness, throwaway_folder
from dejavu._services.model_settings import ModelSettings
from dejavu._services.replies import ModelAnswer, dig, parse_json, quoted, usage_from

#: The values are TOML.
_RESTRICTIONS = (
    'model_provider="openai"',
    'approval_policy="never"',
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "skills.bundled.enabled=false",
    "features.shell_tool=false",
    "features.apps=false",
    "features.multi_agent=false",
    "features.skill_search=false",
    "features.hooks=false",
    "features.plugins=false",
    "features.view_image=false",
    "features.image_generation=false",
    'web_search="disabled"',
)
#: Newer models get sub-agents whatever the feature says. Older Codex reads this as a role, and refuses to start.
_NO_SUBAGENTS = "agents.enabled=false"
_TOO_OLD_FOR_IT = "expected struct AgentRoleToml"
_USAGE_ERROR = 2


def ask_codex(env: Environment, model: ModelSettings, prompt: str, seconds: float) -> ModelAnswer:
    codex = Harness(env, "codex", "install it with `npm install -g @openai/codex`, then run `codex login`", seconds)
    with throwaway_folder() as folder:
        answer_path = os.path.join(folder, "answer.txt")
        words = ["exec", "--ignore-user-config", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
        words += ["--model", model.id, "--color", "never", "--json", "--output-last-message", answer_path]
        for setting in (*_RESTRICTIONS, f'model_reasoning_effort="{model.effort}"'):
            words += ["-c", setting]
        ran = codex.run([*words, "-c", _NO_SUBAGENTS, "-"], folder, prompt)
        if ran.code and not ran.out and _TOO_OLD_FOR_IT in ran.err:
            ran = codex.run([*words, "-"], folder, prompt)
        usage = _usage_of_completed_turn(ran)
        try:
            with open(answer_path, encoding="utf-8", errors="replace") as file:
                return ModelAnswer(file.read(), usage)
        except FileNotFoundError:
            return ModelAnswer("")


def _usage_of_completed_turn(finished: Finished) -> dict[str, int] | None:
    """Raises unless a turn completed. Codex's stderr can echo the prompt, so it is never quoted."""
    events = (parse_json(line) for line in finished.out.split("\n"))
    latest = {kind: event for event in events if isinstance(kind := dig(event, "type"), str)}
    if "turn.completed" in latest and "turn.failed" not in latest and finished.code == 0:
        return usage_from(latest["turn.completed"].get("usage"), "input_tokens", "output_tokens")
    said = dig(latest, "turn.failed", "error", "message") or dig(latest, "error", "message")
    complaint = quoted(dig(parse_json(str(said)), "error", "message") or said)  # It passes on the service's JSON.
    if complaint:
        raise DejavuError(f"codex failed: {complaint}")
    remedy = "it may be too old, so update it" if finished.code == _USAGE_ERROR else "check `codex login status`"
    raise DejavuError(f"codex exited with code {finished.code} and no answer: {remedy}")


def ask_ruddr(env: Environment, model: ModelSettings, prompt: str, seconds: float) -> ModelAnswer:
    ruddr = Harness(env, "ruddr", "install Ruddr, or use --harness codex", seconds)
    with throwaway_folder() as folder, throwaway_folder() as state_folder:
        state = ["--state-dir", state_folder]
        words = ["run", "--provider", model.provider, "--model", model.id]
        words += ["--effort", model.effort] if model.effort else []
        words += ["--sandbox", "read-only", "--ephemeral", "--prompt-file", "-", "--cwd", folder, *state]
        for setting in _RESTRICTIONS if model.provider == "codex" else ():
            words += ["--config", setting]
        ran = ruddr.run(words, folder, prompt)
        status = parse_json(ruddr.run(["status", *state, "--json"], folder).out)
        if ran.code or dig(status, "status") != "completed":
            outcome = quoted(dig(status, "status")) or f"exit code {ran.code}"
            raise DejavuError(f"ruddr failed: {quoted(dig(status, 'error')) or last_complaint(ran, prompt) or outcome}")
        result = ruddr.run(["result", *state], folder)
        usage = usage_from(status.get("tokenUsage"), "inputTokens", "outputTokens")
        return ModelAnswer("" if result.code else result.out, usage)


def last_complaint(finished: Finished, prompt: str) -> str:
    """The last line of stderr that is not an echo of the prompt."""
    lines = (line.strip() for line in reversed(finished.err.split("\n")))
    return quoted(next((line for line in lines if line not in prompt), ""))
