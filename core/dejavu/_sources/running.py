"""What an agent's status code tells of a session that a live process has."""

from typing import Literal, NotRequired, TypedDict

Status = Literal["working", "waiting", "idle"]

#: What a session waits for, in Claude Code's words, which has others too.
PERMISSION = "permission prompt"
ANSWER = "input needed"


class Pane(TypedDict):
    """Of tmux."""

    socket: str
    #: Such as `%3`.
    id: str


class Running(TypedDict):
    source: str
    id: str
    status: Status
    #: Absent if the agent does not say.
    waitingFor: NotRequired[str]
    #: When it came to this status; "" if that is unknown.
    since: str
    pid: int
    #: That process is a service whose terminals share the session, so resuming joins it.
    shared: bool
    pane: NotRequired[Pane]
