"""Vectors as they are stored: little-endian 32-bit floats, scaled to length 1."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from itertools import accumulate

_FLOAT_BYTES = 4


def packed(values: Sequence[float]) -> bytes:
    length = math.hypot(*values) or 1
    return struct.pack(f"<{len(values)}f", *(value / length for value in values))


def quantized(vector: bytes) -> bytes:
    """One signed byte for each dimension. The direction is kept, and the length is not."""
    import numpy

    values = numpy.frombuffer(vector, "<f4")
    return bytes(numpy.rint(values * (127 / (abs(values).max() or 1))).astype(numpy.int8))


def closest(query: bytes, stored: Sequence[bytes]) -> list[float]:
    """For each stored run of vectors, the highest cosine of one of them with the query."""
    import numpy

    if not stored:
        return []
    # A damaged run matches nothing.
    runs = [run if run and not len(run) % len(query) else bytes(len(query)) for run in stored]
    rows = numpy.frombuffer(b"".join(runs), "<f4").reshape(-1, len(query) // _FLOAT_BYTES)
    starts = list(accumulate((len(run) // len(query) for run in runs[:-1]), initial=0))
    return list(numpy.maximum.reduceat(rows @ numpy.frombuffer(query, "<f4"), starts).tolist())
