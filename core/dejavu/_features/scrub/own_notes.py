"""Purging what is prepared for the hooks. All of it goes, and the next catch-up makes it again."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._features.hooks import prepared
from dejavu._sessions.removal import Removal


def files(env: Environment) -> list[str]:
    return [env.hook_notes_folder]


def purge(env: Environment, removal: Removal) -> None:
    prepared.drop(env)
