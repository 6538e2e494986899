"""Pyramid, which declares a route by name and attaches its views elsewhere."""

from collections.abc import Iterator

from contractgraph.dialects.http.routers import methods_of
from contractgraph.dialects.rows import Calls, http_server
from contractgraph.model.facts.http import Route
from contractgraph.model.text import Text, join_paths
from contractgraph.semantics.view import Call, Function

_CONFIGURATORS = ("pyramid.config.Configurator()",)


def _routes(call: Call) -> Iterator[Route]:
    # By convention, the parameter of an `includeme` function is the configurator.
    is_included = call.function is not None and call.function.name == "includeme"
    if not (is_included or call.receiver.is_a(*_CONFIGURATORS)) or call.argument(None, "static").constant:
        return
    pattern, prefix = call.argument(1, "pattern"), _prefix(call.function) if call.function else Text()
    for path in pattern.texts() if pattern else ():
        # A route with a whole URL only makes links.
        for method in methods_of(call.argument(None, "request_method")) if "://" not in path.render() else ():
            yield Route(site=call.site, method=method, path=join_paths("/", prefix, path))


def _prefix(function: Function) -> Text:
    """Return the `route_prefix` with which the function, or its module, is included."""
    for code in function.code.mentioning("route_prefix"):
        for call in code.calls("include"):
            included = call.argument(0, "callable")
            if included.literal:
                is_same = function.code in code.locate(included.literal)
            else:
                is_same = included.function is not None and included.function.site == function.site
            if is_same and (prefix := call.argument(1, "route_prefix")):
                return prefix.text()
    return Text()


PLUGINS = (http_server("pyramid", "python", Calls(("add_route",), _routes), requires=("config.add_route(",)),)
