"""Finds methods that are called indirectly: `client[method](url)`, `retry(stub.Get)`, and tables of handlers."""

import re
from collections.abc import Callable

from contractgraph.languages import ir
from contractgraph.model.sites import Site
from contractgraph.semantics.frames import Invocation, Thunk
from contractgraph.semantics.view.call import Call
from contractgraph.semantics.view.code import Code
from contractgraph.semantics.view.value import Value

_INDEXED = re.compile(r"\[(?<=\w\[)[\w.()]+(?: as [\w ]+)?\](?:<[^<>()]*>)?\(|->\{?\$\w+\}?\(")
_HANDED = re.compile(r"\b(\w+)(?:<[^<>()]*>)?\(\s*[\w$.]+\.(\w+),")
_HELD = re.compile(r"\b(\w++) = getattr\(")


def computed_calls(code: Code) -> list[Call]:
    """Return the calls whose method is looked up at run time, by an index or by `getattr`."""
    source = code.source
    held = _HELD.findall(source) if " = getattr(" in source else ()
    found = code.calls(*held) if held else []
    if (")(" in source and "getattr(" in source) or _INDEXED.search(source):
        found += [call for call in code.calls() if isinstance(call.invocation.node.callee, ir.CallExpr)]
    return found


def handed_calls(code: Code, members: tuple[str, ...]) -> list[Call]:
    """Return the calls of a parameter, in the functions that this file passes one of these methods to."""
    source = code.source
    if not any(f".{member}," in source for member in members):
        return []
    receivers = {receiver for receiver, member in _HANDED.findall(source) if member in members}
    found = []
    for function in code.functions() if receivers else ():
        for parameter in function.parameters if function.name in receivers else ():
            for call in code.calls(parameter.name):
                invocation = call.invocation
                if isinstance(invocation.node.callee, ir.Name) and function.scope in invocation.point.scope.outwards():
                    found.append(call)
    return found


def computed_member(call: Call) -> tuple[Value, Value]:
    """Return the object and the method's name of a computed call. Both are missing for any other call."""
    invocation = call.invocation
    if isinstance(inner := invocation.node.callee, ir.CallExpr):
        look_ups = [Call(Invocation(inner, invocation.point, invocation.frame))]
    else:
        look_ups = call.siblings("getattr")
    if len(look_ups) == 1 and look_ups[0].name == ir.INDEX:
        return look_ups[0].receiver, look_ups[0].argument(0)
    if len(look_ups) == 1 and look_ups[0].name == "getattr":
        return look_ups[0].argument(0), look_ups[0].argument(1)
    return call.nothing, call.nothing


def lookup_tables(code: Code) -> list[list[tuple[Site, Value]]]:
    """Return the keys, each with its line, of every record literal that maps several keys to more than literals."""
    file = code.context.evaluator.project.file(code.path)
    tables = []
    for node, point in file.records if file else ():
        if len(node.entries) < 2 or any(isinstance(value, ir.Literal) for _, value in node.entries):
            continue
        frame = code.context.frame(point.scope)
        lines = node.lines[1:] or [point.scope.site.line] * len(node.entries)
        keys = [(line, key) for line, (key, _) in zip(lines, node.entries, strict=False) if key is not None]
        tables.append(
            [(Site(code.path, line), Value(Thunk(key, point, frame).get(), point, frame)) for line, key in keys]
        )
    return tables


def callers_assumed(call: Call) -> int:
    """Return how many callers `each` has followed to read the call this time."""
    return len(call.invocation.frame.context.assumed)


def repeated_keyword(call: Call, name: str) -> list[str]:
    """Return the name of each value of a keyword that may be repeated. Nothing is evaluated."""
    return [ir.last_name(given.value) for given in call.invocation.node.arguments if given.name == name]


def handed_members(call: Call, fits: Callable[[str], object]) -> list[tuple[Value, str]]:
    """Return the object and the name of each argument of the form `object.name`, if `fits` accepts the name."""
    invocation = call.invocation
    members = (given.value for given in invocation.node.arguments if isinstance(given.value, ir.Member))
    return [
        (Value(invocation.thunk(member.target).get(), invocation.point, invocation.frame), member.name)
        for member in members
        if fits(member.name)
    ]


def arguments_named(call: Call, fits: Callable[[str], object]) -> list[Value]:
    """Return the arguments whose keyword, or else whose variable or field, has a name that `fits` accepts.

    A list of one item has the name of that item.
    """
    invocation, found = call.invocation, []
    for given in invocation.node.arguments:
        node = given.value
        only = node.items[0] if isinstance(node, ir.Sequence) and len(node.items) == 1 else node
        if fits(given.name or (only.name if isinstance(only, ir.Name | ir.Member) else "")):
            found.append(Value(invocation.thunk(node).get(), invocation.point, invocation.frame))
    return found
