"""Which stores an environment selects, and what their sessions' projects are called."""

from __future__ import annotations

import os

from dejavu._errors import DejavuError
from dejavu._session import below_home
from dejavu._sources import SOURCES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from dejavu._environment import Environment
    from dejavu._session import Session, Store


def source_names(chosen: str | Iterable[str] | None) -> list[str]:
    """The sources that a `--source` value names, in discovery order."""
    names = [name.strip() for name in (chosen.split(",") if isinstance(chosen, str) else chosen or ["all"])]
    for name in names:
        if name != "all" and name not in SOURCES:
            raise DejavuError(f"unknown source {name!r}: choose from all, {', '.join(SOURCES)}")
    return [name for name in SOURCES if name in names or "all" in names]


def places(env: Environment, sources: Iterable[str] = SOURCES) -> list[Store]:
    """Everywhere that we look, whether or not a store is there."""
    return [store for name in sources for store in SOURCES[name].stores(env)]


def existing_stores(env: Environment, sources: Iterable[str] = SOURCES) -> list[Store]:
    """The stores that exist, each once even if links lead to it twice. One that we may not look at is kept."""
    stores: dict[object, Store] = {}
    for store in places(env, sources):
        try:
            info = os.stat(store.path)
            stores.setdefault((store.source, info.st_dev, info.st_ino or store.path), store)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError:
            stores[store.path] = store
    return list(stores.values())


def project_of(session: Session, home: str) -> str:
    """The session's folder without the leading home."""
    if session.cwd:
        return below_home(session.cwd, home)
    name = SOURCES[session.source].guess_folder(session).strip("-")
    encoded_home = "".join(char if char.isalnum() else "-" for char in home).strip("-")
    if name == encoded_home or not name:
        return "~"
    return name.removeprefix(encoded_home + "-").replace("-", "/")
