"""Sessions that an agent keeps as one JSON value, which it writes again whole."""

from __future__ import annotations

from dejavu._base.disk import read_file
from dejavu._base.errors import UnreadableError
from dejavu._base.model import Session
from dejavu._sources.decoding import loads


def load_document(session: Session) -> object:
    """Raises for a file that is cut short, so that the index keeps what it had while the agent is writing."""
    data = read_file(session.locator)
    session.size = len(data)
    try:
        return loads(data)
    except (ValueError, RecursionError) as error:
        raise UnreadableError("it is not valid JSON") from error
