"""go-restful, where a web service has a root path and builds its routes."""

from collections.abc import Iterator

from contractgraph.dialects.rows import Calls, http_server
from contractgraph.model.facts.http import METHODS, Route
from contractgraph.model.text import EMPTY
from contractgraph.semantics.view import Call

_PACKAGE = "github.com/emicklei/go-restful"
_SETTINGS = ("Path", "Consumes", "Produces", "Doc", "ApiVersion", "Filter", "Param", "Route")


def _routes(call: Call) -> Iterator[Route]:
    service = call.receiver
    if not service.is_a(f"{_PACKAGE}.WebService()", then=_SETTINGS):
        return
    chained = service.step("Path")
    roots = [text for step in ([chained] if chained else service.calls("Path")) for text in step.argument(0).texts()]
    handlers = [step.argument(0).function for step in call.following() if step.name == "To"]
    handler = handlers[0].site if handlers and handlers[0] else None
    for root in roots or [EMPTY]:
        for path in call.argument(0).texts():
            path = path.map_literals(lambda part: part.replace(":*}", ":path}"))
            yield Route(site=call.site, method=call.name, path=path, router_prefix=root, handler=handler)


PLUGINS = (http_server("go-restful", "go", Calls(METHODS, _routes), requires=(_PACKAGE,)),)
