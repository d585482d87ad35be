"""The scrubs of releases that kept no list of the calls that they changed. Only their backups tell of them."""

from __future__ import annotations

import math
import os

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Json, Session
from dejavu._base.paths import name_of
from dejavu._features.scrub.backups import MANIFEST, earlier_backups, read_manifest

#: A shorter id could stand in another session's name by chance.
_TELLING_ID_CHARS = 8
#: A backup is named for the second in which its scrub began, and an agent could write on while that ran.
_SCRUB_SECONDS = 60


class UnlistedScrubs:
    def __init__(self, env: Environment) -> None:
        self._scrubs: list[tuple[float, Json]] = []
        self._latest: dict[str, float] = {}
        for folder in (it for it in earlier_backups(env) if os.path.isfile(os.path.join(it, MANIFEST))):
            try:
                manifest = read_manifest(env, folder)
            except DejavuError as error:
                env.warn(f"{error}. So a text may lack lines that this scrub took out")
                continue
            if not manifest.get("callsListed"):
                name = name_of(folder)
                self._scrubs.append((int(name) + _SCRUB_SECONDS if name.isdecimal() else math.inf, manifest))

    def may_have_changed(self, session: Session, time: float) -> bool:
        """What the session recorded at a time."""
        if session.locator not in self._latest:
            ends = [end for end, it in self._scrubs if _names(it, session) and not _is_restored(it, session)]
            self._latest[session.locator] = max(ends, default=-math.inf)
        return time <= self._latest[session.locator]


def _names(manifest: Json, session: Session) -> bool:
    """Also by its id, since it may have been archived or moved since."""
    has_id = len(session.id) >= _TELLING_ID_CHARS
    locators = map(str, manifest.get("sessions", ()))
    return any(it == session.locator or (has_id and session.id in name_of(it)) for it in locators)


def _is_restored(manifest: Json, session: Session) -> bool:
    """Its file starts with all that the backup holds. Of a database or an archived copy, that cannot be told."""
    from dejavu._features.scrub.restore import digest_of_start  # Slow to import.

    for entry in (entry for entry in manifest["files"] if entry.get("path") == session.locator):
        try:
            return bool(digest_of_start(session.locator, os.path.getsize(entry["copy"])) == entry.get("copySha256"))
        except (OSError, DejavuError):
            break
    return False
