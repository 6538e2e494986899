"""Folds links into edges."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from attrs import evolve

from contractgraph.model.contracts import Contract, Edge, Link, Service, hops_of
from contractgraph.model.errors import InputError
from contractgraph.model.modules import folders_above
from contractgraph.model.vocabulary import ContractType, EdgeKind, ServiceKind, Strategy
from contractgraph.support.paths import holds

WITHOUT_CALLS = (Strategy.CONFIGURED_ADDRESS, Strategy.NAMED_CLIENT)
"""The strategies of edges that say that calls are made, where none was followed."""
_KIND_BY_TARGET = {ServiceKind.RESOURCE: EdgeKind.RESOURCE, ServiceKind.EXTERNAL: EdgeKind.EXTERNAL}
_CALL_KINDS = (EdgeKind.HTTP, EdgeKind.GRPC, EdgeKind.GRAPHQL, EdgeKind.SOCKET)


def link_edges(link: Link, consumer: Contract, services: Mapping[str, Service]) -> Iterator[Edge]:
    kind = consumer.type if link.kind is None else link.kind
    if link.target == consumer.service:
        return  # A call to itself is no dependency, even on a gateway that it passes.
    for source, target in hops_of(link, consumer.service) if kind else ():
        if unknown := [name for name in (source, target) if name not in services]:
            raise InputError(f"the link of {consumer.key} names {unknown[0]}, which is not among the services")
        yield Edge(
            source=source,
            target=target,
            kind=_KIND_BY_TARGET.get(services[target].kind, kind),
            strategy=link.strategy,
            confidence=link.confidence,
        )


def stood_in_for(
    links: Sequence[Link], contracts: Mapping[str, Contract], services: Mapping[str, Service]
) -> set[Link]:
    """Return the links of client libraries that make no edge, since the calls of their users are seen.

    A library doesn't run. Its own edges only stand for users whose calls were not seen.
    """
    by_library: dict[str, list[Link]] = defaultdict(list)
    borrowed: set[str] = set()
    for link in links:
        consumer = contracts[link.consumer]
        service = services.get(consumer.service)
        if service is None or consumer.type not in (ContractType.HTTP, ContractType.GRPC):
            continue
        if service.kind is ServiceKind.LIBRARY:
            by_library[service.id].append(link)
        elif service.path not in (None, "."):
            files = (site.file for site in (consumer.site, *consumer.via))
            borrowed.update(file for file in files if not holds(service.path or "", file))
    paths = {service.path for service in services.values()}
    used = {next((folder for folder in folders_above(file) if folder in paths), ".") for file in borrowed}
    return {link for library, own in by_library.items() if services[library].path in used for link in own}


def fold(edges: Iterable[Edge]) -> tuple[Edge, ...]:
    """One edge for each source, target and kind, as sure as the strongest of its parts."""
    groups: dict[tuple[str, str, str], list[Edge]] = defaultdict(list)
    for edge in _without_explained_addresses(list(edges)):
        if edge.source != edge.target:
            groups[edge.source, edge.target, edge.kind].append(edge)
    return tuple(_merge(groups[key]) for key in sorted(groups))


def _without_explained_addresses(edges: Sequence[Edge]) -> list[Edge]:
    """Drop an edge that rests only on an address or a client's name, where calls show what that is used for."""
    others = [edge for edge in edges if edge.strategy not in WITHOUT_CALLS]
    calling = {(edge.source, edge.target) for edge in others if edge.kind in _CALL_KINDS}
    configured = (edge for edge in edges if edge.strategy in WITHOUT_CALLS)
    return [*others, *(edge for edge in configured if (edge.source, edge.target) not in calling)]


def _merge(parts: Sequence[Edge]) -> Edge:
    strongest = min(parts, key=lambda edge: (edge.is_candidate, -edge.confidence, edge.strategy))
    sites = sorted({site for edge in parts for site in edge.sites})
    return evolve(strongest, weight=sum(edge.weight for edge in parts), sites=tuple(sites))
