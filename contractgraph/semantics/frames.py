"""The contexts that expressions are evaluated in."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from attrs import Factory, define, field

from contractgraph.languages import ir
from contractgraph.model.sites import Site
from contractgraph.semantics.scopes import CallSite, Point, Scope
from contractgraph.semantics.values import AbstractValue, Conditions, Instance
from contractgraph.support.fast_records import fast_frozen

if TYPE_CHECKING:
    from contractgraph.semantics.evaluator import Evaluator


@fast_frozen
class Caller:
    """One way in which a function is called, or an object of a class is created."""

    call_site: CallSite | None
    handed_over: bool = False
    """The function is an argument of the call, which runs it with values of its own."""
    subclass: Scope | None = None
    by_name: bool = False
    """Only the name says that this call reaches the function."""
    needs: tuple[tuple[Scope, Caller], ...] = ()
    """What must be assumed for the call to reach the function."""
    calls_parameter: bool = False
    """The call is of a parameter, which holds the function if `needs` are met."""
    gives_key: bool = False
    """The function is handed over with the key that it is to fetch, so this call names the operation."""


@define(eq=False)
class CallContext:
    """Assumes one caller for some functions and classes, so that the arguments of different callers never mix.

    The parameters of any other function are holes. A caller of None means that there is no caller.
    """

    evaluator: Evaluator
    assumed: dict[Scope, Caller | None] = Factory(dict)
    frames: dict[Scope, Frame] = Factory(dict)
    constructors: dict[tuple[object, ...], list[Frame]] = Factory(dict)
    """The frames of each object's constructors. Like `frames`, they become garbage with the context."""
    stack: frozenset[Scope] = frozenset()
    """The assumed functions that lead down to the call that is being read."""

    @property
    def is_for_callers(self) -> bool:
        """Whether this is one of the many contexts that callers are followed in, and not the evaluator's own."""
        return self is not self.evaluator.context

    def assuming(self, scope: Scope, caller: Caller | None, *, is_on_stack: bool = False) -> CallContext:
        needs = dict(caller.needs) if caller else {}
        stack = self.stack | {scope} if is_on_stack else self.stack
        return CallContext(self.evaluator, {**needs, **self.assumed, scope: caller}, stack=stack)

    def frame(self, scope: Scope) -> Frame:
        frame = self.frames.get(scope)
        if frame is not None:
            return frame
        home = self._home_of(scope)
        if home is not self:
            frame = self.frames[scope] = home.frame(scope)
            return frame
        frame = self.frames[scope] = Frame(scope, self)
        if caller := self.assumed.get(scope):
            self.evaluator.calls.enter(frame, caller)
        return frame

    def invocation(self, call_site: CallSite) -> Invocation:
        """Return a call as it is made with this context's callers."""
        return Invocation(call_site.node, call_site.point, self.frame(call_site.point.scope))

    def _home_of(self, scope: Scope) -> CallContext:
        """Return the context that evaluates a scope's code.

        What a function passes doesn't depend on the functions below it on the stack. So its frame lives in a context
        without them, and is shared by every chain of callers that goes through it. A `main` that makes a client is
        then evaluated once, and not once for each of the client's operations.
        """
        if scope.defined_at is None:
            return self.evaluator.context
        if not self.stack or not scope.is_function:
            return self
        below = self._unneeded_by(scope)
        if not below:
            return self
        kept = {owner: caller for owner, caller in self.assumed.items() if owner not in below}
        key, shared = (frozenset(kept.items()), self.stack - below), self.evaluator.shared_contexts
        if key not in shared:
            shared[key] = CallContext(self.evaluator, kept, stack=key[1])
        return shared[key]

    def _unneeded_by(self, scope: Scope) -> set[Scope]:
        """Return the functions on the stack that lead neither to `scope` nor to an assumed creator or setter."""
        unneeded = set(self.stack)
        needed = [*scope.outwards(), *(owner for owner in self.assumed if owner not in unneeded)]
        unneeded.difference_update(needed)
        for owner in needed:
            caller = self.assumed.get(owner)
            if caller and caller.call_site:
                around = unneeded.intersection(caller.call_site.point.scope.outwards())
                unneeded -= around
                needed += around
        return unneeded


@define(eq=False)
class Frame:
    """One activation of a scope. With no `invocation`, it stands for any activation."""

    scope: Scope
    context: CallContext
    outer: Frame | None = None
    invocation: Invocation | None = None
    this: AbstractValue | None = None
    constructs: Instance | None = None
    skips_receiver: bool = False
    """An extension function called as a method: its first parameter is the receiver."""
    memo: dict[object, AbstractValue] = Factory(dict)
    live_arms: dict[ir.Branch, list[int]] = Factory(dict)
    """The arms that each branch can take, once that was asked."""
    implied: dict[tuple[ir.Expression, bool], Conditions] = Factory(dict)
    """For an undecided test and a way that it may go, what that says of the tested value."""

    is_given_values: bool = False
    """A dialect has put the values of its parameters in `memo`."""

    @property
    def has_arguments(self) -> bool:
        return self.invocation is not None or self.is_given_values

    def at(self, scope: Scope) -> Frame:
        """The frame of an enclosing scope."""
        frame: Frame | None = self
        while frame is not None:
            if frame.scope is scope:
                return frame
            parent = frame.scope.parent
            frame = frame.outer or (self.context.frame(parent) if parent else None)
        return self.context.frame(scope)


@fast_frozen
class Thunk:
    """An expression that is evaluated only if its value is asked for."""

    node: ir.Expression
    point: Point
    frame: Frame

    def get(self) -> AbstractValue:
        return self.frame.context.evaluator.evaluate(self.node, self.point, self.frame)


@fast_frozen
class Ready:
    value: AbstractValue

    def get(self) -> AbstractValue:
        return self.value


@fast_frozen
class Deferred:
    get: Callable[[], AbstractValue]


Lazy = Thunk | Ready | Deferred


@fast_frozen
class Invocation:
    """A call in one frame."""

    node: ir.CallExpr
    point: Point = field(eq=False)
    frame: Frame

    @property
    def site(self) -> Site:
        return Site(self.point.scope.file.path, self.node.line)

    def thunk(self, node: ir.Expression) -> Thunk:
        return Thunk(node, self.point, self.frame)
