"""The stores that the index covers: the agents' own, those of absent homes, the archive, and logs of prompts."""

from __future__ import annotations

import os
from collections.abc import Iterable

from dejavu._base.environment import Environment
from dejavu._base.model import Store
from dejavu._sources import SOURCES
from dejavu._sources.discovery import homes, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sources.homes import Home


def existing_stores(env: Environment, sources: Iterable[str] = SOURCES) -> list[Store]:
    """Every store that has sessions to offer. Of two copies of a session, the one in the earlier store is shown."""
    sources = list(sources)
    extra = homes(env)
    looked_at = places(env, sources, extra)
    absent = _out_of_reach(env, sources, [home for home in extra if home.missing])
    logs = _existing(filter(None, (SOURCES[store.source].prompt_log(store) for store in looked_at)))
    archived = _archived(env, sources, extra, absent, looked_at)
    for log in logs if archived else ():
        log.reader.archive = env.archive_folder
    return _existing(looked_at) + absent + archived + logs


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


def _archived(
    env: Environment, sources: list[str], extra: list[Home], absent: list[Store], looked_at: list[Store]
) -> list[Store]:
    if not os.path.isdir(env.archive_folder):
        return []
    from dejavu._sources.archive.store import archive_stores

    return archive_stores(env, sources, extra, absent, looked_at)


def _out_of_reach(env: Environment, sources: list[str], absent: list[Home]) -> list[Store]:
    """Their stores as last seen. A home with none still gets one, so that it is reported like any store."""
    if not absent or not sources:
        return []
    from dejavu._index.remembered import remembered_stores

    known = remembered_stores(env.index_path)
    stores = []
    for home in absent:
        seen = [(source, path) for source, path in known if home.holds(path)] or [(sources[0], home.missing)]
        stores += [home.out_of_reach(source, path) for source, path in seen if source in sources]
    return stores
