"""Makes a candidate edge where a service reads a setting that holds another's address.

The calls may be in an installed client, where no scan sees them. The setting still says that they are made.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from contractgraph.contracts.http.build.rules import method_and_path
from contractgraph.model.addresses.http import is_operational, split_path
from contractgraph.model.addresses.local import EnvAddress
from contractgraph.model.contracts import Contract, Edge
from contractgraph.model.facts.base import Fact
from contractgraph.model.facts.local import EnvRead
from contractgraph.model.sites import Site
from contractgraph.model.vocabulary import ContractType, EdgeKind, Origin, Role, ServiceKind, Strategy
from contractgraph.services import ServiceDirectory

_WORDS_OF_KIND = {
    EdgeKind.GRPC: {"grpc", "grpcs", "rpc"},
    EdgeKind.GRAPHQL: {"graphql", "gql"},
    EdgeKind.SOCKET: {"ws", "wss", "socket", "websocket"},
}


def configured_edges(
    contracts: Sequence[Contract], facts: Sequence[Fact], directory: ServiceDirectory
) -> Iterator[Edge]:
    """Yield one edge for each address that a service reads. Its sites are the setting and the reads of it."""
    served = served_kinds(contracts)
    reads = _own_reads(contracts, facts, directory)
    platform = platform_pairs(directory)
    for service in directory.services:
        if service.kind is not ServiceKind.SERVICE or service.path is None:
            continue
        own_reads = reads[service.id]
        sites: dict[tuple[str, EdgeKind], set[Site]] = defaultdict(set)
        origins: dict[tuple[str, EdgeKind], Origin] = {}
        for address in directory.addresses(service.id, own_reads):
            kind = kind_of_use(address.words, served[address.service])
            if (service.id, address.service) in platform and not address.is_issuer_endpoint:
                continue
            if kind and (address.is_surely_read or address.key in own_reads):
                sites[address.service, kind].update(own_reads.get(address.key, ()))
                if address.site:
                    sites[address.service, kind].add(address.site)
                    origins[address.service, kind] = Origin.DEPLOYMENT_CONFIG
        for (target, kind), found in sorted(sites.items()):
            origin = origins.get((target, kind), Origin.NAME_CONVENTION)
            yield Edge(
                source=service.id,
                target=target,
                kind=kind.value,
                strategy=Strategy.CONFIGURED_ADDRESS,
                confidence=round(origin.confidence * Strategy.CONFIGURED_ADDRESS.factor, 3),
                sites=tuple(sorted(found)),
            )


def platform_pairs(directory: ServiceDirectory) -> set[tuple[str, str]]:
    """Each service with its registry, config server or token issuer. That edge explains an address or a client."""
    return {(edge.source, edge.target) for edge in directory.edges if edge.kind == EdgeKind.PLATFORM}


def _own_reads(
    contracts: Sequence[Contract], facts: Sequence[Fact], directory: ServiceDirectory
) -> dict[str, dict[str, list[Site]]]:
    """Index each service's reads by variable. A library of several services reads variables for all, so is left out."""
    reads: dict[str, dict[str, list[Site]]] = defaultdict(dict)
    for contract in contracts:
        is_unused = isinstance(contract.address, EnvAddress) and contract.address.is_unused
        if contract.type == ContractType.ENV and contract.role is Role.CONSUMER and not is_unused:
            owner = directory.owner_of(contract.site.file)
            if owner == contract.service or (owner and len(directory.users(owner)) == 1):
                reads[contract.service].setdefault(contract.key, []).append(contract.site)
    # A key of a configuration file is a contract only if a variable overrides it.
    for fact in facts:
        if isinstance(fact, EnvRead) and fact.is_config and not fact.is_unused:
            for owner in directory.owners(fact):
                users = directory.includers(owner)
                reads[users[0] if len(users) == 1 else owner].setdefault(fact.key, []).append(fact.site)
    return reads


def served_kinds(contracts: Sequence[Contract]) -> dict[str, set[str]]:
    """The types of contract that each service offers."""
    served: dict[str, set[str]] = defaultdict(set)
    for contract in contracts:
        if contract.role is Role.PROVIDER and not _says_nothing_of_http(contract):
            served[contract.service].add(contract.type)
    return served


def _says_nothing_of_http(provider: Contract) -> bool:
    """A health check or a GraphQL endpoint doesn't show that a service has an HTTP API."""
    if provider.type != ContractType.HTTP:
        return False
    path = split_path(method_and_path(provider)[1])
    return is_operational(path) or path[-1:] == ("graphql",)


def kind_of_use(hints: Sequence[str], served: set[str]) -> EdgeKind | None:
    """Choose among the protocols that the target serves, by the words of an address or of a name."""
    for kind, telling in _WORDS_OF_KIND.items():
        if kind in served and not telling.isdisjoint(hints):
            return kind
    is_url = not {"http", "https"}.isdisjoint(hints)
    usual = (EdgeKind.HTTP, EdgeKind.GRPC) if is_url else (EdgeKind.GRPC, EdgeKind.HTTP)
    found = (kind for kind in (*usual, EdgeKind.GRAPHQL, EdgeKind.SOCKET) if kind in served)
    return next(found, EdgeKind.HTTP if is_url else None)
