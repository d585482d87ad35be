"""What the user is looking at, for actions to act on."""

from dataclasses import dataclass

from dejavu._base.model import Event, Session


@dataclass(frozen=True, slots=True)
class Selection:
    session: Session
    #: The event under the reader's cursor, once the transcript is loaded. For a tool's line it is the call.
    event: Event | None = None
    #: The events marked with `x`, in order. A marked tool's line gives its call and its results.
    marked: tuple[Event, ...] = ()
    #: The absolute path of the changed file that the cursor is on.
    file: str = ""
