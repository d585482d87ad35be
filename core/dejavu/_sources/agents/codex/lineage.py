"""The other rollouts that a thread needs: a fork or rewind refers to its earlier turns and does not copy them."""

from __future__ import annotations

from dejavu._base.model import Json, Session
from dejavu._sources.agents.codex.reader import CodexReader
from dejavu._sources.agents.codex.rollouts import ids_in_name
from dejavu._sources.lines import LineFile
from dejavu._sources.sink import Sink


class _HeaderReadError(Exception):
    pass


def borrowed_rollouts(known: Session) -> list[str]:
    """The reader follows every reference on meeting the header, so it is stopped there."""
    sink = Sink(Session(known.store, known.locator))
    sink.session.id = ids_in_name(known.locator)[0]
    sink.detailed = False
    reader = CodexReader(sink, None)

    def take(record: Json, line: int) -> None:
        reader.feed(record, line)
        raise _HeaderReadError

    try:
        with LineFile(known.locator) as file:
            file.feed(reader.shape, sink, take)
    except _HeaderReadError:
        pass
    return reader.borrowed
