"""Builds table contracts. DDL, migrations and models provide a table, and queries consume it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TypeVar

from attrs import evolve

from contractgraph.catalog.technologies import Category, technology_named
from contractgraph.contracts.building import contract_of
from contractgraph.contracts.data.match import owns
from contractgraph.contracts.data.migrations import MigratedSchema, TableName, overlaid
from contractgraph.model.addresses.data import (
    ALL_COLUMNS,
    SQLITE,
    Column,
    DataAddress,
    Database,
    QueryAddress,
    Sharing,
    TableAddress,
)
from contractgraph.model.contracts import Contract
from contractgraph.model.facts.base import Fact
from contractgraph.model.facts.data import (
    Change,
    CreatesModels,
    DatabaseFile,
    Revision,
    TableChange,
    TableModel,
    TableUse,
)
from contractgraph.model.sites import Site
from contractgraph.model.text import Text
from contractgraph.model.vocabulary import ContractType, Origin, Role, ServiceKind
from contractgraph.services import ServiceDirectory
from contractgraph.support.words import squash

_OTHER_SQL_STORES = frozenset({"cassandra", "clickhouse", "spanner"})
_GENERATION_KEYS = ("ddlauto", "hbm2ddlauto", "databasegeneration", "generateddl", "typeormsynchronize")
_GENERATING = frozenset({"create", "create-drop", "drop-and-create", "update", "true"})


class Owners:
    def __init__(self, directory: ServiceDirectory, files: Iterable[DatabaseFile] = ()) -> None:
        self._directory = directory
        self._files: dict[str, list[DatabaseFile]] = defaultdict(list)
        for file in files:
            for owner in directory.owners(file):
                self._files[owner].append(file)
        self._services = {service.id: service for service in directory.services}
        self._servers = [s for s in directory.services if s.kind is ServiceKind.RESOURCE and _has_tables(s.technology)]
        self.databases = cache(self._databases)
        self._is_workspace = cache(self._only_holds_others)

    def of(self, fact: Fact) -> Sequence[str]:
        """A library's tables are its user's, if only one of its users has a database."""
        owners = self._directory.owners(fact)
        return [users[0] if len(users := self.users(owner)) == 1 else owner for owner in owners]

    def of_script(self, fact: Fact) -> Sequence[str]:
        """DDL that lies in no service is the server's that mounts it, or else the only server's."""
        mounting = self._directory.mounting(fact.site.file)
        servers = [server.id for server in self._servers]
        own = [owner for owner in self.of(fact) if not self._is_workspace(owner)]
        return own or [one for one in mounting if one in servers] or servers[: len(servers) == 1]

    def databases_of(self, fact: Fact, service: str) -> tuple[Database, ...]:
        """SQL is for an SQLite file if its own source file opens one, or if the service has no other database."""
        servers, files = self.databases(service), self._files.get(service, [])
        written_in = (fact.site, *fact.via)[-1].file
        opened = [file for file in files if not servers or (file.site, *file.via)[-1].file == written_in]
        if not opened:
            return servers
        return (Database(SQLITE, service if all(file.is_private for file in opened) else ""),)

    def users(self, owner: str) -> tuple[str, ...]:
        users = self._directory.includers(owner)
        return tuple([user for user in users if self.databases(user)] or users)

    def is_library(self, owner: str) -> bool:
        return self._services[owner].kind is ServiceKind.LIBRARY

    def creates_models(self, service: str) -> bool:
        """Whether a setting has its ORM create tables."""
        settings = (one for one in self._directory.settings(service) if one.value and "test" not in one.profile)
        return any(
            squash(one.key).endswith(_GENERATION_KEYS) and one.value and one.value.render().lower() in _GENERATING
            for one in settings
        )

    def _only_holds_others(self, owner: str) -> bool:
        """The root of a workspace has no database: the scripts that lie in it are for the services below."""
        folder = self._services[owner].path
        prefix = "" if folder == "." else f"{folder}/"
        below = (
            one for one in self._services.values() if one.path and one.path != folder and one.path.startswith(prefix)
        )
        return not self.databases(owner) and any(self.databases(one.id) for one in below)

    def _databases(self, owner: str) -> tuple[Database, ...]:
        service = self._services[owner]
        if service.kind is ServiceKind.RESOURCE:
            return (Database(service.technology or "", owner),)
        if service.kind is ServiceKind.LIBRARY:
            return tuple(sorted({database for user in self.users(owner) for database in self.databases(user)}))
        connections = (one for one in self._directory.connections(owner) if _has_tables(one.technology))
        found = {
            Database(one.technology, one.resource if one.located else "", one.database.lower()) for one in connections
        }
        return tuple(sorted(found))


def _has_tables(name: str | None) -> bool:
    technology = technology_named(name or "")
    return technology is not None and (technology.category is Category.RELATIONAL or name in _OTHER_SQL_STORES)


F = TypeVar("F", bound=Fact)


def compose(facts: Sequence[Fact], directory: ServiceDirectory) -> Iterator[Contract]:
    owners = Owners(directory, (fact for fact in facts if isinstance(fact, DatabaseFile)))
    revisions = _by_owner(facts, Revision, owners)
    changes = _by_owner(facts, TableChange, owners)
    models, uses = _by_owner(facts, TableModel, owners), _by_owner(facts, TableUse, owners)
    loose = [fact for fact in facts if isinstance(fact, TableChange) and not owners.of_script(fact)]
    for service in _needing(loose, models, uses):
        changes[service] += loose
    schemas = {service: MigratedSchema(own, revisions[service]) for service, own in changes.items()}
    generating = _by_owner(facts, CreatesModels, owners)
    tables = [table for service, schema in schemas.items() for table in _created(service, schema, owners)]
    for service, parts in models.items():
        created = service in generating or owners.creates_models(service)
        tables += (_modelled(model, service, created, owners) for model in merged(parts))
    yield from tables
    yield from _borrowed(tables, owners)
    queries: list[Contract] = []
    for service, own in uses.items():
        for use in _joined(own):
            queries += (_use(use, name, service, owners) for name in directory.fill(use.table, service))
    yield from queries
    yield from _written_for_others(queries, tables, owners)
    known = {(table.service, table.key) for table in tables}
    for service, schema in schemas.items():
        latest = {TableName.of(change.table).name: change for change in schema.foreign}
        yield from (_altered(one, service, owners) for name, one in latest.items() if (service, name) not in known)


def _by_owner(facts: Sequence[Fact], kind: type[F], owners: Owners) -> dict[str, list[F]]:
    found: dict[str, list[F]] = defaultdict(list)
    owners_of = owners.of_script if kind in (TableChange, Revision) else owners.of
    for fact in facts:
        if isinstance(fact, kind):
            for owner in owners_of(fact):
                found[owner].append(fact)
    return found


def _needing(
    loose: Sequence[TableChange], models: dict[str, list[TableModel]], uses: dict[str, list[TableUse]]
) -> list[str]:
    """A script that belongs to no service and no server is taken to be that of each service that names its tables."""
    on_rows = (Change.USE_COLUMN, Change.COPY_ROWS)
    names = {TableName.of(change.table).name for change in loose if change.change not in on_rows}
    named = [(service, model.table) for service, own in models.items() for model in own]
    for service, own in uses.items():
        named += [(service, use.table.render()) for use in own if not use.repository]
    return sorted({service for service, table in named if TableName.of(table).name in names})


def _created(service: str, schema: MigratedSchema, owners: Owners) -> Iterator[Contract]:
    for table in schema.tables:
        columns, dropped = tuple(table.columns), tuple(table.dropped)
        address = TableAddress(
            columns=columns,
            dropped=dropped,
            missing=tuple(table.missing),
            overflow=tuple(table.overflow),
            complete=table.complete and bool(columns),
            created=True,
        )
        yield _contract(table.created_by, table.name, service, address, owners)


def _modelled(model: TableModel, service: str, created: bool, owners: Owners) -> Contract:
    address = TableAddress(columns=model.columns, complete=model.complete, created=created)
    return _contract(model, TableName.of(model.table), service, address, owners)


def _borrowed(tables: Sequence[Contract], owners: Owners) -> Iterator[Contract]:
    """A service that only models a table consumes it from the one that creates it."""
    addresses = [(table, table.address) for table in tables if isinstance(table.address, TableAddress)]
    creators: dict[str, list[tuple[str, TableAddress]]] = defaultdict(list)
    for table, address in addresses:
        creators[table.key] += [(table.service, address)] if address.created else []
    for table, address in addresses:
        names = tuple(column.name for column in address.columns) or (ALL_COLUMNS,)
        for service in () if address.created else address.users or (table.service,):
            if any(service == owner or service in theirs.users for owner, theirs in creators[table.key]):
                continue
            query = QueryAddress(schema=address.schema, databases=owners.databases(service), reads=names, is_model=True)
            # To include a library is not to use its models, unless the service connects to their database.
            fitting = (t for _, t in creators[table.key] if not address.users or query.sharing(t) >= Sharing.SERVER)
            if any(owns(theirs, query) for theirs in fitting):
                yield evolve(table, role=Role.CONSUMER, service=service, address=query)


def _written_for_others(queries: Sequence[Contract], tables: Sequence[Contract], owners: Owners) -> Iterator[Contract]:
    """A service that writes a library's table provides it to the services that only read it."""
    shared: dict[tuple[str, Site], dict[str, bool]] = defaultdict(dict)
    for query in queries:
        address = query.address
        if isinstance(address, QueryAddress) and address.repository and not owners.is_library(query.service):
            writes = shared[query.key, address.repository]
            writes[query.service] = writes.get(query.service, False) or address.is_write
    provided = {(table.service, table.key) for table in tables}
    for (name, repository), writes in shared.items():
        writers = [service for service, is_writer in writes.items() if is_writer and (service, name) not in provided]
        for writer in () if all(writes.values()) else writers:
            for table in tables:
                address = table.address
                if table.key != name or not isinstance(address, TableAddress):
                    continue
                if writer in address.users and table.origin is not Origin.DDL:
                    own = evolve(address, users=(), databases=owners.databases(writer), repository=repository)
                    yield evolve(table, service=writer, address=own)


