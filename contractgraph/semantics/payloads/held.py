"""The part of a payload that an expression holds."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from contractgraph.model.schemas import Type
from contractgraph.model.sites import Site
from contractgraph.semantics.scopes import CallSite, Scope


class PayloadLayer(Enum):
    BODY = auto()
    RESPONSE = auto()
    """A library's object around the body, with its status and headers."""
    MESSAGE = auto()
    """A broker's object around the body."""


class Entered(NamedTuple):
    """A function that the payload was passed to, so that what it returns goes to that call alone."""

    function: Scope
    call: CallSite
    is_callback: bool


class Held(NamedTuple):
    """After `x = {"a": body.user}`, `x` holds the path `user`, inside the key `a`."""

    layer: PayloadLayer = PayloadLayer.BODY
    path: tuple[str, ...] = ()
    inside: tuple[str, ...] = ()
    type: Type | None = None
    """What the code decodes it to. Its fields may have other names in code than in JSON."""
    entered: tuple[Entered, ...] = ()
    callers: tuple[Site, ...] = ()
    """The calls of the wrappers around the request that it has yet to be returned to, innermost first."""
    replaced: frozenset[str] = frozenset()
    """The keys that a copy such as `{...order, label: x}` has values of its own for."""

    def within(self, *keys: str) -> Held:
        return self._replace(inside=(*keys, *self.inside))

    @property
    def item(self) -> Held:
        """An item of it. A list is taken for its items, except that a tuple keeps their positions."""
        return self._replace(inside=self.inside[1:]) if self.inside and self.inside[0].isdigit() else self

    @property
    def decoded(self) -> Held:
        return self if self.inside else self._replace(layer=PayloadLayer.BODY)
