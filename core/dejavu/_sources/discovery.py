"""Which stores an environment selects, and what their sessions' projects are called."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import OWN_HOME, Session, Store
from dejavu._base.paths import below_home, plain_path
from dejavu._base.projects import project_folder
from dejavu._sources import SOURCES
from dejavu._sources.base import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sources.homes import Home


def source_names(chosen: str | Iterable[str] | None) -> list[str]:
    """The sources that a `--source` value names, in discovery order."""
    names = [name.strip().lower() for name in (chosen.split(",") if isinstance(chosen, str) else chosen or ["all"])]
    for name in names:
        if name != "all" and name not in SOURCES:
            raise DejavuError(f"unknown source {name!r}: choose from all, {', '.join(SOURCES)}")
    return [name for name in SOURCES if name in names or "all" in names]


def reader_of(store: Store) -> Source:
    """What lists and reads a store's sessions: mostly its agent, but not for an archive or a log of prompts."""
    return store.reader or SOURCES[store.source]


def homes(env: Environment) -> list[Home]:
    """The extra homes in the config."""
    if (entries := env.setting("homes")) is None:
        return []
    from dejavu._sources.homes import extra_homes

    return extra_homes(env, entries)


def home_labels(env: Environment, chosen: str) -> set[str]:
    """The labels that a `--home` value names, with "" for the user's own home."""
    labels = {OWN_HOME: ""} | {home.label.casefold(): home.label for home in homes(env)}
    names = [name.strip().casefold() for name in chosen.split(",")]
    for name in names:
        if name not in labels:
            raise DejavuError(f"unknown home {name!r}: choose from {', '.join(labels)}")
    return {labels[name] for name in names}


def places(env: Environment, sources: Iterable[str] = SOURCES, extra: list[Home] | None = None) -> list[Store]:
    """Everywhere that we look for the agents' own stores, whether or not one is there."""
    extra = homes(env) if extra is None else extra
    stores: list[Store] = []
    env.listings = {}
    try:
        for name in sources:
            stores += _places_of(env, name, extra)
    finally:
        env.listings = None
    return stores


def _places_of(env: Environment, name: str, extra: list[Home]) -> list[Store]:
    labelled = {store.path: store for home in reversed(extra) if not home.missing for store in home.places(name)}
    # A variable can point at a labelled profile, whose sessions then keep their label.
    stores = [store for store in SOURCES[name].stores(env) if store.path not in labelled]
    stores += sorted(labelled.values(), key=lambda store: [home.label for home in extra].index(store.home))
    return sorted(stores, key=lambda store: store.is_partial)


def folder_of(session: Session, home: str) -> str:
    """The session's folder without the leading home."""
    if session.cwd:
        return below_home(plain_path(session.cwd), home)
    name = reader_of(session.store).guess_folder(session).strip("-")
    encoded_home = "".join(char if char.isalnum() else "-" for char in home).strip("-")
    if name == encoded_home or not name:
        return "~"
    return name.removeprefix(encoded_home + "-").replace("-", "/")


def project_of(session: Session, home: str) -> str:
    """Its project in every view: as `folder_of`, but the repository's for a session in a worktree or subfolder."""
    folder = project_folder(session, home)
    return below_home(folder, home) if folder else folder_of(session, home)


class Projects:
    """`project_of` for many sessions. It looks at the disk once for each folder."""

    def __init__(self, home: str) -> None:
        self._home = home
        self._known: dict[tuple[str, str], str] = {}

    def of(self, session: Session) -> str:
        key = (session.cwd or session.locator, session.repository)
        if key not in self._known:
            self._known[key] = project_of(session, self._home)
        return self._known[key]
