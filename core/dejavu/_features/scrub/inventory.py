"""Every file of the agents that a scrub searches."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from dejavu._base.environment import Environment
from dejavu._base.errors import UnreadableError, reason
from dejavu._base.model import ABSENT, ARCHIVED, Store
from dejavu._features.scrub.backups import HOLDS_THE_TEXT, is_backup
from dejavu._features.scrub.drafts import DRAFT_ENDING
from dejavu._features.scrub.pack_edits import ArchiveScrubber
from dejavu._features.scrub.sweep import files_below
from dejavu._index.stores import existing_stores
from dejavu._sources import SOURCES
from dejavu._sources.discovery import places
from dejavu._sources.scrubbing import DOCUMENT, SEALED, TEXT, Holder, Scrubber, scrubber_for

LEFT_BY_A_KILL = "an interrupted scrub left it, and the next one removes it"
AMONG_SETTINGS = "it also holds the agent's settings and login: quit the agent, and edit it yourself"


@dataclass
class Inventory:
    #: By real path, so that a file counts once however many links lead to it.
    files: dict[str, tuple[Scrubber, Holder]] = field(default_factory=dict)
    #: What could not be listed, with its source and the error.
    problems: dict[str, tuple[str, str]] = field(default_factory=dict)
    sections: list[ArchiveScrubber] = field(default_factory=list)
    drafts: list[str] = field(default_factory=list)
    #: Whether the named session lies in one of the stores that the environment selects.
    is_in_a_store: bool = False

    def add_file(self, scrubber: Scrubber, path: str) -> None:
        real = os.path.realpath(path)
        if real in self.files:
            return
        if path.endswith(DRAFT_ENDING):
            self.drafts.append(path)
            holder = Holder(path, SEALED, reason=LEFT_BY_A_KILL)
        else:
            holder = Holder(path, SEALED, reason=HOLDS_THE_TEXT) if is_backup(path) else scrubber.holder(path)
        if holder.form in (TEXT, DOCUMENT) and os.path.islink(path):
            holder = Holder(path, SEALED, reason="it is a link to a file that may not be the agent's")
        self.files[real] = scrubber, holder

    def add_roots(self, scrubber: Scrubber, roots: Iterable[str]) -> None:
        problems: dict[str, str] = {}
        for root in roots:
            for path in (root, *_beside(root)):
                for file in files_below(path, problems):
                    self.add_file(scrubber, file)
        self.problems |= {path: (scrubber.store.source, error) for path, error in problems.items()}

    def add_store(self, scrubber: Scrubber) -> None:
        for path in filter(os.path.isfile, scrubber.settings_files()):
            self.files[os.path.realpath(path)] = scrubber, Holder(path, SEALED, reason=AMONG_SETTINGS)
        try:
            self.add_roots(scrubber, scrubber.roots())
        except (OSError, UnreadableError) as error:
            if os.path.exists(scrubber.store.path):
                self.problems[scrubber.store.path] = scrubber.store.source, reason(error)
                self.add_roots(scrubber, filter(os.path.isfile, [scrubber.store.path]))


def _beside(path: str) -> list[str]:
    """The backups and drafts of a file that lies in a folder which is not searched whole."""
    folder, name = os.path.split(path)
    try:
        names = os.listdir(folder) if os.path.isfile(path) else []
    except OSError:
        return []
    siblings = (other for other in sorted(names) if other.startswith(f"{name}."))
    return [os.path.join(folder, other) for other in siblings if is_backup(other) or other.endswith(DRAFT_ENDING)]


def take_inventory(
    env: Environment, first: Scrubber | None = None, transcript: str = "", sources: Iterable[str] = SOURCES
) -> Inventory:
    """`first` and `transcript` are those of the named session, which may lie outside every store."""
    sources = list(sources)
    inventory = Inventory()
    stores = places(env, sources)
    if first:
        if os.path.isfile(transcript):
            inventory.add_roots(first, [transcript])
        inventory.is_in_a_store = any(_is_same(store, first.store) for store in stores)
        # A transcript that was copied somewhere has only its folder for a store, and the rest of that is not ours.
        if inventory.is_in_a_store or SOURCES[first.store.source].claim(transcript) or os.path.isdir(transcript):
            inventory.add_store(first)
    for store in stores:
        if not (first and _is_same(store, first.store)):
            inventory.add_store(scrubber_for(env, store))
    for store in existing_stores(env, sources):
        if store.status == ARCHIVED:
            inventory.sections.append(ArchiveScrubber(env, store))
            inventory.add_store(inventory.sections[-1])
        elif store.status == ABSENT:
            inventory.problems[store.path] = store.source, f"the home {store.home!r} is absent"
    return inventory


def _is_same(one: Store, other: Store) -> bool:
    return (one.source, one.path) == (other.source, other.path)
