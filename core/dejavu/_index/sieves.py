"""Sieves: for each block, a few bits that rule out most phrases, so that a scan need not read it.

Every second run of four folded bytes sets one bit. A phrase starts at an even or an odd offset, so a block can hold it
only if all its even runs, or all its odd ones, have their bits set. A sieve never rules out a block wrongly.

Blocks get theirs in order of id and in bulk, once a search has had to read many without. The first index is not
kept waiting for them, and a small history never loads NumPy.
"""

from __future__ import annotations

from dejavu._errors import DamagedIndexError, IndexUnavailableError
from dejavu._index.blocks import PLAIN_CHANNELS, Codec
from dejavu._index.database import IndexErrors, Transaction
from dejavu._index.lock import WriterLock

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable, Sequence

    from dejavu._environment import Environment

_RUN, _STEP = 4, 2
#: Bytes of text for each byte of sieve. Tool text repeats itself more, and there is ten times as much of it.
_PLAIN_SHARE, _COMPRESSED_SHARE = 16, 56
#: Reading fewer blocks takes less time than loading NumPy saves.
WORTH_SIEVING_BLOCKS = 400
#: With more needles nearly every block passes for one of them.
_MAX_NEEDLES = 4
_BLOCKS_PER_COMMIT = 500


def can_sift(needles: Sequence[bytes]) -> bool:
    return len(needles) <= _MAX_NEEDLES and all(len(needle) >= _RUN + _STEP for needle in needles)


def last_sieved(connection: sqlite3.Connection, channel: str) -> int:
    """Every block up to this id has a sieve."""
    return connection.execute(f"SELECT max(id) FROM {channel}_sieves").fetchone()[0] or 0


def sift(connection: sqlite3.Connection, channel: str, needles: Sequence[bytes], after: int) -> list[int]:
    """The ids of the blocks whose sieves allow any of the needles."""
    alignments = [
        [int.from_bytes(needle[at : at + _RUN], "little") for at in range(start, len(needle) - _RUN + 1, _STEP)]
        for needle in needles
        for start in range(_STEP)
    ]
    passed = []
    for block_id, bits in connection.execute(f"SELECT id, bits FROM {channel}_sieves WHERE id > ?", (after,)):
        modulus = len(bits) * 8 - 1
        for runs in alignments:
            for run in runs:
                bit = run % modulus
                if not bits[bit >> 3] >> (bit & 7) & 1:
                    break
            else:
                passed.append(block_id)
                break
    return passed


def lacks_sieves(connection: sqlite3.Connection, channel: str) -> bool:
    query = f"SELECT count(*) FROM {channel} INDEXED BY {channel}_by_session WHERE id > ?"
    return bool(connection.execute(query, (last_sieved(connection, channel),)).fetchone()[0] >= WORTH_SIEVING_BLOCKS)


def add_sieves(env: Environment, connection: sqlite3.Connection, path: str, channels: Iterable[str]) -> None:
    """Sieves only save time, so this gives way to any other writer and to any failure but damage."""

    def give_way() -> None:
        raise IndexUnavailableError("another dejavu is writing")

    try:
        with IndexErrors(path), WriterLock(path, give_way):
            for channel in channels:
                if lacks_sieves(connection, channel):
                    _sieve_channel(env, connection, channel)
    except DamagedIndexError:
        raise
    except (IndexUnavailableError, ImportError):
        pass


def _sieve_channel(env: Environment, connection: sqlite3.Connection, channel: str) -> None:
    codec, share = Codec(), _PLAIN_SHARE if channel in PLAIN_CHANNELS else _COMPRESSED_SHARE
    query = f"SELECT id, form, text FROM {channel} WHERE id > ? ORDER BY id LIMIT {_BLOCKS_PER_COMMIT}"
    first, last = last_sieved(connection, channel), connection.execute(f"SELECT max(id) FROM {channel}").fetchone()[0]
    done = first
    while done < last:
        env.report("Tuning the index", done - first, last - first)
        with Transaction(connection):
            rows = connection.execute(query, (last_sieved(connection, channel),))
            sieves = [(block_id, _sieve(codec.folded(form, text), share)) for block_id, form, text in rows]
            connection.executemany(f"INSERT INTO {channel}_sieves VALUES (?, ?)", sieves)
        done = sieves[-1][0] if sieves else last
    env.report("Tuning the index", last - first, last - first)


def _sieve(folded: bytes, share: int) -> bytes:
    import numpy

    bits = numpy.zeros((len(folded) // share + 8) * 8, bool)
    modulus = numpy.uint32(len(bits) - 1)
    for start in range(0, min(_RUN, len(folded)), _STEP):
        runs = numpy.frombuffer(folded, "<u4", (len(folded) - start) // _RUN, start)
        bits[(runs - runs // modulus * modulus).astype(numpy.intp)] = True  # NumPy divides faster than it does `%`.
    return numpy.packbits(bits, bitorder="little").tobytes()
