"""How to get back into a session now, without splitting one that is running."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.text.quoting import shell_word
from dejavu._sessions.new_folder import working_folder
from dejavu._sessions.resume import Launch, require_launch
from dejavu._sessions.running import running_in_pane
from dejavu._sources import SOURCES
from dejavu._sources.base import Resume

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from dejavu._sources.running import Pane


class WayBack:
    """By its `kind`: `launch` will `resume` the session, or `attach` to its pane; or refuses, and a `fork` is due."""

    def __init__(self, env: Environment, session: Session) -> None:
        """Raises if its agent cannot resume it at all."""
        #: The agent's own command, whether or not that is wise now.
        self.plain = self.launch = require_launch(env, session)
        self.kind: Literal["resume", "attach", "fork"] = "resume"
        self.running = running = running_in_pane(env, session)
        #: Where a copy would open.
        self.folder = working_folder(env, session)
        #: What makes a copy, if it runs or cannot be resumed; else "".
        self.fork_command = ""
        title = SOURCES[session.source].title
        if running and "pane" in running:
            self.kind = "attach"
            self.launch = Launch(env, Resume(_attaching(env, running["pane"])), "")
            self.fork_command = _forking(session)
        elif running and not running["shared"]:
            self._refuse(
                session, f"{title} has this session open (process {running['pid']}); go on there, or in a copy"
            )
        elif self.folder != self.plain.folder:
            fate = "holds another project now" if os.path.isdir(session.cwd) else "is gone"
            gone = f"the session's folder {session.cwd} {fate}, and {title} resumes it only there"
            self._refuse(session, f"{gone}; to go on in {self.folder}")

    def _refuse(self, session: Session, advice: str) -> None:
        self.kind = "fork"
        self.fork_command = _forking(session)
        self.launch.obstacle = f"{advice}: `{self.fork_command}`"

    def offers(self) -> dict[str, str]:
        """Its keys in the result of `resume`."""
        offers = {"attachCommand": self.launch.line if self.kind == "attach" else "", "forkCommand": self.fork_command}
        return {key: command for key, command in offers.items() if command}


def _forking(session: Session) -> str:
    """Where there is no fork, a brief is the nearest thing."""
    from dejavu._sources.copying import COPIERS

    how = "--fork" if session.source in COPIERS else "--in AGENT"
    return f"dejavu resume {shell_word(session.name)} {how}"


def _attaching(env: Environment, pane: Pane) -> list[str]:
    from dejavu._sources.panes import socket_in

    is_inside = socket_in(env.get("TMUX")) == pane["socket"]
    return ["tmux", "-S", pane["socket"], "switch-client" if is_inside else "attach-session", "-t", pane["id"]]
