"""The parts of results that every layer shares.

Each `results.py` declares what its package returns, which is also what `--json` prints. They import `typing`, so
modules on the quick commands' path import them for type checking only.
"""

from collections.abc import Mapping
from typing import TypedDict, TypeVar

Document = TypeVar("Document", bound=Mapping[str, object])


class SkippedStore(TypedDict):
    """A store, or a part of one, that could not be read."""

    source: str
    path: str
    error: str


def omit_empty(result: Document, *keys: str) -> Document:
    """Remove those of the optional keys that are empty. Adding the others afterwards would change their order."""
    assert isinstance(result, dict)
    for key in keys:
        if not result[key]:
            del result[key]
    return result
