"""A scrub's backup: a copy of each file as it was, and a manifest from which `--restore` works.

The named session's copy lies beside it. All others lie with the manifest in a folder of the data folder, so that the
text is in no more than two places. docs/formats.md describes the format.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from dejavu._base.disk import names_in, subfolders
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.files import make_private_folder, open_private, try_lock, write_private
from dejavu._base.model import Json
from dejavu._features.scrub.drafts import DRAFT_ENDING

#: Raise it for a change that an older release would misread, and go on reading every earlier format.
FORMAT = 1
MANIFEST = "manifest.json"
HOLDS_THE_TEXT = "it is a backup: delete it once you are sure of the scrub"
_BESIDE = re.compile(r"\.bak-\d+$")


def backups_folder(env: Environment) -> str:
    return os.path.join(env.data_folder, "backups")


def is_backup(path: str) -> bool:
    return bool(_BESIDE.search(path))


@contextmanager
def only_scrub(env: Environment) -> Iterator[None]:
    """No other scrub or restore runs meanwhile."""
    try:
        descriptor = open_private(os.path.join(env.data_folder, "scrub.lock"))
    except OSError as error:
        raise DejavuError(f"cannot write to {env.data_folder}: {reason(error)}. Nothing was changed") from error
    with open(descriptor, "rb"):
        if not try_lock(descriptor):
            raise DejavuError("another scrub is running: wait for it to finish")
        yield


class Backup:
    def __init__(self, env: Environment, transcript: str) -> None:
        """`transcript` is the named session's file if that changes, else "". Creates nothing yet."""
        second = int(env.clock())
        self._transcript = transcript and os.path.realpath(transcript)
        while True:  # An earlier backup is never overwritten.
            self.folder = os.path.join(backups_folder(env), str(second))
            self.beside = transcript and f"{transcript}.bak-{second}"
            if not os.path.lexists(self.folder) and not os.path.lexists(self.beside):
                break
            second += 1
        self.copies: list[str] = []

    @property
    def name(self) -> str:
        """What `--restore` takes."""
        return self.beside or self.folder

    @property
    def places(self) -> list[str]:
        """Where the old text now lies."""
        return list(dict.fromkeys(copy if copy == self.beside else self.folder for copy in self.copies))

    def place_for(self, path: str) -> str:
        numbered = os.path.join(self.folder, f"{len(self.copies) + 1}-{os.path.basename(path)[-200:]}")
        self.copies.append(self.beside if os.path.realpath(path) == self._transcript else numbered)
        return self.copies[-1]

    def record(self, contents: Json) -> None:
        make_private_folder(self.folder)
        manifest = {"format": FORMAT, "backup": self.name, "callsListed": True, **contents}
        write_private(os.path.join(self.folder, MANIFEST), json.dumps(manifest, indent=1).encode())

    def discard(self) -> None:
        """For a scrub that failed before it changed anything."""
        for path in (*self.copies, os.path.join(self.folder, MANIFEST), self.folder):
            with suppress(OSError):
                (os.rmdir if path == self.folder else os.remove)(path)


def read_manifest(env: Environment, backup: str) -> Json:
    """That of a backup's folder, or of any copy in the backup."""
    path = env.expand(backup)
    if not backup or not os.path.exists(path):
        raise DejavuError(f"cannot restore {backup}: no such backup")
    for folder in (path, os.path.dirname(path)):
        if os.path.isfile(os.path.join(folder, MANIFEST)):
            return _checked(folder)
    folder = os.path.join(backups_folder(env), path.rpartition(".bak-")[2]) if is_backup(path) else ""
    if os.path.isfile(os.path.join(folder, MANIFEST)) and folder:
        manifest = _checked(folder)
        if os.path.realpath(manifest["backup"]) == os.path.realpath(path):
            return manifest
    raise DejavuError(
        f"{backups_folder(env)} has no record of the scrub that made {backup}, so what was added since is unknown. "
        "To go back all the same, close the agent and copy the backup over the original"
    )


def earlier_backups(env: Environment) -> list[str]:
    return [os.path.join(backups_folder(env), name) for name in subfolders(backups_folder(env))]


def unfinished_copies(env: Environment) -> list[str]:
    """What a killed scrub left of a backup."""
    return [os.path.join(folder, name) for folder in earlier_backups(env) for name in names_in(folder, DRAFT_ENDING)]


def _checked(folder: str) -> Json:
    path = os.path.join(folder, MANIFEST)
    try:
        with open(path, "rb") as file:
            manifest: Json = json.load(file)
        if manifest["format"] > FORMAT:
            raise DejavuError(f"{path} was written by a newer dejavu (format {manifest['format']}): update to use it")
        for entry in (*manifest["files"], *manifest["databases"]):
            entry["copy"] = entry["copy"] and os.path.join(folder, entry["copy"])
        manifest["backup"] = str(manifest["backup"])
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise DejavuError(f"cannot read the backup's manifest {path}: {reason(error)}") from error
    return manifest
