"""Embedding notes as a part of another command."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._features.memory.corpus import Corpus
from dejavu._features.memory.embed import embed
from dejavu._features.memory.provider import may_embed


def advance_in_passing(env: Environment) -> list[str]:
    """`memory embed` for `index update`, where embedding is on. What goes wrong is returned, and fails nothing."""
    try:
        if not may_embed(env):
            return []
        return embed(Corpus(env), patient=False)["advance"]["notes"]
    except (DejavuError, OSError) as error:
        return [reason(error)]
