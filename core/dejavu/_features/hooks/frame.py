"""History as text for an agent: masked, and in a frame that it cannot close."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.text.framing import defused
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import shorten
from dejavu._index.remembered import learn_credentials
from dejavu._sources.hook_context import HISTORY_TAGS

_SHORT_LINE = 200


def safe(env: Environment, line: str) -> str:
    """One session can give away a password that was prepared from another."""
    learn_credentials(env)
    return defused(one_line(env.redactor.text(line)))


def short(env: Environment, text: str) -> str:
    return shorten(safe(env, text), _SHORT_LINE)


def framed(env: Environment, lines: list[str]) -> str:
    return "\n".join([HISTORY_TAGS[0], *(safe(env, line) for line in lines), HISTORY_TAGS[1]])
