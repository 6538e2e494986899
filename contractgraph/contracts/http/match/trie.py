"""A trie of route segments, and how well a path fits each route in it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import Generic, TypeVar

from attrs import define, field, frozen

from contractgraph.model.addresses.http import CATCH_ALL, PARAMETER, Segments

T = TypeVar("T")

_MAX_VISITS = 2000


class Meeting(IntEnum):
    """How one segment of a path meets a route, best first."""

    LITERAL = 0
    PARAMETER = 1
    PARTIAL = 2
    """It fits a segment such as `{}:cancel`."""
    FILLED = 3
    """A literal fills a parameter."""
    CATCH_ALL = 4
    GUESSED = 5
    """A hole is taken for a literal."""


_END_AFTER_CATCH_ALL = (Meeting.FILLED + Meeting.CATCH_ALL) / 2


@frozen
class Fit(Generic[T]):
    value: T
    meetings: tuple[Meeting, ...]
    same_case: bool

    @property
    def rank(self) -> tuple[bool, tuple[float, ...]]:
        return Meeting.GUESSED in self.meetings, looseness(self.meetings)


def looseness(meetings: tuple[Meeting, ...]) -> tuple[float, ...]:
    """A key that sorts the most specific route first.

    After a catch-all, a route that goes on beats one that ends: `/files/{*}/owner` is tried before `/files/{*}`.
    """
    return (*meetings, _END_AFTER_CATCH_ALL) if Meeting.CATCH_ALL in meetings else meetings


@define
class Trie(Generic[T]):
    literals: dict[str, Trie[T]] = field(factory=dict)
    """By the segment in lower case."""
    patterns: dict[str, Trie[T]] = field(factory=dict)
    values: list[tuple[Segments, T]] = field(factory=list)
    _found: dict[tuple[Segments, bool], list[Fit[T]]] = field(factory=dict)
    """A path is looked up many times: for each method, caller and gateway, and again for its near misses."""

    def add(self, path: Segments, value: T) -> None:
        self._found.clear()
        node = self
        for segment in path:
            children = node.patterns if "{" in segment else node.literals
            node = children.get(segment.lower()) or children.setdefault(segment.lower(), Trie())
        node.values.append((path, value))

    def find(self, path: Segments, *, guesses: bool = True) -> list[Fit[T]]:
        """Every route that the path fits, in any letter case, best first."""
        if (path, guesses) not in self._found:
            fits, lowered = [], {segment.lower() for segment in path}
            for node, meetings in self._ends(path, guesses):
                fits += [Fit(value, meetings, _same_case(route, path, lowered)) for route, value in node.values]
            self._found[path, guesses] = sorted(fits, key=lambda fit: fit.rank)
        return self._found[path, guesses].copy()

    def goes_deeper(self, path: Segments) -> bool:
        return any(node.literals or node.patterns for node, _ in self._ends(path, True))

    def _ends(self, path: Segments, guesses: bool) -> Iterator[tuple[Trie[T], tuple[Meeting, ...]]]:
        lowered = tuple(segment.lower() for segment in path)
        pending: list[tuple[Trie[T], int, tuple[Meeting, ...]]] = [(self, 0, ())]
        for _ in range(_MAX_VISITS):
            if not pending:
                return
            node, at, meetings = pending.pop()
            if at == len(path):
                yield node, meetings
            pending += [(child, end, (*meetings, how)) for child, end, how in node._steps(lowered, at, guesses)]

    def _steps(self, path: Segments, at: int, guesses: bool) -> Iterator[tuple[Trie[T], int, Meeting]]:
        """Guesses come first, so that they are the last to be taken off the stack."""
        segment = path[at] if at < len(path) else None
        if guesses and segment is not None and PARAMETER in segment and len(self.literals) < _MAX_VISITS:
            fitting = (child for literal, child in self.literals.items() if _covers(segment, literal))
            yield from ((child, at + 1, Meeting.GUESSED) for child in fitting)
        for pattern, child in self.patterns.items():
            if pattern == CATCH_ALL:
                yield from ((child, end, Meeting.CATCH_ALL) for end in range(at, len(path) + 1))
            elif segment is not None and pattern.endswith(CATCH_ALL) and _covers(pattern, segment):
                yield from ((child, end, Meeting.PARTIAL) for end in range(at + 1, len(path) + 1))
            elif segment is not None and (how := _meet(pattern, segment, guesses)) is not None:
                yield child, at + 1, how
        if segment in self.literals:
            yield self.literals[segment], at + 1, Meeting.LITERAL


def _meet(pattern: str, segment: str, guesses: bool) -> Meeting | None:
    if pattern == segment:
        return Meeting.PARAMETER if pattern == PARAMETER else Meeting.LITERAL
    if pattern == PARAMETER:
        return Meeting.FILLED
    if _covers(pattern, segment):
        return Meeting.PARTIAL
    return Meeting.GUESSED if guesses and segment == PARAMETER else None


def _covers(pattern: str, segment: str) -> bool:
    first, *rest = _literal_runs(pattern)
    if not rest or not segment.startswith(first):
        return pattern == segment
    at = len(first)
    for run in rest[:-1]:
        at = segment.find(run, at + 1)
        if at < 0:
            return False
        at += len(run)
    return len(segment) - at >= len(rest[-1]) + (not pattern.endswith(CATCH_ALL)) and segment.endswith(rest[-1])


@lru_cache(maxsize=4096)
def _literal_runs(pattern: str) -> list[str]:
    return re.split(r"\{\*?\}", pattern)


def _same_case(route: Segments, path: Segments, lowered: set[str]) -> bool:
    """`lowered` holds the path's segments in lower case."""
    return all(segment in path or segment.lower() not in lowered for segment in route)
