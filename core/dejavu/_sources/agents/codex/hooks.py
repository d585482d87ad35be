"""Codex's hooks. It runs one only after the user has agreed to it, which it notes in `config.toml`."""

from __future__ import annotations

import json
import os

from dejavu._base.disk import side_bytes
from dejavu._base.model import Json
from dejavu._sources.content import fields_of
from dejavu._sources.hooks import AFTER_TOOL, DISABLED, SESSION_START, TURN_END, UNTRUSTED, Entry, Hooks

_EVENT_KEYS = {SESSION_START: "session_start", AFTER_TOOL: "post_tool_use", TURN_END: "stop"}
_DEFAULT_SECONDS = 600
_TRUST = 'Start `codex` and trust the hooks at "Hooks need review". Until then, `codex exec` skips them.'


class CodexHooks(Hooks):
    after_command = (AFTER_TOOL,)

    def outcome(self, call: Json) -> tuple[str, bool | None]:
        return str(call["tool_response"]), None

    def obstacle(self, settings: Json, entries: list[Entry]) -> tuple[str, str] | None:
        import tomllib  # A hook's call has no use for it.

        folder, name = os.path.split(self.path)
        path = os.path.join(folder, "config.toml")
        try:
            config = tomllib.loads(side_bytes(path).decode("utf-8-sig"))
        except ValueError as error:
            return UNTRUSTED, f"{path}, where Codex notes which hooks you trust, cannot be read: {error}"
        features = fields_of(config.get("features"))
        switch = "hooks" if "hooks" in features else "codex_hooks"
        if features.get(switch) is False:
            return DISABLED, f"It runs no hook until you remove `{switch} = false` from the features in {path}."
        states = fields_of(fields_of(config.get("hooks")).get("state"))
        files = (self.path, os.path.join(os.path.realpath(folder), name))
        for event, group_at, at, group in entries:
            keys = [f"{file}:{_EVENT_KEYS[event]}:{group_at}:{at}" for file in files]
            noted = [fields_of(states.get(key)) for key in keys]
            if any(state.get("enabled") is False for state in noted):
                return DISABLED, f"The {event} hook is switched off. Switch it on with `/hooks` in `codex`."
            if _trusted_hash(event, group, at) not in [state.get("trusted_hash") for state in noted]:
                return UNTRUSTED, _TRUST
        return None


def _trusted_hash(event: str, group: Json, at: int) -> str:
    """Consent is to this very definition, with its defaults filled in."""
    from hashlib import sha256

    handler = {"async": False, "timeout": _DEFAULT_SECONDS, **group["hooks"][at]}
    definition = {**group, "event_name": _EVENT_KEYS[event], "hooks": [handler]}
    text = json.dumps(definition, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{sha256(text.encode()).hexdigest()}"
