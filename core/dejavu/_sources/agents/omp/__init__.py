"""omp (oh-my-pi)."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._sources.agents.pi import Pi
from dejavu._sources.base import Resume
from dejavu._sources.files import folders_in, may_exist

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sources.hooks import Hooks


class Omp(Pi):
    name = "omp"
    title = "omp"
    endings = (".jsonl", ".jsonl.gz")
    markers = (".omp/agent/sessions", ".omp/profiles/*/agent/sessions", ".omp/agent", ".omp/profiles")
    session_variables = ()
    shell_variable = "OMPCODE"
    home_variable = ("HOME",)
    start_command = ("omp",)
    attaches_files = True
    reader_class = "omp.reader.OmpReader"
    scrubber_class = "omp.scrubbing.OmpScrubber"

    def stores(self, env: Environment) -> list[Store]:
        root = os.path.join(env.home, env.get("PI_CONFIG_DIR") or ".omp")
        profiles = os.path.join(root, "profiles")
        agents = [(os.path.join(root, "agent"), "")]
        agents += [(os.path.join(profiles, name, "agent"), name) for name in folders_in(env, profiles)]
        if env.get("XDG_DATA_HOME"):
            agents.append((os.path.join(env.path("XDG_DATA_HOME"), "omp"), ""))
        live = [Store(self.name, os.path.join(folder, "sessions"), profile) for folder, profile in agents]
        archives = [(os.path.join(folder, "archive", "sessions"), profile) for folder, profile in agents]
        kept = [(path, profile) for path, profile in archives if may_exist(env, path) and os.path.isdir(path)]
        return live + [Store(self.name, path, profile, fallback=True) for path, profile in kept]

    def side_paths(self, session: Session) -> list[str]:
        from dejavu._sources.agents.omp.blobs import blobs_of

        return super().side_paths(session) + blobs_of(session)

    def hooks(self, env: Environment) -> Hooks | None:
        return None  # Pi's extension has not been tried in it.

    def skills_folder(self, env: Environment) -> str:
        return os.path.join(env.home, env.get("PI_CONFIG_DIR") or ".omp", "agent", "skills")

    def resume(self, session: Session) -> Resume | None:
        if session.locator.endswith(".gz"):
            return None
        profile = ["--profile", session.store.profile] if session.store.profile else []
        return Resume(["omp", *profile, "--resume", session.locator])
