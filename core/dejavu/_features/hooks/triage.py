"""Whether a call needs an answer. A hook runs after every command, so this imports as little as it can."""

from __future__ import annotations

import json

from dejavu._base.environment import Environment
from dejavu._sources import SOURCES


def may_need_answer(env: Environment, agent: str, request: bytes) -> bool:
    hooks = SOURCES[agent].hooks(env)
    call = json.loads(request)
    return hooks is not None and (hooks.is_new_session(call) or hooks.command_run(call) is not None)
