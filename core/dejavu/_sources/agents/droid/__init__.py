"""Factory's Droid."""

from __future__ import annotations

import os

from dejavu._base.disk import names_in
from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._sources.base import Resume, is_plain_id
from dejavu._sources.files import stem
from dejavu._sources.jsonl import JsonlSource


class Droid(JsonlSource):
    name = "droid"
    title = "Droid"
    dashes_for_slashes = True
    markers = (".factory/sessions",)
    session_variables = ("DROID_SESSION_ID",)
    home_variable = ("FACTORY_HOME_OVERRIDE",)
    start_command = ("droid",)
    reader_class = "droid.reader.DroidReader"
    scrubber_class = "droid.scrubbing.DroidScrubber"
    store_below = (".factory", "sessions")
    skills_below = (".factory", "skills")

    def side_paths(self, session: Session) -> list[str]:
        return [*super().side_paths(session), session.locator.removesuffix(".jsonl") + ".settings.json"]

    def calling(self, env: Environment) -> list[str]:
        """Droid sets no variable itself, so its newest transcript for the folder it runs in is taken."""
        root = self.stores(env)[0].path
        if (named := super().calling(env)) or not os.path.isdir(root):
            return named
        from dejavu._sources.ancestors import folder_of_ancestor

        cwd = folder_of_ancestor("droid")
        folder = os.path.join(root, cwd.replace("/", "-"))
        paths = [os.path.join(folder, name) for name in names_in(folder, ".jsonl")] if cwd else []
        try:
            return sorted(paths, key=os.path.getmtime)[-1:]
        except OSError:
            return []

    def resume(self, session: Session) -> Resume | None:
        name = stem(session.locator)
        if not is_plain_id(name):
            return None
        return Resume(["droid", "--resume", name], self.profile_variables(session))
