"""Follows the payloads of the calls, subscriptions and handlers among a file's facts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from contractgraph.dialects.serialisers import SERIALISERS
from contractgraph.model.facts.base import Fact
from contractgraph.model.facts.grpc import RpcCall
from contractgraph.model.facts.http import Request, Route
from contractgraph.model.facts.schemas import PayloadUse
from contractgraph.model.facts.topics import Message
from contractgraph.model.vocabulary import ContractType, Role
from contractgraph.semantics.payloads import SCAN, Effort, Start, usages_of
from contractgraph.semantics.view import CodeView

_UNTYPED = (".py", ".rb", ".js", ".ts", ".mjs", ".cjs")


def payload_uses(facts: Iterable[Fact], code: CodeView) -> Iterator[PayloadUse]:
    starts = starts_in(facts)
    return followed(starts, code, SCAN) if starts else iter(())


def starts_in(facts: Iterable[Fact]) -> list[Start]:
    return sorted(set(filter(None, map(_start_of, facts))))


def followed(starts: Sequence[Start], code: CodeView, effort: Effort) -> Iterator[PayloadUse]:
    for start, usage in usages_of(starts, code.context.evaluator.project, SERIALISERS, effort):
        yield PayloadUse(site=start.site, via=start.via, role=start.role, usage=usage)


def _start_of(fact: Fact) -> Start | None:
    if isinstance(fact, Request):
        return Start(fact.site, fact.via, ContractType.HTTP, Role.CONSUMER, fact.dialect)
    if isinstance(fact, RpcCall):
        return Start(fact.site, fact.via, ContractType.GRPC, Role.CONSUMER, fact.dialect, fact.method)
    if isinstance(fact, Message) and fact.role is Role.CONSUMER:
        handlers = (fact.handler,) if fact.handler else ()
        return Start(
            fact.site, fact.via, ContractType.TOPIC, Role.CONSUMER, fact.dialect, fact.topic.render(), handlers
        )
    if isinstance(fact, Route) and fact.handler and fact.method != "GET" and fact.handler.file.endswith(_UNTYPED):
        return Start(fact.site, fact.via, ContractType.HTTP, Role.PROVIDER, fact.dialect, handlers=(fact.handler,))
    return None
