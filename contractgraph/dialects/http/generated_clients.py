"""Reads any generated client by its shape: a function that holds one path and one HTTP method is an operation.

Generators differ in how a request travels from there to the network, and all operations share that code. So nothing
below the operation is followed. The call stands at each line that uses it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from contractgraph.dialects.http.path_callees import client_base, methods_named
from contractgraph.dialects.rows import typed_client
from contractgraph.model.facts.http import METHODS, PathText, PathUse
from contractgraph.model.sites import Site
from contractgraph.model.text import Text
from contractgraph.model.vocabulary import Origin
from contractgraph.semantics.view import Call, CodeView, Function, StringInCode
from contractgraph.support.paths import parent
from contractgraph.support.routes.lookalikes import looks_like_path

_PATH = re.compile(r"^(?:\s|\{\})?/[A-Za-z{%$ ]")
"""A path, perhaps after a placeholder for the base URL."""
_QUOTED_PATH = re.compile(r"""["'`}]/[A-Za-z]""")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[sdv]")
_SERVING = re.compile(r"(?i)^(?:register|mount|handle|serve|route)|Handler|Routes|^main$")
_MAX_DEPTH = 3
_BUILDER_END = "Execute"


def _read(view: CodeView) -> Iterator[PathText]:
    if not view.is_generated or not _QUOTED_PATH.search(view.source):
        return
    strings: dict[Site, list[StringInCode]] = defaultdict(list)
    for string in view.strings(_PATH):
        if string.function and string.function.name and not _SERVING.search(string.function.name):
            strings[string.function.site].append(string)
    for held in strings.values():
        if len(held) == 1:
            yield from _operation(held[0], view)


def _operation(string: StringInCode, view: CodeView) -> Iterator[PathText]:
    function = string.function
    assert function is not None
    # Most operations have no user, and then nothing is evaluated.
    entry = _entry(function)
    users = {call.identity: call for call in _users(entry, _MAX_DEPTH)}
    if entry is not function:
        users.update((call.identity, call) for call in _calls_on_shared_struct(entry))
    path = _path(string) if users else None
    method = _method(function) if path else None
    if not path or not method:
        return
    for call in users.values():
        fact = PathText(
            site=call.site,
            via=(string.site,),
            url=Text.of(path),
            method=method,
            use=PathUse.REQUESTED,
            base=client_base(call),
            origin=Origin.TYPED_CLIENT,
        )
        yield from view.credited(fact, call)


def _entry(function: Function) -> Function:
    """In `api.GetBin(id).Execute()`, `GetBinExecute` holds the path, but `GetBin` is what the user names."""
    if function.owner is None or not function.name.endswith(_BUILDER_END):
        return function
    name = function.name.removesuffix(_BUILDER_END)
    return next((method for method in function.owner.methods() if method.name == name), function)


def _calls_on_shared_struct(entry: Function) -> Iterator[Call]:
    """OpenAPI Generator's Go services are all conversions of one struct, so a receiver only shows the package."""
    folder = parent(entry.site.file)
    for code in entry.code.mentioning(entry.name, users=True):
        for call in () if code.is_generated else code.calls(entry.name):
            owner = call.receiver.type
            if owner and owner.name == "service" and parent(owner.site.file) == folder:
                yield call


def _users(function: Function, depth: int) -> Iterator[Call]:
    """Yield the calls in hand-written code that reach a function, through the generated variants of it."""
    for call in function.callers():
        if not call.nothing.code.is_generated:
            yield call
        elif depth and call.function and call.function.name:
            yield from _users(call.function, depth - 1)


def _path(string: StringInCode) -> str | None:
    path = _PLACEHOLDER.sub("{}", string.written).removeprefix("{}")
    return path if looks_like_path(path) else None


def _method(function: Function) -> str | None:
    """Return the one HTTP method that the function calls, or passes to a call."""
    found = set()
    for call in function.calls():
        given = [*call.arguments[:3], *(value for key, value in call.keywords.items() if key.lower() == "method")]
        for value in given:
            found.update(methods_named(value.member("method") if value.is_record else value))
    if not found:
        found = {call.name.upper() for call in function.calls() if call.name.upper() in METHODS}
    return found.pop() if len(found) == 1 else None


PLUGINS = (
    typed_client("generated-client", "go javascript php python ruby rust", _read, requires=("enerated", "ENERATED")),
)
