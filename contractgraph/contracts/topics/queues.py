"""Tells apart jobs of one name by the queues that they travel on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from contractgraph.contracts.topics.ends import End
from contractgraph.model.addresses.topics import TopicAddress
from contractgraph.model.contracts import Contract
from contractgraph.model.facts.base import Fact
from contractgraph.model.facts.topics import Broker, WorkerQueues
from contractgraph.services import ServiceDirectory

_DEFAULT_QUEUES = frozenset({"default", "celery"})
"""A worker that is started with no list takes from these."""


class Queues:
    def __init__(self, facts: Sequence[Fact], directory: ServiceDirectory) -> None:
        self._directory = directory
        self._lists: dict[tuple[str, Broker], list[tuple[str, ...]]] = defaultdict(list)
        for fact in facts:
            if isinstance(fact, WorkerQueues):
                for service in directory.owners(fact):
                    self._lists[service, fact.broker].append(fact.names)

    def of(self, end: End) -> tuple[str, ...]:
        """Return the queues that an end uses, or none if any of them is not known."""
        if end.consumes:
            lists = self._lists.get((end.service, end.channel.broker), [])
            names = [name for each in lists for name in each or ("",)]
        else:
            queue = end.message.queue
            names = [text.literal or "" for text in self._directory.fill(queue, end.service)] if queue.parts else []
        return tuple(sorted(set(names))) if all(names) else ()


def on_other_queues(worker: TopicAddress, publishers: Iterable[Contract], taken: set[str]) -> set[str]:
    """Return the ids of the publishers whose jobs the worker never takes.

    A deployment that isn't scanned may start it on more queues. So its list counts only if it explains another
    publisher, or if some other worker of the job lists the queue: `taken` has the queues of them all.
    """
    queues = {each.id: set(each.address.queues) for each in publishers if isinstance(each.address, TopicAddress)}
    is_borne_out = any(own.intersection(worker.queues) for own in queues.values())
    return {
        publisher
        for publisher, own in queues.items()
        if worker.queues
        and own
        and own.isdisjoint((*worker.queues, *_DEFAULT_QUEUES))
        and (is_borne_out or own <= taken)
    }
