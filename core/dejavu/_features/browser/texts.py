"""Dialogue held in memory, folded for matching. Only the newest is held; the rest is scanned in the index."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import attrgetter

from dejavu._base.model import USER
from dejavu._features.browser.catalog import Catalog, CatalogEntry, SessionText
from dejavu._features.browser.history import History
from dejavu._index.blocks import DEEDS, DIALOGUE, SEPARATOR
from dejavu._index.view import IndexView

HELD_BYTES = 64 << 20
#: A session with more dialogue than this is never held.
SESSION_BYTES = 8 << 20
#: A batch takes a few milliseconds, which is how long a newer query waits.
_BATCH_HELD = 512
_BATCH_UNHELD = 96
_BATCH_STORE_BYTES = 16 << 20


def read_text(view: IndexView, entry: CatalogEntry) -> SessionText:
    prompts = [entry.folded_title]
    replies: list[bytes] = []
    size = 0
    for block in view.blocks(DIALOGUE, entry.session):
        for message, role in zip(block.folded(), block.tags, strict=True):
            (prompts if role == USER else replies).append(message)
        if (size := size + block.size) > SESSION_BYTES:
            break
    prompts_end = sum(map(len, prompts)) + len(prompts)
    return SessionText(SEPARATOR.join(prompts + replies), prompts_end, size <= SESSION_BYTES)


def _with_deeds(view: IndexView, entry: CatalogEntry) -> SessionText:
    deeds = SEPARATOR.join([line for block in view.blocks(DEEDS, entry.session) for line in block.folded()])
    return read_text(view, entry)._replace(deeds=deeds)


def batches(entries: Iterable[CatalogEntry], uses_held: bool = True) -> Iterator[tuple[list[CatalogEntry], bool]]:
    """The entries in order, a few milliseconds' work at a time, and whether those are held."""
    for is_held, run in groupby(entries, lambda entry: uses_held and entry.text is not None):
        if is_held:
            while held := list(islice(run, _BATCH_HELD)):
                yield held, True
            continue
        batch = []
        size = 0
        for entry in run:
            batch.append(entry)
            if (size := size + entry.session.size) > _BATCH_STORE_BYTES or len(batch) == _BATCH_UNHELD:
                yield batch, False
                batch = []
                size = 0
        if batch:
            yield batch, False


def hold_newest(history: History, catalog: Catalog) -> Iterator[None]:
    """Fill the budget, a step at a time, and let go of what no longer fits."""
    room = HELD_BYTES
    subagents_last = sorted(catalog.entries, key=attrgetter("session.subagent"))
    for batch, is_held in batches([entry for entry in subagents_last if not entry.is_huge]):
        is_reading = room > 0 and not is_held
        if is_reading:
            with history.look() as view:
                for entry in batch:
                    text = _with_deeds(view, entry)
                    entry.text = text if text.is_whole else None
                    entry.is_huge = not text.is_whole
        for entry in batch:
            if entry.text and (room := room - len(entry.text.data) - len(entry.text.deeds)) < 0:
                entry.text = None
        if is_reading:
            yield
