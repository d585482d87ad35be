"""Pi."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._base.paths import is_within
from dejavu._sources.base import Resume
from dejavu._sources.files import folder_in_settings, folders_in
from dejavu._sources.jsonl import JsonlSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sources.hooks import Hooks


class Pi(JsonlSource):
    name = "pi"
    title = "Pi"
    dashes_for_slashes = True
    markers: tuple[str, ...] = (".pi/*/sessions",)
    session_variables: tuple[str, ...] = ("PI_SESSION_FILE", "PI_SESSION_ID")
    home_variable: tuple[str, ...] = ("PI_CODING_AGENT_DIR", ".pi", "agent")
    start_command = ("pi",)
    attaches_files = True
    reader_class = "pi.reader.PiReader"
    scrubber_class = "pi.scrubbing.PiScrubber"
    skills_below = ("skills",)

    def stores(self, env: Environment) -> list[Store]:
        root = os.path.join(env.home, ".pi")
        default = os.path.join(root, "agent")
        folders = [self.path_in(env)]
        if not env.get("PI_CODING_AGENT_DIR"):
            folders += [os.path.join(root, name) for name in folders_in(env, root) if name != "agent"]
        stores = [Store(self.name, os.path.join(path, "sessions"), "" if path == default else path) for path in folders]
        if env.get("PI_CODING_AGENT_SESSION_DIR"):
            stores[0].path = env.path("PI_CODING_AGENT_SESSION_DIR")
            return stores
        found = []
        for folder, store in zip(folders, stores, strict=True):
            if (moved := session_folder(env, folder)) and not is_within(moved, store.path):
                found.append(Store(self.name, moved, store.profile))
            found.append(store)
        return found

    def identify(self, session: Session) -> None:
        super().identify(session)
        if session.id:
            return
        # A session with an id of the user's choosing: `<time>_<id>.jsonl`, with its subagents in `<time>_<id>/`.
        names = session.locator[len(session.store.path) :].partition(".jsonl")[0].split(os.sep)
        for at, name in enumerate(names):
            if name[:4].isdecimal() and "Z_" in name:
                session.id = name.partition("Z_")[2]
                session.part = "/".join(names[at + 1 :])
                session.subagent = bool(session.part)
                session.parent = session.id if session.part else ""
                return

    def hooks(self, env: Environment) -> Hooks | None:
        from dejavu._sources.agents.pi.hooks import PiHooks

        return PiHooks(self.path_in(env, "extensions", "dejavu.js"))

    def resume(self, session: Session) -> Resume | None:
        return Resume(["pi", "--session", session.locator], self.profile_variables(session))


def session_folder(env: Environment, agent_folder: str) -> str:
    """The one folder for all projects' sessions that a profile's settings name; "" if they name none."""
    return folder_in_settings(env, os.path.join(agent_folder, "settings.json"), "sessionDir")
