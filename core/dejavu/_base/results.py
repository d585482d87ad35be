"""The parts of results that every layer shares.

Each `results.py` declares what its package returns, which is also what `--json` prints. They import `typing`, so
modules on the quick commands' path import them for type checking only.
"""

from typing import TypedDict


class SkippedStore(TypedDict):
    """A store, or a part of one, that could not be read."""

    source: str
    path: str
    error: str
