"""The path-like texts that no dialect has accounted for, and the calls that they would be."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve, frozen

from contractgraph.contracts.http.build.calls import calls_of
from contractgraph.model.addresses.http import HttpCall, Reach
from contractgraph.model.contracts import Contract
from contractgraph.model.facts.base import Fact, texts_of
from contractgraph.model.facts.http import PathText, PathUse, Request, Route
from contractgraph.model.sites import Site
from contractgraph.model.text import Text, join_paths
from contractgraph.services import ServiceDirectory
from contractgraph.services.hosts import is_vendor_host
from contractgraph.services.locate import named_by_subdomain

_PARAMETER = re.compile(r"\{\w+\}")


@frozen(eq=False)
class PossibleCall:
    """A text, and the consumer that it is if it turns out to be sent."""

    text: PathText
    contract: Contract
    call: HttpCall


def open_texts(facts: Sequence[Fact]) -> list[PathText]:
    """The texts that are no part of a known route, mount or request."""
    at_call: dict[Site, list[Fact]] = defaultdict(list)
    read: set[Site] = set()
    declared: dict[str, set[str]] = defaultdict(set)
    requested: set[tuple[str, str]] = set()
    for fact in facts:
        if isinstance(fact, Route):
            declared[fact.site.file].add(join_paths(fact.router_prefix, fact.path).render())
        if isinstance(fact, Request):
            requested.add((fact.site.file, fact.url.render()))
        if not isinstance(fact, PathText) and (own := [text for _, text in texts_of(fact)]):
            trail = {step.site for text in own for step in text.trail}
            for site in {fact.site, *fact.via, *trail}:
                at_call[site].append(fact)
            read.update(trail)

    def is_open(text: PathText) -> bool:
        sites = (text.site, *text.via)
        if any(_accounts_for(fact, text) for site in sites for fact in at_call.get(site, ())):
            return False
        # A route's path may stand some lines above the call that adds the handler.
        written = text.url.literal if text.use is not PathUse.REQUESTED else None
        if written and any(path.endswith(written) for path in declared.get(text.site.file, ())):
            return False
        # So may the object of a request, above the call that sends it.
        if text.use is PathUse.SENT and (text.site.file, text.url.render()) in requested:
            return False
        if text.entry in read and text.use is PathUse.HELD:
            return False  # It may be on its way to the known request.
        return text.use.is_sent or read.isdisjoint(sites)

    texts = [fact for fact in facts if isinstance(fact, PathText)]
    return _with_senders([text for text in _without_table_halves(texts) if is_open(text)])


def _without_table_halves(texts: Sequence[PathText]) -> Iterator[PathText]:
    """Where an entry of a table is seen to be used, drop the entry by itself, and the use without the entry."""
    used = {text.entry for text in texts}
    completed = {(text.site, text.callee) for text in texts if text.entry}
    looked_up = {text.entry.file for text in texts if text.entry and text.use is PathUse.PARTIAL}
    for text in texts:
        if text.entry:
            yield text
        elif text.use is PathUse.HELD and text.site not in used:
            # A key may also be computed, and then the entry is all that is seen of the call.
            yield evolve(text, use=PathUse.PARTIAL) if text.site.file in looked_up else text
        elif text.use is not PathUse.HELD and (text.site, text.callee) not in completed:
            yield text


def _with_senders(texts: Sequence[PathText]) -> list[PathText]:
    """Give each text the strongest use that its callee is seen to have, so that they are judged together."""
    sent = [text for text in texts if text.use.is_sent and text.method and text.callee]
    stated = Counter((text.site.file, text.callee) for text in sent)
    clients = {text.callee for text in sent if text.use is PathUse.REQUESTED}

    def use_of(text: PathText) -> PathUse:
        if text.use is PathUse.SENT and text.method and text.callee in clients:
            return PathUse.REQUESTED
        # A function that is given some paths with a method also sends those that come with none.
        return PathUse.SENT if text.use is PathUse.PASSED and stated[text.site.file, text.callee] > 1 else text.use

    return [text if use_of(text) is text.use else evolve(text, use=use_of(text)) for text in texts]


def _accounts_for(fact: Fact, text: PathText) -> bool:
    """A request whose URL was lost on the way down doesn't account for the path that it was given."""
    if not isinstance(fact, Request):
        return True
    path = text.url.with_defaults().render().partition("?")[0]
    words = re.findall(r"[A-Za-z][\w-]*", _PARAMETER.sub("", path))
    known = f"{fact.base}{fact.url.with_defaults()}"
    # Inside a wrapper, the text holds the parts of every caller's path, so any one of its words will do.
    if text.site in fact.via and any(f"/{word}/" in known for word in words):
        return True
    return all(word in known for word in words[-1:])


def possible_calls(texts: Iterable[PathText], directory: ServiceDirectory) -> list[PossibleCall]:
    found = []
    for text in texts:
        if text.use is PathUse.DECLARED:
            continue
        method = Text.of(text.method)
        via = (*text.via, text.entry) if text.entry else text.via
        request = Request(
            site=text.site, via=via, origin=text.origin, dialect=text.dialect, method=method, url=text.url
        )
        for service in directory.operators(text):
            for contract in calls_of(request, [text.base] if text.base else [], service, directory):
                call = contract.address
                if not isinstance(call, HttpCall) or contract.unresolved:
                    continue
                if call.destination.reach is Reach.EXTERNAL:
                    call = _with_own_service(call, service, directory)
                if call.destination.reach is not Reach.EXTERNAL:
                    found.append(PossibleCall(text, evolve(contract, address=call), call))
    return found


def _with_own_service(call: HttpCall, caller: str, directory: ServiceDirectory) -> HttpCall:
    """A setting's default may be the public address of a scanned service, as `https://permits.townhall.org` is."""
    destination = call.destination
    if not destination.setting or is_vendor_host(destination.host):
        return call
    named = named_by_subdomain(destination.host, caller, directory)
    if named is None or named == caller:
        return call
    return evolve(call, destination=evolve(destination, reach=Reach.NAMED, service=named))
