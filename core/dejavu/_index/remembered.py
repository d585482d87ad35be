"""The stores that the index knows. Those of an absent home cannot be found any other way."""

from __future__ import annotations

from dejavu._base.errors import UnreadableError
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._index.database import restored


def remembered_stores(index_path: str) -> list[tuple[str, str]]:
    """The source and path of each that has sessions."""
    query = "SELECT source, path FROM stores WHERE EXISTS (SELECT 1 FROM sessions WHERE store = stores.row)"
    try:
        with ReadOnlyDatabase(index_path) as connection:
            return [(source, restored(path)) for source, path in connection.execute(query)]
    except UnreadableError:
        return []
