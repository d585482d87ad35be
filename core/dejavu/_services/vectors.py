"""Vectors as they are stored: little-endian 32-bit floats, scaled to length 1."""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Sequence

_FLOAT_BYTES = 4


def packed(values: Sequence[float]) -> bytes:
    length = math.hypot(*values) or 1
    return struct.pack(f"<{len(values)}f", *(value / length for value in values))


def closest(query: bytes, stored: Sequence[bytes]) -> list[float]:
    """For each stored run of vectors, the highest cosine of one of them with the query."""
    layout = struct.Struct(f"<{len(query) // _FLOAT_BYTES}f")
    wanted = layout.unpack(query)
    dot = getattr(math, "sumprod", lambda left, right: sum(map(operator.mul, left, right)))  # New in Python 3.12.
    return [
        max(dot(wanted, vector) for vector in layout.iter_unpack(run)) if run and not len(run) % len(query) else -1
        for run in stored
    ]
