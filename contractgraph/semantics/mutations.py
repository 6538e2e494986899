"""Follows an object through the code that changes it: a builder's methods, a helper that sets options, a loop."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from attrs import evolve

from contractgraph.languages import ir
from contractgraph.model.text import Hole, HoleKind, Text
from contractgraph.semantics.frames import Deferred, Frame, Invocation
from contractgraph.semantics.scopes import CallSite, Definition, Point, Scope, field_key
from contractgraph.semantics.values import (
    AbstractValue,
    Closure,
    Instance,
    Items,
    RecordValue,
    any_of,
    either,
    hole_of,
    is_vague,
    options_of,
)

if TYPE_CHECKING:
    from contractgraph.semantics.evaluator import Evaluator

_MAX_STATEMENTS = 12
_MAX_TURNS = 12
_MAX_OPTIONS = 16


class Mutations:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator

    def of_receiver(self, point: Point, frame: Frame, *, is_certain: bool = True) -> AbstractValue:
        """Return a method's receiver, with the fields that the method has set by a point."""
        this = frame.this
        assert isinstance(this, Instance)
        changes = list(this.changes)
        for name in frame.scope.written_fields:
            key = (name, point)
            changes.append(
                (name, Deferred(partial(self.evaluator.once, frame, key, self._field, *key, frame, is_certain)))
            )
        return evolve(this, changes=tuple(changes))

    def _field(self, name: str, point: Point, frame: Frame, is_certain: bool) -> AbstractValue:
        names = self.evaluator.names
        before = partial(self.evaluator.members.get, names.this(frame), name, point, frame)
        options = []
        for definition, when in names.reaching(field_key(name), point, frame):
            options.append((names.value_of(definition, frame) if definition else before(), when))
        return either(options) if is_certain else any_of((before(), either(options)))

    def after_statements(self, value: AbstractValue, name: str, point: Point, frame: Frame) -> AbstractValue:
        """Return a local object after the calls such as `url.segment("a")` or `authorise(options)` before a point."""
        if not isinstance(value, RecordValue) and not (isinstance(value, Instance) and value.creation):
            return value
        scope = point.scope
        since = max((d.point.order for d in scope.definitions[name] if d.point.order < point.order), default=0)
        statements = [each for each in scope.statements[name] if since < each.point.order < point.order]
        if len(statements) > _MAX_STATEMENTS:
            return value
        for statement in statements:
            is_certain = _is_passed(statement.point, point)
            is_argument = isinstance(value, RecordValue) or isinstance(statement.node.callee, ir.Name)
            change = self._after_helper if is_argument else self._after_method
            value = self.evaluator.once(
                frame, (statement, name, value, is_certain), change, value, name, statement, frame, is_certain
            )
        return value

    def _after_method(
        self, value: AbstractValue, name: str, statement: CallSite, frame: Frame, is_certain: bool
    ) -> AbstractValue:
        """Run each call of a chain such as `url.segment("a").segment("b")` on the object, while it returns itself."""
        chain: list[ir.CallExpr] = []
        root: ir.Expression = statement.node
        while isinstance(root, ir.CallExpr) and isinstance(root.callee, ir.Member):
            chain.insert(0, root)
            root = root.callee.target
        if not isinstance(root, ir.Name) or root.name != name:
            return value
        for call in chain:
            methods = self.evaluator.classes.methods(value.type, ir.last_name(call)) if type(value) is Instance else ()
            if not isinstance(value, Instance) or not any(method.written_fields for method in methods):
                break
            closure = Closure(methods, None, evolve(value, is_followed=True) if is_fluent(methods[0]) else value)
            inner = self.evaluator.calls.frame_for(closure, Invocation(call, statement.point, frame), frame.context)
            value = self.of_receiver(inner.scope.end, inner, is_certain=is_certain)
            if not is_fluent(inner.scope):
                break
        return value

    def _after_helper(
        self, value: AbstractValue, name: str, statement: CallSite, frame: Frame, is_certain: bool
    ) -> AbstractValue:
        """Return an object as the function that it is passed to leaves it."""
        names = [each.value.name if isinstance(each.value, ir.Name) else "" for each in statement.node.arguments]
        if not is_certain or name not in names:
            return value
        invocation = Invocation(statement.node, statement.point, frame)
        helpers = [helper for helper, _ in options_of(self.evaluator.calls.callee(invocation))]
        # In `for _, option := range options { option(client) }`, each one runs.
        is_option = _is_loop_variable(ir.last_name(statement.node), frame.scope)
        if len(helpers) > 1 and not is_option:
            return value
        for helper in helpers[:_MAX_TURNS]:
            if isinstance(helper, Closure):
                value = self._as_left_by(helper, invocation, names.index(name), value)
            elif is_option:
                self.evaluator.report_inspected(hole_of(helper), is_typed=True)
        return value

    def _as_left_by(self, helper: Closure, invocation: Invocation, index: int, value: AbstractValue) -> AbstractValue:
        calls = self.evaluator.calls
        inner = calls.frame_for(helper, invocation, invocation.frame.context)
        position = index + inner.skips_receiver
        if position >= len(inner.scope.parameters) or inner.scope in calls.running:
            return value
        own_name = inner.scope.parameters[position].name
        parameter, *changes = inner.scope.definitions[own_name]
        if not changes or not all(change.is_in_place for change in changes):
            return value
        inner.memo[parameter] = value
        return self.evaluator.names.look_up(ir.Name(own_name), inner.scope.end, inner)

    def after_loop(self, definition: Definition, loop: ir.Loop, frame: Frame) -> AbstractValue:
        """Return what a loop has added to a name. If its items aren't known, it runs once or not at all."""
        names, name, point = self.evaluator.names, definition.name, definition.point
        while point.merge is None and point.previous is not None:
            point = point.previous
        assert point.merge is not None
        (_, end), (_, before) = point.merge.ends
        items = self.evaluator.evaluate(loop.items, before, frame)
        earlier = [each for each, _ in names.reaching(name, before, frame) if each]
        if not isinstance(items, Items) or not 0 < len(items.items) <= _MAX_TURNS or not earlier:
            return names.merged(names.reaching(name, point, frame), frame)
        variable = next(each for each in point.scope.definitions[loop.name] if each.node is loop)
        known: dict[object, AbstractValue] = {
            key: each
            for key, each in frame.memo.items()
            if isinstance(key, Definition) and key.point.order < before.order
        }
        value = names.merged(names.reaching(name, before, frame), frame)
        for item in items.items:
            memo = {**known, variable: item.get()}
            memo.update(dict.fromkeys(earlier, value))
            turn = evolve(frame, memo=memo, live_arms={}, implied={})
            value = names.merged(names.reaching(name, end, turn), turn)
            if len(options_of(value)) > _MAX_OPTIONS:
                return names.merged(names.reaching(name, point, frame), frame)
        return value

    def left_to_callers(self, instance: Instance, name: str, value: AbstractValue, frame: Frame) -> AbstractValue:
        """Return a hole for a field of any builder, which the callers of the method that reads it can fill.

        The callers of the field's setters would give the path of one chain the verb of another.
        """
        hole = hole_of(value)
        is_open = hole is not None and hole.kind is HoleKind.PARAMETER and hole.default is None
        if not is_open and not _is_empty(value):
            return value
        classes, key = self.evaluator.classes, field_key(name)
        parts = [part for scope in classes.own_lineage(instance.type) for part in classes.parts(scope, name)]
        if not any(key in method.definitions and is_fluent(method) for part in parts for method in part.children):
            return value
        if instance.hole is not None:
            held = classes.undetermined(instance, name, frame.context)
            return Text((evolve(held, name=name),)) if held.owner == instance.hole.owner else value
        while frame.invocation is not None:
            frame = frame.invocation.frame
        method = frame.scope
        if method.owner is None or method.owner.name not in {part.name for part in parts}:
            return value
        if method in frame.context.assumed:
            return value
        reason = f"{name} is set by whoever calls {method.name}"
        return Text((Hole(HoleKind.PARAMETER, name, reason=reason, owner=self.evaluator.owner_key(method)),))


def is_fluent(method: Scope) -> bool:
    """Return whether a method sets a field and returns its receiver, as a builder's methods do."""
    return bool(method.written_fields) and any(node.value is ir.THIS for node, _ in method.returns)


def _is_loop_variable(name: str, scope: Scope) -> bool:
    for definition in scope.definitions.get(name, ()):
        node = definition.node
        if isinstance(node, ir.Assign) and isinstance(node.value, ir.Member) and isinstance(node.value.target, ir.Name):
            # One part of an entry, such as the value beside its key.
            return any(isinstance(each.node, ir.Loop) for each in scope.definitions.get(node.value.target.name, ()))
        if isinstance(node, ir.Loop):
            return True
    return False


def _is_passed(earlier: Point, point: Point) -> bool:
    """Return whether every way to a point passes an earlier one."""
    guard = point.guard
    while guard is not None and guard is not earlier.guard:
        guard = guard.outer
    return guard is earlier.guard


def _is_empty(value: AbstractValue) -> bool:
    if isinstance(value, RecordValue):
        return all(key is None for key, _ in value.entries)
    # A list that only the builder's own methods add to holds nothing but their parameters.
    return isinstance(value, Items) and all(is_vague(item.get()) for item in value.items)
