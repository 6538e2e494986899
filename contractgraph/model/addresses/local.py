"""The addresses of environment variables, injected types and libraries' exports."""

from enum import StrEnum

from attrs import frozen

from contractgraph.model.contracts import Address
from contractgraph.model.sites import Site


@frozen(kw_only=True)
class EnvAddress(Address):
    """A read of a variable. No value is ever kept."""

    has_default: bool = False
    is_unused: bool = False
    """The value only goes into a setting that no code uses."""


@frozen(kw_only=True)
class Assignment:
    """A line on which a deployment sets a variable. Of its value, only a host that the scan declares is kept."""

    site: Site
    deployment: str
    """The file that declares the deployment."""
    is_overlay: bool = False
    """The deployment only adds to another, as a Compose override does."""
    is_undeclared: bool = False
    """The value is an address whose host only a deployment could declare, and none does."""
    resembles: str = ""
    """For an undeclared host: the deployed name that it is spelled like. A workload with no Service is `host` too."""
    target: str = ""
    """The service that the value leads to, by `host` and `port`."""
    host: str = ""
    port: int | None = None
    open_ports: tuple[int, ...] = ()
    """Those that the host is known to offer."""
    is_in_cluster: bool = False
    """The host is a Kubernetes Service, so it offers no other port."""

    @property
    def is_port_closed(self) -> bool:
        return bool(self.port and self.open_ports) and self.port not in self.open_ports


@frozen(kw_only=True)
class VariableAddress(Address):
    """A variable that is set."""

    assignments: tuple[Assignment, ...] = ()
    has_fallback: bool = False
    """An image or a `.env` file sets it, for a deployment that doesn't."""


@frozen(kw_only=True)
class BindingAddress(Address):
    implementation: str = ""
    users: tuple[str, ...] = ()
    """For a library's binding or injection: the services that include the library."""


class Passing(StrEnum):
    """How a call can give an argument."""

    POSITION = "position"
    NAME = "name"
    EITHER = "either"


@frozen(kw_only=True)
class SignatureParameter:
    name: str
    type: str = ""
    """As written, without layout, literals or the aliases of imports."""
    passing: Passing = Passing.POSITION
    is_optional: bool = False
    is_rest: bool = False


@frozen(kw_only=True)
class Signature:
    """The head of a declaration, in the parts that are compared."""

    name: str
    frame: str
    """All but its parameters: modifiers, name, bases and result type. It is normalised as a parameter's type is."""
    parameters: tuple[SignatureParameter, ...] | None = None
    """None if it has no parameter list."""
    is_extension: bool = False
    """It can be called as a method of its first parameter."""


@frozen(kw_only=True)
class Structure:
    """An export's signatures, as structure."""

    own: Signature | None = None
    members: tuple[Signature, ...] = ()
    """One for each text in the export's `members`."""
    fields: tuple[str, ...] = ()
    """The names of its other public members."""


@frozen(kw_only=True)
class ExportAddress(Address):
    signature: str = ""
    """The head of its declaration, with literals left out."""
    members: tuple[str, ...] = ()
    """For a type: the heads of its public methods and properties."""
    structure: Structure | None = None
    """None in an extract or a snapshot that holds only the texts."""


@frozen(kw_only=True)
class ImportAddress(Address):
    libraries: tuple[str, ...] = ()
    """The libraries that the importer depends on, and that offer this source."""
