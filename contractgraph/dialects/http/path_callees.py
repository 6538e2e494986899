"""What a call that no dialect knows says of the path that it takes: its method, its client and its base."""

from __future__ import annotations

import re

from contractgraph.model.facts.http import METHODS
from contractgraph.model.text import EMPTY, Text
from contractgraph.semantics.view import HOLE, Call, TextUse, Value
from contractgraph.support.routes.lookalikes import is_store, method_for, method_in, names_path

_UNTELLING_FOLDER = re.compile(r"/(?:v\d+|client|api)(?=[./])")
_ADDRESS_NAME = re.compile(r"(?i)ur[il]|host|endpoint|address|base")
_BASE_KEYWORD = re.compile(r"(?i)base_?ur[il]")
_METHOD_KEYS = ("method", "type", "verb", "httpMethod", "http_method", "Method")


def is_of_a_store(call: Call) -> bool:
    """Whether a call is made on a key-value store, or on the data that a response holds.

    The last folder of an import names the library, unless it is such as `client` or `v3`.
    """
    paths = [path for path in call.receiver.paths[:1] if not path.startswith("?")]
    if call.name == "get" and any(path.endswith(".json()") for path in paths):
        return True
    return any(is_store(_UNTELLING_FOLDER.sub(".", path).rpartition("/")[2]) for path in paths)


def is_in_block(call: Call) -> bool:
    """Whether it is a bare call in a block outside of any method, as the statements of a routing table are."""
    function = call.function
    if call.receiver_name or function is None or not call.enclosing():
        return False
    return not any(scope.is_function and not scope.host for scope in function.scope.outwards())


def method_of(use: TextUse) -> str:
    """The HTTP method that the callee's name, another argument or the calls around it state. Empty if none does."""
    call = use.call
    stated = [use.record.member(*_METHOD_KEYS)] if use.record else []
    if call is not None:
        if named := method_in(call.spelling) or method_for(call.spelling, use.value.text().render(HOLE)):
            return named
        given = [*call.arguments[:4], *(value for key, value in call.keywords.items() if key in _METHOD_KEYS)]
        stated += [value.member(*_METHOD_KEYS) if value.is_record else value for value in given]
    for value in stated:
        if len(methods := methods_named(value)) == 1:
            return methods[0]
    if call is None:
        return ""
    # `path("/a").post()`, `post().uri("/a")` and `post { url("/a") }`.
    is_setter = names_path(call.name) or call.name in ("target", "at")
    around = [other.name for other in call.following()]
    around += [call.receiver_name, *(other.name for other in call.enclosing()[-1:])] if is_setter else []
    return next((name.upper() for name in around if name.upper() in METHODS), "")


def methods_named(value: Value) -> list[str]:
    if value.is_list:
        return []
    names = (name.upper().removeprefix("METHOD").strip("_") for name in value.names())
    return list(dict.fromkeys(name for name in names if name in METHODS))


def callee_of(call: Call) -> str:
    """What takes the text. A client's `get` and `post` have one name, so that they are judged together."""
    if names_path(call.name) and (outer := call.enclosing()) and method_in(outer[-1].name):
        call = outer[-1]
    is_verb = method_in(call.spelling) is not None
    if function := call.callee.function:
        holder = function.owner.name if function.owner else function.code.path
        return holder if is_verb else f"{holder}.{function.name}"
    paths = [path for path in (call.receiver if is_verb else call.callee).paths if not path.startswith("?")]
    if paths:
        return paths[0].lstrip("~")
    return call.receiver_name.strip("<>") if is_verb else f"{call.receiver_name.strip('<>')}.{call.name}".lstrip(".")


def client_base(call: Call) -> Text | None:
    """The address that the client was made with, if its arguments show one."""
    made = call.receiver.chain() if call.receiver_name else []
    for step in made[:3]:
        given = {**{str(at): value for at, value in enumerate(step.arguments)}, **step.keywords}
        for record in [value for value in given.values() if value.is_record]:
            given |= record.entries()
        for name, value in given.items():
            text = value.text() if value.is_text or value.is_unknown else EMPTY
            settings = (hole.name for hole in text.holes() if hole.is_setting)
            if text.parts and _BASE_KEYWORD.fullmatch(name):
                return text
            if "://" in text.render() or any(_ADDRESS_NAME.search(f"{name} {setting}") for setting in settings):
                return text
    return None
