"""Purging the archive's work folder, where a killed process can leave a session unpacked.

The packs themselves may be the only copies, so they are planned and backed up like an agent's files: see `pack_edits`.
"""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._sessions.removal import Removal
from dejavu._sources.archive.access import ArchiveWriter, work_folder


def files(env: Environment) -> list[str]:
    return [work_folder(env.archive_folder)]


def purge(env: Environment, removal: Removal) -> None:
    if os.path.isdir(folder := work_folder(env.archive_folder)) and os.listdir(folder):
        with ArchiveWriter(env) as archive:
            archive.clear_workspaces(reading_seconds=0)
