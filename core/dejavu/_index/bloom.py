"""Bloom filters: for each block, a few bits that rule out most phrases, so that a scan need not read it.

Every run of four folded bytes sets one bit, so a block can hold a phrase only if all the phrase's runs have their bits
set. A Bloom filter never rules out a block wrongly.

Blocks get theirs in order of id and in bulk, once a search has had to read many without. The first index is not
kept waiting for them, and a small history never loads NumPy.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from dejavu._base.environment import Environment
from dejavu._base.errors import DamagedIndexError, DejavuError, IndexUnavailableError
from dejavu._index.blocks import PLAIN_CHANNELS, Codec
from dejavu._index.database import PAGE_BYTES, IndexErrors, Transaction, connect
from dejavu._index.lock import WriterLock

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    #: The index, a channel, and the first and last id.
    _Batch = tuple[str, str, int, int]

_RUN = 4
#: Bytes of text for each byte of Bloom filter. Tool text repeats itself more, and there is ten times as much of it.
_PLAIN_SHARE = 16
_COMPRESSED_SHARE = 56
#: Reading fewer blocks takes less time than loading NumPy saves.
WORTH_FILTERING_BLOCKS = 400
#: A smaller index is read whole in about the time that checking its filters takes.
WORTH_FILTERING_BYTES = 32 << 20
#: With more needles nearly every block passes for one of them.
_MAX_NEEDLES = 4
_REORDER_BLOCKS = 64
_BLOCKS_PER_COMMIT = 500


def can_filter(needles: Sequence[bytes]) -> bool:
    return len(needles) <= _MAX_NEEDLES and all(len(needle) >= _RUN for needle in needles)


def last_filtered(connection: sqlite3.Connection, channel: str) -> int:
    """Every block up to this id has a Bloom filter."""
    return connection.execute(f"SELECT max(id) FROM {channel}_bloom_filters").fetchone()[0] or 0


def candidate_blocks(
    connection: sqlite3.Connection, channel: str, needles: Sequence[bytes], after: int, only: str = ""
) -> list[int]:
    """The ids of the blocks whose Bloom filters allow any of the needles. `only` adds a condition on their sessions."""
    by_needle = [
        [int.from_bytes(needle[at : at + _RUN], "little") for at in range(len(needle) - _RUN + 1)] for needle in needles
    ]
    blocks = f"{channel} INDEXED BY {channel}_by_session CROSS JOIN" if only else ""
    query = f"SELECT id, bits FROM {blocks} {channel}_bloom_filters {'USING (id)' if only else ''} WHERE id > ?{only}"
    passed = []
    misses = {run: 0 for runs in by_needle for run in runs}
    for count, (block_id, bits) in enumerate(connection.execute(query, (after,))):
        if count % _REORDER_BLOCKS == 0:  # The rarest run goes first, where it ends most checks at once.
            for runs in by_needle:
                runs.sort(key=misses.__getitem__, reverse=True)
        modulus = len(bits) * 8 - 1
        for runs in by_needle:
            for run in runs:
                bit = run % modulus
                if not bits[bit >> 3] >> (bit & 7) & 1:
                    misses[run] += 1
                    break
            else:
                passed.append(block_id)
                break
    return passed


def _lacks_bloom_filters(connection: sqlite3.Connection, channel: str) -> bool:
    newest = connection.execute(f"SELECT max(id) FROM {channel}").fetchone()[0] or 0
    return (
        newest - last_filtered(connection, channel) >= WORTH_FILTERING_BLOCKS
        and connection.execute("PRAGMA page_count").fetchone()[0] * PAGE_BYTES >= WORTH_FILTERING_BYTES
        and len(_unfiltered(connection, channel)) >= WORTH_FILTERING_BLOCKS
    )


def _unfiltered(connection: sqlite3.Connection, channel: str) -> list[int]:
    query = f"SELECT id FROM {channel} INDEXED BY {channel}_by_session WHERE id > ?"
    return sorted(block_id for (block_id,) in connection.execute(query, (last_filtered(connection, channel),)))


def add_bloom_filters(env: Environment, connection: sqlite3.Connection, path: str, channels: Iterable[str]) -> None:
    """Bloom filters only save time, so this gives way to any other writer and to any failure but damage."""

    def give_way() -> None:
        raise IndexUnavailableError("another dejavu is writing")

    try:
        with IndexErrors(path):
            if lacking := [channel for channel in channels if _lacks_bloom_filters(connection, channel)]:
                with WriterLock(path, give_way):
                    _add(env, connection, path, lacking)
    except DamagedIndexError:
        raise
    except (DejavuError, ImportError):
        pass


def _add(env: Environment, connection: sqlite3.Connection, path: str, channels: list[str]) -> None:
    """Workers make them, which keeps NumPy out of a process that lives on. They are written in order."""
    from dejavu._base.parallel import run_batches

    batches: list[_Batch] = []
    for channel in channels:
        ids = _unfiltered(connection, channel)
        runs = (ids[start : start + _BLOCKS_PER_COMMIT] for start in range(0, len(ids), _BLOCKS_PER_COMMIT))
        batches += [(path, channel, run[0], run[-1]) for run in runs]
    made = {}
    written = 0
    for batch, filters in run_batches(_bloom_filters_of, batches, env.workers):
        made[batch] = filters
        while written < len(batches) and batches[written] in made:
            with Transaction(connection):
                insert = f"REPLACE INTO {batches[written][1]}_bloom_filters VALUES (?, ?)"
                connection.executemany(insert, made.pop(batches[written]))
            written += 1
            env.report("Tuning the index", written, len(batches))


def _bloom_filters_of(batch: _Batch) -> list[tuple[int, bytes]]:
    path, channel, first, last = batch
    codec = Codec()
    share = _PLAIN_SHARE if channel in PLAIN_CHANNELS else _COMPRESSED_SHARE
    with IndexErrors(path):
        connection = connect(path)
        try:
            rows = connection.execute(f"SELECT id, form, text FROM {channel} WHERE id BETWEEN ? AND ?", (first, last))
            return [(block_id, _bloom_filter(codec.folded(form, text), share)) for block_id, form, text in rows]
        finally:
            connection.close()


def _bloom_filter(folded: bytes, share: int) -> bytes:
    import numpy

    bits = numpy.zeros((len(folded) // share + 8) * 8, bool)
    modulus = numpy.uint32(len(bits) - 1)
    for start in range(min(_RUN, len(folded))):
        runs = numpy.frombuffer(folded, "<u4", (len(folded) - start) // _RUN, start)
        bits[(runs - runs // modulus * modulus).astype(numpy.intp)] = True  # NumPy divides faster than it does `%`.
    return numpy.packbits(bits, bitorder="little").tobytes()
