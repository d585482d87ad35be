"""The one way in which the index and transcripts read a session."""

from __future__ import annotations

from dejavu._sources.discovery import reader_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._sources.sink import Sink


def read_screened(sink: Sink, cursor: Any = None) -> Any:
    """As `Source.read`, without the calls that reach into an excluded folder."""
    store = sink.session.store
    if store.exclusions is None:
        return reader_of(store).read(sink, cursor)
    from dejavu._sources.screen import Screen

    return Screen(sink, store.exclusions).read(cursor)
