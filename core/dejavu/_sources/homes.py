"""Extra homes from config.json: a second profile, a WSL or container home, a folder synced from another machine."""

from __future__ import annotations

from dejavu._base.disk import has_content
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, UnreadableError
from dejavu._base.model import ABSENT, OWN_HOME, Store
from dejavu._base.paths import is_within
from dejavu._sources import SOURCES
from dejavu._sources.base import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.results import SkippedStore
    from dejavu._sources.sink import Sink

_EXAMPLE = '[{"label": "laptop", "path": "~/sync/laptop"}, {"label": "work", "variables": {"CODEX_HOME": "~/work"}}]'


class Home:
    def __init__(self, env: Environment, label: str, path: str, variables: dict[str, str]) -> None:
        self.label = label
        #: "" for a profile, which is only variables.
        self.path = env.configured_path(path) if path else ""
        self._env = env
        self._variables = {name: env.configured_path(value) for name, value in variables.items()}
        self.folders = [self.path] if self.path else list(self._variables.values())
        #: The first of its folders that is missing, or empty like a mount point with nothing mounted.
        self.missing = next((folder for folder in self.folders if not has_content(folder)), "")

    def holds(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in (*self.folders, *self._variables.values()))

    def places(self, source: str) -> list[Store]:
        there = Environment({**self._variables, "HOME": self.path or self._env.home}, cwd=self.folders[0], config={})
        there.listings = self._env.listings
        stores = [store for store in SOURCES[source].stores(there) if self.holds(store.path)]
        for store in stores:
            # A synced folder can hold copies of this machine's sessions.
            store.home = self.label
            store.home_folder = self.path
            store.fallback = True
        return stores

    def out_of_reach(self, source: str, path: str) -> Store:
        store = Store(source, path, fallback=True)
        store.home, store.status, store.reader = self.label, ABSENT, _OutOfReach(self.absence)
        return store

    @property
    def absence(self) -> str:
        return f"the home {self.label!r} is absent ({self.missing} is missing or empty)"


class _OutOfReach(Source):
    """Fails to list the store, and the index keeps what it has of a store that cannot be listed."""

    def __init__(self, absence: str) -> None:
        self._absence = absence

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        raise UnreadableError(self._absence)

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        raise UnreadableError(self._absence)


def extra_homes(env: Environment, entries: object) -> list[Home]:
    """The homes in the setting. A faulty one gets a warning and is left out, which removes nothing from the index."""
    homes: list[Home] = []
    for number, entry in enumerate(entries if isinstance(entries, list) else [None], 1):
        try:
            homes.append(_home(env, entry, [home.label for home in homes]))
        except DejavuError as error:
            env.warn(f'home {number} of "homes" in {env.config_path} is ignored: {error}')
    return homes


def _home(env: Environment, entry: object, taken: list[str]) -> Home:
    fields = entry if isinstance(entry, dict) else {}
    label = fields.get("label")
    path = fields.get("path", "")
    variables = fields.get("variables", {})
    if not (
        isinstance(label, str)
        and isinstance(variables, dict)
        and all(isinstance(text, str) and text.isprintable() for text in (path, *variables.values()))
        and (path.strip() or variables)
        and all(variables.values())
    ):
        raise DejavuError(f"write the list like {_EXAMPLE}")
    if not (label := label.strip()) or not label.isprintable() or "," in label or '"' in label:
        raise DejavuError("a label is a short name without commas, quotes or line breaks")
    if label.casefold() in (OWN_HOME, *map(str.casefold, taken)):
        raise DejavuError(f"the label {label!r} is taken")
    return Home(env, label, path.strip(), variables)
