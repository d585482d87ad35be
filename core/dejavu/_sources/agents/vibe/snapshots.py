"""Vibe's store of a session: `CURRENT` names a snapshot, whose manifest names its chunks and the journal after it."""

from __future__ import annotations

import os
from typing import Any

from dejavu._base.disk import read_file
from dejavu._base.errors import UnreadableError
from dejavu._base.model import Json
from dejavu._sources.base import MALFORMED
from dejavu._sources.decoding import Shape, loads
from dejavu._sources.lines import LineFile
from dejavu._sources.sink import Sink

_FORMAT = "mistral.vibe.unified-session-store/v1"
_JOURNAL = Shape({"type": None, "payload": {"delta": None, "snapshot": None}})


class Snapshot:
    """Raises for one that is damaged, or is being replaced, so that the index keeps what it had."""

    def __init__(self, sink: Sink) -> None:
        self._session = session = sink.session
        self._folder = os.path.dirname(session.locator)
        session.size = 0
        pointing = read_file(session.locator)
        try:
            pointer = loads(pointing)
            if pointer["store_format"] != _FORMAT:
                raise UnreadableError("its format is not version 1, the last that dejavu knows")
            generation = ("generations", pointer["generation"])
            manifest = self._load(*generation, "manifest.json")
            self.runtime: Json = dict(self._load(*generation, "runtime-state.json"))
            #: What the screen shows: the state of the session, and its entries.
            self.state: Json = dict(self._load(*generation, "projection-state.json")["snapshot"])
            self.entries: list[Json] = list(self.state["history"]["entries"])
            for chunk in manifest["projection_state"].get("chunks") or ():
                self.entries += self._load("chunks", f"{chunk}.json")
            journal = self._path("journal", manifest["recovery_journal_segment"]["path"])
            with LineFile(journal) as file:
                file.feed(_JOURNAL, sink, self._advance)
                session.size += file.size
        except (*MALFORMED, FileNotFoundError) as error:
            raise UnreadableError("its snapshot is damaged or incomplete") from error

    def _path(self, *names: str) -> str:
        return os.path.join(self._folder, *map(os.path.basename, names))

    def _load(self, *names: str) -> Any:
        data = read_file(self._path(*names))
        self._session.size += len(data)
        return loads(data)

    def _advance(self, record: Json, _: int) -> None:
        if record["type"] == "projection_advanced":
            self.state = record["payload"]["snapshot"]
            self.entries = self.state["history"]["entries"]
        for change in record["payload"].get("delta") or ():
            if change["op"] == "append_entry":
                self.entries.append(change["entry"])
            elif change["op"] == "replace_entry":
                self.entries = [change["entry"] if it["id"] == change["id"] else it for it in self.entries]
            elif change["op"] == "remove_entry":
                self.entries = [it for it in self.entries if it["id"] != change["id"]]
            elif change["op"] == "set_history_entries":
                self.entries = change["entries"]
            elif change["op"] == "set_envelope":
                self.state = change["state"]
