"""Which stores an environment selects, and what their sessions' projects are called."""

from __future__ import annotations

import os

from dejavu._errors import DejavuError
from dejavu._session import OWN_HOME, below_home
from dejavu._sources import SOURCES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from dejavu._environment import Environment
    from dejavu._session import Session, Store
    from dejavu._sources.base import Source
    from dejavu._sources.homes import Home


def source_names(chosen: str | Iterable[str] | None) -> list[str]:
    """The sources that a `--source` value names, in discovery order."""
    names = [name.strip() for name in (chosen.split(",") if isinstance(chosen, str) else chosen or ["all"])]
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


def places(env: Environment, sources: Iterable[str] = SOURCES) -> list[Store]:
    """Everywhere that we look for the agents' own stores, whether or not one is there."""
    return _places(env, list(sources), homes(env))


def _places(env: Environment, sources: list[str], extra: list[Home]) -> list[Store]:
    stores: list[Store] = []
    for name in sources:
        labelled = {store.path: store for home in reversed(extra) if not home.missing for store in home.places(name)}
        # A variable can point at a labelled profile, whose sessions then keep their label.
        stores += [store for store in SOURCES[name].stores(env) if store.path not in labelled]
        stores += sorted(labelled.values(), key=lambda store: [home.label for home in extra].index(store.home))
    return stores


def existing_stores(env: Environment, sources: Iterable[str] = SOURCES) -> list[Store]:
    """Every store that has sessions to offer. Of two copies of a session, the one in the earlier store is shown."""
    sources, extra = list(sources), homes(env)
    looked_at = _places(env, sources, extra)
    absent = _out_of_reach(env, sources, [home for home in extra if home.missing])
    logs = filter(None, (SOURCES[store.source].prompt_log(store) for store in looked_at))
    return _existing(looked_at) + absent + _archived(env, sources, extra, absent) + _existing(logs)


def _existing(candidates: Iterable[Store]) -> list[Store]:
    """Each once, even if links lead to it twice. One that we may not look at is kept."""
    stores: dict[object, Store] = {}
    for store in candidates:
        try:
            info = os.stat(store.path)
            stores.setdefault((store.source, info.st_dev, info.st_ino or store.path), store)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError:
            stores[store.path] = store
    return list(stores.values())


def _archived(env: Environment, sources: list[str], extra: list[Home], absent: list[Store]) -> list[Store]:
    if not os.path.isdir(env.archive_folder):
        return []
    from dejavu._archive.store import archive_stores

    return archive_stores(env, sources, extra, absent)


def _out_of_reach(env: Environment, sources: list[str], absent: list[Home]) -> list[Store]:
    """Their stores as last seen. A home with none still gets one, so that it is reported like any store."""
    if not absent or not sources:
        return []
    from dejavu._index.remembered import remembered_stores

    known, stores = remembered_stores(env.index_path), []
    for home in absent:
        seen = [(source, path) for source, path in known if home.holds(path)] or [(sources[0], home.missing)]
        stores += [home.out_of_reach(source, path) for source, path in seen if source in sources]
    return stores


def project_of(session: Session, home: str) -> str:
    """The session's folder without the leading home."""
    if session.cwd:
        return below_home(session.cwd, home)
    name = reader_of(session.store).guess_folder(session).strip("-")
    encoded_home = "".join(char if char.isalnum() else "-" for char in home).strip("-")
    if name == encoded_home or not name:
        return "~"
    return name.removeprefix(encoded_home + "-").replace("-", "/")
