"""Decides which of the callees that no dialect knows are clients."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

from attrs import evolve, frozen

from contractgraph.contracts.http.inference.evidence import (
    FITS_NEEDED,
    SHARE_NEEDED,
    Evidence,
    fit_note,
    grouped,
    is_convincing,
    with_step,
)
from contractgraph.contracts.http.inference.fits import Target
from contractgraph.contracts.http.inference.leads import is_lead
from contractgraph.contracts.http.inference.texts import PossibleCall
from contractgraph.contracts.http.match.unplaced import is_generic
from contractgraph.model.addresses.http import Reach
from contractgraph.model.contracts import Contract
from contractgraph.model.facts.http import ANY_METHOD, PathUse
from contractgraph.services.hosts import is_public
from contractgraph.services.names import subject_of
from contractgraph.support.endpoints import is_local

_SEVERAL = 3
_NO_FIT = "it looks like a request, but the paths of its client fit no scanned service"


@frozen
class UnknownClients:
    evidence: Evidence

    def inferred(self, possible: Sequence[PossibleCall]) -> Iterator[Contract]:
        """The consumers among the texts."""
        sent_from = {one.text.entry.file for one in possible if one.text.entry and one.text.use.is_sent}
        for group in grouped(possible, _unknown_client):
            if group[0].text.use is PathUse.LOOKED_UP:
                # The path may not be whole, so it makes no link. A table that nothing sends from may be one of pages.
                of_api = [one for one in group if one.text.entry and one.text.entry.file in sent_from]
                yield from self._on_their_own(of_api, group)
                continue
            found = self._as_client(group)
            if not found:
                parts = grouped(group, lambda one: one.contract.site.file)
                found = [contract for part in parts if len(part) < len(group) for contract in self._as_client(part)]
            taken = {contract.site for contract in found}
            yield from found
            rest = []
            for one in (one for one in group if one.contract.site not in taken):
                if self._is_addressed(one):
                    note = f"the URL names {one.call.destination.service}, and a route that it serves"
                    yield with_step(one.contract, note)
                else:
                    rest.append(one)
            yield from self._on_their_own(rest, group)

    def _as_client(self, group: Sequence[PossibleCall]) -> list[Contract]:
        use, contracts = group[0].text.use, [one.contract for one in group]
        hinted = self.evidence.hint(contracts)
        tally = self.evidence.tails.tally((one.call for one in group), hinted=hinted)
        if tally is None:
            return []
        # A server lists its own paths for many reasons, such as to say which need no login.
        is_own = tally.target.service == contracts[0].service
        if not use.is_sent and (is_own or not self._names_an_action(group, tally.target)):
            return []
        # Only a page has cause to request its own server. Elsewhere, a path with a method is a row of its routes.
        if is_own and use is not PathUse.REQUESTED and group[0].call.destination.reach is Reach.UNKNOWN:
            return []
        callee = group[0].text.callee or (group[0].text.entry or group[0].contract.site).file
        answered = self.evidence.count_answered(contracts)
        if tally.fitting >= answered and is_convincing(tally, use, is_hinted=tally.target.service == hinted):
            if use is PathUse.HELD:
                contracts = [one.contract for one in group if tally.target in self.evidence.tails.fits(one.call)]
            return [self.evidence.moved(contract, tally, callee) for contract in contracts]
        is_enough = answered > FITS_NEEDED[use] or (use is PathUse.REQUESTED and _has_own_base(group[0]))
        if is_enough and answered >= SHARE_NEEDED[use] * tally.total:
            # A client of several services or of a gateway, or one with too few calls to show a prefix.
            note = fit_note(answered, tally.total, callee, "a route")
            return [
                with_step(one, note) for one in contracts if use is not PathUse.HELD or self.evidence.route_for(one)
            ]
        return []

    def _is_addressed(self, one: PossibleCall) -> bool:
        """Whether a text is a whole URL of another service's route, at an address that only the system can reach.

        Such a URL is no link for a person to follow, so whatever takes it will request it.
        """
        destination = one.call.destination
        host = destination.host.partition(":")[0]
        is_internal = destination.port or (host and "{" not in host)
        if one.text.use is PathUse.HELD or destination.reach not in (Reach.PLACED, Reach.NAMED):
            return False
        if not is_internal or is_local(host) or is_public(host):
            return False
        route = self.evidence.route_for(one.contract)
        return route is not None and route.service != one.contract.service

    def _on_their_own(self, rest: Sequence[PossibleCall], group: Sequence[PossibleCall]) -> Iterator[Contract]:
        """Requests of a client that fits no service. They count against coverage; one that fits a route is a lead."""
        is_several = len({one.contract.key for one in group}) >= _SEVERAL
        for one in rest:
            if self._is_plain_request(one, is_several=is_several) and not is_lead(one, self.evidence.tails):
                yield evolve(one.contract, unresolved=_NO_FIT)

    def _is_plain_request(self, one: PossibleCall, *, is_several: bool) -> bool:
        """Whether a text is a request's path by its own looks. `is_several` if its callee is given others too."""
        use, path = one.text.use, one.call.path
        if use is PathUse.REQUESTED:
            return True
        # A server names its own paths for many reasons.
        if use is PathUse.HELD or any(t.service == one.contract.service for t in self.evidence.tails.fits(one.call)):
            return False
        is_of_an_api = len(path) > 1 and is_generic(path[0])
        if use is PathUse.PASSED:
            return is_several and is_of_an_api
        return is_several or is_of_an_api

    def _names_an_action(self, group: Sequence[PossibleCall], target: Target) -> bool:
        """Whether some path is served for another method than GET alone. Links and pages name no such path."""
        fits = self.evidence.tails.fits
        for call in (one.call for one in group if one.call.method == ANY_METHOD):
            if target in fits(call) and target not in fits(evolve(call, method="GET")):
                return True
        return False


def _has_own_base(one: PossibleCall) -> bool:
    """Whether a setting gives the client's host. An SDK of a third party needs none."""
    return bool(one.call.destination.setting or one.call.destination.service)


def _unknown_client(one: PossibleCall) -> Hashable:
    callee = one.text.callee or (one.text.entry or one.contract.site).file
    destination = one.call.destination
    # One client may be given some paths with a base that nothing is known of, and some without.
    is_named = destination.service or destination.host or subject_of(destination.setting)
    is_open = destination.reach in (Reach.UNKNOWN, Reach.RELATIVE) and not is_named
    return one.contract.service, callee, one.text.use, None if is_open else destination
