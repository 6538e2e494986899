"""go-json-rest, where each route is a value, and a router is made from a list of them."""

import re
from collections.abc import Iterator

from contractgraph.dialects.http.clients import TITLED_VERBS
from contractgraph.dialects.rows import Calls, http_server
from contractgraph.model.facts.http import ANY_METHOD, METHODS, Route
from contractgraph.semantics.view import Call, together

_PACKAGE = "github.com/ant0ine/go-json-rest/rest"
_RELAXED_PARAMETER = re.compile(r"#(?=\w)")
"""`#name` is `:name`, but may hold dots."""


def _routes(call: Call) -> Iterator[Route]:
    if not call.callee.is_a(f"{_PACKAGE}.{call.name}"):
        return
    if call.name == "Route":
        methods, paths, handler = call.argument(0, "HttpMethod"), call.argument(1, "PathExp"), call.argument(2, "Func")
    else:
        methods, paths, handler = call.nothing.joined(call.name), call.argument(0), call.argument(1)
    site = handler.function.site if handler.function else None
    for method, path in together(methods, paths):
        name = (method.literal or "").upper()
        for text in path.texts():
            text = text.map_literals(lambda part: _RELAXED_PARAMETER.sub(":", part))
            yield Route(site=call.site, method=name if name in METHODS else ANY_METHOD, path=text, handler=site)


PLUGINS = (http_server("go-json-rest", "go", Calls((*TITLED_VERBS, "Route"), _routes), requires=(_PACKAGE,)),)