def _joined(uses: Sequence[TableUse]) -> list[TableUse]:
    """One use for each table of a site, however many statements it may run."""
    found: dict[object, TableUse] = {}
    for use in uses:
        key = use.site, use.via, use.table
        known = found.get(key, use)
        reads, writes = tuple(sorted({*known.reads, *use.reads})), tuple(sorted({*known.writes, *use.writes}))
        found[key] = evolve(known, reads=reads, writes=writes, is_write=known.is_write or use.is_write)
    return list(found.values())


def _use(use: TableUse, name: Text, service: str, owners: Owners) -> Contract:
    address = QueryAddress(reads=use.reads, writes=use.writes, is_write=use.is_write, repository=use.repository)
    table = TableName.of(name.render())
    contract = evolve(_contract(use, table, service, address, owners), trail=name.trail)
    return evolve(contract, unresolved="the table's name is not known") if "{" in table.name else contract


def _altered(change: TableChange, service: str, owners: Owners) -> Contract:
    """To alter a table that one doesn't create is to use it."""
    address = QueryAddress(writes=(ALL_COLUMNS,), is_write=True)
    contract = _contract(change, TableName.of(change.table), service, address, owners)
    return evolve(contract, origin=Origin.SQL_STRING)


def _contract(fact: Fact, table: TableName, service: str, address: DataAddress, owners: Owners) -> Contract:
    return contract_of(
        fact,
        type=ContractType.DATA.value,
        role=Role.PROVIDER if isinstance(address, TableAddress) else Role.CONSUMER,
        key=table.name,
        service=service,
        address=evolve(
            address, schema=table.schema, databases=owners.databases_of(fact, service), users=owners.users(service)
        ),
    )


def merged(models: Iterable[TableModel]) -> Iterator[TableModel]:
    by_entity: dict[object, list[TableModel]] = defaultdict(list)
    for model in models:
        by_entity[model.entity or model].append(model)
    for parts in by_entity.values():
        parts.sort(key=lambda part: (not part.table, part.origin.confidence, part.site))
        named = [part for part in parts if part.table]
        explicit = [part for part in named if part.origin is Origin.EXPLICIT_TABLE]
        columns = _columns(parts)
        yield from (evolve(part, columns=columns) for part in explicit or named[:1])


def _columns(parts: list[TableModel]) -> tuple[Column, ...]:
    """A column with a `field` was named on purpose."""
    columns: dict[str, Column] = {}
    for column in (column for part in parts for column in part.columns):
        known = columns.get(key := column.field or column.name, column)
        name = column.name if column.field else known.name
        columns[key] = evolve(overlaid(known, column), name=name, field=key if key != name else "")
    ignored = {name for part in parts for name in part.ignored}
    return tuple(column for key, column in columns.items() if key not in ignored)
