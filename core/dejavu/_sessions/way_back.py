"""How to get back into a session now, without splitting one that is running."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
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

    from dejavu._sources.running import Pane, Running


class WayBack:
    """`kind` says what to do: run `launch` to `resume` it or to `attach` to its pane, or else offer a `fork`."""

    def __init__(self, env: Environment, session: Session) -> None:
        """Raises if its agent cannot resume it at all."""
        self._session = session
        #: The agent's own command, whether or not that is wise now.
        self.plain = require_launch(env, session)
        self.running: Running | None = running_in_pane(env, session)
        #: Where a fork would open.
        self.folder = working_folder(env, session)
        self.kind: Literal["resume", "attach", "fork"] = "resume"
        self.launch = self.plain
        #: Why it takes a fork.
        self.reason = ""
        title = SOURCES[session.source].title
        if self.running and "pane" in self.running:
            self.kind = "attach"
            self.launch = Launch(env, Resume(_attaching(env, self.running["pane"])), "")
        elif self.running and not self.running["shared"]:
            self.kind = "fork"
            self.reason = (
                f"{title} has this session open (process {self.running['pid']}), and no second one can share it"
            )
        elif self.folder != self.plain.folder:
            self.kind = "fork"
            self.reason = f"the session's folder {session.cwd} is gone, and {title} resumes it only there"

    @property
    def fork_command(self) -> str:
        return f"dejavu resume {shell_word(self._session.address or self._session.locator)} --fork"

    def require(self) -> Launch:
        if self.kind == "fork":
            raise DejavuError(self.advice)
        return self.launch

    @property
    def advice(self) -> str:
        """What to do instead of resuming it; "" unless it takes a fork."""
        if self.kind != "fork":
            return ""
        if self.running:
            return f"{self.reason}; go on there, or in a copy: `{self.fork_command}`"
        return f"{self.reason}; `{self.fork_command}` continues in {self.folder}"


def _attaching(env: Environment, pane: Pane) -> list[str]:
    from dejavu._sources.panes import socket_in

    is_inside = socket_in(env.get("TMUX")) == pane["socket"]
    return ["tmux", "-S", pane["socket"], "switch-client" if is_inside else "attach-session", "-t", pane["id"]]
