"""An agent's log of typed prompts. It outlives transcripts, so it is a store of the sessions that have none."""

from __future__ import annotations

import os

import stringzilla as sz

from dejavu._base.disk import read_file, stamp_files
from dejavu._base.errors import UnreadableError
from dejavu._base.model import PROMPTS_ONLY, USER, Json, Session, Store
from dejavu._sources.base import MALFORMED, Source
from dejavu._sources.database import join_locator, split_locator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.results import SkippedStore
    from dejavu._sources.sink import Sink

#: The last log that was read, with its stamp: its sessions are read one after another.
_latest: dict[tuple[str, int], dict[bytes, list[bytes]]] = {}


class PromptLog(Source):
    #: The key of a record's session id, with its quotes and colon, and whether it is sooner found from the end.
    id_key = b""
    id_is_last = False

    def __init__(self, transcripts: Store, path: str) -> None:
        self.transcripts = transcripts
        self.path = path
        #: The archive's folder, if there is one. It knows of sessions that the user deleted, which stay gone.
        self.archive = ""

    def transcript_folders(self) -> list[str]:
        """The folders that hold the agent's transcripts."""
        raise NotImplementedError

    def id_of_file(self, name: str) -> str:
        """The session whose transcript has this name; "" if it is no transcript."""
        raise NotImplementedError

    def ids_with_transcripts(self) -> set[str]:
        return {self.id_of_file(name) for folder in self.transcript_folders() for name in names_of(folder)}

    def prompt(self, session: Session, record: Json) -> tuple[str, str]:
        """A record's text and timestamp. Fills in what else it says of the session."""
        raise NotImplementedError

    def as_store(self) -> Store:
        store = Store(self.transcripts.source, self.path, fallback=True)
        store.home = self.transcripts.home
        store.status = PROMPTS_ONLY
        store.reader = self
        return store

    def stamp(self, store: Store) -> int | None:
        """A folder's own time changes when a transcript comes or goes, but not when one grows."""
        try:
            return stamp_files(self.path, *self.transcript_folders())
        except OSError:
            return None

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        present = self.ids_with_transcripts()
        if self.archive:
            from dejavu._sources.archive.sections import deleted_ids

            present |= deleted_ids(self.archive, store.source)
        prefix = join_locator(store.source, self.path, "")
        found = {}
        for key, lines in self._lines_by_session().items():
            # Only UUIDs, which need no escaping. This check of them is quick enough for a log of many years.
            if (
                key.count(b"-") == 4
                and key.replace(b"-", b"").isalnum()
                and (session_id := key.decode()) not in present
            ):
                found[prefix + session_id] = int(sz.hash(b"".join(lines))) >> 1
        return found

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        from dejavu._sources.decoding import loads

        session = sink.session
        typed = 0
        session.id = split_locator(session.locator)[1]
        lines = self._lines_by_session().get(session.id.encode("ascii", "replace"))
        if not lines:
            raise UnreadableError("it has no prompt of that session")
        for position, line in enumerate(lines, 1):
            try:
                text, timestamp = self.prompt(session, loads(line))
            except MALFORMED as error:
                sink.skip_record(error)
                continue
            if text.strip() and not _is_command(text):
                typed += 1
                sink.record(position, timestamp, {})
                sink.say(USER, text)
        session.size = sum(map(len, lines))
        session.stub = not typed
        return None

    def why_not_resumable(self, session: Session) -> str:
        return "this session's transcript is gone and only its prompts are left, so it cannot be resumed"

    def _lines_by_session(self) -> dict[bytes, list[bytes]]:
        """No line is decoded. Inside a JSON string the key's quotes would be escaped, so finding it is enough."""
        version = (self.path, stamp_files(self.path))
        if (known := _latest.get(version)) is not None:
            return known
        sessions: dict[bytes, list[bytes]] = {}
        lines = read_file(self.path).split(b"\n")
        key = self.id_key
        if not lines[-1].endswith(b"}"):  # The agent is still writing it.
            lines.pop()
        find = bytes.rfind if self.id_is_last else bytes.find
        skip = len(key)
        for line in lines:
            if (at := find(line, key)) >= 0:
                at += skip + 1 + (line[at + skip : at + skip + 1] == b" ")
                sessions.setdefault(line[at : at + 36], []).append(line)
        _latest.clear()
        _latest[version] = sessions
        return sessions


def names_of(folder: str) -> list[str]:
    """Raises if the folder is there but cannot be listed, since that does not show that its transcripts are gone."""
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _is_command(text: str) -> bool:
    """`/compact` and `!ls` are for the program, unlike `/etc/hosts is wrong`."""
    return text[0] == "!" or (text[0] == "/" and "/" not in text.split(None, 1)[0][1:])
