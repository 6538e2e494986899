"""Routes that a class's methods return, for a base class that finds those methods by reflection.

class Shelves(HouseBlueprint):
    def show(self):
        return "/shelves/<id>", ["GET"], handler
"""

import re
from collections.abc import Iterator

from contractgraph.dialects.http.routers import methods_of, visible_methods
from contractgraph.dialects.rows import http_server
from contractgraph.model.facts.base import Fact
from contractgraph.model.facts.http import ANY_METHOD, Mount, Route
from contractgraph.model.text import Text, join_paths
from contractgraph.semantics.view import Call, CodeView, Function, Value

_RETURNS_PATH = re.compile(r"""\breturn\b[\s(\[]*(?:[\w.\[\]"' ]+,\s*){0,4}f?["']/[^"'\n]*["']\s*,""")
_REFLECTION = ("getmembers", "dir", "vars")
_REGISTERING = ("add_route", "add_url_rule", "add_api_route", "route")
_PREFIXES = ("url_prefix", "prefix")


def _read(view: CodeView) -> Iterator[Fact]:
    if not _RETURNS_PATH.search(view.source):
        return
    for owner in view.classes():
        registrar = next(filter(_registers_members, owner.methods(inherited=True)), None)
        if registrar is None:
            continue
        router = str(owner.site)
        for method in visible_methods(owner).values():
            if method.name != registrar.name and not method.name.startswith("_"):
                yield from _routes(method, router)
        for creation in owner.creations():
            for prefix in _prefixes(creation, registrar):
                yield Mount(site=creation.site, child=router, parent=None, prefix=prefix)


def _registers_members(method: Function) -> bool:
    return bool(method.calls(*_REFLECTION) and method.calls(*_REGISTERING))


def _routes(method: Function, router: str) -> Iterator[Route]:
    """Read a path, its methods and its handler, in whichever order they are returned."""
    for result in method.result().options():
        items = result.items() if result.is_list else []
        rows = [item.items() for item in items] if all(item.is_list for item in items) else [items]
        for row in rows:
            paths = [text for item in row if item.is_text for text in item.texts() if text.render().startswith("/")]
            verbs = next((found for found in map(methods_of, row) if found != (ANY_METHOD,)), ())
            handler = next((item.function for item in row if item.function), method)
            for path in paths:
                for verb in verbs:
                    yield Route(
                        site=method.site, method=verb, path=path, router=router, needs_mount=True, handler=handler.site
                    )


def _prefixes(creation: Call, registrar: Function) -> Iterator[Text]:
    """Yield the prefix that an object gives its router, below the one at which that router is mounted."""
    made = creation.result
    bound = made.member(registrar.name).function or registrar
    own = next(filter(None, map(_given_prefix, bound.calls())), creation.nothing)
    hosts = [use.host for use in made.calls(registrar.name)]
    for host in [host for host in hosts if host] or (None,):
        outer = _given_prefix(host) if host else creation.nothing
        if outer and host and host.name != "include_router":
            yield from outer.texts()  # Sanic and Flask replace the blueprint's prefix.
        else:
            parts = [value.text() for value in (outer, own) if value]
            yield join_paths(*parts)


def _given_prefix(call: Call) -> Value:
    return call.argument(None, *_PREFIXES)


PLUGINS = (http_server("returned-routes", "python", _read, requires=("return",)),)
