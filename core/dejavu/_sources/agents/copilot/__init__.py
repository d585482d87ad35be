"""GitHub Copilot CLI."""

from __future__ import annotations

import os

from dejavu._base.disk import files_below, stamp_files
from dejavu._base.model import Session, Store
from dejavu._sources.base import Resume
from dejavu._sources.files import in_folders
from dejavu._sources.jsonl import JsonlSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore

EVENTS = "events.jsonl"
WORKSPACE = "workspace.yaml"


class Copilot(JsonlSource):
    name = "copilot"
    title = "Copilot CLI"
    keeps_shell = True
    markers = (".copilot/session-state",)
    session_variables = ("COPILOT_AGENT_SESSION_ID",)
    home_variable = ("COPILOT_HOME", ".copilot")
    start_command = ("copilot", "--interactive")
    folder_flag = "--add-dir"
    reader_class = "copilot.reader.CopilotReader"
    scrubber_class = "copilot.scrubbing.CopilotScrubber"
    store_below = ("session-state",)
    skills_below = ("skills",)

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        found = in_folders(store, store.path, EVENTS, WORKSPACE, problems)  # A new title need not touch the events.
        # `<id>.jsonl` is the older layout, which gives way to the newer.
        older = (os.path.join(store.path, name) for name in os.listdir(store.path) if name.endswith(".jsonl"))
        kept = (path for path in older if os.path.join(path.removesuffix(".jsonl"), EVENTS) not in found)
        return found | {path: stamp for path in kept if (stamp := stamp_files(path))}

    def identify(self, session: Session) -> None:
        session.id = session.locator[len(session.store.path) + 1 :].partition(os.sep)[0].removesuffix(".jsonl")

    def side_paths(self, session: Session) -> list[str]:
        folder, name = os.path.split(session.locator)
        return [path for path in files_below(folder) if not path.endswith(".lock")] if name == EVENTS else []

    def resume(self, session: Session) -> Resume | None:
        # The flag's value is optional, so it needs the `=`.
        return Resume(["copilot", f"--resume={session.id}"], self.profile_variables(session))
