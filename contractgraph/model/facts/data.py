"""What code, SQL files and migrations say about tables."""

from enum import StrEnum

from attrs import frozen

from contractgraph.model.addresses.data import Column
from contractgraph.model.facts.base import Fact
from contractgraph.model.sites import Site
from contractgraph.model.text import Text
from contractgraph.model.vocabulary import Origin


class Change(StrEnum):
    CREATE = "create"
    ENSURE = "ensure"
    """Creates the table unless it exists."""
    DROP = "drop"
    RENAME = "rename"
    ADD_COLUMN = "add_column"
    ALTER_COLUMN = "alter_column"
    """Sets what its column states, and keeps the rest."""
    RENAME_COLUMN = "rename_column"
    DROP_COLUMN = "drop_column"
    USE_COLUMN = "use_column"
    """A statement of a migration reads or writes its columns."""
    COPY_ROWS = "copy_rows"
    """A migration inserts all its columns, by position, into the table `new_name`."""
    UNREAD = "unread"
    """The table has columns that could not be read."""


@frozen(kw_only=True)
class TableChange(Fact):
    """One step of DDL or of a migration. The steps of one file are given in the order in which they run."""

    origin: Origin = Origin.DDL
    change: Change
    table: str
    """With its schema, if it has one: `sales.orders`."""
    columns: tuple[Column, ...] = ()
    new_name: str = ""
    entity: str = ""
    """Where migrations name a model and not its table: that model."""


@frozen(kw_only=True)
class Revision(Fact):
    """The place of a migration's file among the others, where its name doesn't tell."""

    origin: Origin = Origin.DDL
    name: str
    follows: tuple[str, ...] = ()
    replaces: str = ""
    """For a dump of the schema: it runs where a migration of this path would."""


@frozen(kw_only=True)
class TableModel(Fact):
    """An ORM's mapping. Several may describe one `entity`: the one of highest confidence wins."""

    table: str
    """Empty in one that only configures columns."""
    entity: str = ""
    columns: tuple[Column, ...] = ()
    ignored: tuple[str, ...] = ()
    """The fields that are not mapped."""
    complete: bool = False


@frozen(kw_only=True)
class CreatesModels(Fact):
    """The service has its ORM create the tables of its models."""

    origin: Origin = Origin.DDL


@frozen(kw_only=True)
class TableUse(Fact):
    table: Text
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    is_write: bool = False
    repository: Site | None = None
    """The class in a shared library through which the table is used."""


@frozen(kw_only=True)
class DatabaseFile(Fact):
    """The code opens an SQLite database. The file's name is not kept."""

    is_private: bool
    """It is in memory, or below the working folder, so no other service can open it."""
    origin: Origin = Origin.CLIENT_CALL
