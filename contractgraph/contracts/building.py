"""Builds a contract from a fact, and gives contracts ids that survive moving lines."""

import re
from collections import Counter
from collections.abc import Iterable

from attrs import evolve

from contractgraph.model.contracts import Address, Contract, stable_id
from contractgraph.model.facts.base import Fact
from contractgraph.model.sites import Step
from contractgraph.model.text import Hole
from contractgraph.model.vocabulary import Role


def contract_of(
    fact: Fact,
    *,
    type: str,
    role: Role,
    key: str,
    service: str,
    address: Address | None = None,
    trail: tuple[Step, ...] = (),
    unresolved: str | None = None,
) -> Contract:
    """Build a contract at a fact's site, with the fact's origin and dialect."""
    return Contract(
        type=type,
        role=role,
        key=key,
        service=service,
        site=fact.site,
        via=fact.via,
        origin=fact.origin,
        dialect=fact.dialect,
        address=address,
        trail=trail,
        unresolved=unresolved,
    )


def why_unknown(hole: Hole | None, otherwise: str) -> str:
    if hole is not None and hole.is_setting:
        return f"nothing sets {hole.name}"
    return (hole and hole.reason) or otherwise


_LINE = re.compile(r"line=(\d+)")
_Operation = tuple[str, str, str, str, str]


def identify(contracts: Iterable[Contract]) -> tuple[Contract, ...]:
    """Sort contracts and give each an id, unless it has one. Of duplicates, keep the one of highest confidence."""
    distinct: dict[object, Contract] = {}
    for contract in contracts:
        duplicate_key = (contract.id, _operation(contract), contract.site, contract.via, contract.address)
        known = distinct.setdefault(duplicate_key, contract)
        if known is not contract and _rank(contract) < _rank(known):
            distinct[duplicate_key] = contract
    seen: Counter[_Operation] = Counter()
    identified = []
    for contract in sorted(distinct.values(), key=_order):
        operation = _operation(contract)
        seen[operation] += 1
        digest = stable_id(*operation, str(seen[operation]))
        identified.append(contract if contract.id else evolve(contract, id=digest))
    return tuple(identified)


def _operation(contract: Contract) -> _Operation:
    return contract.service, contract.type, contract.role, contract.key, contract.site.file


def _order(contract: Contract) -> tuple[object, ...]:
    # Lines are padded, so that their order stays the same when one gains a digit.
    address = _LINE.sub(lambda line: f"line={line[1]:0>9}", repr(contract.address))
    return *_operation(contract), contract.site.line, contract.via, address, contract.id


def _rank(contract: Contract) -> tuple[object, ...]:
    return contract.unresolved or "", -contract.confidence, contract.origin, contract.dialect, contract.trail
