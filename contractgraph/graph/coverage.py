"""How many of the uses between services the scan followed to an operation, for the system and for each service."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import Enum, auto

from attrs import evolve

from contractgraph.graph.data import GraphData
from contractgraph.graph.edges import WITHOUT_CALLS
from contractgraph.model.addresses.http import HttpCall
from contractgraph.model.addresses.topics import TopicAddress
from contractgraph.model.contracts import IN_PROCESS_TYPES, Contract, Edge, Link, hops_of
from contractgraph.model.diagnostics import Coverage, ServiceCoverage
from contractgraph.model.vocabulary import Role, ServiceKind
from contractgraph.model.wording import count


class Standing(Enum):
    """What a consumer counts as."""

    COVERED = auto()
    GUESSED = auto()
    UNLINKED = auto()
    LOCAL = auto()
    """It reaches its own service, a database or a public host. That says nothing of the links between services."""


def standings(graph: GraphData) -> Iterator[tuple[Contract, Standing]]:
    """Each consumer that goes over a network, with what it counts as."""
    resources = {service.id for service in graph.services if service.kind is ServiceKind.RESOURCE}
    settled = {row.contract for row in graph.diagnostics.unmatched if row.reason.is_settled}
    links: dict[str, list[Link]] = defaultdict(list)
    for link in graph.links:
        links[link.consumer].append(link)
    for consumer in graph.contracts:
        if consumer.role is not Role.CONSUMER or consumer.type in IN_PROCESS_TYPES:
            continue
        targets = {link.target for link in links[consumer.id]}
        reached = {link.target for link in links[consumer.id] if not link.is_candidate}
        if reached - resources - {consumer.service}:
            yield consumer, Standing.COVERED
        elif reached or consumer.id in settled or (targets and targets <= resources):
            yield consumer, Standing.LOCAL
        else:
            yield consumer, Standing.GUESSED if links[consumer.id] else Standing.UNLINKED


def measure_coverage(graph: GraphData) -> Coverage:
    """The graph's coverage, which so far only counts source, with its consumers counted too."""
    diagnostics, found = graph.diagnostics, list(standings(graph))
    consumers = {consumer.id for consumer, _ in found}
    services = _by_service(graph, found)
    covered, gaps = sum(row.covered for row in services), sum(row.gaps for row in services)
    # Where every consumer is local and nothing is unread, nothing was missed.
    ratio = round(covered / (covered + gaps), 4) if covered + gaps else 1.0 if consumers else None
    return evolve(
        diagnostics.coverage,
        consumers=len(consumers),
        linked=len(consumers.intersection(link.consumer for link in graph.links)),
        settled=sum(row.contract in consumers and row.reason.is_settled for row in diagnostics.unmatched),
        covered=covered,
        ratio=ratio,
        services=services,
    )


def _by_service(graph: GraphData, found: list[tuple[Contract, Standing]]) -> tuple[ServiceCoverage, ...]:
    diagnostics = graph.diagnostics
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (service, _, _), name in _operations(graph, found).items():
        counts[service][name] += 1
    for service, _ in _unheard_topics(graph):
        counts[service]["unheard_topics"] += 1
    for edge in unused_addresses(graph):
        counts[edge.source]["unused_addresses"] += 1
    for file in diagnostics.coverage.silent_files:
        owner = graph.owner(file)
        counts[owner.id if owner else "."]["silent_files"] += 1
    for source in diagnostics.coverage.unread:
        counts[source.service]["unread_files"] += source.files
    rows = []
    for service, numbers in sorted(counts.items()):
        row = ServiceCoverage(service=service, ratio=0.0, **numbers)
        rows.append(evolve(row, ratio=round(row.covered / (row.covered + row.gaps), 4)))
    return tuple(rows)


def _operations(graph: GraphData, found: list[tuple[Contract, Standing]]) -> dict[tuple[str, str, str], str]:
    """Each operation that a service uses, or may, with the field of `ServiceCoverage` that counts it.

    One that is used from a hundred lines says no more of the rest than if it were from one, followed or not.
    """
    operations: dict[tuple[str, str, str], str] = {}
    for wanted in (Standing.COVERED, Standing.GUESSED, Standing.UNLINKED):
        for consumer in (one for one, standing in found if standing is wanted):
            # A call whose path was lost names no operation, so each file that makes such calls counts as one.
            name = consumer.site.file if wanted is not Standing.COVERED and _lost_its_path(consumer) else consumer.key
            operations.setdefault((consumer.service, consumer.type, name), wanted.name.lower())
    followed = {(graph.contract(link.consumer).service, link.provider) for link in graph.links if not link.is_candidate}
    for lead in graph.diagnostics.leads:
        if not lead.near or (lead.service, lead.near[0]) not in followed:
            operations.setdefault((lead.service, lead.type, lead.key), "leads")
    return operations


def _lost_its_path(consumer: Contract) -> bool:
    return isinstance(consumer.address, HttpCall) and all("{" in segment for segment in consumer.address.path)


def _unheard_topics(graph: GraphData) -> set[tuple[str, str]]:
    """The services and keys of the messages that nothing is seen to take. Each is a call whose other end is missing."""
    heard = {link.provider for link in graph.links}
    heard.update(name for row in graph.diagnostics.unmatched if row.reason.is_settled for name in row.near)
    sent = [one for one in graph.contracts if one.role is Role.PROVIDER and isinstance(one.address, TopicAddress)]
    return {(one.service, one.key) for one in sent} - {(one.service, one.key) for one in sent if one.id in heard}


def unused_addresses(graph: GraphData) -> list[Edge]:
    """One edge for each service whose address or client another has, with no call seen. They may be in a package."""
    calling = {hop for link in graph.links for hop in hops_of(link, graph.contract(link.consumer).service)}
    configured = {(edge.source, edge.target): edge for edge in graph.edges if edge.strategy in WITHOUT_CALLS}
    return [edge for pair, edge in configured.items() if pair not in calling]


def least_covered(coverage: Coverage) -> list[ServiceCoverage]:
    """The services that have gaps, those with the most first."""
    return sorted((row for row in coverage.services if row.gaps), key=lambda row: (-row.gaps, row.ratio))


def gaps_in_words(row: ServiceCoverage) -> str:
    """What a service's coverage lacks, the largest part first: `12 unread files, 3 leads`."""
    parts = (
        (row.unread_files, count(row.unread_files, "unread file")),
        (row.unlinked, count(row.unlinked, "unlinked consumer")),
        (row.guessed, count(row.guessed, "guess", "guesses")),
        (row.leads, count(row.leads, "lead")),
        (row.unheard_topics, f"{count(row.unheard_topics, 'topic')} with no subscriber"),
        (row.unused_addresses, f"{count(row.unused_addresses, 'address', 'addresses')} with no call"),
        (row.silent_files, f"{count(row.silent_files, 'file')} with no contract"),
    )
    return ", ".join(words for number, words in sorted(parts, key=lambda part: -part[0]) if number)
