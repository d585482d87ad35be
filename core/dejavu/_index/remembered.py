"""What the index knows, for a caller that does not ask it a question."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import UnreadableError
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._index.database import restored
from dejavu._index.rows import all_credentials


def remembered_stores(index_path: str) -> list[tuple[str, str]]:
    """The source and path of each that has sessions. Those of an absent home cannot be found any other way."""
    query = "SELECT source, path FROM stores WHERE EXISTS (SELECT 1 FROM sessions WHERE store = stores.row)"
    try:
        with ReadOnlyDatabase(index_path) as connection:
            return [(source, restored(path)) for source, path in connection.execute(query)]
    except UnreadableError:
        return []


def learn_credentials(env: Environment) -> None:
    """Tell the redactor what the sessions have given away, unless a view of the index has."""
    if env.redactor.generation is None:
        try:
            with ReadOnlyDatabase(env.index_path) as connection:
                env.redactor.learn(all_credentials(connection), ())
        except UnreadableError:
            pass
