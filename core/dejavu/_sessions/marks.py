"""The user's own labels on sessions: a pin, tags and a name."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from dejavu._base.userdata import UserData

FILE_NAME = "marks.sqlite"
MAX_NAME_CHARS = 200
MAX_TAG_CHARS = 50
_MIGRATIONS = (
    (
        "CREATE TABLE marks (session TEXT PRIMARY KEY, pinned INTEGER NOT NULL, name TEXT NOT NULL)",
        """CREATE TABLE tags (
            session TEXT NOT NULL REFERENCES marks ON DELETE CASCADE, tag TEXT NOT NULL, PRIMARY KEY (session, tag)
        )""",
    ),
)
#: Two writes this close together can leave a file with the same stamp.
_SETTLED_SECONDS = 2


class Marks:
    __slots__ = ("pinned", "tags", "name")

    def __init__(self, pinned: bool = False, tags: tuple[str, ...] = (), name: str = "") -> None:
        self.pinned = pinned
        self.tags = tags
        self.name = name

    def __bool__(self) -> bool:
        return bool(self.pinned or self.tags or self.name)


NO_MARKS = Marks()
_loaded: dict[tuple[object, ...], dict[str, Marks]] = {}


def key_of(session: Session) -> str:
    """The address, which outlives a move of the file and a rebuild of the index."""
    return session.name


def load_marks(env: Environment) -> dict[str, Marks]:
    """Every marked session's marks, by `key_of`. Do not change the result. A broken store costs only a warning."""
    path = os.path.join(env.data_folder, FILE_NAME)
    try:
        info = os.stat(path)
    except OSError:
        return {}
    stamp = (path, info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)
    if (known := _loaded.get(stamp)) is not None:
        return known
    is_settled = time.time() - info.st_mtime > _SETTLED_SECONDS
    try:
        marks = read_marks(env)
    except DejavuError as error:
        env.warn(f"pins, tags and names are not shown: {error}")
        return {}
    if is_settled:
        _loaded.clear()
        _loaded[stamp] = marks
    return marks


def marks_of(env: Environment, session: Session) -> Marks:
    return load_marks(env).get(key_of(session), NO_MARKS)


def read_marks(env: Environment) -> dict[str, Marks]:
    """Like `load_marks`, but raises if the store cannot be read."""
    with _store().read(env) as connection:
        return _read(connection)


def change_marks(
    env: Environment,
    key: str,
    *,
    pinned: bool | None = None,
    add_tags: Iterable[str] = (),
    remove_tags: Iterable[str] = (),
    name: str | None = None,
    clear: bool = False,
) -> Marks:
    """Change what is given, after `clear` has removed everything, and return the result. An empty name is none."""
    from dejavu._index.database import stored

    added = set(map(checked_tag, add_tags))
    removed = set(map(checked_tag, remove_tags))
    name = name and _checked_name(name)
    with _store().write(env) as connection:
        old = NO_MARKS if clear else _read(connection).get(key, NO_MARKS)
        tags = tuple(sorted((set(old.tags) - removed) | added))
        new = Marks(old.pinned if pinned is None else pinned, tags, old.name if name is None else name)
        connection.execute("DELETE FROM marks WHERE session = ?", (stored(key),))
        if new:
            connection.execute("INSERT INTO marks VALUES (?, ?, ?)", (stored(key), new.pinned, new.name))
            connection.executemany("INSERT INTO tags VALUES (?, ?)", [(stored(key), tag) for tag in tags])
    return new


def _store() -> UserData:
    from dejavu._base.userdata import UserData

    return UserData(FILE_NAME, b"DJVM", _MIGRATIONS)


def _read(connection: sqlite3.Connection) -> dict[str, Marks]:
    from dejavu._index.database import restored

    marks = {key: Marks(bool(pinned), (), name) for key, pinned, name in connection.execute("SELECT * FROM marks")}
    for key, tag in connection.execute("SELECT session, tag FROM tags JOIN marks USING (session) ORDER BY tag"):
        marks[key].tags += (tag,)
    return {restored(key): value for key, value in marks.items()}


def _checked_name(name: str) -> str:
    from dejavu._base.text.inert import one_line

    name = one_line(name)
    if len(name) > MAX_NAME_CHARS:
        raise DejavuError(f"a name can have {MAX_NAME_CHARS} characters at most")
    return name


def checked_tag(tag: str) -> str:
    """Tags are single lowercase words, so that one can be typed in a query."""
    word = tag.strip().removeprefix("#").lower()
    if not 0 < len(word) <= MAX_TAG_CHARS or not word.isprintable() or any(char in word for char in ' ,"'):
        raise DejavuError(f"{tag!r} cannot be a tag: use one word of up to {MAX_TAG_CHARS} characters, without commas")
    return word
