"""What the reader is asked to show."""

from typing import NamedTuple

from dejavu._base.model import Session
from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.excerpts import Sought
from dejavu._features.browser.results import Results
from dejavu._features.browser.subjects import Subject
from dejavu._sessions.transcript import Transcript

#: A larger session is read only when asked for.
PREVIEW_BYTES = 64 << 20
#: A session with no more messages than this is its own overview.
_FEW_MESSAGES = 8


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


def wanted_for_row(entry: CatalogEntry, results: Results) -> Wanted:
    """Its match, or the event that the query names, or the end at which it waits. Else its overview."""
    excerpt = results.excerpts.get(entry)
    session = excerpt.subagent if excerpt and excerpt.subagent else entry.session
    named = results.named if results.named and results.named[0] is entry else None
    event = named[1] if named else None
    has_place = event is not None or bool(results.sought.terms and not named) or entry in results.states.waiting
    is_overview = not has_place and session.messages > _FEW_MESSAGES
    return Wanted(session, results.sought, excerpt and excerpt.position, event, is_overview=is_overview)
