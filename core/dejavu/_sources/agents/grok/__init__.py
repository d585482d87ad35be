"""xAI's Grok Build."""

from __future__ import annotations

import os

from dejavu._base.disk import files_below
from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._sources.files import in_folders
from dejavu._sources.jsonl import JsonlSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore


class Grok(JsonlSource):
    name = "grok"
    title = "Grok Build"
    markers = (".grok/sessions",)
    session_variables = ("GROK_SESSION_ID",)
    home_variable = ("GROK_HOME", ".grok")
    start_command = ("grok",)
    resume_command = ("grok", "--resume")
    reader_class = "grok.reader.GrokReader"
    scrubber_class = "grok.scrubbing.GrokScrubber"
    store_below = ("sessions",)
    skills_below = ("skills",)

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        found: dict[str, int] = {}
        for project in os.listdir(store.path):
            found |= in_folders(store, os.path.join(store.path, project), "updates.jsonl", "summary.json", problems)
        return found

    def identify(self, session: Session) -> None:
        session.id = os.path.basename(os.path.dirname(session.locator))

    def side_paths(self, session: Session) -> list[str]:
        from dejavu._sources.agents.grok.neighbours import totals_of_subagents

        own = [path for path in files_below(os.path.dirname(session.locator)) if not path.endswith(".lock")]
        return own + totals_of_subagents(session)

    def is_set_up(self, env: Environment) -> bool:
        """An unrelated program keeps its settings in a folder of the same name."""
        return any(os.path.exists(self.path_in(env, name)) for name in ("config.toml", "sessions"))
