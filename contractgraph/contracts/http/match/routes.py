"""The routes of one service, or of all, and the questions that a call asks of them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from urllib.parse import unquote

from attrs import define, field, frozen

from contractgraph.contracts.http.match.trie import Fit, Meeting, Trie
from contractgraph.model.addresses.http import CATCH_ALL, PARAMETER, HttpCall, HttpRoute, Segments
from contractgraph.model.contracts import Contract
from contractgraph.model.facts.http import ANY_METHOD

_MAX_PREFIX = 4


@frozen(eq=False)
class ServedRoute:
    contract: Contract
    route: HttpRoute
    prefix_unknown: bool = False


@frozen
class RouteHit:
    served: ServedRoute
    meetings: tuple[Meeting, ...]

    @property
    def contract(self) -> Contract:
        return self.served.contract

    @property
    def is_guess(self) -> bool:
        return Meeting.GUESSED in self.meetings

    @property
    def is_specific(self) -> bool:
        """The route names some part of the path, unlike `/{}/{}` or `/{*}`, which fit nearly anything."""
        return Meeting.LITERAL in self.meetings or Meeting.PARTIAL in self.meetings

    @property
    def is_catch_all(self) -> bool:
        return self.meetings[-1:] == (Meeting.CATCH_ALL,)


@define
class RouteTable:
    served: list[ServedRoute] = field(factory=list)
    _whole: Trie[ServedRoute] = field(factory=Trie)
    _tails: Trie[ServedRoute] | None = None
    _unread: set[Segments] = field(factory=set)

    def add(self, contract: Contract, route: HttpRoute) -> None:
        first = route.paths[0]
        served = ServedRoute(contract, route, len(first) > 1 and first[0] == CATCH_ALL)
        self.served.append(served)
        self._unread.update(route.unread)
        for path in route.paths:
            self._whole.add(path, served)

    def find(self, call: HttpCall, *, guesses: bool = True) -> list[RouteHit]:
        """The routes that answer the call, best first. With `guesses`, a hole in the call may stand for a word."""
        fits = (self._whole.find(path, guesses=guesses) for path in _path_variants(call))
        hits = [hit for found in fits for hit in _answering(found, call.method)]
        return sorted(hits, key=lambda hit: (hit.is_guess, not hit.is_specific))

    def find_below_prefix(self, call: HttpCall) -> list[RouteHit]:
        """The routes that would answer the call if it had some more segments at its start."""
        if self._tails is None:
            self._tails = Trie()
            for served in self.served:
                for path in served.route.paths:
                    for start in range(1, min(len(path), _MAX_PREFIX + 1)):
                        self._tails.add(path[start:], served)
        hits = _answering(self._tails.find(call.path), call.method)
        return [hit for hit in hits if hit.is_specific and not hit.is_guess and not hit.is_catch_all]

    def at_path(self, path: Segments) -> list[ServedRoute]:
        """The routes that fit the path best, whatever their method and letter case."""
        return [fit.value for fit in self._whole.find(path, guesses=False)]

    def goes_deeper(self, path: Segments) -> bool:
        return self._whole.goes_deeper(path)

    def spans(self, path: Segments) -> bool:
        """Whether a route would fit if one of the path's inner values were several segments."""
        longer = [own for served in self.served for own in served.route.paths if len(own) > len(path)]
        cuts = [(path[:at], path[at + 1 :]) for at, segment in enumerate(path[:-1]) if segment == PARAMETER]
        return any(own[: len(start)] == start and own[-len(end) :] == end for own in longer for start, end in cuts)

    def is_complete_at(self, path: Segments) -> bool:
        """Whether every route that could answer the path was read."""
        if not self.served:
            return False
        known = tuple(takewhile(lambda segment: "{" not in segment, (segment.lower() for segment in path)))
        unread = (tuple(segment.lower() for segment in prefix) for prefix in self._unread)
        return not any(known[: len(prefix)] == prefix[: len(known)] for prefix in unread)


def _path_variants(call: HttpCall) -> Iterator[Segments]:
    yield call.path
    if (decoded := tuple(map(unquote, call.path))) != call.path:
        yield decoded
    if call.open_end and call.path:
        yield (*call.path, PARAMETER)
        if not call.path[-1].endswith(PARAMETER):
            yield (*call.path[:-1], call.path[-1] + PARAMETER)


def _is_crossed(fit: Fit[ServedRoute]) -> bool:
    """`/users/{}/copy` is not `/users/new/{}`, though each has a hole where the other has a word."""
    return Meeting.GUESSED in fit.meetings and (
        Meeting.FILLED in fit.meetings or Meeting.CATCH_ALL in fit.meetings[:-1]
    )


def _answering(fits: list[Fit[ServedRoute]], method: str) -> list[RouteHit]:
    allowed = (method, ANY_METHOD, "GET" if method == "HEAD" else method)
    kept = [
        fit
        for fit in fits
        if (fit.same_case or fit.value.route.ignores_case)
        and not _is_crossed(fit)
        and (method == ANY_METHOD or fit.value.route.method in allowed)
    ]
    # A call whose method isn't stated is most often a GET.
    kept.sort(key=lambda fit: (fit.rank, fit.value.route.method != method, fit.value.route.method != "GET"))
    return [RouteHit(fit.value, fit.meetings) for fit in kept]
