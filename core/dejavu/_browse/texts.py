"""Dialogue held in memory, folded for matching. Only the newest is held; the rest is scanned in the index."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from dejavu._index.blocks import DIALOGUE, SEPARATOR
from dejavu._session import USER
from dejavu._text.matching import fold

if TYPE_CHECKING:
    from dejavu._browse.catalog import Catalog, Entry
    from dejavu._browse.history import History
    from dejavu._index.view import IndexView

HELD_BYTES = 96 << 20
#: A session with more dialogue than this is never held, and is ranked by its start.
SESSION_BYTES = 8 << 20
#: A batch takes a few milliseconds, which is how long a newer query waits.
_BATCH_HELD, _BATCH_UNHELD, _BATCH_STORE_BYTES = 512, 96, 16 << 20


class Text(NamedTuple):
    """A session's title, then its prompts, then its replies. So where a word first occurs says what it is worth."""

    data: bytes
    title_end: int
    prompts_end: int
    is_whole: bool


def read_text(view: IndexView, entry: Entry) -> Text:
    title = fold(entry.title)
    prompts = [title]
    replies: list[bytes] = []
    size = 0
    for block in view.blocks(DIALOGUE, entry.session):
        for message, role in zip(block.folded(), block.tags, strict=True):
            (prompts if role == USER else replies).append(message)
        if (size := size + block.size) > SESSION_BYTES:
            break
    prompts_end = sum(map(len, prompts)) + len(prompts)
    return Text(SEPARATOR.join(prompts + replies), len(title), prompts_end, size <= SESSION_BYTES)


def batches(entries: Sequence[Entry], uses_held: bool = True) -> Iterator[list[Entry]]:
    """The entries in order, a few milliseconds' work at a time."""
    for start in range(0, len(entries), _BATCH_HELD):
        batch: list[Entry] = []
        unheld = size = 0
        for entry in entries[start : start + _BATCH_HELD]:
            batch.append(entry)
            if not (uses_held and entry.text):
                unheld, size = unheld + 1, size + entry.session.size
                if unheld == _BATCH_UNHELD or size > _BATCH_STORE_BYTES:
                    yield batch
                    batch, unheld, size = [], 0, 0
        if batch:
            yield batch


def hold_newest(history: History, catalog: Catalog) -> Iterator[None]:
    """Fill the budget, a step at a time, and let go of what no longer fits."""
    room = HELD_BYTES
    for batch in batches([entry for entry in catalog.entries if not entry.session.subagent]):
        if room > 0 and (missing := [entry for entry in batch if not entry.text]):
            with history.look() as view:
                texts = [read_text(view, entry) for entry in missing]
            for entry, text in zip(missing, texts, strict=True):
                entry.text = text if text.is_whole else None
        for entry in batch:
            if entry.text and (room := room - len(entry.text.data)) < 0:
                entry.text = None
        if room > 0:
            yield
