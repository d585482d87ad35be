"""Kimi Code. A session is a folder, with a log for its main agent and one for each subagent."""

from __future__ import annotations

import os

from dejavu._base.disk import files_below, stamp_files, subfolders
from dejavu._base.model import Session, Store
from dejavu._sources.base import Resume
from dejavu._sources.files import walk
from dejavu._sources.jsonl import JsonlSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore

_LOG = "wire.jsonl"
_MAIN = "main"


def state_file(log: str) -> str:
    """It has the session's folder and title. A log is `SESSION/agents/NAME/wire.jsonl`."""
    return os.path.join(log.rsplit(os.sep, 3)[0], "state.json")


class Kimi(JsonlSource):
    name = "kimi"
    title = "Kimi Code"
    markers = (".kimi-code/sessions",)
    home_variable = ("KIMI_CODE_HOME", ".kimi-code")
    reader_class = "kimi.reader.KimiReader"
    scrubber_class = "kimi.scrubbing.KimiScrubber"
    store_below = ("sessions",)
    skills_below = ("skills",)

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        logs = walk(store, store.path, (_LOG,), problems)
        return {path: hash((stamp, stamp_files(state_file(path)))) for path, stamp in logs.items()}

    def identify(self, session: Session) -> None:
        session.id = os.path.basename(os.path.dirname(state_file(session.locator)))
        if (agent := os.path.basename(os.path.dirname(session.locator))) != _MAIN:
            session.part = agent
            session.subagent = True
            session.parent = session.id

    def side_paths(self, session: Session) -> list[str]:
        own = os.path.dirname(session.locator)
        state = state_file(session.locator)
        if os.path.basename(own) != _MAIN:
            return [own, state]
        folder = os.path.dirname(state)
        shared = [os.path.join(folder, name) for name in subfolders(folder) if name not in ("agents", "logs")]
        return files_below(own, state, *shared)

    def resume(self, session: Session) -> Resume | None:
        # The flag's value is optional, so it needs the `=`.
        return Resume(["kimi", f"--session={session.id}"], self.profile_variables(session))
