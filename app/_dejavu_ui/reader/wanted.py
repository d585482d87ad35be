"""What the reader is asked to show."""

from typing import NamedTuple

from dejavu._base.model import Session
from dejavu._features.browser.excerpts import Sought
from dejavu._features.browser.subjects import Subject
from dejavu._sessions.transcript import Transcript

#: A larger session is read only when asked for.
PREVIEW_BYTES = 64 << 20


class Wanted(NamedTuple):
    #: The session, or what names it.
    session: Session | str
    sought: Sought = Sought()
    #: The record of the best match, or the `#N` to open at.
    position: int | None = None
    event: int | None = None
    #: Spares reading the store again.
    transcript: Transcript | None = None
    #: Whether it replaces an earlier reading, and the user stays in place.
    keeps_place: bool = False
    #: Its overview in place of its transcript; or only the edits of the file with this absolute path.
    is_overview: bool = False
    file: str = ""
    #: The overview of this piece of work, of which the session is a part.
    subject: Subject | None = None
