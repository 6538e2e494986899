"""Carries an address through a helper whose code can't be followed, if its name says what it does to a URL.

`Urls.withQuery(base + "/orders", filters)` is `base + "/orders"`, whichever package `Urls` comes from. Every word of
the name must be a known one, so `Urls.hostOf(url)` and `Urls.shorten(url)` stay unknown.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from contractgraph.languages import ir
from contractgraph.model.sites import Site, Step
from contractgraph.model.text import EMPTY, Text, join_paths
from contractgraph.semantics.frames import Invocation
from contractgraph.semantics.values import (
    AbstractValue,
    Api,
    Constant,
    Instance,
    RecordValue,
    agree,
    either,
    is_vague,
    non_null_options,
)
from contractgraph.support.words import words

if TYPE_CHECKING:
    from contractgraph.semantics.evaluator import Evaluator

_URL = frozenset({"url", "urls", "uri", "uris", "href"})
_QUERY = frozenset({"query", "querystring", "qs", "param", "params", "parameter", "parameters", "paging", "search"})
_ADDS = frozenset({"with", "add", "append"})
_SEGMENTS = frozenset({"path", "paths", "segment", "segments"})
_JOINS = frozenset({"join", "combine", "concat"})
_MAKES = frozenset({"build", "create", "make", "absolute", "full"})
"""A helper that is named so may put a base before a bare path."""
_KEEPS = frozenset(
    {"to", "as", "of", "from", "new", "parse", "builder", "string", "str", "s", "stringify", "http", "set"}
    | {"encode", "encoded", "escape", "normalize", "normalise", "sanitize", "ensure", "trailing", "slash"}
    | {"quote", "requote", "or", "replace"}
)
_KNOWN = _URL | _QUERY | _ADDS | _SEGMENTS | _JOINS | _MAKES | _KEEPS
_NOT_IN_PATH = re.compile(r"(?i)param|query|filter|option|opts|args|charset|encoding|utf")
_BASE = Text.unknown("a helper that can't be followed may add a base")
_MAX_TEXTS = 16


def address_in(value: AbstractValue, evaluator: Evaluator) -> AbstractValue | None:
    """Return the address that an outside call's result holds, or None if its names don't say."""
    if not isinstance(value, Api):
        return None
    if value.call is not None:
        owner = value.paths[0].removesuffix("()").rpartition("()")[2]
        return address_through(value.call, owner, evaluator)
    is_whole_url = (said := set(words(value.name))) & _URL and said <= _URL | {"absolute"}
    return address_in(value.parent, evaluator) if is_whole_url and value.parent else None


def address_through(call: Invocation, owner: str, evaluator: Evaluator) -> AbstractValue | None:
    """Return the address that a call gives back. `owner` is the name of the helper's class or module."""
    callee, said = call.node.callee, set(words(ir.last_name(call.node)))
    if not said or not said <= _KNOWN or _is_changed_by_statements(call):
        return None
    given = [argument for argument in call.node.arguments if not _is_no_part_of_path(argument, call)]
    address = _held_by(call.thunk(callee.target).get(), evaluator) if isinstance(callee, ir.Member) else None
    if address is None:
        is_for_urls = _URL & {*said, *words(owner)} or (said & _QUERY and said & _ADDS)
        if not given or not is_for_urls or given[0] is not call.node.arguments[0]:
            return None
        address = _as_address(call.thunk(given.pop(0).value).get(), evaluator, may_get_base=bool(said & _MAKES))
    elif said & (_QUERY | _SEGMENTS) and not call.node.arguments:
        # It reads that part of the URL.
        return None
    if address is None:
        return None
    if said & (_JOINS | _SEGMENTS):
        if said & {"set", "with", "replace"}:
            # It may replace the path, or add to it.
            return None
        for argument in given:
            address = _joined(address, call.thunk(argument.value).get(), evaluator)
    elif given and not said & _QUERY:
        return None
    note = f"{ir.last_name(call.node)} is taken to keep this address"
    step = Step(Site(call.point.scope.file.path, call.node.line), note)
    return either((Text(text.parts, (*text.trail, step)), when) for text, when in evaluator.texts.options(address))


def _held_by(receiver: AbstractValue, evaluator: Evaluator) -> AbstractValue | None:
    """Return the address that a method is called on. A class, a module and an empty builder hold none."""
    options = [option for option, _ in non_null_options(receiver)]
    if options and all(isinstance(option, Text) and not is_vague(option) and option != EMPTY for option in options):
        return _as_address(receiver, evaluator, may_get_base=False)
    return address_in(receiver, evaluator)


def _as_address(value: AbstractValue, evaluator: Evaluator, *, may_get_base: bool) -> AbstractValue | None:
    """Return a value's texts if each starts as an address does. A bare word may be the name of a route."""
    found = []
    for text, when in evaluator.texts.options(value):
        start = text.render()
        if not start.startswith(("/", "{}", "http://", "https://")):
            return None
        found.append((_BASE + text if may_get_base and start.startswith("/") else text, when))
    return either(found)


def _joined(address: AbstractValue, segment: AbstractValue, evaluator: Evaluator) -> AbstractValue:
    joined = []
    for left, before in evaluator.texts.options(address)[:_MAX_TEXTS]:
        for right, when in evaluator.texts.options(segment)[:_MAX_TEXTS]:
            if agree(before, when):
                joined.append((join_paths(left, right), before | when))
    return either(joined)


def _is_no_part_of_path(argument: ir.Argument, call: Invocation) -> bool:
    """Return whether an argument is a query or an option, by its name or by its kind."""
    if argument is call.node.arguments[0]:
        return False
    if _NOT_IN_PATH.search(argument.name or ir.last_name(argument.value)):
        return True
    for option, _ in non_null_options(call.thunk(argument.value).get()):
        if isinstance(option, RecordValue):
            if any(isinstance(key, str) and "path" in key.lower() for key, _ in option.entries):
                return False
        elif isinstance(option, Instance):
            if not _NOT_IN_PATH.search(option.type.scope.name):
                return False
        elif not (isinstance(option, Constant) and isinstance(option.value, bool)):
            return False
    return True


def _is_changed_by_statements(call: Invocation) -> bool:
    """Return whether the receiver is a variable whose path a call such as `builder.addPath("a");` may have changed."""
    callee = call.node.callee
    if not isinstance(callee, ir.Member) or not isinstance(callee.target, ir.Name):
        return False
    for statement in call.point.scope.statements.get(callee.target.name, ()):
        step: ir.Expression = statement.node
        while isinstance(step, ir.CallExpr):
            if _QUERY.isdisjoint(words(ir.last_name(step))):
                return True
            step = step.callee.target if isinstance(step.callee, ir.Member) else step.callee
    return False
