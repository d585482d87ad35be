"""Purging the briefs of `resume --in`. All go, since one may hold a part of the text that no search would match."""

from __future__ import annotations

from dejavu._base.briefs import briefs_folder, delete_briefs
from dejavu._base.environment import Environment
from dejavu._sessions.removal import Removal


def files(env: Environment) -> list[str]:
    return [briefs_folder(env)]


def purge(env: Environment, removal: Removal) -> None:
    delete_briefs(briefs_folder(env))
