"""The common kind of source: one JSONL file for each session."""

from __future__ import annotations

import os

from dejavu._base.disk import files_below
from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._sources.base import Source, from_agents
from dejavu._sources.files import id_in_path, root_before, stem, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.results import SkippedStore
    from dejavu._sources.lines import LineReader
    from dejavu._sources.sink import Sink

_HELPER_FOLDERS = {"subagents", "tool-results", "subagent-artifacts"}


class JsonlSource(Source):
    endings: tuple[str, ...] = (".jsonl",)
    #: Runs of folders that mark a store of this agent wherever it lies; `*` is any name.
    markers: tuple[str, ...] = ()
    #: Its `LineReader`, for `from_agents`.
    reader_class = ""
    #: The folders that lead from the path in `home_variable` to its store, if it has just one.
    store_below: tuple[str, ...] = ()

    def stores(self, env: Environment) -> list[Store]:
        folder = self.path_in(env)
        is_usual = folder == os.path.join(env.home, *self.home_variable[1:])
        return [Store(self.name, os.path.join(folder, *self.store_below), "" if is_usual else folder)]

    def reader(self, sink: Sink, state: Any) -> LineReader:
        kind: type[LineReader] = from_agents(self.reader_class)
        return kind(sink, state)

    def claim(self, path: str) -> Store | None:
        roots = (root_before(path, marker) for marker in self.markers)
        return next((Store(self.name, root) for root in roots if root), None)

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        return walk(store, store.path, self.endings, problems)

    def identify(self, session: Session) -> None:
        """Fill in what the path alone says. The reader may correct it."""
        session.id, session.part = id_in_path(session.store.path, session.locator)
        folders = session.locator[len(session.store.path) :].split(os.sep)
        session.subagent = bool(session.part) or not _HELPER_FOLDERS.isdisjoint(folders)
        session.parent = session.id if session.part else ""

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        from dejavu._sources.lines import read_lines

        if cursor is None:
            self.identify(sink.session)
        return read_lines(self.reader, sink, cursor)

    def files_of(self, session: Session) -> list[str]:
        # A scrub's backup holds the very text that was removed.
        sides = (path for path in files_below(*self.side_paths(session)) if ".bak-" not in os.path.basename(path))
        return list(dict.fromkeys([session.locator, *sides]))

    def side_paths(self, session: Session) -> list[str]:
        """Files and folders that may belong to a session. Most agents name a folder after the transcript."""
        folder = os.path.join(os.path.dirname(session.locator), stem(session.locator))
        return [path for path in files_below(folder) if not path.endswith(self.endings)]

    def guess_folder(self, session: Session) -> str:
        names = session.locator[len(session.store.path) + 1 :].split(os.sep)
        return names[0] if len(names) > 1 and self.dashes_for_slashes else ""
