"""Decorated controllers outside NestJS: routing-controllers, tsoa, Inversify, Ts.ED, or a project's own."""

import re
from collections.abc import Iterator
from itertools import product

from contractgraph.dialects.http.routers import paths_of
from contractgraph.dialects.rows import http_server
from contractgraph.model.facts.http import METHODS, Route
from contractgraph.model.text import EMPTY, Text, join_paths
from contractgraph.model.vocabulary import Origin
from contractgraph.semantics.view import Call, Class, CodeView, Value

_MARKERS = ("Controller", "JsonController", "RestController", "Route", "controller")
_LIBRARIES = ("routing-controllers", "tsoa", "@tsoa/runtime", "inversify-express-utils", "@tsed/*", "@overnightjs/core")


def _read(view: CodeView) -> Iterator[Route]:
    if "@nestjs/common" in view.source:
        return
    for controller in view.classes():
        for marker in controller.decorators():
            if marker.name in _MARKERS and not marker.callee.is_a("@nestjs/**") and not _is_for_docs(marker, view):
                is_known = marker.callee.is_a(*(f"{library}.*" for library in _LIBRARIES))
                origin = Origin.ROUTE_REGISTRATION if is_known else Origin.NAME_HEURISTIC
                yield from _routes(controller, marker, origin)


def _is_for_docs(marker: Call, view: CodeView) -> bool:
    """tsoa serves nothing until `RegisterRoutes` is called. A client library carries it only to generate a spec."""
    if view.module.runnable or not marker.callee.is_a("tsoa.*", "@tsoa/runtime.*"):
        return False
    return not view.mentioning("RegisterRoutes", users=True)


def _routes(controller: Class, marker: Call, origin: Origin) -> Iterator[Route]:
    given = marker.argument(0)
    roots = paths_of(given.member("prefix", "path") if given.is_record else given)
    prefix, router = _route_prefix(controller), _router(controller)
    for function in controller.methods(inherited=True):
        for handler in function.decorators():
            if not (method := _method(handler)):
                continue
            paths = paths_of(_path(handler))
            if origin is Origin.NAME_HEURISTIC and not _path(handler) and _names_paths(controller, marker):
                paths = [EMPTY if function.name == "index" else Text.of(function.name)]
            for root, path in product(roots, paths):
                yield Route(
                    site=handler.site,
                    method=method,
                    path=join_paths(prefix, root, path),
                    router=router,
                    # Whoever wrote their own decorators may add any prefix.
                    needs_mount=origin is Origin.NAME_HEURISTIC and not router,
                    ignores_case=True,
                    handler=function.site,
                    origin=origin,
                )


def _method(decorator: Call) -> str:
    """Return the HTTP method that `@Get`, `@httpGet` or `@OnGet` names, or an empty string."""
    method = decorator.name.upper().removeprefix("HTTP").removeprefix("ON")
    return method if method in METHODS else ""


def _path(decorator: Call) -> Value:
    given = decorator.argument(0)
    return given.member("path") if given.is_record else given


def _names_paths(controller: Class, marker: Call) -> bool:
    """Whether these decorators take a missing path from the function's name.

    They must, if some controller has two handlers of one HTTP method with no path and no other decorator.
    """
    for file in controller.code.mentioning(f"@{marker.name}("):
        for other in file.classes():
            decorators = (function.decorators() for function in other.methods())
            bare = [_method(own[0]) for own in decorators if len(own) == 1 and _method(own[0]) and not own[0].count]
            if other.decorator(marker.name) and len(bare) > len(set(bare)):
                return True
    return False


def _route_prefix(controller: Class) -> Text:
    for key in ("routePrefix", "rootPath"):
        for file in controller.code.mentioning(key):
            calls = file.calls("useExpressServer", "createExpressServer", "useKoaServer", "InversifyExpressServer")
            for given in (given for call in calls for given in call.arguments):
                if prefix := given.entries().get(key):
                    return prefix.text()
    return EMPTY


def _router(controller: Class) -> str:
    """The Express router that some function is given along with the controller."""
    for file in controller.code.mentioning("express", users=True):
        names = set(re.findall(r"\b(\w+Controllers?)\(", file.source))
        for call in file.calls(*sorted(names)) if names else ():
            classes = (one.type for given in call.arguments for item in given.items() for one in item.options())
            if any(other and other.site == controller.site for other in classes):
                routers = (given for given in call.arguments if given.is_a("express()", "express.Router()"))
                return next((router.identity for router in routers), "")
    return ""


PLUGINS = (
    http_server("decorated-controllers", "javascript", _read, requires=tuple(f"@{marker}(" for marker in _MARKERS)),
)
