"""Scrubbing the rows of a database."""

from __future__ import annotations

import sqlite3
from typing import Any, NamedTuple

from dejavu._base.errors import UnreadableError
from dejavu._base.model import Json
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.sqlite import columns
from dejavu._features.scrub import databases
from dejavu._features.scrub.editing import Editor, parse, serialise
from dejavu._features.scrub.edits import PlannedEdit, ScrubJob, changed_since
from dejavu._features.scrub.sweep import quoted, table_content
from dejavu._sources.content import fields_of, text_of
from dejavu._sources.scrubbing import Dropper, Holder, Scrubber, Table

IN_OTHER_TABLES = "the text is in a table or column that dejavu does not edit"


class _Row(NamedTuple):
    table: Table
    key: Json
    #: What a `Dropper` knows it by.
    place: Json
    #: The columns that may be edited, and the digest of what they held when the edit was planned.
    names: list[str]
    digest: str


class RowEdit(PlannedEdit):
    def __init__(self, job: ScrubJob, scrubber: Scrubber, holder: Holder) -> None:
        super().__init__(job, scrubber, holder)
        self._rows: list[_Row] = []
        #: Of a cache, the owners whose rows are deleted.
        self.evicted: set[str] = set()
        #: No row changes, but free pages or the log hold the text.
        self.only_tidies = False

    @property
    def changes_anything(self) -> bool:
        return self.records > 0 or self.only_tidies

    @property
    def edits_rows(self) -> bool:
        return bool(self._rows)

    @property
    def owner_columns(self) -> dict[str, str]:
        return {table.name: table.owner for table in self.holder.tables}

    def plan(self, outdated: set[str]) -> None:
        """`outdated` are the owners whose transcripts change. Raises `UnreadableError`."""
        editor, dropper = self.tools()
        with ReadOnlyDatabase(self.path) as database:
            tables = [table for table in self.holder.tables if table.owner in columns(database, table.name)]
            for table in tables:
                self._plan_table(database, table, editor, dropper)
            if self.holder.is_cache:
                self._plan_eviction(database, tables, outdated)
            else:
                self.pattern_lines = editor.pattern_lines
            if not self.left and self._is_elsewhere(database, {table.name for table in tables}):
                self.left = IN_OTHER_TABLES

    def _plan_table(self, database: sqlite3.Connection, table: Table, editor: Editor, dropper: Dropper | None) -> None:
        present = columns(database, table.name)
        keys = databases.key_columns(database, table.name)
        names = [name for name in (*table.texts, *table.documents) if name in present]
        if not names:
            return
        context = [name for name in table.context if name in present]
        known = [*keys, *context]
        query = f"SELECT {', '.join(map(quoted, [table.owner, *known]))}, {databases.selected(names)}"
        for owner, *values in database.execute(f"{query} FROM {quoted(table.name)}"):
            cells = values[len(known) :]
            is_own = self.job.admits(owner)
            new = dict(zip(names, cells, strict=True))
            if is_own and any(cell and editor.may_change(cell) for cell in cells):
                facts = dict(zip(known, values, strict=False))
                place = {"table": table.name, **{name: facts[name] for name in context}}
                row = _Row(table, {name: facts[name] for name in keys}, place, names, databases.digest_of(cells))
                edited, changes = _edited(row, cells, editor, dropper)
                new |= edited
                if edited and self.holder.is_cache and self.scrubber.can_rebuild(owner):
                    self.evicted.add(owner)
                elif edited:
                    self._rows.append(row)
                    self.owners.add(text_of(owner))
                    self.note(f"table {table.name}", changes)
            if (
                not self.left
                and owner not in self.evicted
                and self.job.finder.holds(b"\n".join(filter(None, new.values())))
            ):
                self.left = self.job.why_left(is_foreign=not is_own)

    def _plan_eviction(self, database: sqlite3.Connection, tables: list[Table], outdated: set[str]) -> None:
        for owner in sorted(filter(self.scrubber.can_rebuild, self.evicted | outdated)):
            counts = (f"SELECT count(*) FROM {quoted(table.name)} WHERE {quoted(table.owner)} = ?" for table in tables)
            if rows := sum(database.execute(query, (owner,)).fetchone()[0] for query in counts):
                self.evicted.add(owner)
                self.records += rows

    def _is_elsewhere(self, database: sqlite3.Connection, edited: set[str]) -> bool:
        listed = database.execute("SELECT name, sql LIKE 'CREATE VIRTUAL%' FROM sqlite_master WHERE type = 'table'")
        kinds = dict(listed.fetchall())
        indexes = tuple(f"{name}_" for name, is_virtual in kinds.items() if is_virtual)
        passed = {*edited, *self.scrubber.private_tables}
        others = (name for name in kinds if name not in passed and not f"{name}_".startswith(indexes))
        return any(self.job.finder.is_in_stream(table_content(database, name)) for name in others)

    def write(self, database: sqlite3.Connection) -> list[Json]:
        """Change the rows within the caller's transaction. Returns what a restore must know of each."""
        editor, dropper = self.tools()
        written = []
        for row in self._rows:
            cells = databases.read_cells(database, row.table.name, row.key, row.names)
            if databases.digest_of(cells) != row.digest:
                raise changed_since(self.path)
            edited = _edited(row, cells, editor, dropper)[0]
            after = _store(database, row, edited)
            written.append({"table": row.table.name, "key": row.key, "columns": list(edited), "sha256": after})
        databases.evict(database, self.owner_columns, self.evicted)
        databases.reindex(database, (row.table.name for row in self._rows))
        return written


def _edited(
    row: _Row, cells: list[Any], editor: Editor, dropper: Dropper | None
) -> tuple[dict[str, bytes], list[tuple[str, str]]]:
    """The new value of each column that changes, and the strings that do."""
    edited = {}
    changes = []
    for name, cell in zip(row.names, cells, strict=True):
        if not cell:
            continue
        holder = {name: cell.decode("utf-8", "replace")}
        is_document = name in row.table.documents
        try:
            holder[name] = parse(cell) if is_document else holder[name]
        except (ValueError, RecursionError):
            continue  # Replacing a line of it could hide from the agent that it is damaged.
        try:
            is_changed = editor.edit(holder, name, dropper.slots(fields_of(holder[name]), row.place) if dropper else ())
        except RecursionError:
            raise UnreadableError(f"a row of {row.table.name} is nested too deeply to edit") from None
        if is_changed:
            edited[name] = serialise(holder[name]) if is_document else holder[name].encode()
            changes += editor.changes
    return edited, changes


def _store(database: sqlite3.Connection, row: _Row, cells: dict[str, bytes]) -> str:
    """Returns the digest of what was stored. Where a text must be unique, as prompts are in omp, it gets a number."""
    try:
        databases.write_cells(database, row.table.name, row.key, cells)
    except sqlite3.IntegrityError:
        number = "-".join(map(str, row.key.values())).encode()
        cells = {name: cell + b"-" + number if name in row.table.texts else cell for name, cell in cells.items()}
        databases.write_cells(database, row.table.name, row.key, cells)
    return databases.digest_of(cells.values())
