"""Counting one session's messages and tokens. The results are plain values, so that they can be cached."""

from __future__ import annotations

from array import array
from collections.abc import Iterable

from dejavu._base.errors import DejavuError
from dejavu._base.model import USER, Session
from dejavu._base.text.matching import text_key
from dejavu._sessions.spending import request_size
from dejavu._sessions.transcript import read_into
from dejavu._sources.sink import Sink

#: A hash of its text, its hour (`2026-03-04T09`), and whether it is a prompt.
Message = tuple[int, str, bool]
#: A hash of the reply's id, how many messages precede its report, its hour, its model, and its four counts.
Usage = tuple[int, int, str, str, tuple[int, ...]]
Tally = tuple[list[Message], list[Usage]]
#: By hour, model and size of request: prompts, replies, then fresh input, output, cache reads and cache writes.
Sums = dict[tuple[str, str, int], list[int]]
#: The hashes of the replies' ids as 64-bit numbers, and the sums: all that is needed of a session with no copies.
Summary = tuple[bytes, Sums]

COLUMNS = 6
#: Some models charge more from a size of request on. Those sizes are multiples of the step.
_LEAST_DEARER_SIZE = 128_000
_SIZE_STEP = 8000


class _Counter(Sink):
    wants_output = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.messages: list[Message] = []
        self.reports: dict[str, Usage] = {}
        self._last_message: object = None

    def say(
        self, role: str, text: str, block: int | None = None, injected: bool = False, note: str = "", shown: str = ""
    ) -> None:
        if text.strip() and not (injected or self.hidden) and self._last_message != (self.position, role):
            self._last_message = (self.position, role)
            self.note_message(role, text, injected=False)
            self.messages.append((text_key(role + text), self.timestamp[:13], role == USER))

    def usage(self, reply: str, model: str, fresh: int, output: int, cache_read: int, cache_write: int) -> None:
        key = text_key(self.session.source + reply)
        counts = (fresh, output, cache_read, cache_write)
        self.reports[reply] = (key, len(self.messages), self.timestamp[:13], model, counts)


def tally_sessions(sessions: Iterable[Session]) -> list[Tally | str]:
    """For each its tally, or why it cannot be read."""
    results: list[Tally | str] = []
    for session in sessions:
        counter = _Counter(Session(session.store, session.locator))
        try:
            read_into(counter)
            results.append((counter.messages, list(counter.reports.values())))
        except DejavuError as error:
            results.append(str(error))
    return results


def summarise(messages: Iterable[Message], reports: list[Usage]) -> Summary:
    sums: Sums = {}
    for _, hour, is_prompt in messages:
        sums.setdefault((hour, "", 0), [0] * COLUMNS)[not is_prompt] += 1
    for _, _, hour, model, counts in reports:
        size = request_size(counts)
        step = size - size % _SIZE_STEP if size >= _LEAST_DEARER_SIZE else 0
        row = sums.setdefault((hour, model, step), [0] * COLUMNS)
        for at, count in enumerate(counts, 2):
            row[at] += count
    return array("Q", [report[0] for report in reports]).tobytes(), sums
