"""Hermes Agent."""

from __future__ import annotations

import os

import stringzilla as sz

from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._base.sqlite import require_columns, selection
from dejavu._sources.base import Resume, is_plain_id
from dejavu._sources.database import DatabaseSource, stamp_values
from dejavu._sources.files import folders_in, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from dejavu._base.results import SkippedStore
    from dejavu._sources.sink import Sink

#: Each session as a JSON file. Hermes resumes only from the database, which may lack older ones.
_DOCUMENTS = "sessions"
#: Nothing in a row shows that it was written again, so the text of this many sessions, the newest, is checked.
_WATCHED_SESSIONS = 32
_USUAL_HOME = "hermes" if os.name == "nt" else ".hermes"


class Hermes(DatabaseSource):
    name = "hermes"
    title = "Hermes"
    keeps_shell = True
    session_variables = ("HERMES_SESSION_ID",)
    home_variable = ("HERMES_HOME", _USUAL_HOME)
    start_command = ("hermes", "chat", "--query")
    scrubber_class = "hermes.scrubbing.HermesScrubber"
    rows_reader = "hermes.reader.read_session"

    def stores(self, env: Environment) -> list[Store]:
        base = env.path("LOCALAPPDATA", "AppData", "Local") if os.name == "nt" else env.home
        usual = os.path.join(base, _USUAL_HOME)
        root = env.path("HERMES_HOME") if env.get("HERMES_HOME") else usual
        if os.name == "nt" and root == usual and not os.path.isdir(usual):
            synced = os.path.join(env.home, ".hermes")  # A home from WSL or another machine.
            root = synced if os.path.isdir(synced) else usual
        profiles = os.path.join(root, "profiles")
        homes = [root, *(os.path.join(profiles, name) for name in folders_in(env, profiles))]
        databases = [Store(self.name, os.path.join(home, "state.db"), "" if home == usual else home) for home in homes]
        return databases + [Store(self.name, os.path.join(home, _DOCUMENTS), fallback=True) for home in homes]

    def stamp(self, store: Store) -> int | None:
        return None if _holds_documents(store) else super().stamp(store)

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        if not _holds_documents(store):
            return super().list_sessions(store, problems)
        found = walk(store, store.path, (".json",), problems)
        return {path: stamp for path, stamp in found.items() if os.path.basename(path).startswith("session_")}

    def read(self, sink: Sink, cursor: object = None) -> object:
        if not _holds_documents(sink.session.store):
            return super().read(sink, cursor)
        from dejavu._sources.agents.hermes.reader import read_document

        read_document(sink)
        return None

    def files_of(self, session: Session) -> list[str]:
        return [session.locator] if _holds_documents(session.store) else []

    def fingerprints(self, database: sqlite3.Connection) -> dict[str, int]:
        present = require_columns(database, "sessions", "id")
        has_flags = "active" in require_columns(database, "messages", "id", "session_id", "role", "content")
        # An index covers all of these, so that no message is read.
        totals = f"SELECT session_id, max(id), count(*), {'sum(active)' if has_flags else 0} FROM messages GROUP BY 1"
        messages = {row[0]: row for row in database.execute(totals)}
        wanted = selection(present, "id", "title", "cwd", "git_branch", "parent_session_id", "output_tokens")
        sessions = database.execute(f"SELECT {wanted} FROM sessions")
        newest = sorted(messages, key=lambda key: messages[key][1])[-_WATCHED_SESSIONS:]
        texts = "SELECT CAST(content AS BLOB) FROM messages WHERE session_id = ? ORDER BY id"
        for key in newest:
            messages[key] += tuple(sz.hash(text or b"") for (text,) in database.execute(texts, (key,)))
        return {row[0]: stamp_values(row, messages.get(row[0])) for row in sessions}

    def skills_folder(self, env: Environment) -> str:
        return os.path.join(os.path.dirname(self.stores(env)[0].path), "skills")

    def resume(self, session: Session) -> Resume | None:
        if not is_plain_id(session.id) or _holds_documents(session.store):
            return None
        home = os.path.dirname(session.store.path)
        is_usual = not session.store.profile and os.path.basename(home) == _USUAL_HOME
        return Resume(["hermes", "--resume", session.id], None if is_usual else {"HERMES_HOME": home})


def _holds_documents(store: Store) -> bool:
    return os.path.basename(store.path) == _DOCUMENTS
