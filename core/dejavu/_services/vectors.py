"""Vectors as they are stored: little-endian 32-bit floats, scaled to length 1."""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import accumulate

_FLOAT_BYTES = 4
#: With less, importing numpy takes longer than it saves.
_NUMPY_FROM_BYTES = 4 << 20


def packed(values: Sequence[float]) -> bytes:
    length = math.hypot(*values) or 1
    return struct.pack(f"<{len(values)}f", *(value / length for value in values))


def closest(query: bytes, stored: Sequence[bytes]) -> list[float]:
    """For each stored run of vectors, the highest cosine of one of them with the query."""
    runs = [
        run if run and not len(run) % len(query) else bytes(len(query)) for run in stored
    ]  # Damage matches nothing.
    if sum(map(len, runs)) > _NUMPY_FROM_BYTES and find_spec("numpy"):
        import numpy

        rows = numpy.frombuffer(b"".join(runs), "<f4").reshape(-1, len(query) // _FLOAT_BYTES)
        starts = list(accumulate((len(run) // len(query) for run in runs[:-1]), initial=0))
        return list(numpy.maximum.reduceat(rows @ numpy.frombuffer(query, "<f4"), starts).tolist())
    layout = struct.Struct(f"<{len(query) // _FLOAT_BYTES}f")
    wanted = layout.unpack(query)
    dot = getattr(math, "sumprod", lambda left, right: sum(map(operator.mul, left, right)))  # New in Python 3.12.
    return [max(dot(wanted, vector) for vector in layout.iter_unpack(run)) for run in runs]


def quantized(vector: bytes) -> bytes:
    """One signed byte for each dimension. The direction is kept, and the length is not."""
    values = struct.unpack(f"<{len(vector) // _FLOAT_BYTES}f", vector)
    scale = 127 / (max(map(abs, values)) or 1)
    return struct.pack(f"{len(values)}b", *(round(value * scale) for value in values))
