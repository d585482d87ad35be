"""Where omp keeps what `omp login` stores."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._sources import SOURCES

#: These choose among the logins.
PROFILE_VARIABLES = ("OMP_PROFILE", "PI_PROFILE", "PI_CODING_AGENT_DIR")


def login_files(env: Environment) -> list[str]:
    folders = [os.path.dirname(store.path) for store in SOURCES["omp"].stores(env) if not store.fallback]
    folders += [env.path("PI_CODING_AGENT_DIR")] if env.get("PI_CODING_AGENT_DIR") else []
    return [os.path.join(folder, name) for folder in folders for name in ("agent.db", "agent.db-wal")]
