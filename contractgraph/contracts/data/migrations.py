"""Replays DDL and migrations in order, to find the tables and columns that they leave."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from attrs import Factory, define, evolve

from contractgraph.model.addresses.data import Column
from contractgraph.model.facts.data import Change, Revision, TableChange

_DEFAULT_SCHEMAS = frozenset({"public", "dbo", "main"})


class TableName(NamedTuple):
    schema: str
    name: str

    @classmethod
    def of(cls, written: str) -> TableName:
        *_, schema, name = ["", *written.lower().split(".")]
        return cls("" if schema in _DEFAULT_SCHEMAS or "{" in schema else schema, name)

    def may_be(self, other: TableName) -> bool:
        return self.name == other.name and (self.schema == other.schema or not (self.schema and other.schema))


_VERSION = re.compile(r"(?:^|/)(?:[Vv]|Version|m)?(\d+(?:[._-]\d+)*)[^/]*(?:/[^/\d]+)?$")
_MIGRATIONS = re.compile(r"migrat|changelog|liquibase|alembic", re.IGNORECASE)
_NEEDS_COLUMN = (Change.USE_COLUMN, Change.RENAME_COLUMN, Change.ALTER_COLUMN)
_NUMBER = re.compile(r"(\d+)")


@define
class MigratedTable:
    name: TableName
    created_by: TableChange
    columns: list[Column]
    complete: bool = True
    dropped: list[Column] = Factory(list)
    missing: list[Column] = Factory(list)
    overflow: list[Column] = Factory(list)
    hides: MigratedTable | None = None
    """Its namesake in another series of migrations, which may be for another database."""

    def position(self, wanted: Column) -> int | None:
        """A migration may name a column as its model does."""
        name = (wanted.field or wanted.name).lower()
        return next((i for i, one in enumerate(self.columns) if name in (one.name.lower(), one.field.lower())), None)


class MigratedSchema:
    """The tables of one service."""

    def __init__(self, changes: Iterable[TableChange], revisions: Sequence[Revision]) -> None:
        self._by_name: dict[str, list[MigratedTable]] = defaultdict(list)
        self._by_entity: dict[str, MigratedTable] = {}
        self.foreign: list[TableChange] = []
        """Changes to tables that it never creates."""
        depths = _depths([revision for revision in revisions if not revision.replaces])
        places = {revision.site.file: revision.replaces for revision in revisions}
        order = cache(lambda file: _order(places.get(file) or file, depths))
        for change in sorted(changes, key=lambda change: order(change.site.file)):
            self._apply(change)
        self.foreign = [change for change in self.foreign if not self.find(TableName.of(change.table))]

    @property
    def tables(self) -> list[MigratedTable]:
        return [table for tables in self._by_name.values() for table in tables]

    def find(self, name: TableName) -> MigratedTable | None:
        tables = [table for table in self._by_name.get(name.name, ()) if table.name.may_be(name)]
        return min(tables, key=lambda table: table.name != name, default=None)

    def _apply(self, change: TableChange) -> None:
        name = TableName.of(change.table)
        table = self._by_entity.get(change.entity) if change.entity else self.find(name)
        if change.change is Change.CREATE or (change.change is Change.ENSURE and table is None):
            is_apart = table is not None and _series(table.created_by) not in ("", _series(change))
            self._add(
                MigratedTable(name, change, list(change.columns), hides=table if is_apart else None), change.entity
            )
        elif table is None:
            self.foreign += (
                [change] if change.columns and not change.entity and change.change is not Change.USE_COLUMN else []
            )
        elif change.change is Change.DROP:
            # Outside migrations, a DROP belongs to a script that resets the database.
            if _is_migration(change.site.file):
                self._remove(table)
                if table.hides and _series(table.hides.created_by) != _series(change):
                    self._add(table.hides, "")
        elif change.change is Change.RENAME:
            self._rename(table, change)
        elif change.change is Change.COPY_ROWS:
            self._copy_rows(table, change)
        elif change.change is Change.UNREAD:
            table.complete = False
        elif change.change is not Change.ENSURE:
            for column in change.columns:
                _change_column(table, change, column)

    def _copy_rows(self, source: MigratedTable, change: TableChange) -> None:
        """Too many values fail in every database. PostgreSQL makes up for too few with defaults."""
        target = self.find(TableName.of(change.new_name))
        if target and target.complete and 0 < len(target.columns) < len(source.columns):
            target.overflow += [evolve(one, site=change.site) for one in source.columns if target.position(one) is None]

    def _rename(self, table: MigratedTable, change: TableChange) -> None:
        """A model that is renamed takes its table with it only if the table is named after it."""
        new = TableName.of(change.new_name)
        is_model = bool(change.entity) and change.table != change.entity
        if not is_model or table.name.name == change.entity:
            self._remove(table)
            table.name, table.created_by = TableName(new.schema or table.name.schema, new.name), change
            self._add(table, "")
        if is_model:
            self._by_entity[change.table] = self._by_entity.pop(change.entity)

    def _add(self, table: MigratedTable, entity: str) -> None:
        same_name = self._by_name[table.name.name]
        same_name[:] = [*(other for other in same_name if other.name != table.name), table]
        if entity:
            self._by_entity[entity] = table

    def _remove(self, table: MigratedTable) -> None:
        self._by_name[table.name.name] = [other for other in self._by_name[table.name.name] if other is not table]


def overlaid(column: Column, change: Column) -> Column:
    """A column, with what a later statement says of it."""
    return evolve(
        column,
        site=change.site,
        type=change.type or column.type,
        nullable=column.nullable if change.nullable is None else change.nullable,
        has_default=column.has_default if change.has_default is None else change.has_default,
    )


def _change_column(table: MigratedTable, change: TableChange, column: Column) -> None:
    position = table.position(column)
    if position is None:
        table.columns += [column] if change.change is Change.ADD_COLUMN else []
        table.missing += [column] if change.change in _NEEDS_COLUMN and not change.entity else []
        return
    if change.change is Change.USE_COLUMN:
        return
    old = table.columns[position]
    if change.change is Change.DROP_COLUMN:
        table.dropped.append(evolve(table.columns.pop(position), site=column.site))
    elif change.change is Change.RENAME_COLUMN and change.entity and old.field:
        # The field's name is in the column's only where that is derived from it, as `owner_id` is from `owner`.
        name = change.new_name + "_id" if old.name == f"{old.field}_id" else old.name
        table.columns[position] = evolve(_renamed(overlaid(old, column), name), field=change.new_name)
    elif change.change is Change.RENAME_COLUMN:
        table.columns[position] = _renamed(overlaid(old, column), change.new_name)
    elif change.entity:
        table.columns[position] = evolve(_renamed(overlaid(old, column), column.name), field=column.field)
    else:
        table.columns[position] = overlaid(old, column)


def _renamed(column: Column, name: str) -> Column:
    return (
        column if name == column.name else evolve(column, name=name, former_names=(*column.former_names, column.name))
    )


def _series(change: TableChange) -> str:
    found = _MIGRATIONS.search(change.site.file)
    return change.site.file[: found.end()] if found else ""


def _is_migration(path: str) -> bool:
    return bool(_VERSION.search(path) or _MIGRATIONS.search(path))


def _order(path: str, depths: dict[str, int]) -> tuple[object, ...]:
    """Files with no version come first: they hold the schema that migrations start from."""
    version = _VERSION.search(path)
    numbers = [int(number[:40]) for number in _NUMBER.findall(version[1])] if version else []
    natural = [part.zfill(20) if part.isdigit() else part for part in _NUMBER.split(path)]
    folder = path[: version.start()] if version and path not in depths else ""
    return _is_migration(path), depths.get(path, 0), _NUMBER.sub(lambda n: n[0].zfill(20), folder), numbers, natural


def _depths(revisions: Sequence[Revision]) -> dict[str, int]:
    """For each file, the length of the longest chain of revisions that leads to it."""
    by_name = {revision.name: revision for revision in revisions}
    followers: dict[str, list[Revision]] = defaultdict(list)
    waiting = {}
    for revision in by_name.values():
        earlier = by_name.keys() & revision.follows
        waiting[revision.name] = len(earlier)
        for name in earlier:
            followers[name].append(revision)
    depths = dict.fromkeys(by_name, 1)
    ready = [name for name, count in waiting.items() if not count]
    for name in ready:
        for follower in followers[name]:
            depths[follower.name] = max(depths[follower.name], depths[name] + 1)
            waiting[follower.name] -= 1
            ready += [] if waiting[follower.name] else [follower.name]
    return {revision.site.file: depths[revision.name] for revision in revisions}
